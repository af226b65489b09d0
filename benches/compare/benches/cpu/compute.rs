//! Kernels that are bound by arithmetic.

use std::hint::black_box;

use amp::Result;
use amp::prelude::*;
use rayon::prelude::*;

use crate::{compare, floats, widest};

/// How many threads the loops that are written to vectorise take at once.
const LANES: usize = 16;

#[restrict(cpu, amp)]
#[inline]
fn escape<T: amp::Float>(re: T, im: T) -> u32 {
    let (mut x, mut y, mut count) = (T::from_f64(0.0), T::from_f64(0.0), 0);
    while count < 256 && x * x + y * y <= T::from_f64(4.0) {
        (x, y) = (x * x - y * y + re, T::from_f64(2.0) * x * y + im);
        count += 1;
    }
    count
}

#[restrict(cpu, amp)]
#[inline]
fn attract(sum: [f32; 3], me: [f32; 4], other: [f32; 4]) -> [f32; 3] {
    let (x, y, z) = (other[0] - me[0], other[1] - me[1], other[2] - me[2]);
    let inverse = 1.0 / (x * x + y * y + z * z + 0.01).sqrt();
    let pull = other[3] * inverse * inverse * inverse;
    [sum[0] + x * pull, sum[1] + y * pull, sum[2] + z * pull]
}

/// A step of the Lorenz system, by the classical Runge-Kutta method.
#[restrict(cpu, amp)]
#[inline(always)]
fn advance<T: amp::Float>(p: [T; 3]) -> [T; 3] {
    let c = |value| T::from_f64(value);
    let slope = |[x, y, z]: [T; 3]| [c(10.0) * (y - x), x * (c(28.0) - z) - y, x * y - c(8.0 / 3.0) * z];
    let along = |p: [T; 3], k: [T; 3], h: T| [p[0] + h * k[0], p[1] + h * k[1], p[2] + h * k[2]];
    let k1 = slope(p);
    let k2 = slope(along(p, k1, c(0.005)));
    let k3 = slope(along(p, k2, c(0.005)));
    let k4 = slope(along(p, k3, c(0.01)));
    along(p, along(along(along(k1, k2, c(2.0)), k3, c(2.0)), k4, c(1.0)), c(0.01 / 6.0))
}

#[restrict(cpu, amp)]
#[inline]
fn lorenz<T: amp::Float>(start: T, steps: u32) -> T {
    (0..steps).fold([start, T::from_f64(1.0), T::from_f64(1.0)], |p, _| advance(p))[0]
}

#[inline(always)]
fn lorenz_lanes(first: usize, steps: u32) -> [f32; LANES] {
    let [mut x, mut y, mut z] = [std::array::from_fn(|lane| (first + lane) as f32 * 1e-3), [1.0; LANES], [1.0; LANES]];
    for _ in 0..steps {
        for lane in 0..LANES {
            [x[lane], y[lane], z[lane]] = advance([x[lane], y[lane], z[lane]]);
        }
    }
    x
}

/// The direction of a pixel's ray.
#[restrict(cpu, amp)]
#[inline(always)]
fn ray(y: usize, x: usize) -> [f32; 3] {
    let (u, v) = (x as f32 / 256.0 - 1.0, 1.0 - y as f32 / 256.0);
    let scale = (u * u + v * v + 1.0).sqrt().recip();
    [u * scale, v * scale, scale]
}

/// How far a point on a ray is from a row of balls, a box and the floor.
#[restrict(cpu, amp)]
#[inline(always)]
fn distance([u, v, w]: [f32; 3], t: f32) -> f32 {
    let length = |a: f32, b: f32, c: f32| (a * a + b * b + c * c).sqrt();
    let (a, b, c) = (u * t, 1.0 + v * t, w * t - 3.0);
    let ball = length(a - 2.0 * (a * 0.5).floor() - 1.0, b - 0.5, c - 2.0) - 0.5;
    let cube = length((a.abs() - 0.4).max(0.0), ((b - 0.6).abs() - 0.4).max(0.0), (c.abs() - 0.4).max(0.0)) - 0.1;
    ball.min(cube).min(b)
}

#[restrict(cpu, amp)]
#[inline]
fn march(y: usize, x: usize) -> f32 {
    let (ray, mut t) = (ray(y, x), 0.0);
    for _ in 0..96 {
        let distance = distance(ray, t);
        if distance < 1e-3 || t > 30.0 {
            break;
        }
        t += distance;
    }
    t
}

