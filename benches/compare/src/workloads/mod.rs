//! The problems. Each file holds every Rust side of one, beside its hand-written shaders.

/// Launches a kernel as it is, or with `fast_math`, which changes its type.
macro_rules! launch {
    ($fast:expr, $domain:expr, $kernel:expr $(,)?) => {{
        let (domain, kernel) = ($domain, $kernel);
        if $fast { parallel_for_each(domain, kernel.fast_math()) } else { parallel_for_each(domain, kernel) }
    }};
}

/// Calls [`chunks::for_each`](crate::chunks::for_each) with a closure that is sure to be inlined into it.
macro_rules! in_chunks {
    ($out:expr, $len:expr, |$index:pat_param, $chunk:pat_param| $body:expr $(,)?) => {
        crate::chunks::for_each(
            $out,
            $len,
            #[inline(always)]
            |$index, $chunk| $body,
        )
    };
}

pub mod blur;
pub mod dot;
pub mod first_launch;
pub mod fusion;
pub mod histogram;
pub mod launch;
pub mod mandelbrot;
pub mod matmul;
pub mod nbody;
mod radix;
pub mod reduce;
pub mod saxpy;
pub mod scan;
pub mod sort;
pub mod spmv;
pub mod stencil;
pub mod transfer;

/// Elements in one of rayon's tasks: enough to hide its cost, and to let the loop vectorise.
const CHUNK: usize = 1 << 14;
