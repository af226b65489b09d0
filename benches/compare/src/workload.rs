//! What a benchmark consists of, and how its results are compared.

use bytemuck::Pod;
use rayon::prelude::*;

use crate::contender::{Contender, Variant};
use crate::gpu::Gpu;

/// Makes amp's side, with its arrays on the default accelerator.
pub type OnAmp = fn(&Problem) -> amp::Result<Box<dyn Contender>>;

/// Makes a side in plain Rust, on rayon where that pays.
pub type OnHost = fn(&Problem) -> Box<dyn Contender>;

/// Makes a hand-written side. The best way depends on the adapter, so it gives several to try.
pub type OnWgpu = fn(&Gpu, &Problem) -> Vec<Variant>;

/// One problem, solved in several ways.
#[derive(Clone, Copy)]
pub struct Workload {
    pub name: &'static str,
    pub sizes: Sizes,
    pub problem: fn(usize) -> Problem,
    pub amp: OnAmp,
    /// The same with `fast_math`, if that can make a difference.
    pub fast_math: Option<OnAmp>,
    /// Rust as people usually write it.
    pub native: OnHost,
    /// What an expert would try as well, with labels. The first gives the reference, or `native` if there is none.
    pub tuned_native: &'static [(&'static str, OnHost)],
    /// WGSL as people usually write it, or plain calls of wgpu.
    pub wgpu: Option<OnWgpu>,
    /// What an expert would try as well.
    pub tuned_wgpu: Option<OnWgpu>,
    /// For amp with its default settings.
    pub strict: Tolerance,
    /// For the sides whose floats a driver may reorder and fuse.
    pub loose: Tolerance,
}

/// Which of a workload's sizes to use.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Only big enough to check results.
    Small,
    /// Milliseconds of work for a CPU or a software adapter.
    Cpu,
    /// Enough to fill a graphics card, and to overflow its caches.
    Gpu,
}

/// A problem's size at each [`Scale`].
#[derive(Clone, Copy)]
pub struct Sizes {
    /// Leaves a workgroup partly empty, where the kernels allow that.
    pub small: usize,
    pub cpu: usize,
    pub gpu: usize,
}

impl Sizes {
    /// For one pass over words. The largest is 128 MiB, which every adapter can bind.
    pub const STREAM: Self = Self { small: 20_004, cpu: 1 << 24, gpu: 1 << 25 };

    /// For one pass over a square of words, whose rows are whole `vec4`s.
    pub const SQUARE: Self = Self { small: 68, cpu: 2048, gpu: 5760 };

    pub fn at(self, scale: Scale) -> usize {
        match scale {
            Scale::Small => self.small,
            Scale::Cpu => self.cpu,
            Scale::Gpu => self.gpu,
        }
    }
}

/// The data that every side starts from.
pub struct Problem {
    pub size: usize,
    /// A shader's immediates, and a CubeCL kernel's scalars.
    pub params: Vec<u32>,
    pub inputs: Vec<Vec<u32>>,
    /// What the output starts as.
    pub output: Vec<u32>,
}

impl Problem {
    /// A problem whose only parameter is its size, and whose output starts as zeros.
    pub fn new(size: usize, inputs: Vec<Vec<u32>>, output_words: usize) -> Self {
        Self { size, params: vec![size as u32], inputs, output: vec![0; output_words] }
    }

    /// Adds parameters after the size.
    pub fn with_params<const N: usize>(mut self, params: [u32; N]) -> Self {
        self.params.extend(params);
        self
    }

    pub fn input<T: Pod>(&self, index: usize) -> &[T] {
        bytemuck::cast_slice(&self.inputs[index])
    }

    pub fn output<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.output)
    }
}

/// How far a result may be from the reference.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// Every bit agrees.
    Exact,
    /// Each float is within this fraction of the reference.
    Relative(f32),
    /// Each float is within this fraction of the reference's largest, for sums that cancel.
    OfLargest(f32),
    /// This fraction of the words may differ by any amount. The rest are exact.
    Outliers(f32),
}

impl Tolerance {
    /// Says where `actual` is too far from `expected`.
    pub fn check(self, actual: &[u32], expected: &[u32]) -> Result<(), String> {
        if actual.len() != expected.len() {
            return Err(format!("the result has {} words, but plain Rust gives {}", actual.len(), expected.len()));
        }
        let float = f32::from_bits;
        let largest = expected.par_iter().map(|&word| float(word).abs()).reduce(|| 0.0, f32::max);
        let agrees = |a: u32, b: u32| match self {
            Self::Exact | Self::Outliers(_) => a == b,
            Self::Relative(bound) => (float(a) - float(b)).abs() <= bound * float(b).abs(),
            Self::OfLargest(bound) => (float(a) - float(b)).abs() <= bound * largest,
        };
        let allowed = if let Self::Outliers(fraction) = self { (fraction * expected.len() as f32) as usize } else { 0 };
        let differs = |&i: &usize| !agrees(actual[i], expected[i]);
        if (0..expected.len()).into_par_iter().filter(differs).count() <= allowed {
            return Ok(());
        }
        let i = (0..expected.len()).filter(differs).nth(allowed).expect("more than that differ");
        let [actual, expected] = [actual[i], expected[i]].map(|word| format!("{word} (as a float, {:e})", float(word)));
        Err(format!("word {i} is {actual}, but plain Rust gives {expected}; the tolerance is {self:?}"))
    }
}

/// Repeatable random words.
pub fn random(seed: u64) -> impl Iterator<Item = u32> {
    let mut state = seed;
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 32) as u32
    })
}

/// Floats in `1.0..2.0`. All positive, so that no sum cancels and a relative tolerance means something.
pub fn noise(len: usize, seed: u64) -> Vec<u32> {
    random(seed).take(len).map(|word| 1f32.to_bits() | word >> 9).collect()
}

/// Small whole floats of either sign. Their sums are exact in any order, so one lost element in millions shows.
pub fn whole_floats(len: usize, seed: u64) -> Vec<u32> {
    random(seed)
        .take(len)
        .map(|word| [-4f32, -3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0][word as usize >> 29].to_bits())
        .collect()
}
