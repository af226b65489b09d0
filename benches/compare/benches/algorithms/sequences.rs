//! Scans, filters, histograms, permutations and sorts.

use std::cmp::Ordering;
use std::iter::Sum;

use amp::prelude::*;
use ndarray::{ArrayView1, LinalgScalar};
use rayon::prelude::*;

use crate::sweep::Sweep;
use crate::{job_len, small, words};

pub fn scans(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["scan"]) {
        return Ok(());
    }
    scan::<i32, true>(sweep, "scan i32, inclusive")?;
    scan::<i32, false>(sweep, "scan i32, exclusive")?;
    scan::<f32, true>(sweep, "scan f32, inclusive")
}

fn scan<T, const INCLUDES: bool>(sweep: &Sweep, name: &str) -> amp::Result<()>
where
    T: amp::Number + LinalgScalar + From<i8> + Sum + Send + Sync,
{
    let values = small::<T>(sweep.len);
    let (array, zero, job) = (Array::from_slice(&values)?, T::default(), job_len(sweep.len));
    let from = |mut total: T, values: &[T], out: &mut [T]| {
        for (out, &value) in out.iter_mut().zip(values) {
            *out = if INCLUDES { total + value } else { total };
            total += value;
        }
    };
    let run = |out: &mut Array<T>| match INCLUDES {
        true => array.amp_iter().inclusive_scan_into(zero, amp!(|a: T, b: T| a + b), out),
        false => array.amp_iter().exclusive_scan_into(zero, amp!(|a: T, b: T| a + b), out),
    };
    let parallel = |out: &mut Vec<T>| {
        let totals: Vec<T> = values.par_chunks(job).map(|part| ArrayView1::from(part).sum()).collect();
        let jobs = values.par_chunks(job).zip(out.par_chunks_mut(job)).enumerate();
        jobs.for_each(|(k, (values, out))| from(totals[..k].iter().copied().sum(), values, out));
    };
    sweep.case(name, Array::zeros(sweep.len)?, run, &[("std", &|out| from(zero, &values, out)), ("rayon", &parallel)])
}

/// Fills `out` with the values below `limit`, with no branch that depends on one.
fn compact(values: &[u32], limit: u32, out: &mut [u32]) -> usize {
    let mut count = 0;
    for &value in values {
        let Some(next) = out.get_mut(count) else { break };
        *next = value;
        count += usize::from(value < limit);
    }
    count
}

pub fn filters(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["collect", "filter"]) {
        return Ok(());
    }
    let values = words(sweep.len);
    let (array, job) = (Array::from_slice(&values)?, job_len(sweep.len));
    sweep.case(
        "collect after map",
        Array::zeros(0)?,
        |out| array.amp_iter().map(amp!(|x| x / 3)).collect().map(|new| *out = new),
        &[
            ("std", &|out| *out = values.iter().map(|x| x / 3).collect()),
            ("rayon", &|out| *out = values.par_iter().map(|x| x / 3).collect()),
        ],
    )?;
    for (share, limit) in [("half", u32::MAX / 2), ("1%", u32::MAX / 100)] {
        let count = |part: &[u32]| part.iter().map(|&x| u32::from(x < limit)).sum::<u32>() as usize;
        let in_parallel = |counts: Vec<usize>, mut out: &mut [u32]| {
            let parts = Vec::from_iter(counts.into_iter().map(|count| out.split_off_mut(..count).unwrap()));
            values.par_chunks(job).zip(parts).for_each(|(values, out)| _ = compact(values, limit, out));
        };
        sweep.case(
            &format!("filter {share}, collect"),
            Array::zeros(0)?,
            |out| array.amp_iter().filter(amp!(|x| x < limit)).collect().map(|new| *out = new),
            &[
                ("std", &|out| *out = values.iter().copied().filter(|&x| x < limit).collect()),
                ("no branches", &|out| {
                    *out = vec![0; values.len()];
                    let count = compact(&values, limit, out);
                    out.truncate(count);
                }),
                ("rayon", &|out| {
                    let counts: Vec<_> = values.par_chunks(job).map(count).collect();
                    *out = vec![0; counts.iter().sum()];
                    in_parallel(counts, out);
                }),
            ],
        )?;
        sweep.case(
            &format!("filter {share}, collect_into"),
            Array::zeros(count(&values))?,
            |out| array.amp_iter().filter(amp!(|x| x < limit)).collect_into(out, &mut Array::zeros(1)?),
            &[
                ("std", &|out| values.iter().filter(|&&x| x < limit).zip(out).for_each(|(x, out)| *out = *x)),
                ("no branches", &|out| _ = compact(&values, limit, out)),
                ("rayon", &|out| in_parallel(values.par_chunks(job).map(count).collect(), out)),
            ],
        )?;
    }
    Ok(())
}

