//! Times kernels with the check for data races against the same kernels with `allow_races()`.
//!
//! `cargo bench -p amp-compare --bench races` prints a row for each kernel and length, on each accelerator.

use std::time::{Duration, Instant};

use amp::Result;
use amp::prelude::*;

const ROUNDS: usize = 5;
/// A small kernel is launched many times before each wait.
const THREADS_PER_WAIT: usize = 1 << 19;

/// Prints the time of the first launch, and the least of each side's later ones. `launch` is told whether to check.
fn compare(name: &str, len: usize, mut launch: impl FnMut(bool) -> Result<()>) -> Result<()> {
    let mut time = |is_checked, count: usize| {
        let start = Instant::now();
        (0..count).try_for_each(|_| launch(is_checked))?;
        amp::accelerator()?.wait().map(|()| start.elapsed() / count as u32)
    };
    let first = [time(false, 1)?, time(true, 1)?];
    let mut least = [Duration::MAX; 2];
    for round in 0..2 * ROUNDS {
        least[round % 2] = least[round % 2].min(time(round % 2 == 1, THREADS_PER_WAIT.div_ceil(len))?);
    }
    let ratio = least[1].as_secs_f64() / least[0].as_secs_f64();
    println!(
        "| {name} | {len} | {:.1?} | {:.1?} | {ratio:.2} | {:.0?}, {:.0?} |",
        least[0], least[1], first[0], first[1]
    );
    Ok(())
}

macro_rules! compare {
    ($name:expr, $domain:expr, $len:expr, $kernel:expr) => {
        compare($name, $len, |is_checked| match is_checked {
            true => parallel_for_each($domain, $kernel),
            false => parallel_for_each($domain, $kernel.allow_races()),
        })?
    };
}

fn kernels(len: usize) -> Result<()> {
    let mut order = Vec::from_iter(0..len as u32);
    let in_order = Array::from_slice(&order)?;
    let mut state = 1u64;
    for last in (1..len).rev() {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        order.swap(last, (state >> 33) as usize % (last + 1));
    }
    let (shuffled, x, mut out) = (Array::from_slice(&order)?, Array::from_slice(&order)?, Array::<u32>::zeros(len)?);

    for (name, to) in [("random", &shuffled), ("in order", &in_order)] {
        compare!(&format!("scatter, {name}"), len, len, amp!(|i| out[to[i] as usize] = x[i]));
        compare!(&format!("update, {name}"), len, len, amp!(|i| out[to[i] as usize] ^= x[i]));
    }
    let width = 8;
    compare!("own chunks", len / width, len, amp!(|i| (0..width).for_each(|k| out[i * width + k] ^= 1)));
    compare!(
        "exchange with `i ^ 8`",
        len,
        len,
        amp!(|i| if i ^ width > i && out[i] > out[i ^ width] {
            (out[i], out[i ^ width]) = (out[i ^ width], out[i]);
        })
    );
    compare!(
        "scatter in tile memory",
        Extent::from(len).tile::<256>(),
        len,
        amp!(|t: TiledIndex<Tile1<256>>| {
            let mut shared = t.tile_static::<[u32; 256]>();
            shared[in_order[t] as usize * 7 % 256] = x[t];
            t.barrier();
            out[t] = shared[t.local];
        })
    );
    Ok(())
}

fn main() -> Result<()> {
    for accelerator in Accelerator::all() {
        println!("\n{}\n\n| Kernel | Elements | Waived | Checked | Ratio | First launches |", accelerator.name());
        println!("|---|---|---|---|---|---|");
        accelerator.install(|| [1 << 24, 200 << 8, 256].into_iter().try_for_each(kernels))?;
    }
    Ok(())
}
