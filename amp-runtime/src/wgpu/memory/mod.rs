//! Arrays on a wgpu device.

pub(crate) mod array;
pub(crate) mod sharing;
pub(crate) mod strided_copy;
