//! The back ends, which turn the IR into something that runs.

pub(crate) mod wgsl;
