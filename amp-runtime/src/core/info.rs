//! What an accelerator is, and what it can do.

/// A description of an [`Accelerator`](crate::Accelerator), with the limits that launches and arrays must keep to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// Whether it is the CPU accelerator, which runs kernels as native code.
    pub is_cpu: bool,
    /// Whether it is a wgpu adapter that emulates a GPU on the host's cores, as lavapipe and WARP do.
    pub is_software: bool,
    /// The driver's name and version. Empty for the CPU, and where the API does not tell.
    pub driver: String,
    /// The most threads in a tile.
    pub max_tile_threads: usize,
    /// The most tile memory that a kernel may use.
    pub max_tile_bytes: usize,
    /// The size of the largest array, memory permitting.
    pub max_array_bytes: usize,
    /// How many arrays any kernel may use. Some kernels have room for one or two more.
    pub max_arrays: usize,
    /// The fewest threads in a hardware subgroup, if it has subgroup instructions.
    pub subgroup_size: Option<usize>,
    /// Whether kernels may use `f64`.
    pub has_f64: bool,
}
