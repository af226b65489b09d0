//! amp beside hand-written code: WGSL and raw wgpu on the same adapter, and rayon on the CPU.
//!
//! ```text
//! cargo bench                                  # everything
//! cargo bench --bench kernels -- saxpy/wgpu    # one comparison; the filter is a regular expression
//! ```
//!
//! Results are compared before anything is timed. Under `cargo test`, each comparison runs at a small size, untimed.

mod contender;
mod dot;
mod first_launch;
mod gpu;
mod harness;
mod launch;
mod mandelbrot;
mod matmul;
mod saxpy;
mod stencil;
mod timing;
mod workload;

use amp::prelude::*;

use crate::gpu::Gpu;
use crate::harness::Harness;

const KERNELS: [workload::Workload; 4] = [saxpy::WORKLOAD, stencil::WORKLOAD, mandelbrot::WORKLOAD, matmul::WORKLOAD];

fn main() {
    let mut harness = Harness::from_args();
    let cpu = Accelerator::cpu();

    // First, while nothing has warmed the compiler.
    cpu.install(|| first_launch::bench(&mut harness));

    match Gpu::open() {
        Some((gpu, accelerator)) => {
            for workload in &KERNELS {
                harness.against_wgsl(workload, &accelerator, &gpu, 1.10);
            }
            harness.against_wgsl(&launch::WORKLOAD, &accelerator, &gpu, 1.25);
            accelerator.install(|| dot::bench(&mut harness));
        }
        None => {
            eprintln!(
                "No wgpu adapter in use, so only the CPU part runs. `scripts/with-vulkan cargo bench` supplies one."
            )
        }
    }
    for workload in &KERNELS {
        harness.against_rayon(workload, &cpu, 1.25);
    }
    harness.finish();
}
