//! Run ordinary Rust closures on the GPU, with the same answer as rustc or a clear error.
//!
//! ```
//! use amp::prelude::*;
//!
//! #[restrict(amp)]
//! fn smooth(x: f32) -> f32 {
//!     x * x * (3.0 - 2.0 * x)
//! }
//!
//! fn main() -> amp::Result<()> {
//!     let x = Array::from_slice(&[0.0f32, 0.25, 0.5, 1.0])?;
//!     let mut y = Array::<f32, 1>::zeros(x.extent())?;
//!     let gain = 2.0;
//!     parallel_for_each(y.extent(), amp!(|i| y[i] = gain * smooth(x[i])))?;
//!     assert_eq!(y.to_vec()?, [0.0, 0.3125, 1.0, 2.0]);
//!     Ok(())
//! }
//! ```
//!
//! [`amp!`] makes a closure a kernel, [`macro@restrict`] marks what it may call, an [`Array`] holds its
//! data, and [`parallel_for_each`] runs it on an [`Accelerator`].

#[doc(inline)]
pub use amp_algorithms::*;
/// The two have one signature. Methods need no macro: write both inside the marked impl.
///
/// ```
/// use amp::prelude::*;
///
/// overload! {
///     #[restrict(cpu)]
///     fn digits(n: u32) -> u32 {
///         n.to_string().len() as u32
///     }
///
///     #[restrict(amp)]
///     fn digits(mut n: u32) -> u32 {
///         let mut count = 1;
///         while n >= 10 {
///             (n, count) = (n / 10, count + 1);
///         }
///         count
///     }
/// }
///
/// assert_eq!(amp::eval(amp!(|| digits(2026)))?, digits(2026));
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(inline)]
pub use amp_core::overload;
/// ```
/// use amp::prelude::*;
///
/// #[restrict(amp)]
/// #[derive(Clone, Copy)]
/// struct Disc {
///     radius: f32,
/// }
///
/// #[restrict(cpu, amp)]
/// impl Disc {
///     fn area(&self) -> f32 {
///         std::f32::consts::PI * self.radius * self.radius
///     }
/// }
///
/// let discs = Array::from_slice(&[Disc { radius: 2.0 }])?;
/// let mut areas = Array::<f32, 1>::zeros(1)?;
/// parallel_for_each(1, amp!(|i| areas[i] = discs[i].area()))?;
/// assert_eq!(areas.get(0)?, Disc { radius: 2.0 }.area());
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(inline)]
pub use amp_core::restrict;
/// Stable Rust allows no attribute macro on a module that has its own file. So put this round the items in the file.
///
/// ```
/// amp::restricted! {
///     #![restrict(cpu, amp)]
///
///     pub fn cube(x: u32) -> u32 {
///         x * x * x
///     }
///
///     // This stays host code.
///     pub fn describe(x: u32) -> String {
///         cube(x).to_string()
///     }
/// }
///
/// assert_eq!(amp::eval(amp::amp!(|| cube(3)))?.to_string(), describe(3));
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(inline)]
pub use amp_core::restricted;
#[doc(hidden)]
pub use amp_core::support;
#[doc(no_inline)]
pub use amp_core::wgpu;
// With a glob, rustdoc would ignore the docs and attributes of the imports above.
#[doc(inline)]
pub use amp_core::{
    Accelerator, Array, Atomic, AtomicElement, AtomicView, Completion, Domain, Element, Error, ErrorKind, Extent,
    Float, Fn0, Fn1, Fn2, Fn3, Fn4, Info, Iter, IterMut, Jit, Kernel, Limited, Number, Ordered, Result, Subgroup, Tile,
    Tile1, Tile2, Tile3, TileStatic, TileView, TiledExtent, TiledIndex, Unsized, View, ViewMut, accelerator, amp, eval,
    math, parallel_for_each, parallel_for_each_on, plumbing, random,
};

/// The names that most programs need: `use amp::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::amp;
    pub use crate::{
        Accelerator, Array, Atomic, Extent, View, ViewMut, overload, parallel_for_each, parallel_for_each_on, restrict,
    };
    pub use crate::{AmpIterable, Tile1, Tile2, Tile3, TileStatic, TileView, TiledIndex};
}

/// Makes doctests of the manual's programs.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../docs/from-cuda.md")]
    struct FromCuda;
    #[doc = include_str!("../docs/from-rayon.md")]
    struct FromRayon;
    #[doc = include_str!("../docs/restrictions.md")]
    struct Restrictions;
    #[doc = include_str!("../docs/porting.md")]
    struct Porting;
    #[doc = include_str!("../docs/language.md")]
    struct Language;
    #[cfg(all(feature = "glam", feature = "num-complex"))]
    #[doc = include_str!("../docs/crates.md")]
    struct Crates;
    #[doc = include_str!("../docs/numbers.md")]
    struct Numbers;
    #[doc = include_str!("../docs/algorithms.md")]
    struct Algorithms;
    #[doc = include_str!("../docs/plumbing.md")]
    struct Plumbing;
    #[doc = include_str!("../docs/tiles.md")]
    struct Tiles;
    #[doc = include_str!("../docs/memory.md")]
    struct Memory;
    #[doc = include_str!("../docs/accelerators.md")]
    struct Accelerators;
    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;
    #[doc = include_str!("../docs/races.md")]
    struct Races;
}
