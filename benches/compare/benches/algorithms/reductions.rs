//! Reductions of everything, of rows and of segments.

use amp::prelude::*;
use ndarray::{ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::sweep::Sweep;
use crate::{job_len, shapes, small, words};

/// Keeps many totals, so that floats are combined as vectors.
#[inline(always)]
fn in_lanes(values: &[f32], identity: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
    let (groups, rest) = values.as_chunks::<32>();
    let lanes = groups.iter().fold([identity; 32], |lanes, group| std::array::from_fn(|k| op(lanes[k], group[k])));
    lanes.into_iter().chain(rest.iter().copied()).fold(identity, op)
}

#[inline(always)]
fn sum(values: &[f32]) -> f32 {
    if values.len() < 128 { values.iter().sum() } else { in_lanes(values, 0.0, |a, b| a + b) }
}

/// Compares `run` with `part` of all the values, and with `part` of each of rayon's jobs.
fn compare<T: Sync, R: PartialEq + Clone + Default + Send>(
    sweep: &Sweep,
    name: &str,
    values: &[T],
    run: impl Fn() -> amp::Result<R>,
    part: impl Fn(&[T]) -> R + Sync,
    join: impl Fn(R, R) -> R + Sync,
) -> amp::Result<()> {
    let parallel = || values.par_chunks(job_len(values.len())).map(&part).reduce_with(&join).unwrap();
    sweep.value(name, run, || part(values), parallel)
}

pub fn whole(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["sum", "reduce", "min", "max", "count", "any", "all"]) {
        return Ok(());
    }
    let (words, terms) = (words(sweep.len), small::<f32>(sweep.len));
    let floats = Vec::from_iter(words.iter().map(|&word| word as i32 as f32));
    let (w, t, f) = (Array::from_slice(&words)?, Array::from_slice(&terms)?, Array::from_slice(&floats)?);

    compare(sweep, "sum f32", &terms, || t.amp_iter().sum(), sum, |a, b| a + b)?;
    let kept = || t.amp_iter().filter(amp!(|x| x * x > 1.0)).sum();
    let of_kept = |part: &[f32]| in_lanes(part, 0.0, |total, x| total + if x * x > 1.0 { x } else { 0.0 });
    compare(sweep, "sum f32 after filter", &terms, kept, of_kept, |a, b| a + b)?;
    let high = || w.amp_iter().map(amp!(|x| x >> 24)).sum();
    compare(sweep, "sum u32", &words, high, |part| part.iter().map(|x| x >> 24).sum(), |a, b| a + b)?;
    let xor = || w.amp_iter().reduce(0, amp!(|a, b| a ^ b));
    compare(sweep, "reduce u32", &words, xor, |part| part.iter().fold(0, |a, b| a ^ b), |a, b| a ^ b)?;
    compare(sweep, "reduce f32", &terms, || t.amp_iter().reduce(0.0, amp!(|a, b| a + b)), sum, |a, b| a + b)?;

    compare(sweep, "min u32", &words, || w.amp_iter().min(), |part| part.iter().copied().min(), Ord::min)?;
    compare(sweep, "max u32", &words, || w.amp_iter().max(), |part| part.iter().copied().max(), Ord::max)?;
    let least = |part: &[f32]| in_lanes(part, f32::INFINITY, |a, b| if b < a { b } else { a });
    compare(sweep, "min f32", &floats, || Ok(f.amp_iter().min()?.unwrap()), least, f32::min)?;
    let greatest = |part: &[f32]| in_lanes(part, f32::NEG_INFINITY, |a, b| if b > a { b } else { a });
    compare(sweep, "max f32", &floats, || Ok(f.amp_iter().max()?.unwrap()), greatest, f32::max)?;
    sweep.value(
        "min with its position",
        || w.amp_iter().enumerate().map(amp!(|(i, x)| (x, i))).min(),
        || words.iter().copied().zip(0..).min_by_key(|pair| pair.0),
        || words.par_iter().enumerate().map(|(i, &x)| (x, i)).min_by_key(|pair| pair.0),
    )?;

    let odd = |part: &[u32]| part.iter().map(|x| x % 2).sum::<u32>() as usize;
    compare(sweep, "count", &words, || w.amp_iter().filter(amp!(|x| x % 2 == 1)).count(), odd, |a, b| a + b)?;
    // No item decides these early.
    let any = |part: &[f32]| part.iter().fold(false, |any, &x| any | (x > 2.0));
    compare(sweep, "any", &terms, || t.amp_iter().any(amp!(|x| x > 2.0)), any, |a, b| a | b)?;
    let all = |part: &[f32]| part.iter().fold(true, |all, &x| all & (x < 3.0));
    compare(sweep, "all", &terms, || t.amp_iter().all(amp!(|x| x < 3.0)), all, |a, b| a & b)
}

