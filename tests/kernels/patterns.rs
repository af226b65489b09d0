//! `match` and the other uses of patterns.

use crate::harness::pairs;

const LIMIT: i32 = 100;
const ORIGIN: (i32, bool) = (0, true);

same!(ranges_guards_and_bindings(n: i32) -> i32 {
    match n {
        i32::MIN..-5 => -1,
        small @ (-5..=0 | 7) => small * 2,
        odd if odd % 2 == 1 => 1000 + odd,
        LIMIT => 5,
        101.. => 6,
        other => other,
    }
} for [i32::MIN, -6, -5, 0, 7, 9, 100, 102, 4]);

same!(literals_of_every_kind((c, (byte, x)): (char, (u8, f32))) -> u32 {
    match (c, byte, x) {
        ('a'..='z' | 'é', b'0'..=b'9', _) => 1,
        (_, _, 0.0) => 2,
        (_, 255, -1.5..1.5) => 3,
        _ if matches!(c, 'A'..='Y' if byte > 9) => 4,
        _ => 5,
    }
} for pairs(&['a', 'é', 'Q'], &pairs(&[b'5', 255, 0], &[-0.0, 1.0, f32::NAN])));

same!(a_constant_is_compared_by_structure(pair: (i32, bool)) -> bool {
    matches!(pair, ORIGIN | (LIMIT, false))
} for pairs(&[0, 1, 100], &[false, true]));

same!(a_wide_bound_is_no_fault(n: usize) -> u32 {
    match n {
        usize::MAX => 1,
        0..5 => 2,
        5..=usize::MAX => 3,
        _ => 4,
    }
} for [0, 5]);

same!(a_guard_runs_for_each_alternative_that_matches(pair: (u32, u32)) -> (u32, u32) {
    let mut tries = 0;
    let found = match pair {
        (1, n) | (n, 1) | (n, _) if { tries += 1; n > 5 } => n,
        _ => 0,
    };
    (found, tries)
} for pairs(&[1, 9], &[1, 2, 7]));

same!(slice_patterns_take_arrays_apart(a: [i32; 4]) -> (i32, [i32; 2], [i32; 4]) {
    let [first, middle @ .., last] = a;
    let mut b = a;
    if let [0, rest @ ..] | [rest @ .., 0] = &mut b {
        rest[1] = 50;
    }
    (first - last, middle, b)
} for [[1, 2, 3, 4], [0, 2, 3, 4], [1, 2, 3, 0]]);

same!(slice_patterns_test_a_length(k: u32) -> i32 {
    let (long, short, none) = ([1, 2, 3, 4], [5], [0; 0]);
    let mut items: &[i32] = if k == 0 { &long } else if k == 1 { &short } else { &none };
    let mut total = 0;
    while let [first, rest @ ..] = items {
        total = total * 10 + first;
        items = rest;
    }
    total
} for [0, 1, 2]);

same!(conditions_chain((a, b): (Option<i32>, Result<i32, bool>)) -> i32 {
    if let Some(x) = a && x > 0 && let Ok(x) = b && x != 3 {
        x
    } else if let Err(true) = b {
        -1
    } else {
        match a {
            Some(x) if let Ok(y) = b => x + y,
            _ => -2,
        }
    }
} for pairs(&[None, Some(0), Some(4)], &[Ok(3), Ok(8), Err(true), Err(false)]));

#[amp::restrict(amp)]
#[derive(Clone, Copy, Debug)]
struct Span {
    low: i32,
    high: i32,
}

#[amp::restrict(amp)]
struct Wrapped(i32, i32);

same!(assignments_take_any_value_apart(n: i32) -> (i32, i32, [i32; 2]) {
    let (mut a, mut b, mut c);
    c = [0; 2];
    Span { low: a, high: b } = Span { high: n, ..Span { low: 1, high: 2 } };
    Wrapped(c[1], ..) = Wrapped(a + b, 0);
    [(a, _), .., (_, b)] = [(b, 0), (0, 0), (0, a)];
    _ = a;
    (a, b, c)
} for [5]);

same!(labelled_break(x: u32) -> (u32, u32) {
    let mut trips = 0;
    let found = 'outer: loop {
        for k in 0..10u32 {
            trips += 1;
            match k % 4 {
                0 => continue,
                3 if trips > x => break 'outer k,
                2 if trips < 6 => continue 'outer,
                _ => {}
            }
        }
    };
    (found, trips)
} for [0, 12]);

same!(imported_variants_are_no_variables(n: i32) -> i32 {
    use std::cmp::Ordering::*;
    match n.cmp(&0) {
        Less => -1,
        order => i32::from(order == Greater),
    }
} for [-4, 0, 4]);
