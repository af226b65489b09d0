//! A value's name says what it must be: `%u` uniform, `%v` varying.

use super::*;
use crate::analysis::flow;
use crate::ir::parse::parse;

struct AlongX<'a>(&'a Module);

impl Threads for AlongX<'_> {
    fn index(&self, index: &Expr) -> Variance {
        if *index == Expr::Thread(0) { Varying } else { Uniform }
    }

    fn is_volatile(&self, memory: Memory, _: Value) -> bool {
        self.0[memory].written
    }
}

/// Checks the names, and that the odd prints and no others are divergent.
#[track_caller]
fn check(text: &str) {
    let module = parse(text);
    let points = flow::graph(&module);
    let found = Variances::find(&module, &points, &AlongX(&module));
    for (point, divergence) in points.iter().zip(&found.divergence) {
        if let Some(Statement::Print(print, _)) = point.statement {
            assert_eq!(divergence.is_some(), print % 2 == 1, "print {print}");
        }
    }
    let named = |name| {
        let values = (0..module.values.len()).map(Value).filter(|value| module[*value].name == Some(name));
        Vec::from_iter(values.map(|value| found.of(value)))
    };
    assert!(named("u").iter().all(|it| *it == Uniform), "{:?}", named("u"));
    assert!(named("v").iter().all(|it| *it == Varying), "{:?}", named("v"));
}

#[test]
fn what_is_computed_from_the_index_varies() {
    check(
        "word #n: usize
        fn kernel() {
            %u: usize = mul thread.1, #n
            %v.0: usize = add %u, thread.0
            %v.1: i32 = cast thread.0
            %v.2: i32 = sub 1i32, %v.1
            %v.3: i32 = shl %v.2, 2u32
            %v.4: usize = mul thread.0, #n
            %v.5: usize = mul thread.0, thread.0
            %v.6: u8 = cast thread.0
            %v.7: f32 = cast thread.0
        }",
    );
}

#[test]
fn a_load_is_uniform_at_one_address_that_nothing_writes() {
    check(
        "buffer @x read: f32
        buffer @y read written: f32
        fn kernel() {
            %u: f32 = load @x[thread.1, 0usize]
            %v.0: f32 = load @x[thread.0, 0usize]
            %v.1: f32 = load @y[thread.1, 0usize]
        }",
    );
}

#[test]
fn a_variable_varies_from_a_divergent_store_until_it_is_overwritten() {
    check(
        "word #c: bool
        var $x: u32
        fn kernel() {
            %v.0: bool = lt thread.0, 8usize
            if %v.0 {
                print 1 ()
                store $x, 1u32
            }
            print 0 ()
            %v.1: u32 = load $x
            if #c {
                store $x, 2u32
            } else {
                store $x, 3u32
            }
            %u: u32 = load $x
        }",
    );
}

#[test]
fn a_loop_carries_variance_to_its_next_trip() {
    check(
        "var $at: usize
        var $last: usize
        fn kernel() {
            store $at, thread.0
            for '0 %u: usize in 0usize .. 9usize {
                %v.0: usize = load $last
                %v.1: usize = load $at
                %v.2: usize = add %v.1, 64usize
                store $last, %v.1
                store $at, %v.2
            }
        }",
    );
}

#[test]
fn threads_meet_again_where_their_jumps_lead() {
    check(
        "var $trips: u32
        fn kernel() {
            %v.0: bool = lt thread.0, 8usize
            for 'skips %0: u32 in 0u32 .. 9u32 {
                print 0 ()
                if %v.0 {
                    continue 'skips
                }
                print 1 ()
            }
            block 'outer {
                loop 'leaves {
                    print 3 ()
                    store $trips, 1u32
                    if %v.0 {
                        break 'leaves
                    }
                }
                print 2 ()
                %v.1: u32 = load $trips
                block 'inner {
                    print 4 ()
                    if %v.0 {
                        break 'inner
                    }
                    break 'outer
                }
                print 5 ()
            }
            print 6 ()
        }",
    );
}

#[test]
fn a_call_makes_its_results_and_variables_vary() {
    check(
        "var $target: u32
        var $x: u32
        fn callee() $target {
            return 1u32
        }
        fn kernel() {
            %u: u32 = load $x
            %v.0: u32 = call callee() $x
            %v.1: u32 = load $x
        }",
    );
}

#[test]
fn a_long_chain_through_a_loop_is_solved_in_one_go() {
    // Variance moves back by one variable in each trip, so repeated walks would take quadratic time.
    const LEN: usize = 20_000;
    let variables: String = (0..=LEN).map(|k| format!("var $x.{k}: usize\n")).collect();
    let moves: String =
        (0..LEN).map(|k| format!("%v.{k}: usize = load $x.{}\nstore $x.{k}, %v.{k}\n", k + 1)).collect();
    check(&format!("{variables}fn kernel() {{\nloop '0 {{\n{moves}store $x.{LEN}, thread.0\n}}\n}}"));
}
