//! Windows on arrays and on host memory.

pub(crate) mod window;
