//! `sort_unstable`, for the elements whose sorted order does not depend on the algorithm.

use super::intrinsics::{element, element_mut, minus, plus};

/// Equal values can't be told apart, and comparing them has no effect.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't sort a slice of `{Self}`",
    note = "the order of equal elements would differ from std's; sort integers, `bool`, `char`, or tuples, \
            fixed arrays or `Option`s of them"
)]
pub trait Sortable {}

#[diagnostic::do_not_recommend]
impl<T: super::integer::Integer> Sortable for T {}

macro_rules! sortable {
    ($([$($parameters:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> Sortable for $ty {}
    )*};
}

sortable! {
    [] bool;
    [] char;
    [T: Sortable] Option<T>;
    [T: Sortable, const N: usize] [T; N];
    [A: Sortable] (A,);
    [A: Sortable, B: Sortable] (A, B);
    [A: Sortable, B: Sortable, C: Sortable] (A, B, C);
    [A: Sortable, B: Sortable, C: Sortable, D: Sortable] (A, B, C, D);
}

/// Heapsort needs neither recursion nor room.
#[library]
pub fn heapsort<T: Ord>(items: &mut [T]) {
    let len = items.len();
    // The first `len / 2` rounds build the heap, and each of the rest moves its top behind it.
    for round in (1..plus(len, len / 2)).rev() {
        let (mut parent, end) = if round >= len { (minus(round, len), len) } else { (0, round) };
        if round < len {
            mem::swap(element_mut(items, 0), element_mut(items, round));
        }
        while parent < end / 2 {
            let left = plus(plus(parent, parent), 1);
            let right = plus(left, 1);
            let child = if right < end && *element(items, left) < *element(items, right) { right } else { left };
            if *element(items, child) <= *element(items, parent) {
                break;
            }
            mem::swap(element_mut(items, parent), element_mut(items, child));
            parent = child;
        }
    }
}
