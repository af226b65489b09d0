use super::*;
use crate::ir::parse::{check_pass, parse};

/// A kernel that prints `count` neighbours, each clamped to `#last`.
fn clamped(count: usize) -> String {
    let item = |k| {
        format!(
            "%i{k}: usize = add thread.0, {k}usize \n %j{k}: usize = min %i{k}, #last \n %v{k}: u32 = load @x[%j{k}, 0usize] \n"
        )
    };
    let (items, values): (String, Vec<_>) = (1..=count).map(|k| (item(k), format!("%v{k}"))).unzip();
    let head = "kernel rank 1 packed \n buffer @x read: u32 \n word #last: usize";
    format!("{head} \n fn kernel() {{ \n {items} print 0 ({}) \n }}", values.join(", "))
}

#[test]
fn a_test_of_the_extremes_replaces_every_clamp() {
    let after = "
        fn kernel() {
            %i1: usize = add thread.0, 1usize
            %j1: usize = min %i1, #last
            %i2: usize = add thread.0, 2usize
            %i3: usize = add thread.0, 3usize
            %i4: usize = add thread.0, 4usize
            %0: bool = le %i1, %i4
            %1: bool = le %i4, #last
            %2: bool = bit_and %0, %1
            if %2 {
                %v1: u32 = load @x[%i1, 0usize]
                %v2: u32 = load @x[%i2, 0usize]
                %v3: u32 = load @x[%i3, 0usize]
                %v4: u32 = load @x[%i4, 0usize]
                store $v1, %v1
                store $v2, %v2
                store $v3, %v3
                store $v4, %v4
            } else {
                %v1.1: u32 = load @x[%j1, 0usize]
                %j2: usize = min %i2, #last
                %v2.1: u32 = load @x[%j2, 0usize]
                %j3: usize = min %i3, #last
                %v3.1: u32 = load @x[%j3, 0usize]
                %j4: usize = min %i4, #last
                %v4.1: u32 = load @x[%j4, 0usize]
                store $v1, %v1.1
                store $v2, %v2.1
                store $v3, %v3.1
                store $v4, %v4.1
            }
            %v1.2: u32 = load $v1
            %v2.2: u32 = load $v2
            %v3.2: u32 = load $v3
            %v4.2: u32 = load $v4
            print 0 (%v1.2, %v2.2, %v3.2, %v4.2)
        }";
    check_pass(version_interiors, &clamped(4), after);
}

#[test]
fn a_few_clamps_are_not_worth_a_branch() {
    let mut module = parse(&clamped(3));
    version_interiors(&mut module);
    assert!(!module.statements().any(|statement| matches!(statement, Statement::If(..))));
}

#[test]
fn a_limit_that_each_branch_computes_is_one_limit() {
    let item = |k| {
        format!(
            "%i{k}: usize = add thread.0, {k}usize
            %c{k}: bool = lt %i{k}, #len
            if %c{k} {{
                %last{k}: usize = saturating_sub #len, 1usize
                %j{k}: usize = min %i{k}, %last{k}
                store @y[%j{k}, 0usize], 7u32
            }}\n"
        )
    };
    let head = "kernel rank 1 packed \n buffer @y written: u32 \n word #len: usize";
    let mut module = parse(&format!("{head} \n fn kernel() {{ \n {} }}", String::from_iter((1..=4).map(item))));
    version_interiors(&mut module);
    let Some(Statement::If(_, interior, _)) = module.kernel().body.last() else { panic!("{module}") };
    assert!(interior.len() == 4 && interior.iter().all(|it| matches!(it, Statement::Store(..))), "{module}");
}
