//! What programs are given, and what they give back.

use std::error::Error;
use std::fmt::Debug;

use super::random::Random;

/// A program's results, as `{:?}` shows them, so that all NaNs are alike.
pub type Answer = Result<String, Box<dyn Error>>;

pub fn shown(results: impl Debug) -> Answer {
    Ok(format!("{results:?}"))
}

/// The answers of several threads as one, or the first error.
pub fn joined(answers: impl Iterator<Item = Answer>) -> Answer {
    Ok(answers.collect::<Result<Vec<_>, _>>()?.join(", "))
}

/// The arguments `a`, `b`, `c` and `x`.
pub type Numbers = (u32, i32, u32, f32);

/// Many are small, since edge values often end a program early with a panic.
pub fn numbers() -> Vec<Numbers> {
    let mut inputs = vec![
        (0, 0, 0, 0.0),
        (1, -1, 2, -0.0),
        (u32::MAX, i32::MIN, 1, f32::NAN),
        (1 << 31, i32::MAX, u32::MAX, f32::INFINITY),
        (255, -128, 32, -2.5),
        (65_535, -1, 1 << 31, -f32::MAX),
    ];
    let mut random = Random(1);
    let mut next = |bits: u32| (random.word() >> (64 - bits)) as u32;
    for bits in [2, 3, 3, 3, 8, 32] {
        inputs.push((next(bits), (next(bits) as i32).wrapping_sub(2), next(bits), next(bits) as f32 * 0.3 - 1.0));
    }
    inputs
}

/// A launch of rank `N` that reads `src` and writes `dst`.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<const N: usize> {
    pub threads: [usize; N],
    pub read: [usize; N],
    pub written: [usize; N],
    /// A small number for the kernel to capture.
    pub step: usize,
    /// How many elements lie on either side of a view, on each axis.
    pub margin: [usize; N],
    /// Whether views are of host slices, and not of arrays.
    pub on_host: bool,
}

/// Small launches in multiples of `tile`, and one of about `large` threads unless that is 0.
///
/// The arrays are often just long enough for some usual index, or just too short, which is where a proof goes wrong.
pub fn sizes<const N: usize>(salt: u64, tile: [usize; N], large: usize) -> Vec<Sizes<N>> {
    const EXACT: &[(usize, isize)] = &[(1, 0)];
    const ROOMY: &[(usize, isize)] = &[(8, 9)];
    const MOSTLY_EXACT: &[(usize, isize)] = &[(1, 0), (1, 0), (1, 0), (1, 0), (1, 0), (1, 0), (1, 0), (1, 4)];
    const TIGHT: &[(usize, isize)] =
        &[(1, 0), (1, 0), (1, 1), (1, 2), (1, -1), (1, -3), (2, 0), (2, -1), (4, 0), (4, -1)];

    let random = &mut Random(salt);
    let mut all = Vec::new();
    for lens in [EXACT, ROOMY, TIGHT, TIGHT, TIGHT] {
        let counts: &[usize] = if tile == [1; N] { &[1, 2, 3, 4, 5, 8, 12, 17, 32 / N, 70 / N] } else { &[1, 2, 3] };
        all.push(Sizes::around(tile.map(|side| side * random.one_of(counts)), lens, random));
    }
    if large > 0 {
        let mut threads = [random.one_of(&[64, 512]); N];
        threads[0] = large / threads[1..].iter().product::<usize>();
        threads[random.below(N)] += random.one_of(&[0, 0, 0, 1, 4]);
        all.push(Sizes::around(threads, MOSTLY_EXACT, random));
    }
    all
}

/// What makes an element of `src`, and one of `dst`, from a word.
pub type Makers<A, B> = (fn(u32) -> A, fn(u32) -> B);

impl<const N: usize> Sizes<N> {
    /// Each of `lens` is a factor for the number of threads, and an excess.
    fn around(threads: [usize; N], lens: &[(usize, isize)], random: &mut Random) -> Self {
        let [read, written] = [(); 2].map(|()| {
            threads.map(|count| {
                let (factor, excess) = random.one_of(lens);
                (count * factor).saturating_add_signed(excess).max(1)
            })
        });
        let margin = [(); N].map(|()| random.one_of(&[0, 1, 3, 4]));
        Self { threads, read, written, step: random.below(4), margin, on_host: random.percent(50) }
    }

    /// The elements of `src`, and those that `dst` starts with.
    pub fn elements<A: Copy, B: Copy>(&self, (src, dst): Makers<A, B>) -> (Vec<A>, Vec<B>) {
        (noise(1, self.read.iter().product(), src), noise(2, self.written.iter().product(), dst))
    }
}

/// It repeats, since an unoptimised build takes long to make a large array an element at a time.
fn noise<T: Copy>(seed: u64, len: usize, element: fn(u32) -> T) -> Vec<T> {
    const PERIOD: usize = 1021;
    let mut random = Random(seed);
    let period: Vec<_> = (0..len.min(PERIOD)).map(|_| element(random.word() as u32)).collect();
    let mut elements = period.repeat(len.div_ceil(PERIOD));
    elements.truncate(len);
    elements
}

/// A log's words are a count of events, and a ring of the last 256.
pub const LOG_WORDS: usize = 257;

pub fn shown_log(words: &[u32]) -> Answer {
    shown(&words[..LOG_WORDS.min(1 + words[0] as usize)])
}
