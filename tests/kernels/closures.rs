use amp::prelude::*;

use crate::harness::on_each;

#[restrict(cpu, amp)]
fn twice<T>(f: impl Fn(T) -> T, x: T) -> T {
    f(f(x))
}

#[restrict(cpu, amp)]
fn repeat<F: FnMut(u32)>(count: u32, mut f: F) {
    for k in 0..count {
        f(k);
    }
}

#[restrict(cpu, amp)]
fn once(f: impl FnOnce() -> i32) -> i32 {
    f()
}

#[restrict(cpu, amp)]
fn multiply(by: i32) -> impl Fn(i32) -> i32 {
    move |x| x * by
}

#[restrict(cpu, amp)]
fn counter(mut count: i32) -> impl FnMut() -> i32 + Copy {
    move || {
        count += 1;
        count
    }
}

same! { passed_and_returned(x: i32) -> (i32, i32, f32) {
    (multiply(3)(x), twice(multiply(x), 2), twice(|v: f32| v * 0.5 + x as f32, 1.0))
} for [18, -2] }

same! { borrow_and_change_locals(x: u32) -> (u32, [u32; 2]) {
    let (mut sum, mut seen) = (0, [0; 2]);
    repeat(x, |k| {
        sum += k;
        let mut note = |slot: usize| seen[slot] += 1;
        note(k as usize % 2);
    });
    (sum, seen)
} for [0, 5] }

same! { moved_state_is_the_closures_own(x: i32) -> [i32; 5] {
    let mut first = counter(x);
    first();
    let mut second = first;
    let mut local = x;
    let add = move |y: i32| y + local;
    local += 100;
    let mut spent = x;
    [first() + first(), second(), add(1), local, once(move || { spent *= 2; spent })]
} for [10] }

#[restrict(amp)]
struct Token(i32);

#[restrict(cpu, amp)]
fn spend(token: Token) -> i32 {
    token.0
}

same! { what_is_moved_or_reborrowed_may_be_replaced(x: i32) -> (i32, i32, i32, i32) {
    let (mut token, other) = (Token(x), 50);
    let mut target = &x;
    let (consume, read) = (|| spend(token), || *target);
    token = Token(-1);
    target = &other;
    (consume(), read(), token.0, *target)
} for [7] }

same! { fields_are_captured_apart(x: i32) -> (i32, i32) {
    let mut pair = (x, x);
    let mut bump = || pair.0 += 1;
    pair.1 = 0;
    bump();
    bump();
    pair
} for [1] }

same! { return_leaves_only_the_closure(x: i32) -> i32 {
    let sign = |(a, _): (i32, bool)| -> i32 {
        if a < 0 { return -1; }
        1
    };
    sign((x, true)) * 10 + sign((-x, false))
} for [4, -4] }

#[test]
fn a_nested_closure_uses_the_kernels_captures() {
    on_each(|| {
        let (x, mut y, gain) = (Array::from_slice(&[1, 2, 3])?, Array::<i32>::zeros(3)?, 10);
        parallel_for_each(
            3,
            amp!(|i| {
                let scale = move |v: i32| v * gain;
                let mut put = |v| y[i] += v;
                put(twice(scale, x[i]));
                put(gain);
            }),
        )?;
        assert_eq!(y.to_vec()?, [110, 210, 310]);
        Ok(())
    });
}

#[test]
fn a_kernel_captures_another_amp_closure() {
    on_each(|| {
        let (x, mut y, offset) = (Array::from_slice(&[1, 2, 3])?, Array::<i32>::zeros(3)?, 100);
        let shifted = amp!(|v: i32| v + offset);
        // A variable wins over the function of its name.
        let multiply = amp!(|k: usize, by: i32| shifted(x[k] * by));
        let put = amp!(|k: usize, v: i32| y[k] += v);
        parallel_for_each(
            3,
            amp!(|i| {
                put(i, multiply(i, 2));
                put(i, shifted(0));
            }),
        )?;
        assert_eq!(shifted(1), 101);
        assert_eq!(y.to_vec()?, [202, 204, 206]);
        Ok(())
    });
}

#[restrict(cpu, amp)]
fn sum_of_two(at: usize, f: impl Fn(usize) -> u32) -> u32 {
    f(at) + f(at)
}

#[test]
fn a_generic_dual_function_takes_a_closure_that_borrows_the_kernels_locals() {
    on_each(|| {
        let (a, mut out) = (Array::from_shape([2, 1], &[3, 4])?, Array::<u32, 2>::zeros([2, 1])?);
        parallel_for_each([2, 1], amp!(|[row, col]| out[[row, col]] = sum_of_two(col, |col| a[[row, col]])))?;
        assert_eq!(out.to_vec()?, [6, 8]);
        Ok(())
    });
}
