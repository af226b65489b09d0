//! Kernels, each run on the CPU accelerator and on wgpu, and compared with what rustc gives.

#[macro_use]
mod harness;

mod arrays;
mod captures;
mod closures;
mod control_flow;
mod faults;
mod floats;
mod growth;
mod integers;
mod items;
mod names;
mod proofs;
mod references;
mod shapes;
mod values;
