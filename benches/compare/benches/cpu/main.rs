//! Times kernels on the CPU accelerator against the rayon loop that one would write first.
//!
//! `cargo bench -p amp-compare --bench cpu [NAME]` prints a row for each kernel. Every result is checked.

/// A rayon loop over the rows of a slice, which sets each element to `$value`.
macro_rules! by_rows {
    ($width:expr, |$y:ident, $x:ident| $value:expr) => {
        |out: &mut [_]| {
            out.par_chunks_mut($width).enumerate().for_each(|($y, row)| {
                crate::widest(
                    #[inline(always)]
                    || {
                        for ($x, out) in row.iter_mut().enumerate() {
                            *out = $value;
                        }
                    },
                )
            })
        }
    };
}

mod compute;
mod memory;
mod tiles;

use std::hint::black_box;
use std::time::{Duration, Instant};

use amp::prelude::*;
use amp::{Element, Result};

const ROUNDS: usize = 8;
const TURN: Duration = Duration::from_millis(25);

/// Calls `work` with the widest vectors that the processor has, as amp's closures are.
#[inline(always)]
fn widest(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        #[target_feature(enable = "avx2,fma")]
        fn wide(work: impl FnOnce()) {
            work();
        }
        // SAFETY: the processor has both.
        return unsafe { wide(work) };
    }
    work();
}

/// Checks one run of each side. They then take turns, and the least time of each is printed.
fn compare<T: Element + PartialEq + Default, const N: usize>(
    name: &str,
    extent: [usize; N],
    mut ours: impl FnMut(&mut Array<T, N>) -> Result<()>,
    mut theirs: impl FnMut(&mut [T]),
) -> Result<()> {
    if std::env::args().skip(1).any(|wanted| !wanted.starts_with('-') && !name.contains(&wanted)) {
        return Ok(());
    }
    let (mut array, mut plain) = (Array::zeros(extent)?, vec![T::default(); extent.iter().product()]);
    let start = Instant::now();
    ours(&mut array)?;
    let first = start.elapsed();
    theirs(&mut plain);
    assert!(array.to_vec()? == plain, "{name} is wrong");
    let mut sides: [&mut dyn FnMut(); 2] = [&mut || ours(&mut array).unwrap(), &mut || theirs(black_box(&mut plain))];
    let mut least = [Duration::MAX; 2];
    for _ in 0..ROUNDS {
        for (side, least) in sides.iter_mut().zip(&mut least) {
            let turn = Instant::now();
            while turn.elapsed() < TURN {
                let start = Instant::now();
                side();
                *least = start.elapsed().min(*least);
            }
        }
    }
    let [ours, theirs, first] = [least[0], least[1], first].map(|time| time.as_secs_f64() * 1e3);
    println!("| {name} | {ours:.3} | {theirs:.3} | {:.2} | {first:.1} |", ours / theirs);
    Ok(())
}

fn noise(len: usize) -> impl Iterator<Item = u32> {
    let mix = |bits: u64| ((bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32;
    (1..=len as u64).map(move |i| mix(i.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
}

fn floats(len: usize) -> Vec<f32> {
    noise(len).map(|bits| (bits >> 24) as f32 / 256.0).collect()
}

/// Prints the times of a first launch, and of a warm one.
fn launches() -> Result<()> {
    let mut x = Array::<f32>::zeros(64)?;
    let mut launch = |gain: f32| parallel_for_each(64, amp!(|i| x[i] = gain * x[i] + 1.0));
    let start = Instant::now();
    launch(0.5)?;
    let first = start.elapsed();
    let thousand = |_| {
        let start = Instant::now();
        (0..1000).for_each(|k| launch(k as f32 * 1e-4).unwrap());
        start.elapsed()
    };
    let warm = (0..200).map(thousand).min().unwrap_or_default() / 1000;
    println!("\nThe first launch of 64 threads takes {first:.2?}, and a warm one {warm:.0?}.");
    Ok(())
}

fn main() -> Result<()> {
    Accelerator::cpu().set_default()?;
    println!("| Kernel | amp, ms | rayon, ms | Ratio | First launch, ms |\n|---|--:|--:|--:|--:|");
    compute::run()?;
    memory::run(512)?;
    memory::run(2048)?;
    tiles::run()?;
    launches()
}
