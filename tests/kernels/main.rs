//! Kernels, each run on the CPU accelerator and on wgpu, and compared with what rustc gives.

#[macro_use]
mod harness;
#[macro_use]
mod noisy;

mod accuracy;
mod adaptor_drops;
mod algorithms;
mod amp_model;
mod arrays;
mod asynchrony;
mod atomics;
mod barriers;
mod boundaries;
mod captures;
mod closure_ownership;
mod closure_values;
mod closures;
mod control_flow;
mod drops;
mod ecosystem;
mod enums;
mod fast_math;
mod faults;
mod floats;
mod growth;
mod handles;
mod host_calls;
mod inheritance;
mod integer_methods;
mod integers;
mod interop;
mod items;
mod iterators;
mod limits;
mod names;
mod namesakes;
mod optimiser;
mod options;
mod overloads;
mod panics;
mod patterns;
mod placement;
mod proofs;
mod races;
mod ranks;
mod references;
mod shapes;
mod slices;
mod threads;
mod tiles;
mod traits;
mod values;
mod view_memory;
mod views;
mod widths;