pub fn histograms(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["histogram"]) {
        return Ok(());
    }
    for bins in [4, 256, 65_536] {
        let values = Vec::from_iter(words(sweep.len).into_iter().map(|word| word % bins as u32));
        let array = Array::from_slice(&values)?;
        let count = |values: &[u32], out: &mut [u32]| values.iter().for_each(|&bin| out[bin as usize] += 1);
        let serial = |out: &mut Vec<u32>| {
            out.fill(0);
            count(&values, out);
        };
        let parallel = |out: &mut Vec<u32>| {
            let parts = values.par_chunks(values.len().div_ceil(rayon::current_num_threads())).map(|part| {
                let mut own = vec![0; bins];
                count(part, &mut own);
                own
            });
            *out = parts.reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| a + b).collect()).unwrap();
        };
        let run = |out: &mut Array<u32>| amp::histogram(&array, out);
        sweep.case(
            &format!("histogram, {bins} bins"),
            Array::zeros(bins)?,
            run,
            &[("std", &serial), ("rayon", &parallel)],
        )?;
    }
    Ok(())
}

pub fn permutations(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["gather", "scatter"]) {
        return Ok(());
    }
    let values = words(sweep.len);
    let mut indices = Vec::from_iter(0..sweep.len as u32);
    values.iter().enumerate().for_each(|(i, &word)| indices.swap(i, word as usize % (i + 1)));
    let (source, at) = (Array::from_slice(&values)?, Array::from_slice(&indices)?);
    sweep.case(
        "gather",
        Array::zeros(sweep.len)?,
        |out| amp::gather(&source, &at, out),
        &[
            ("std", &|out| out.iter_mut().zip(&indices).for_each(|(out, &i)| *out = values[i as usize])),
            ("rayon", &|out| indices.par_iter().map(|&i| values[i as usize]).collect_into_vec(out)),
        ],
    )?;
    let serial = |out: &mut [u32]| values.iter().zip(&indices).for_each(|(&value, &i)| out[i as usize] = value);
    sweep.case(
        "scatter",
        Array::zeros(sweep.len)?,
        |out| amp::scatter(&source, &at, out),
        &[("std", &|out| serial(out))],
    )
}

pub fn sorts(sweep: &Sweep) -> amp::Result<()> {
    if !sweep.wants(&["sort", "sort_pairs"]) {
        return Ok(());
    }
    let keys = words(sweep.len);
    sort(sweep, "sort u32", keys.iter().copied(), Ord::cmp)?;
    sort(sweep, "sort f32", keys.iter().map(|&key| key as i32 as f32), f32::total_cmp)?;
    sort(sweep, "sort u64", keys.iter().map(|&key| u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15)), Ord::cmp)?;
    sort(sweep, "sort u32, 16 distinct", keys.iter().map(|&key| key % 16 * 0x0101_0101), Ord::cmp)?;
    sort(sweep, "sort u32, ascending", 0..sweep.len as u32, Ord::cmp)?;
    sort(sweep, "sort u32, descending", (0..sweep.len as u32).rev(), Ord::cmp)?;

    let positions = Vec::from_iter(0..sweep.len as u32);
    let pairs = Vec::from_iter(keys.iter().copied().zip(0u32..));
    let unzip = |sort: fn(&mut [(u32, u32)]), out: &mut Vec<u32>| {
        let mut pairs = pairs.clone();
        sort(&mut pairs);
        out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = pair.1);
    };
    sweep.case(
        "sort_pairs",
        Array::zeros(sweep.len)?,
        |out| out.copy_from_slice(&positions).and_then(|()| amp::sort_pairs(&mut Array::from_slice(&keys)?, out)),
        &[
            ("std", &|out| unzip(|pairs| pairs.sort_by_key(|pair| pair.0), out)),
            ("rayon", &|out| unzip(|pairs| pairs.par_sort_by_key(|pair| pair.0), out)),
        ],
    )
}

/// Each time includes a copy of the unsorted keys.
fn sort<K: amp::Number + Send>(
    sweep: &Sweep,
    name: &str,
    keys: impl Iterator<Item = K>,
    order: impl Fn(&K, &K) -> Ordering + Sync + Copy,
) -> amp::Result<()> {
    let keys = Vec::from_iter(keys);
    let fresh = |out: &mut [K], sort: &dyn Fn(&mut [K])| {
        out.copy_from_slice(&keys);
        sort(out);
    };
    sweep.case(
        name,
        Array::zeros(keys.len())?,
        |out| out.copy_from_slice(&keys).and_then(|()| amp::sort(out)),
        &[
            ("std", &|out| fresh(out, &|keys| keys.sort_unstable_by(order))),
            ("rayon", &|out| fresh(out, &|keys| keys.par_sort_unstable_by(order))),
        ],
    )
}
