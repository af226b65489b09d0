//! The back ends, which turn the IR into something that runs.

#[cfg(has_jit)]
pub(crate) mod cpu;
pub(crate) mod wgsl;
