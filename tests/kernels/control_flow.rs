#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;

same! { if_as_a_value(x: i32) -> (u32, f32) {
    let bucket = if x < 0 { 11 } else if x == 0 { 22 } else { 33 };
    (bucket, if x & 1 == 1 { 0.25 } else { 4.0 })
} for [-3, 0, 8] }

#[restrict(cpu, amp)]
fn first_over(a: [u32; 4], limit: u32) -> u32 {
    for i in 0..4 {
        if a[i] > limit {
            return i as u32;
        }
    }
    99
}

same! { return_from_a_loop_in_a_helper(x: [u32; 4]) -> u32 {
    first_over(x, 10) * 100 + first_over(x, 50) + 1
} for [[1, 20, 3, 70], [60, 0, 0, 0], [1, 2, 3, 4]] }

same! { continue_and_break(x: u32) -> u32 {
    let mut total = 0;
    for k in 0..20u32 {
        if k.is_multiple_of(3) { continue; }
        if total > x { break; }
        total += k;
    }
    total
} for [0, 10, 1000] }

same! { inclusive_ranges(x: (u32, u32)) -> (u32, u32) {
    let mut digits = 0;
    for d in 1..=3u32 { digits = digits * 10 + d; }
    let mut trips = 0;
    for k in x.0..=x.1 {
        if k == 5 { continue; }
        trips += 1;
    }
    (digits, trips)
} for [(5, 5), (4, 6), (6, 5), (u32::MAX - 2, u32::MAX)] }

same! { a_range_is_evaluated_once(x: i32) -> (i32, i32, bool) {
    let (mut end, mut sum) = (x, 0);
    let range = -2..end;
    let inside = range.contains(&1) && (0..=x).contains(&3);
    for mut k in range {
        end += 1;
        k *= 2;
        sum += k;
    }
    (end, sum, inside)
} for [-5, 0, 2, 3, 4] }

same! { short_circuits_guard_what_follows(x: ([i32; 3], u32)) -> (bool, bool, bool) {
    let (a, i) = (x.0, x.1 as usize);
    (i < 3 && a[i] > 0, i >= 3 || 12 / a[i] == 4, i > 0 && i - 1 < 2)
} for [([3, -1, 0], 0), ([3, -1, 0], 1), ([3, -1, 0], 7), ([3, -1, 0], 2)] }

same! { short_circuits_skip_effects(x: u32) -> (bool, u32) {
    let mut calls = 0;
    let mut test = |k: u32| { calls = calls * 10 + k; x & k != 0 };
    let result = test(1) && (test(2) || test(4));
    (result, calls)
} for [0, 1, 3, 5] }

same! { labelled_jumps(x: u32) -> (u32, u32) {
    let mut trips = 0;
    let found = 'outer: loop {
        for k in 0..10u32 {
            trips += 1;
            let mut inner = 0;
            while inner < 2 {
                inner += 1;
                if k % 4 == 3 && trips > x { break 'outer k; }
                if k % 4 == 2 && trips < 6 { continue 'outer; }
            }
        }
    };
    (found + 'block: { if x > 5 { break 'block 100; } 200 }, trips)
} for [0, 12] }

same! { early_returns(x: i32) -> i32 {
    if x < 0 {
        if x < -10 { return -2; }
        if x == -5 { return -1; }
    }
    let mut n = x.abs();
    loop {
        if n > 100 { return n; }
        n = n * 2 + 1;
    }
} for [-20, -5, -3, 0, 7, 500] }

same! { a_long_chain_of_else_if(x: u32) -> u32 {
    if x == 0 { 5 } else if x == 1 { 7 } else if x == 2 { 1 } else if x == 3 { return 44 } else if x == 4 { 9 }
    else if x == 5 { 3 } else if x == 6 { 2 } else if x == 7 { 8 } else if x == 8 { 6 } else if x == 9 { 4 } else { x }
} for [0, 3, 4, 8, 9, 10] }

#[allow(clippy::needless_late_init, reason = "that is the subject")]
mod late {
    same! { assignment_after_let(x: i32) -> (i32, [i32; 2]) {
        let sign;
        let mut pair;
        if x < 0 { sign = -1; pair = [x, 1] } else { sign = 1; pair = [2, x] }
        pair[0] += 10;
        (sign, pair)
    } for [-4, 4] }
}

#[restrict(cpu, amp)]
fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}

same! { the_right_side_of_an_assignment_goes_first(x: u32) -> ([u32; 5], u32, u32) {
    let (mut a, mut c) = ([0u32; 5], 0);
    a[next(&mut c) as usize] += next(&mut c) * 10;
    a[next(&mut c) as usize] = next(&mut c) * 100;
    let (mut v, mut s) = (x, x);
    v += { v *= 2; 1 };
    (a, v, s + { s += 100; s })
} for [0, 5] }

#[restrict(cpu, amp)]
fn bump_in_order<T: std::ops::AddAssign + Copy>(slots: &mut [T; 3], steps: [T; 3]) {
    let mut c = 0;
    slots[next(&mut c) as usize] += steps[next(&mut c) as usize];
}

same! { a_generic_update_takes_its_left_side_first(x: u32) -> [u32; 3] {
    let mut slots = [0; 3];
    bump_in_order(&mut slots, [x, x + 1, x + 2]);
    slots
} for [10] }

// A driver that runs threads in lanes goes on with a loop until the last has left.
#[test]
fn a_thread_keeps_what_it_loaded_in_its_last_trip() {
    crate::harness::on_each(|| {
        let words = Array::from_fn(16, |k| 10 * (k as u32 + 1))?;
        let (mut sums, mut found) = (Array::<(u32, f32)>::zeros(16)?, Array::<u32>::zeros(16)?);
        parallel_for_each(
            16,
            amp!(|i| {
                let (mut sum, mut float) = (0u32, 0.0);
                for k in 0..=i {
                    (sum, float) = (sum.wrapping_add(words[k]), float + words[k] as f32);
                }
                sums[i] = (sum, float);
            }),
        )?;
        parallel_for_each(
            16,
            amp!(|i| {
                let (mut k, mut sum) = (0, 0u32);
                found[i] = loop {
                    sum = sum.wrapping_add(words[k % 16]);
                    if k == i {
                        break sum;
                    }
                    k += 1;
                };
            }),
        )?;
        let expected = (1..=16).map(|count| 5 * count * (count + 1));
        assert_eq!(sums.to_vec()?, Vec::from_iter(expected.clone().map(|sum| (sum, sum as f32))));
        assert_eq!(found.to_vec()?, Vec::from_iter(expected));
        parallel_for_each(
            16,
            amp!(|i| {
                let mut k = i;
                let mut word;
                while {
                    word = words[k % 16];
                    !word.is_multiple_of(40)
                } {
                    k += 1;
                }
                found[i] = word;
            }),
        )?;
        assert_eq!(found.to_vec()?, [40, 80, 120, 160].map(|word| [word; 4]).concat());
        Ok(())
    });
}
