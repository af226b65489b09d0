//! Launches one of the library's algorithms or functions on a large input, so that `AMP_DUMP` saves its shaders.
//!
//! With no argument it lists their names. It reads no result, since the device may be one that only compiles.

use amp::prelude::*;

/// No tile divides these, so each shader has its edge cases.
const LEN: usize = 5_000_004;
const SIDE: usize = 2052;

type Launch = fn() -> amp::Result<()>;

const LAUNCHES: &[(&str, Launch)] = &[
    ("sum", || floats(LEN)?.amp_iter().sum_into(&mut floats(1)?)),
    ("dot", || {
        let (x, y) = (floats(LEN)?, floats(LEN)?);
        x.amp_iter().zip(&y).map(amp!(|(x, y): (f32, f32)| x * y)).sum_into(&mut floats(1)?)
    }),
    ("reduce", || floats(LEN)?.amp_iter().reduce_into(1.0, amp!(|a, b| a * b), &mut floats(1)?)),
    ("segments", || {
        floats(LEN)?.amp_iter().reduce_segments_into(&words(1001)?, 0.0, amp!(|a, b| a + b), &mut floats(1000)?)
    }),
    ("short_segments", || {
        floats(LEN)?.amp_iter().reduce_segments_into(
            &words(LEN / 9)?,
            0.0,
            amp!(|a, b| a + b),
            &mut floats(LEN / 9 - 1)?,
        )
    }),
    ("scan", || words(LEN)?.amp_iter().inclusive_scan_into(0, amp!(|a, b| a + b), &mut words(LEN)?)),
    ("float_scan", || floats(LEN)?.amp_iter().inclusive_scan_into(0.0, amp!(|a, b| a + b), &mut floats(LEN)?)),
    ("filter", || floats(LEN)?.amp_iter().filter(amp!(|x| x > 0.0)).collect_into(&mut floats(LEN)?, &mut words(1)?)),
    ("histogram", || amp::histogram(&words(LEN)?, &mut words(256)?)),
    ("sort", || amp::sort(&mut words(LEN)?)),
    ("small_sort", || amp::sort(&mut floats(1000)?)),
    ("sort_pairs", || amp::sort_pairs(&mut Array::<u64>::zeros(LEN)?, &mut floats(LEN)?)),
    ("gather", || amp::gather(&floats(LEN)?, &words(LEN)?, &mut floats(LEN)?)),
    ("transpose", || amp::transpose(&matrix(SIDE, SIDE)?, &mut matrix(SIDE, SIDE)?)),
    ("matmul", || product(SIDE, SIDE, SIDE)),
    ("small_matmul", || product(100, 100, 100)),
    ("few_columns", || product(SIDE, SIDE, 1)),
    ("few_rows", || product(1, SIDE, SIDE)),
    // What a function costs is the difference from the first of these.
    ("add", || each(amp!(|x, y| x + y))),
    ("sin", || each(amp!(|x: f32, y| x.sin() + y))),
    ("exp", || each(amp!(|x: f32, y| x.exp() + y))),
    ("ln", || each(amp!(|x: f32, y| x.ln() + y))),
    ("powf", || each(amp!(|x: f32, y| x.powf(y) + y))),
];

fn floats(len: usize) -> amp::Result<Array<f32>> {
    Array::zeros(len)
}

fn words(len: usize) -> amp::Result<Array<u32>> {
    Array::zeros(len)
}

fn matrix(rows: usize, columns: usize) -> amp::Result<Array<f32, 2>> {
    Array::zeros([rows, columns])
}

fn product(rows: usize, depth: usize, columns: usize) -> amp::Result<()> {
    amp::matmul(&matrix(rows, depth)?, &matrix(depth, columns)?, &mut matrix(rows, columns)?)
}

/// The domain is small, so that an invocation has one thread.
fn each(function: impl amp::Fn2<f32, f32, f32>) -> amp::Result<()> {
    let (x, mut y) = (floats(1024)?, floats(1024)?);
    parallel_for_each(1024, amp!(|i| y[i] = function(x[i], y[i])))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(wanted) = std::env::args().nth(1) else {
        LAUNCHES.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(());
    };
    let (_, launch) = LAUNCHES.iter().find(|(name, _)| *name == wanted).ok_or("nothing has that name")?;
    Ok(launch()?)
}
