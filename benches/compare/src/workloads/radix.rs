//! A parallel radix sort, for keys that are spread evenly.
//!
//! Each chunk is ordered by the top byte. Then each value of that byte has a bucket that fits a cache, and one thread
//! gathers it and sorts it by the other three.

use rayon::prelude::*;

use super::CHUNK;

/// Where the keys with each value of a byte start, and where the last end.
type Starts = [usize; 257];

/// Sorts `unsorted` into `keys`. All three have one length.
pub fn sort(unsorted: &[u32], scratch: &mut [u32], keys: &mut [u32]) {
    const KEYS: usize = 4 * CHUNK;
    let chunks = unsorted.par_chunks(KEYS).zip(scratch.par_chunks_mut(KEYS));
    let starts: Vec<Starts> = chunks.map(|(from, to)| order_by_byte(3, from, to)).collect();

    let mut rest = keys;
    let bucket = |byte: usize| {
        let len: usize = starts.iter().map(|starts| starts[byte + 1] - starts[byte]).sum();
        rest.split_off_mut(..len).expect("the buckets add up to the keys")
    };
    let buckets: Vec<_> = (0..256).map(bucket).collect();
    buckets.into_par_iter().enumerate().for_each_init(Vec::new, |gathered, (byte, bucket)| {
        gathered.clear();
        for (chunk, starts) in scratch.chunks(KEYS).zip(&starts) {
            gathered.extend_from_slice(&chunk[starts[byte]..starts[byte + 1]]);
        }
        order_by_byte(0, gathered, bucket);
        order_by_byte(1, bucket, gathered);
        order_by_byte(2, gathered, bucket);
    });
}

/// A stable counting sort. Its stores are scattered, so wider vectors would not help it.
#[inline(always)]
fn order_by_byte(byte: usize, from: &[u32], to: &mut [u32]) -> Starts {
    let digit = |key: u32| usize::from((key >> (8 * byte)) as u8);
    let mut starts = [0; 257];
    from.iter().for_each(|&key| starts[digit(key)] += 1);
    starts.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
    let mut next = starts;
    for &key in from {
        to[next[digit(key)]] = key;
        next[digit(key)] += 1;
    }
    starts
}
