//! Kernels that do little with each element.

use std::hint::black_box;

use amp::Result;
use amp::prelude::*;
use rayon::prelude::*;

use crate::{compare, floats, noise, widest};

/// A point and its four neighbours, with the edges repeated.
#[restrict(cpu, amp)]
#[inline(always)]
pub fn clamped<T: Copy>([y, x]: [usize; 2], last: usize, at: impl Fn(usize, usize) -> T) -> [T; 5] {
    [
        at(y, x),
        at(y.saturating_sub(1), x),
        at((y + 1).min(last), x),
        at(y, x.saturating_sub(1)),
        at(y, (x + 1).min(last)),
    ]
}

#[restrict(cpu, amp)]
#[inline(always)]
fn wrapped([y, x]: [usize; 2], n: usize, at: impl Fn(usize, usize) -> f32) -> f32 {
    at(y, if x == 0 { n - 1 } else { x - 1 }) + at(y, (x + 1) % n) + at((y + n - 1) % n, x)
}

#[restrict(cpu, amp)]
#[inline(always)]
fn mean_of_five(bytes: [u8; 5]) -> u8 {
    (bytes.iter().map(|byte| *byte as u16).sum::<u16>() / 5) as u8
}

#[restrict(cpu, amp)]
#[inline(always)]
fn life([y, x]: [usize; 2], n: usize, at: impl Fn(usize, usize) -> u8) -> u8 {
    let mut around = 0;
    for dy in [n - 1, 0, 1] {
        for dx in [n - 1, 0, 1] {
            around += at((y + dy) % n, (x + dx) % n);
        }
    }
    (around == 3 || around == 4 && at(y, x) == 1) as u8
}

/// Rayon's loop for a job that pairs each element with one of `input`.
fn zipped<T: Copy + Send + Sync>(out: &mut [T], input: &[T], each: impl Fn(T, T) -> T + Sync) {
    out.par_chunks_mut(1 << 14).zip(input.par_chunks(1 << 14)).for_each(|(out, input)| {
        widest(|| out.iter_mut().zip(input).for_each(|(out, input)| *out = each(*out, *input)));
    });
}

pub fn run(n: usize) -> Result<()> {
    on_floats(black_box(n))?;
    on_bytes(black_box(n))
}

