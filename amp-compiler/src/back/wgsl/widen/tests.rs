//! What a launch's wide sources make of a kernel.

use super::widen;
use crate::ir::parse::check_pass;
use crate::ir::{Module, Reach, Value, WideSource};

/// Widens with every operation in play that `leaves`, and every buffer of `usize`s.
fn widen_all(module: &mut Module) {
    let values = (0..module.values.len()).map(Value).filter(|value| module[*value].reach == Reach::Leaves);
    let buffers = (0..module.buffers.len()).filter(|index| module.buffers[*index].element.holds_pointer_sized());
    module.wide_sources = buffers.map(WideSource::Buffer).chain(values.map(WideSource::Value)).collect();
    widen(module, &vec![true; module.checks.len() + module.wide_sources.len()]);
}

#[test]
fn a_wrapped_index_that_is_compared_needs_no_long_arithmetic() {
    let before = "
        buffer @y written: u32
        word #n: usize
        fn kernel() {
            %left: usize leaves = sub thread.0, 1usize
            %0: bool = lt %left, #n
            if %0 {
                %1: usize = element @y %left, 0usize
                store @y[%1, 0usize], 1u32
            }
        }";
    let after = "
        fn kernel() {
            %0: u32 = cast thread.0
            %1: u32 = sub %0, 1u32
            %2: usize = cast %1
            %3: bool = fits.sub thread.0, 1usize
            %4: bool = lt %2, #n
            %5: bool = bit_and %3, %4
            if %5 {
                %6: usize = element @y %2, 0usize
                store @y[%6, 0usize], 1u32
            }
        }";
    check_pass(widen_all, before, after);
}

#[test]
fn a_variable_stays_narrow_if_what_it_is_given_is_reduced() {
    let before = "
        buffer @y written: u32
        word #n: usize
        var $head: usize
        fn kernel() {
            store $head, 0usize
            for '0 %k: usize in 0usize .. #n {
                %0: usize = load $head
                %1: usize leaves = add %0, 1usize
                %2: usize = rem %1, #n
                store $head, %2
                store @y[%2, 0usize], 1u32
            }
        }";
    check_pass(widen_all, before, &before[before.find("fn kernel").unwrap()..]);
}
