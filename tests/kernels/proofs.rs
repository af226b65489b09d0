//! The launch-time proofs: they remove checks that can't fail, and never one that can.

#![allow(clippy::needless_range_loop, reason = "kernels loop over ranges")]

use amp::prelude::*;
use amp::support::wgsl;

use crate::harness::{assert_says, natively, on_each, random};

fn checks(text: amp::Result<String>) -> usize {
    text.unwrap().matches("fault = ").count()
}

#[test]
fn checks_that_cannot_fail_are_gone() -> amp::Result<()> {
    let (n, x, mut y) = (64, Array::<f32>::zeros(64)?, Array::<f32>::zeros(64)?);
    let (a, mut b) = (Array::<f32, 2>::zeros([8, 8])?, Array::<f32, 2>::zeros([8, 8])?);
    const STEPS: [i32; 3] = [-1, 0, 1];
    let remaining = [
        checks(wgsl(n, amp!(|i| y[i] = x[n - 1 - i] + x[i / 2] + x[(i + 1) % n] + x[i & 15]))),
        checks(wgsl(n, amp!(|i| y[i] = x[i.saturating_sub(1)] + x[(i + 1).min(n - 1)]))),
        checks(wgsl(n, amp!(|i| y[i] = if i > 0 && i + 1 < n { x[i - 1] + x[i + 1] } else { 0.0 }))),
        checks(wgsl(
            1000,
            amp!(|i| if i < x.len() {
                y[i] = x[i]
            }),
        )),
        checks(wgsl(
            n,
            amp!(|i| for k in 0..=i {
                y[i] += x[k] * x[i - k]
            }),
        )),
        checks(wgsl([8, 8], amp!(|[row, column]| y[row * 8 + column] = a[[column, row]]))),
        checks(wgsl(
            [8, 8],
            amp!(|[row, column]| {
                if row == 0 || column == 0 || row == 7 || column == 7 {
                    return;
                }
                b[[row, column]] = a[[row - 1, column + 1]] + a[[row + 1, column - 1]];
            }),
        )),
        checks(wgsl(
            n,
            amp!(|i| for k in 0..3 {
                y[i] += x[(i as i32 + STEPS[k]).clamp(0, n as i32 - 1) as usize]
            }),
        )),
        checks(wgsl(
            n,
            amp!(|i| {
                let mut k = i;
                while k < n {
                    y[i] += x[k];
                    k += 8;
                }
            }),
        )),
        checks(wgsl([8, 8], amp!(|at| b[at] = a.extent().offset(at, [1, -1]).map_or(0.0, |near| a[near])))),
        checks(wgsl(n, amp!(|i| y[i] = i.checked_sub(3).filter(|k| *k > 1).map_or(0.0, |k| x[k + 3])))),
    ];
    assert_eq!(remaining, [0; 11]);
    Ok(())
}

#[test]
fn ranges_reach_through_loops_and_tiles() -> amp::Result<()> {
    let (x, mut y) = (Array::<f32>::zeros(1000)?, Array::<f32>::zeros(1000)?);
    let halving = amp!(|i: usize| {
        let (mut parent, mut k) = (i, i);
        while parent > 0 {
            parent /= 2;
            y[i] += x[parent];
        }
        while k != 0 {
            k -= 1;
            y[i] += x[k];
        }
    });
    assert_eq!(checks(wgsl(1000, halving)), 0);
    let tree = amp!(|t: TiledIndex<Tile1<256>>| {
        let (mut sums, mut stride) = (t.tile_static::<[f32; 256]>(), 128);
        sums[t.local] = if t.global < x.len() { x[t] } else { 0.0 };
        while stride > 0 {
            t.barrier();
            if t.local < stride {
                sums[t.local] += sums[t.local + stride];
            }
            stride /= 2;
        }
        let total = t.reduce(sums[t.local], |a, b| a + b) + t.inclusive_scan(1.0, |a, b| a + b);
        let greatest = t.subgroup::<8>().reduce(total, f32::max);
        if t.global < y.len() {
            y[t] = greatest;
        }
    });
    assert_eq!(checks(wgsl(x.extent().tile().pad(), tree)), 0);
    let stepping = amp!(|i: usize| for start in (0..x.len()).step_by(8) {
        y[i] += x[start + i]
    });
    assert_eq!(checks(wgsl(8, stepping)), 0);
    Ok(())
}

#[test]
fn a_variable_that_may_rise_keeps_its_check() {
    on_each(|| {
        let (x, mut y) = (Array::<u32>::zeros(8)?, Array::<u32>::zeros(8)?);
        let wraps = amp!(|i: usize| {
            let mut k = i as u32;
            for _ in 0..x.len() {
                y[i] += x[k as usize];
                k = k.wrapping_sub(1);
            }
        });
        assert_says(parallel_for_each(8, wraps).and_then(|()| y.to_vec()), &["the index is 4294967295"]);
        Ok(())
    });
}