fn on_floats(n: usize) -> Result<()> {
    let (name, last, plain) = (|what: &str| format!("{what}, {n}²"), n - 1, floats(n * n));
    let (line, grid) = (Array::from_slice(&plain)?, Array::from_shape([n, n], &plain)?);
    compare(
        &name("saxpy"),
        [n * n],
        |y| parallel_for_each(n * n, amp!(|i| y[i] += 2.0 * line[i])),
        |y| zipped(y, &plain, |y, x| y + 2.0 * x),
    )?;
    let mean = amp!(|at: [usize; 2]| 0.2 * clamped(at, last, |y, x| grid[[y, x]]).iter().sum::<f32>());
    compare(
        &name("clamped stencil"),
        [n, n],
        |out| parallel_for_each([n, n], amp!(|at| out[at] = mean(at))),
        by_rows!(n, |y, x| 0.2 * clamped([y, x], last, |y, x| plain[y * n + x]).iter().sum::<f32>()),
    )?;
    compare(
        &name("wrapped stencil"),
        [n, n],
        |out| parallel_for_each([n, n], amp!(|at| out[at] = wrapped(at, n, |y, x| grid[[y, x]]))),
        by_rows!(n, |y, x| wrapped([y, x], n, |y, x| plain[y * n + x])),
    )?;
    compare(
        &name("row sums"),
        [n],
        |out| parallel_for_each(n, amp!(|y| out[y] = grid.row(y).iter().sum::<f32>())),
        by_rows!(8, |y, x| plain[(8 * y + x) * n..][..n].iter().sum::<f32>()),
    )?;
    let (points, rows) = (Array::from_shape([n * n / 4, 3], &plain[..n * n / 4 * 3])?, n * n / 4);
    compare(
        &name("rows of three"),
        [rows, 3],
        |out| parallel_for_each([rows, 3], amp!(|[y, x]| out[[y, x]] = points[[y, x]] - points[[y, 0]])),
        by_rows!(3 << 12, |y, x| plain[(3 << 12) * y + x] - plain[(3 << 12) * y + x / 3 * 3]),
    )?;
    let order = Vec::from_iter((0..n * n).map(|i| (i * 7919 % (n * n)) as u32));
    let places = Array::from_slice(&order)?;
    compare(
        &name("gather"),
        [n * n],
        |out| parallel_for_each(n * n, amp!(|i| out[i] = line[places[i] as usize])),
        by_rows!(n, |y, x| plain[order[y * n + x] as usize]),
    )?;
    // Safe rayon code has no scatter.
    compare(
        &name("scatter, against one core"),
        [n * n],
        |out| parallel_for_each(n * n, amp!(|i| out[places[i] as usize] = line[i])),
        |out| order.iter().zip(&plain).for_each(|(at, value)| out[*at as usize] = *value),
    )?;
    let half = black_box(256);
    let butterfly = |out: &mut Array<f32>| {
        let kernel = amp!(|i: usize| {
            let low = i / half * 2 * half + i % half;
            (out[low], out[low + half]) = (line[low] + line[low + half], line[low] - line[low + half]);
        });
        parallel_for_each(n * n / 2, kernel)
    };
    compare(&name("butterfly"), [n * n], butterfly, |out| {
        out.par_chunks_mut(2 * half).zip(plain.par_chunks(2 * half)).for_each(|(out, line)| {
            let ((sums, differences), (lows, highs)) = (out.split_at_mut(half), line.split_at(half));
            let pairs = sums.iter_mut().zip(differences).zip(lows.iter().zip(highs));
            widest(|| {
                pairs.for_each(|((sum, difference), (low, high))| (*sum, *difference) = (low + high, low - high))
            });
        })
    })
}

fn on_bytes(n: usize) -> Result<()> {
    let (name, last) = (|what: &str| format!("{what}, {n}²"), n - 1);
    let plain = Vec::from_iter(noise(n * n).map(|bits| bits as u8));
    let image = Array::from_shape([n, n], &plain)?;
    compare(
        &name("`u8` brightening"),
        [n, n],
        |out| parallel_for_each([n, n], amp!(|at| out[at] = image[at].saturating_add(40))),
        |out| zipped(out, &plain, |_, byte| byte.saturating_add(40)),
    )?;
    compare(
        &name("`u8` stencil"),
        [n, n],
        |out| parallel_for_each([n, n], amp!(|at| out[at] = mean_of_five(clamped(at, last, |y, x| image[[y, x]])))),
        by_rows!(n, |y, x| mean_of_five(clamped([y, x], last, |y, x| plain[y * n + x]))),
    )?;
    let dots = by_rows!(8, |y, x| {
        plain[(8 * y + x) * n..][..n].iter().zip(&plain).map(|(a, b)| *a as u32 * *b as u32).sum::<u32>()
    });
    let indexed = amp!(|y: usize| (0..n).map(|x| image[[y, x]] as u32 * image[[0, x]] as u32).sum::<u32>());
    compare(
        &name("`u8` row products, by index"),
        [n],
        |out| parallel_for_each(n, amp!(|y| out[y] = indexed(y))),
        dots,
    )?;
    let zips =
        amp!(|y: usize| image.row(y).iter().zip(image.row(0).iter()).map(|(a, b)| *a as u32 * *b as u32).sum::<u32>());
    compare(&name("`u8` row products, by `zip`"), [n], |out| parallel_for_each(n, amp!(|y| out[y] = zips(y))), dots)?;

    let plain = Vec::from_iter(plain.iter().map(|byte| byte & 1));
    let cells = Array::from_shape([n, n], &plain)?;
    compare(
        &name("Life"),
        [n, n],
        |out| parallel_for_each([n, n], amp!(|at| out[at] = life(at, n, |y, x| cells[[y, x]]))),
        by_rows!(n, |y, x| life([y, x], n, |y, x| plain[y * n + x])),
    )
}
