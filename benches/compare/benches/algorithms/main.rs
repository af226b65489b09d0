//! Times each algorithm on the CPU accelerator beside the best of std, rayon and ndarray, and checks its result.
//!
//! ```sh
//! cargo bench -p amp-compare --bench algorithms -- sort matmul   # only the cases whose names start so
//! cargo bench -p amp-compare --bench algorithms -- 3000 1000000  # at other sizes
//! ```

mod iterators;
mod matrices;
mod reductions;
mod sequences;
mod sweep;

use std::hint::black_box;

use self::sweep::Sweep;

const SIZES: [usize; 3] = [500, 50_000, 1 << 24];

fn main() -> amp::Result<()> {
    let (sizes, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).partition(|word| word.parse::<usize>().is_ok());
    let sizes = if sizes.is_empty() { SIZES.to_vec() } else { sizes.iter().flat_map(|size| size.parse()).collect() };
    let sweep = &mut Sweep::new(words);
    amp::Accelerator::cpu().install(|| {
        for len in sizes {
            sweep.len = len;
            reductions::whole(sweep)?;
            reductions::rows(sweep)?;
            reductions::segments(sweep)?;
            sequences::scans(sweep)?;
            sequences::filters(sweep)?;
            sequences::histograms(sweep)?;
            sequences::permutations(sweep)?;
            sequences::sorts(sweep)?;
            matrices::transposes(sweep)?;
            matrices::products(sweep)?;
        }
        iterators::against_indexing(sweep)
    })
}

/// The same random words on each run.
fn words(len: usize) -> Vec<u32> {
    let mut random = amp::random::Rng::new(1, 0);
    (0..len).map(|_| random.next_u32()).collect()
}

/// From -2 to 2, so that their sums are exact in any order.
fn small<T: From<i8>>(len: usize) -> Vec<T> {
    words(len).into_iter().map(|word| T::from((word % 5) as i8 - 2)).collect()
}

/// A square, and the thin shapes, of about `len` elements.
fn shapes(len: usize) -> [(&'static str, [usize; 2]); 5] {
    let square = [len.isqrt(); 2];
    black_box([
        ("square", square),
        ("1 x n", [1, len]),
        ("n x 1", [len, 1]),
        ("3 x n", [3, len / 3]),
        ("n x 3", [len / 3, 3]),
    ])
}

/// How many items a job of rayon's takes.
fn job_len(len: usize) -> usize {
    len.div_ceil(8 * rayon::current_num_threads()).max(1)
}
