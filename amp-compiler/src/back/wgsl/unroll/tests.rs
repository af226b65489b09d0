use super::*;
use crate::ir::parse::{check_pass, parse};

#[test]
fn four_loads_overlap_and_the_original_makes_the_rest() {
    let before = "
        kernel rank 1 packed
        buffer @x read: u32
        buffer @y written: u32
        word #n: usize
        fn kernel() {
            for '0 %k: usize in thread.0 .. #n {
                %v: u32 = load @x[%k, 0usize]
                store @y[%k, 0usize], %v
            }
        }";
    let after = "
        fn kernel() {
            %0: usize = max thread.0, #n
            %1: usize = sub %0, thread.0
            %2: u32 = cast %1
            %3: u32 = div %2, 4u32
            for '0 %round: u32 in 0u32 .. %3 {
                %4: u32 = mul %round, 4u32
                %5: usize = cast %4
                %6: usize = add thread.0, %5
                %v: u32 = load @x[%6, 0usize]
                store @y[%6, 0usize], %v
                %7: usize = add %6, 1usize
                %v.1: u32 = load @x[%7, 0usize]
                store @y[%7, 0usize], %v.1
                %8: usize = add %6, 2usize
                %v.2: u32 = load @x[%8, 0usize]
                store @y[%8, 0usize], %v.2
                %9: usize = add %6, 3usize
                %v.3: u32 = load @x[%9, 0usize]
                store @y[%9, 0usize], %v.3
            }
            %10: u32 = mul %3, 4u32
            %11: usize = cast %10
            %12: usize = add thread.0, %11
            for '0 %k: usize in %12 .. #n {
                %v.4: u32 = load @x[%k, 0usize]
                store @y[%k, 0usize], %v.4
            }
        }";
    check_pass(unroll_partly, before, after);
}

/// How many loops the pass makes of one that counts down from `#n`, and does `more` in each trip.
fn loops_with(more: &str) -> usize {
    let mut module = parse(&format!(
        "kernel rank 1 packed
        buffer @x read written: u32
        word #n: u32
        var $v: u32
        fn kernel() {{
            store $v, #n
            loop '0 {{
                %v: u32 = load $v
                %done: bool = lt %v, 3u32
                if %done {{
                    break '0
                }}
                {more}
                store $v, %next
            }}
            %last: u32 = load $v
            print 0 (%last)
        }}"
    ));
    unroll_partly(&mut module);
    module.statements().filter(|statement| matches!(statement, Statement::Loop(..))).count()
}

#[test]
fn a_loop_runs_ahead_only_if_its_trips_can_be_taken_back() {
    assert_eq!(loops_with("%next: u32 = sub %v, 3u32"), 3);
    assert_eq!(loops_with("%next: u32 = div #n, %v"), 1);
    assert_eq!(loops_with("%next: u32 = load @x[thread.0, 0usize]"), 1);
    assert_eq!(loops_with("%next: u32 = sub %v, 3u32 \n store @x[thread.0, 0usize], %v"), 1);
}
