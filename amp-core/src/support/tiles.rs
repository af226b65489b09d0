//! Tells a tiled index from any other type.

pub struct Tiled;

pub(super) mod rungs {
    use super::Tiled;
    use crate::__private::{Fine, Slot, rung};
    use crate::{Tile, TiledIndex};

    rung!(IsTiled::tiling[S: Tile] for &Slot<TiledIndex<S>> => Tiled = Tiled);
    rung!(IsLentTiled::tiling[S: Tile] for &Slot<&TiledIndex<S>> => Tiled = Tiled);
    rung!(IsNotTiled::tiling[T: ?Sized] for Slot<T> => Fine = Fine);
}
