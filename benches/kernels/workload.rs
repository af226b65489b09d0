//! What a benchmark consists of, and how its results are compared.

use crate::contender::Contender;
use crate::gpu::Job;

/// One problem, solved three ways. Each function takes the problem's size.
pub struct Workload {
    pub name: &'static str,
    pub size: usize,
    /// The size under `cargo test`. Odd, so that edges and tails are checked.
    pub test_size: usize,
    /// Makes its arrays on the default accelerator.
    pub amp: fn(usize) -> amp::Result<Box<dyn Contender>>,
    /// Plain Rust. Its result is the reference, which amp must match exactly on every accelerator.
    pub native: fn(usize) -> Box<dyn Contender>,
    pub wgsl: fn(usize) -> Job,
    /// A driver may reorder and fuse the floats of hand-written WGSL.
    pub wgsl_tolerance: Tolerance,
}

/// How far a result may be from the reference.
#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    /// Every bit agrees.
    Exact,
    /// Each element is within this fraction of the reference.
    Relative(f32),
    /// This fraction of the elements may differ by any amount. The rest are exact.
    Outliers(f32),
}

impl Tolerance {
    /// Panics if `actual` is too far from `expected`.
    pub fn check(self, who: &str, actual: &[f32], expected: &[f32]) {
        assert_eq!(actual.len(), expected.len(), "{who}: wrong length");
        let agrees = |i: usize| match self {
            Self::Relative(bound) => (actual[i] - expected[i]).abs() <= bound * expected[i].abs(),
            Self::Exact | Self::Outliers(_) => actual[i].to_bits() == expected[i].to_bits(),
        };
        let allowed = match self {
            Self::Outliers(fraction) => (fraction * expected.len() as f32) as usize,
            Self::Exact | Self::Relative(_) => 0,
        };
        if let Some(i) = (0..expected.len()).filter(|&i| !agrees(i)).nth(allowed) {
            panic!("{who}: element {i} is {}, but plain Rust gives {} ({self:?})", actual[i], expected[i]);
        }
    }
}

/// Repeatable inputs in `1.0..2.0`. All positive, so that no sum cancels and a relative tolerance means something.
pub fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut state = seed;
    let next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        f32::from_bits(1f32.to_bits() | (state >> 41) as u32)
    };
    std::iter::repeat_with(next).take(len).collect()
}
