use super::*;
use crate::ir::parse::check_pass;

const GUARDED: &str = "
    fn kernel() {
        store $v, 7u32
        %0: bool = lt thread.0, #n
        if %0 {
            %1: u32 = load @x[thread.0, 0usize]
            store $v, %1
        }
        %2: u32 = load $v
        print 0 (%2)
    }";

fn module(uses: &str) -> String {
    format!("kernel rank 1 packed \n buffer @x {uses}: u32 \n word #n: usize \n var $v: u32 {GUARDED}")
}

#[test]
fn a_thread_that_fails_the_guard_loads_the_first_word() {
    let after = "
        fn kernel() {
            %0: bool = lt thread.0, #n
            %1: usize = select %0, thread.0, 0usize
            %2: u32 = load @x[%1, 0usize]
            %3: u32 = select %0, %2, 7u32
            print 0 (%3)
        }";
    check_pass(|module| flatten(module, false), &module("read"), after);
}

#[test]
fn a_load_keeps_its_branch_if_another_thread_may_write_the_first_word() {
    check_pass(|module| flatten(module, false), &module("read written"), GUARDED);
    check_pass(|module| flatten(module, true), &module("read"), GUARDED);
}

#[test]
fn a_division_keeps_the_branch_that_guards_its_divisor() {
    let kernel = "
        fn kernel() {
            %0: bool = ne #n, 0usize
            if %0 {
                %1: usize = div thread.0, #n
                store $v, %1
            }
            %2: usize = load $v
            print 0 (%2)
        }";
    check_pass(|module| flatten(module, false), &format!("word #n: usize \n var $v: usize {kernel}"), kernel);
}

#[test]
fn a_result_keeps_what_an_earlier_branch_stored() {
    let before = "
        word #a: bool
        word #b: bool
        result $r: u32
        fn kernel() {
            if #a {
                store $r, 1u32
            }
            if #b {
                store $r, 2u32
            }
            %0: u32 = load $r
            print 0 (%0)
        }";
    let after = "
        fn kernel() {
            %0: u32 = select #b, 2u32, 1u32
            print 0 (%0)
        }";
    check_pass(|module| flatten(module, false), before, after);
}
