//! What can be learnt from the IR without changing it.

mod barriers;
mod borrows;
pub(crate) mod difference;
pub(crate) mod flow;
pub(crate) mod linear;
pub(crate) mod overwrites;
pub(crate) mod proof;
pub(crate) mod sizes;
pub(crate) mod speculation;
pub(crate) mod tiles;
pub(crate) mod trip_counts;
pub(crate) mod variance;
pub(crate) mod zeroing;

/// A length on each device axis, `x` first.
pub(crate) type Axes = [usize; amp_syntax::MAX_RANK];
