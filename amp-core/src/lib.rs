//! The core of restrict-amp: arrays, views, tiles, launches and the kernel language's library.
//!
//! Depend on `restrict-amp`, which re-exports all of this as `amp`.

// The modules form layers, and each uses only those above it in this list:
//
//   data                  which types can live on a device
//   twin                  slots, siblings and probes: how generated code asks rustc about types
//   library               std's methods and the mirrors of its traits, in amp Rust
//   facts                 reads rustc's answers, and holds the rules about types
//   closure               what `amp!` makes, and its captures
//   extent, domain        sizes and indices
//   view, array, atomic   memory
//   tile, launch          running a kernel
//   math, random          functions for kernels
//   plumbing              what a library of algorithms needs
//   support               gathers the names that generated code uses

// The macros name this crate `::amp`, here as anywhere.
extern crate self as amp;
// Most modules have some code for devices, so these attributes need no import. `library/mod.rs` explains the first.
#[macro_use(library, restrict)]
extern crate amp_macros;

mod array;
mod atomic;
mod closure;
mod data;
mod domain;
mod extent;
mod facts;
mod launch;
mod library;
pub mod math;
pub mod plumbing;
pub mod random;
// rustc shows users this path in errors, as in `amp::support::Data`, so it has a plain name and no alias.
#[doc(hidden)]
pub mod support;
mod tile;
mod twin;
mod unsized_types;
mod view;

pub use amp_macros::{overload, restrict, restricted};
pub use amp_runtime::{Accelerator, Completion, Error, ErrorKind, Info, Jit, Result, accelerator, interop::wgpu};
pub use array::Array;
pub use atomic::{Atomic, AtomicElement, AtomicView};
pub use closure::{Fn0, Fn1, Fn2, Fn3, Fn4, Kernel};
pub use data::Element;
pub use domain::Domain;
pub use extent::Extent;
pub use launch::{Limited, eval, parallel_for_each, parallel_for_each_on};
pub use library::{Number, Ordered};
pub use math::float::Float;
pub use tile::{Subgroup, Tile, Tile1, Tile2, Tile3, TileStatic, TileView, TiledExtent, TiledIndex};
pub use unsized_types::Unsized;
pub use view::{Iter, IterMut, View, ViewMut};

/// Makes a closure that an accelerator can run.
///
/// It captures as any closure does, with or without `move`: numbers, tuples, fixed arrays, marked
/// types, [`Array`]s, references to those, and other `amp!` closures. It may write only elements
/// of arrays and views. Captured values are data, so a new value compiles nothing.
///
/// ```
/// use amp::prelude::*;
///
/// let mut table = Array::<u32, 2>::zeros([2, 3])?;
/// let base = 10;
/// let mut add = amp!(|[row, column]| table[[row, column]] += row as u32 * base + column as u32);
/// parallel_for_each([2, 3], &mut add)?;
/// parallel_for_each([1, 3], add)?;
/// assert_eq!(table.to_vec()?, [0, 2, 4, 10, 11, 12]);
/// # Ok::<(), amp::Error>(())
/// ```
#[macro_export]
macro_rules! amp {
    ($($closure:tt)*) => {
        $crate::support::closure!($crate, $($closure)*)
    };
}