#[inline(always)]
fn march_lanes(y: usize, first: usize) -> [f32; LANES] {
    let [mut u, mut v, mut w, mut t] = [[0.0; LANES]; 4];
    (0..LANES).for_each(|lane| [u[lane], v[lane], w[lane]] = ray(y, first + lane));
    for _ in 0..96 {
        let mut moving = 0;
        for lane in 0..LANES {
            let distance = distance([u[lane], v[lane], w[lane]], t[lane]);
            let stops = (distance < 1e-3) | (t[lane] > 30.0);
            t[lane] += if stops { 0.0 } else { distance };
            moving |= u32::from(!stops);
        }
        if moving == 0 {
            break;
        }
    }
    t
}

/// Fills a slice by runs of lanes, given the position of each run.
macro_rules! in_lanes {
    (|$first:ident| $run:expr) => {
        |out: &mut [f32]| {
            out.par_chunks_mut(LANES).zip((0..usize::MAX).into_par_iter().step_by(LANES)).for_each(|(out, $first)| {
                widest(
                    #[inline(always)]
                    || out.copy_from_slice(&$run),
                )
            })
        }
    };
}

/// How many of 256 random points fall in a circle.
#[restrict(cpu, amp)]
#[inline]
fn darts(seed: u32) -> u32 {
    let mut state = seed.wrapping_mul(2_654_435_761) | 1;
    let mut next = || {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        (state >> 8) as f32 / 16_777_216.0
    };
    (0..256).map(|_| (next().powi(2) + next().powi(2) < 1.0) as u32).sum()
}

pub fn run() -> Result<()> {
    let (n, step) = black_box((512, 2.5f32 / 512.0));
    let single = amp!(|y: usize, x: usize| escape(x as f32 * step - 2.0, y as f32 * step - 1.25));
    let draw = |out: &mut Array<u32, 2>| parallel_for_each([n, n], amp!(|[y, x]| out[[y, x]] = single(y, x)));
    compare("Mandelbrot", [n, n], draw, by_rows!(n, |y, x| escape(x as f32 * step - 2.0, y as f32 * step - 1.25)))?;
    let step = f64::from(step);
    let double = amp!(|y: usize, x: usize| escape(x as f64 * step - 2.0, y as f64 * step - 1.25));
    let draw = |out: &mut Array<u32>| parallel_for_each(n * n, amp!(|i| out[i] = double(i / n, i % n)));
    compare(
        "Mandelbrot, `f64`",
        [n * n],
        draw,
        by_rows!(n, |y, x| escape(x as f64 * step - 2.0, y as f64 * step - 1.25)),
    )?;

    let plain = floats(4 * 3000).as_chunks::<4>().0.to_vec();
    let bodies = Array::from_slice(&plain)?;
    let pull = amp!(|i: usize| bodies.iter().fold([0.0; 3], |sum, other| attract(sum, bodies[i], *other)));
    compare(
        "n-body",
        [plain.len()],
        |out| parallel_for_each(out.extent(), amp!(|i| out[i] = pull(i))),
        by_rows!(20, |y, x| plain.iter().fold([0.0; 3], |sum, other| attract(sum, plain[20 * y + x], *other))),
    )?;

    let steps = black_box(200);
    let solve = |out: &mut Array<f32>| parallel_for_each(8192, amp!(|i| out[i] = lorenz(i as f32 * 1e-3, steps)));
    compare("ODE", [8192], solve, by_rows!(64, |y, x| lorenz((64 * y + x) as f32 * 1e-3, steps)))?;
    compare("ODE, against lanes by hand", [8192], solve, in_lanes!(|first| lorenz_lanes(first, steps)))?;
    let solve = |out: &mut Array<f64>| parallel_for_each(8192, amp!(|i| out[i] = lorenz(i as f64 * 1e-3, steps)));
    compare("ODE, `f64`", [8192], solve, by_rows!(64, |y, x| lorenz((64 * y + x) as f64 * 1e-3, steps)))?;

    let render = |out: &mut Array<f32, 2>| parallel_for_each([n, n], amp!(|[y, x]| out[[y, x]] = march(y, x)));
    compare("ray marching", [n, n], render, by_rows!(n, |y, x| march(y, x)))?;
    compare("ray marching, against lanes by hand", [n, n], render, in_lanes!(|at| march_lanes(at / n, at % n)))?;

    let throw = |out: &mut Array<u32>| parallel_for_each(1 << 15, amp!(|i| out[i] = darts(i as u32)));
    compare("Monte Carlo", [1 << 15], throw, by_rows!(256, |y, x| darts((256 * y + x) as u32)))
}
