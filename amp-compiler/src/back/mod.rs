//! The back ends, which turn the IR into something that runs.

#[cfg(has_jit)]
pub(crate) mod cpu;
pub(crate) mod host;
pub(crate) mod interpreter;
pub(crate) mod wgsl;
