//! How algorithms divide their work on an accelerator.

/// How algorithms divide their work on a device. It may change the order in which floats are summed, and no other result.
///
/// A handle to an accelerator [carries one](crate::Accelerator::with_tuning). Tests change it so that short inputs reach
/// the paths that only long ones would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// Above this many tiles, each takes more items. With 0, algorithms run as on a device that has no room for tiles.
    pub max_tiles: usize,
    /// How often a tile looks in vain for another tile's result before it computes that itself.
    pub max_spins: usize,
}

impl Default for Tuning {
    /// It has enough tiles of 256 threads to fill the largest GPUs, and few enough for one tile to combine their results.
    fn default() -> Self {
        Self { max_tiles: 512, max_spins: 64 }
    }
}
