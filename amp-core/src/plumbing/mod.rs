//! What a library of algorithms needs, beyond kernels and arrays. `amp::sort`, chains and the rest use nothing else.
//!
//! Applications seldom need it. `docs/plumbing.md` is the guide, and builds one algorithm step by step.
//!
//! | To | Use |
//! |---|---|
//! | report faults at the user's line, and refuse arguments | [`Call`], [`bad_argument`] |
//! | choose kernels | [`accelerator_of`], [`Tuning`], [`ElementType`] |
//! | keep results between launches | [`scratch`] |
//! | say what the compiler can't prove of a launch | [`Launch`] |
//! | take the user's closures | [`and_then`], [`written_array`] |
//! | read the bits of a generic number | [`bit_cast`] |
//! | speed up a tile | [`is_native`], [`WIDE`], [`NARROW`], [`tile_scratch`](crate::TiledIndex::tile_scratch), [`tile_memory_barrier`](crate::TiledIndex::tile_memory_barrier) |
//! | speed up a loop on the CPU | [`HeavyThread`], [`UncheckedView`], [`UncheckedViewMut`] |
//! | run host code in place of a kernel | [`host_rows`], [`host_rows_mut`], [`share`], [`checks_overflow`] |

mod closures;
mod elements;
mod host;
mod launch;
mod unchecked;

use amp_runtime::{Accelerator, Result, Storage};
#[doc(inline)]
pub use amp_runtime::{Call, Tuning, bad_argument, share};

pub use self::closures::{Closure, accelerator_of, and_then, checks_overflow, written_array};
pub use self::elements::{ElementType, bit_cast};
pub use self::host::{host_rows, host_rows_mut};
pub use self::launch::Launch;
pub use self::unchecked::{HeavyThread, UncheckedView, UncheckedViewMut};
use crate::array::Array;
use crate::data::Element;
use crate::extent::Extent;
pub use crate::tile::{NARROW, WIDE};
use crate::tile::{Subgroup, Tile};

/// An array for an algorithm's own use, whose elements are valid but unspecified.
///
/// A device reuses the memory of small ones, so an algorithm in a loop allocates nothing there. Write each element
/// before you read it, and drop the array before you return: make results with [`Array::zeros_on`].
pub fn scratch<T: Element, const N: usize>(
    accelerator: &Accelerator,
    extent: impl Into<Extent<N>>,
) -> Result<Array<T, N>> {
    const { assert!(1 <= N && N <= amp_syntax::MAX_RANK, "an `Array` has 1 to 6 axes") };
    let Extent(extent) = extent.into();
    Ok(Array::owning(extent, Storage::scratch(accelerator.clone(), T::TYPE, &extent)?))
}

/// Whether the hardware has subgroups this wide, so that their operations need no tile memory and no barrier.
///
/// It is a constant in each shader, so a branch on it costs nothing. Either way must give the same results.
#[restrict(amp)]
pub fn is_native<S: Tile, const W: usize>(subgroup: Subgroup<S, W>) -> bool {
    subgroup.is_native()
}
