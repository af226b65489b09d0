//! Finds data races by running a launch's IR, with a record of who has used each scalar of shared memory.
//!
//! Writes go to a copy, so the launch itself is untouched. The threads that run, in the order that they run, are
//! the start of one way that a device could run them. So a race found here is real, wherever the search stops.

mod code;
mod machine;
mod shadow;

use amp_syntax::{Location, MAX_RANK, Scalar};

pub(crate) use self::code::Code;
pub(crate) use self::machine::Machine;
#[cfg(doc)]
use crate::ir::Module;

/// Visits the scalars of the element at a position in one of [`Module::buffers`], as [`amp_syntax::Type::read`]
/// does. It returns `false` if there is no such element.
pub type ElementReader<'a> = &'a dyn Fn(usize, usize, &mut dyn FnMut(usize, Scalar, u64)) -> bool;

/// Two accesses to one scalar that nothing orders. One is a read, or they store different values.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    /// Where the scalar lies.
    pub site: Site,
    /// In the order that the search made them.
    pub accesses: [Access; 2],
    /// Whether the two threads are of one tile, so that a barrier could order them.
    pub in_one_tile: bool,
}

/// The memory of a [`Race`].
#[derive(Clone, Copy, Debug)]
pub enum Site {
    /// An index into [`Module::buffers`], and the position of an element in its storage.
    Array(usize, usize),
    /// The tile memory that is declared on this line.
    Tile(Location),
}

/// One side of a [`Race`].
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// The thread's index, `x` first.
    pub thread: [usize; MAX_RANK],
    /// The user's line.
    pub location: Location,
    /// Whether it is a write.
    pub writes: bool,
}

/// Each number below `count` once: the `first` few in order, which makes a report easy to follow, and then by turns
/// upwards from those, downwards from the end, and outwards from the middle.
fn order(count: usize, first: usize) -> impl Iterator<Item = usize> {
    let (start, middle) = (count.min(first), (count / 2).max(count.min(first)));
    let (mut low, mut high) = (start..middle, middle..count);
    let mut turn = 0;
    (0..start).chain(std::iter::from_fn(move || {
        turn += 1;
        let next = match turn % 4 {
            1 => high.next_back(),
            2 => high.next(),
            3 => low.next(),
            _ => low.next_back(),
        };
        next.or_else(|| low.next()).or_else(|| high.next())
    }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_tile_has_one_turn() {
        for count in 0..40 {
            let mut tiles: Vec<_> = super::order(count, 3).collect();
            tiles.sort_unstable();
            assert_eq!(tiles, Vec::from_iter(0..count));
        }
    }
}
