//! What the passes make, and the shapes that are found. `tests/kernels` and the fuzzer check what the code computes.

use super::shapes::Shape::{self, Affine, Uniform, Varying};
use super::*;
use crate::ir::parse::{check_pass, parse};
use crate::ir::{Target, Value};

const NEXT: Shape = Affine { step: Some(1), is_bounded: true };

/// The shape of each value that is named `%a`, `%a.1` and so on.
fn shapes_of(text: &str, style: Style) -> Vec<Shape> {
    let mut module = Module { target: Target::Host, ..parse(text) };
    let variant = CodeVariant { checks: &[true], style, is_wide: false };
    let sharings = lower(&mut module, variant.checks, &mut Stages::default()).unwrap();
    let shapes = Shapes::find(&module, &sharings, 8, variant);
    let named = |value: &&Value| module[**value].name == Some("a");
    module.statements().flat_map(Statement::results).filter(named).map(|value| shapes.of(*value)).collect()
}

const CLAMPED: &str = "
    buffer @x read written: usize
    word #last: usize
    fn kernel() {
        %0: usize = add thread.0, 1usize
        %a: usize = min %0, #last
        store @x[thread.0, 0usize], %a
        %a.1: usize = min %0, 4000usize
        store @x[thread.0, 0usize], %a.1
    }";

#[test]
fn a_clamp_is_guessed_away_only_while_the_gang_could_run_again() {
    assert_eq!(shapes_of(CLAMPED, Style::Speculative), [NEXT, Varying]);
    assert_eq!(shapes_of(&CLAMPED.replace("read written", "written"), Style::Speculative), [NEXT, NEXT]);
    assert_eq!(shapes_of(CLAMPED, Style::Lanes), [Varying, Varying]);
}

#[test]
fn a_counter_in_a_divergent_loop_is_uniform_unless_it_is_read_afterwards() {
    let text = "
        buffer @x written: usize
        var $count: usize
        fn kernel() {
            store $count, 0usize
            loop '0 {
                %a: usize = load $count
                %0: bool = eq %a, thread.0
                if %0 {
                    break '0
                }
                %1: usize = add %a, 1usize
                store $count, %1
            }
            // after
        }";
    assert_eq!(shapes_of(text, Style::Lanes), [Uniform]);
    let read = "%2: usize = load $count \n store @x[thread.0, 0usize], %2";
    assert_eq!(shapes_of(&text.replace("// after", read), Style::Lanes), [Varying]);
}

#[test]
fn a_tile_is_split_at_its_barriers() {
    let before = "
        kernel rank 1 tile 8 1 1
        buffer @x read: u32
        buffer @y written: u32
        fn kernel() {
            %0: u32 = load @x[thread.0, 0usize]
            barrier
            store @y[thread.0, 0usize], %0
        }";
    let after = "
        fn kernel() {
            block '0 {
                block '1 {
                    %0: u32 = load @x[thread.0, 0usize]
                    store $kept, %0
                }
            }
            barrier
            block '0 {
                %1: u32 = load $kept
                block '1 {
                    store @y[thread.0, 0usize], %1
                }
            }
        }";
    check_pass(|module| split::split_at_barriers(module, &mut Sharings::new()), before, after);
}

#[test]
fn a_load_leaves_a_loop_only_if_the_first_trip_surely_makes_it() {
    let before = "
        buffer @x read: u32
        word #n: usize
        word #c: bool
        fn kernel() {
            for '0 %k: usize in 0usize .. #n {
                %0: u32 = load @x[thread.0, 0usize]
                %1: u32 = load @x[%k, 0usize]
                check 0 #c ()
                %2: u32 = load @x[#n, 0usize]
            }
        }";
    let after = "
        fn kernel() {
            %0: bool = lt 0usize, #n
            if %0 {
                %1: u32 = load @x[thread.0, 0usize]
                for '0 %k: usize in 0usize .. #n {
                    %2: u32 = load @x[%k, 0usize]
                    check 0 #c ()
                    %3: u32 = load @x[#n, 0usize]
                }
            }
        }";
    check_pass(hoist_loads, before, after);
}

#[test]
fn neighbouring_halves_are_stored_as_a_word() {
    let before = "
        buffer @x written: [u16; 3]
        word #h: u16
        fn kernel() {
            store @x[thread.0, 0usize], #h
            store @x[thread.0, 2usize], 1u16
            store @x[thread.0, 4usize], #h
        }";
    let after = "
        fn kernel() {
            %0: u32 = cast #h
            %1: u32 = bit_or %0, 65536u32
            store @x[thread.0, 0usize], %1
            store @x[thread.0, 4usize], #h
        }";
    let merge = |module: &mut Module| {
        module.target = Target::Host;
        merge_stores::merge_stores(module);
    };
    check_pass(merge, before, after);
}