#[test]
fn a_variant_that_no_thread_has_hides_no_check() {
    on_each(|| {
        let (x, mut y) = (Array::<u32>::zeros(4)?, Array::<u32>::zeros(5)?);
        let kernel = amp!(|i: usize| {
            let far = if i > 100 { Some(i - 100) } else { None };
            y[i] = if matches!(far, Some(1..)) { 0 } else { x[i] };
        });
        assert_says(parallel_for_each(5, kernel).and_then(|()| y.to_vec()), &["the len is 4 but the index is 4"]);
        Ok(())
    });
}

#[test]
fn each_copy_of_an_unrolled_check_counts() {
    on_each(|| {
        let (x, mut y) = (Array::<u32>::zeros(8)?, Array::<u32>::zeros(6)?);
        let first_is_beyond = amp!(|i: usize| for k in 0..4 {
            y[i] += x[i + 3 - k]
        });
        assert_says(parallel_for_each(6, first_is_beyond).and_then(|()| y.to_vec()), &["the index is 8"]);
        Ok(())
    });
}

#[test]
fn only_the_checks_that_may_fail_remain() -> amp::Result<()> {
    let (x, mut y) = (Array::<usize>::zeros(64)?, Array::<usize>::zeros(64)?);
    assert_eq!(checks(wgsl(64, amp!(|i| y[i] = x[x[i]]))), 1);
    assert_eq!(checks(wgsl(65, amp!(|i| y[i] = x[i]))), 2);
    Ok(())
}

#[restrict(cpu, amp)]
fn position(i: usize, [a, b, c, d]: [i32; 4]) -> usize {
    let mut at = i as i32 * a + b;
    if at > c && at != d {
        at -= c;
    } else if at < 0 || at == d {
        at = at.abs() % (c.abs() + 1);
    }
    for k in 0..d {
        if k > b {
            at = at.max(k)
        }
    }
    (at >> (a & 1)) as u32 as usize
}

#[test]
fn a_launch_faults_exactly_when_rust_would_panic() {
    let mut words = random(7).map(|word| (word % 16) as i32);
    let cases: Vec<_> = (0..300).map(|_| [(); 6].map(|()| words.next().unwrap())).collect();
    on_each(|| {
        let mut faulted = 0;
        for &[a, b, c, d, threads, len] in &cases {
            let (shape, host) = ([a % 5 - 2, b - 4, c - 4, d - 4], (0..len as u32 * 2).collect::<Vec<_>>());
            let (x, mut y) = (Array::from_slice(&host)?, Array::<u32>::zeros(threads as usize)?);
            let actual =
                parallel_for_each(y.extent(), amp!(|i| y[i] = x[position(i, shape)])).and_then(|()| y.to_vec());
            let expected = natively(|| (0..y.len()).map(|i| host[position(i, shape)]).collect::<Vec<_>>());
            faulted += usize::from(expected.is_err());
            assert_eq!(actual.ok(), expected.ok(), "{shape:?} over {threads} threads and {} elements", host.len());
        }
        assert!((30..270).contains(&faulted));
        Ok(())
    });
}

/// A race in rustc's code would be undefined behaviour, so there threads that overlap run one at a time.
#[test]
fn overlapping_threads_take_turns_in_the_closure() -> amp::Result<()> {
    const N: usize = 200_000;
    Accelerator::cpu().with_jit(amp::Jit::Never).install(|| {
        let (mut a, mut b, stride) = (Array::<u32>::zeros(N + 1)?, Array::<u32>::zeros(N)?, 0);
        let mut grid = Array::<u32, 2>::zeros([2, N])?;
        let totals = [
            parallel_for_each(N, amp!(|i| a[i + 1] = a[i] + 1).allow_races()).and_then(|()| a.get(N)),
            parallel_for_each(N, amp!(|i| b[i * stride] += 1).allow_races()).and_then(|()| b.get(0)),
            parallel_for_each([N, 2], amp!(|[_, column]| grid[[column, 0]] += 1).allow_races())
                .and_then(|()| grid.get([1, 0])),
        ];
        for total in totals {
            assert_eq!(total?, N as u32);
        }
        Ok(())
    })
}

#[test]
fn a_copy_that_never_runs_proves_nothing_about_the_others() {
    on_each(|| {
        let (mut all, n) = (Array::<u32>::zeros(8)?, 8);
        let mut view = all.view_mut();
        let mut head = view.section(0, 4)?;
        let kernel = amp!(|i| for k in 0..4 {
            let j = i + k * n;
            if j < n {
                head[j] = 9;
            }
        });
        let outcome = parallel_for_each(n, kernel).and_then(|()| head.to_vec());
        assert_says(outcome, &["the len is 4"]);
        Ok(())
    });
}
