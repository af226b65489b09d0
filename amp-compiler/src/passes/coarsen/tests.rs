use super::*;
use crate::ir::parse::check_pass;

fn by_two(axis: Option<usize>) -> impl FnOnce(&mut Module) {
    move |module| {
        module.is_packed = true;
        coarsen_axis(module, axis, 2);
    }
}

#[test]
fn threads_share_a_loop_and_its_uniform_loads() {
    let before = "
        kernel rank 2
        buffer @a read: u32
        buffer @b read: u32
        buffer @c written: u32
        word #n: usize
        var $sum: u32
        fn kernel() {
            for '0 %k: usize in 0usize .. #n {
                %0: usize = element @a thread.1, %k, 0usize, #n
                %a: u32 = load @a[%0, 0usize]
                %b: u32 = load @b[%k, 0usize]
                %1: u32 = mul %a, %b
                store $sum, %1
            }
            %2: u32 = load $sum
            store @c[thread.1, 0usize], %2
        }";
    let after = "
        fn kernel() {
            %first: usize = mul thread.1, 2usize
            %0: usize = add %first, 1usize
            for '0 %k: usize in 0usize .. #n {
                %1: usize = element @a %first, %k, 0usize, #n
                %2: usize = element @a %0, %k, 0usize, #n
                %a: u32 = load @a[%1, 0usize]
                %a.1: u32 = load @a[%2, 0usize]
                %b: u32 = load @b[%k, 0usize]
                %3: u32 = mul %a, %b
                %4: u32 = mul %a.1, %b
                store $sum, %3
                store $sum.1, %4
            }
            %5: u32 = load $sum
            %6: u32 = load $sum.1
            store @c[%first, 0usize], %5
            store @c[%0, 0usize], %6
        }";
    check_pass(by_two(Some(1)), before, after);
}

#[test]
fn neighbours_share_the_loads_of_a_stencil() {
    let before = "
        buffer @a read: u32
        buffer @b written: u32
        fn kernel() {
            %0: usize = saturating_sub thread.0, 1usize
            %1: i32 = cast thread.0
            %2: i32 = add %1, 1i32
            %3: usize = cast %2
            %left: u32 = load @a[%0, 0usize]
            %own: u32 = load @a[thread.0, 0usize]
            %right: u32 = load @a[%3, 0usize]
            %4: u32 = add %left, %own
            %5: u32 = add %4, %right
            store @b[thread.0, 0usize], %5
        }";
    let after = "
        fn kernel() {
            %first: usize = mul thread.0, 2usize
            %0: usize = add %first, 1usize
            %1: usize = saturating_sub %first, 1usize
            %2: usize = saturating_sub %0, 1usize
            %3: i32 = cast %0
            %4: i32 = add %3, 1i32
            %5: usize = cast %4
            %left: u32 = load @a[%1, 0usize]
            %left.1: u32 = load @a[%2, 0usize]
            %own: u32 = load @a[%first, 0usize]
            %own.1: u32 = load @a[%0, 0usize]
            %right: u32 = load @a[%5, 0usize]
            %6: u32 = add %left, %own
            %7: u32 = add %left.1, %own.1
            %8: u32 = add %6, %own.1
            %9: u32 = add %7, %right
            store @b[%first, 0usize], %8
            store @b[%0, 0usize], %9
        }";
    check_pass(by_two(Some(0)), before, after);
}

#[test]
fn a_block_that_threads_leave_apart_is_copied_whole_with_its_variables() {
    let before = "
        var $target: u32
        var $x: u32
        fn callee() $target {
            store $target, 2u32
        }
        fn kernel() {
            block '0 {
                call callee() $x
                %0: bool = lt thread.0, 5usize
                if %0 {
                    break '0
                }
                print 0 ()
            }
        }";
    let after = "
        fn callee() $target {
            store $target, 2u32
        }
        fn kernel() {
            %first: usize = mul thread.0, 2usize
            %0: usize = add %first, 1usize
            block '0 {
                call callee() $x
                %1: bool = lt %first, 5usize
                if %1 {
                    break '0
                }
                print 0 ()
            }
            block '0 {
                call callee() $x.1
                %2: bool = lt %0, 5usize
                if %2 {
                    break '0
                }
                print 0 ()
            }
        }";
    check_pass(by_two(Some(0)), before, after);
}

#[test]
fn in_row_major_order_a_thread_past_the_end_sees_the_last_index() {
    let before = "
        buffer @y written: usize
        fn kernel() {
            %0: usize = element @y thread.0, 0usize
            store @y[%0, 0usize], thread.0
        }";
    let after = "
        fn kernel() {
            %first: usize = mul thread.0, 2usize
            %0: usize = add %first, 1usize
            %1: usize = sub domain.0, 1usize
            %2: usize = min %first, %1
            %3: usize = min %0, %1
            %4: usize = element @y %first, 0usize
            %5: usize = element @y %0, 0usize
            store @y[%4, 0usize], %2
            store @y[%5, 0usize], %3
        }";
    check_pass(by_two(None), before, after);
}

#[test]
fn row_major_order_makes_the_axes_one() {
    let before = "
        kernel rank 2
        buffer @y written: u32
        word #width: usize
        fn kernel() {
            %0: usize = element @y thread.1, thread.0, 0usize, #width
            store @y[%0, 0usize], 7u32
        }";
    let after = "
        fn kernel() {
            %first: usize = mul thread.0, 2usize
            %0: usize = add %first, 1usize
            %1: usize = element @y %first, 0usize
            %2: usize = element @y %0, 0usize
            store @y[%1, 0usize], 7u32
            store @y[%2, 0usize], 7u32
        }";
    assert_eq!(check_pass(by_two(None), before, after).rank, 1);
}
