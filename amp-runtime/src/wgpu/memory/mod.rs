//! Arrays on a wgpu device.

pub(crate) mod array;
pub(crate) mod sharing;
mod strided_copy;
mod transfer;
