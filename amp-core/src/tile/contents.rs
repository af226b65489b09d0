//! Refuses arrays and views in tile memory at `cargo check`. The first launch finds those in other types.

#![allow(missing_docs, reason = "only generated code uses these")]

use super::{TileStatic, TileView};
use crate::array::Array;
use crate::data::Primitive;
use crate::twin::{Fine, Slot, probe, slot};
use crate::view::{View, ViewMut};

/// The outcome for tile memory that holds a `T` with arrays in it. That may be `Send`, and so get past `TileData`.
pub struct Refused<T>(Slot<T>);

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0004: tile memory can't hold a `{Self}`",
    label = "not plain data",
    note = "it holds device types with no array, view or handle in them; keep a view in a variable, and copy its elements"
)]
pub trait PlainData {}

impl<T> Refused<T> {
    pub fn check(self)
    where
        T: PlainData,
    {
    }
}

/// A handle to tile memory.
pub trait Holds {
    type Contents;
}

impl<T> Holds for TileStatic<T> {
    type Contents = T;
}

impl<T, const N: usize> Holds for TileView<T, N> {
    type Contents = T;
}

/// An array or a view, or several.
pub trait Container: Send {}

impl<T, const N: usize> Container for Array<T, N> where Self: Send {}
impl<T, const N: usize> Container for View<'_, T, N> where Self: Send {}
impl<T, const N: usize> Container for ViewMut<'_, T, N> where Self: Send {}
impl<T: Container, const N: usize> Container for [T; N] {}
impl<T: Container> Container for Option<T> {}

pub(crate) mod probes {
    use super::*;

    // A type that is not inferred yet takes the first level, which must not decide it.
    probe!(HoldsElements::tile_contents[H: Holds<Contents: Primitive>] for &&Slot<H> => Fine = Fine);
    probe!(HoldsContainer::tile_contents[H: Holds<Contents: Container>] for &Slot<H> => Refused<H::Contents> = Refused(slot()));
    probe!(HoldsOther::tile_contents[H] for Slot<H> => Fine = Fine);
}