pub fn rows(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["reduce_rows"]) {
        return Ok(());
    }
    for (shape, [rows, width]) in shapes(sweep.len) {
        let values = small::<f32>(rows * width);
        let array = Array::from_slice(&values)?;
        let each = |values: &[f32], out: &mut [f32]| {
            out.iter_mut().zip(values.chunks_exact(width)).for_each(|(out, row)| *out = sum(row));
        };
        let job = job_len(rows);
        let within = |row: &[f32]| row.par_chunks(job_len(width).max(4096)).map(sum).sum::<f32>();
        sweep.case(
            &format!("reduce_rows, {shape}"),
            Array::zeros(rows)?,
            |out| array.amp_iter().reduce_rows_into([rows, width], 0.0, amp!(|a, b| a + b), out),
            &[
                ("std", &|out| each(&values, out)),
                ("rayon", &|out| match rows {
                    ..16 => out.iter_mut().zip(values.chunks(width)).for_each(|(out, row)| *out = within(row)),
                    _ => values.par_chunks(job * width).zip(out.par_chunks_mut(job)).for_each(|(a, b)| each(a, b)),
                }),
                ("ndarray", &|out| {
                    let matrix = ArrayView2::from_shape([rows, width], &values).unwrap();
                    *out = matrix.sum_axis(Axis(1)).into_raw_vec_and_offset().0;
                }),
            ],
        )?;
    }
    Ok(())
}

pub fn segments(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["reduce_segments"]) {
        return Ok(());
    }
    let len = sweep.len;
    let values = small::<f32>(len);
    let array = Array::from_slice(&values)?;
    for (shape, mean) in [("of about 3", 3), ("of about 100", 100), ("of about n / 3", len / 3)] {
        let segments = len / mean;
        let starts = words(segments).into_iter().enumerate().map(|(s, word)| (s * mean + word as usize % mean) as u32);
        let offsets = Vec::from_iter(starts.chain([len as u32]));
        let on_accelerator = Array::from_slice(&offsets)?;
        let items = |ends: &[u32]| &values[ends[0] as usize..ends[1] as usize];
        let unrolled = |ends: &[u32]| ArrayView1::from(items(ends)).sum();
        sweep.case(
            &format!("reduce_segments {shape}"),
            Array::zeros(segments)?,
            |out| array.amp_iter().reduce_segments_into(&on_accelerator, 0.0, amp!(|a, b| a + b), out),
            &[
                ("std", &|out| out.iter_mut().zip(offsets.windows(2)).for_each(|(out, ends)| *out = sum(items(ends)))),
                ("ndarray", &|out| {
                    out.iter_mut().zip(offsets.windows(2)).for_each(|(out, ends)| *out = unrolled(ends))
                }),
                ("rayon", &|out| offsets.par_windows(2).map(|ends| sum(items(ends))).collect_into_vec(out)),
                ("rayon, ndarray", &|out| offsets.par_windows(2).map(unrolled).collect_into_vec(out)),
            ],
        )?;
    }
    Ok(())
}
