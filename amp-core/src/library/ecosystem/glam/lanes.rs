//! Takes any of glam's types apart, and puts it together.
//!
//! The compiler finds a numbered field by its position, in any record. So each is read as a tuple of four, of which only
//! the first [`Lanes::LANES`] are there. And `cast` makes one from such a tuple, from another, or from a scalar.

use crate::data::Primitive;
use crate::library::intrinsics::{cast, same};

/// A vector, a mask, or a matrix, whose lanes are its columns. A scalar has one lane.
pub trait Lanes: Copy {
    type Lane: Copy;
    const LANES: usize;
}

impl<T: Primitive> Lanes for T {
    type Lane = T;
    const LANES: usize = 1;
}

type Four<V> = (<V as Lanes>::Lane, <V as Lanes>::Lane, <V as Lanes>::Lane, <V as Lanes>::Lane);

macro_rules! indexing {
    ($($name:ident $($mutable:ident)?),*) => {$(
        #[library]
        pub fn $name<V: Lanes>(whole: &$($mutable)? V, index: usize) -> &$($mutable)? V::Lane {
            let lanes: &$($mutable)? Four<V> = same(whole);
            match index {
                0 => &$($mutable)? lanes.0,
                1 => &$($mutable)? lanes.1,
                2 if V::LANES > 2 => &$($mutable)? lanes.2,
                3 if V::LANES > 3 => &$($mutable)? lanes.3,
                _ => panic!("index out of bounds"),
            }
        }
    )*};
}

indexing!(lane_ref, lane_mut mut);

#[library]
pub fn lane<V: Lanes>(whole: V, index: usize) -> V::Lane {
    if V::LANES == 1 { same(whole) } else { *lane_ref(&whole, index) }
}

#[library]
pub fn generate<V: Lanes, F: FnMut(usize) -> V::Lane>(mut make: F) -> V {
    let (x, y) = (make(0), make(1));
    cast((x, y, if V::LANES > 2 { make(2) } else { x }, if V::LANES > 3 { make(3) } else { x }))
}

#[library]
pub fn zip<A: Lanes, B: Lanes, V: Lanes, F: FnMut(A::Lane, B::Lane) -> V::Lane>(a: A, b: B, mut combine: F) -> V {
    let (a, b): (Four<A>, Four<B>) = (same(a), same(b));
    let (x, y) = (combine(a.0, b.0), combine(a.1, b.1));
    let z = if V::LANES > 2 { combine(a.2, b.2) } else { x };
    cast((x, y, z, if V::LANES > 3 { combine(a.3, b.3) } else { x }))
}

/// Combines what `term` gives for each lane's index, from the first on.
#[library]
pub fn fold<V: Lanes, T, G: Fn(usize) -> T, F: Fn(T, T) -> T>(_: V, term: G, combine: F) -> T {
    let two = combine(term(0), term(1));
    let three = if V::LANES > 2 { combine(two, term(2)) } else { two };
    if V::LANES > 3 { combine(three, term(3)) } else { three }
}

#[library]
pub fn every<V: Lanes, F: Fn(usize) -> bool>(whole: V, test: F) -> bool {
    fold(whole, test, |a, b| a & b)
}

#[library]
pub fn in_turn<V: Lanes, F: Fn(V::Lane, V::Lane) -> V::Lane>(whole: V, combine: F) -> V::Lane {
    let lanes: Four<V> = same(whole);
    let two = combine(lanes.0, lanes.1);
    let three = if V::LANES > 2 { combine(two, lanes.2) } else { two };
    if V::LANES > 3 { combine(three, lanes.3) } else { three }
}

/// As [`in_turn`], but of four lanes the last two are combined first.
#[library]
pub fn in_pairs<V: Lanes, F: Fn(V::Lane, V::Lane) -> V::Lane>(whole: V, combine: F) -> V::Lane {
    let lanes: Four<V> = same(whole);
    if V::LANES > 3 { combine(combine(lanes.0, lanes.1), combine(lanes.2, lanes.3)) } else { in_turn(whole, combine) }
}

/// Mirrors of operators that the compiler applies to each lane.
macro_rules! lanewise {
    ($ty:ty: $($mirror:ident$(<$right:ty>)?),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::library::$mirror$(<$right>)? for $ty {
            fn fact() -> amp_syntax::Fact {
                amp_syntax::Fact::Lanewise(None)
            }
        }
    )*};
}

/// Every form of such operators, with references and as assignments.
macro_rules! lanewise_forms {
    ($left:ty, $right:ty: $($mirror:ident $($assign:ident)?),*) => {$(
        lanewise!($left: $mirror<$right>, $mirror<&$right> $(, $assign<$right>, $assign<&$right>)?);
        lanewise!(&$left: $mirror<$right>, $mirror<&$right>);
    )*};
}
