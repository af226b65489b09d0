//! Comparing two iterators, item by item.

use std::cmp::Ordering;

use super::flags::{TRUSTED_LEN, has};

/// The first outcome of `compare` that is not `Equal`, or else the order of the lengths.
#[library]
pub(super) fn lexically<A: Iterator, B: Iterator, F: FnMut(A::Item, B::Item) -> Option<Ordering>>(
    mut left: A,
    mut right: B,
    mut compare: F,
) -> Option<Ordering> {
    let mut order = Some(Ordering::Equal);
    let is_prefix = left.amp_each(false, |item| {
        order = if let Some(other) = right.next() { compare(item, other) } else { Some(Ordering::Greater) };
        matches!(order, Some(Ordering::Equal))
    });
    if is_prefix && right.next().is_some() { Some(Ordering::Less) } else { order }
}

#[library]
pub(super) fn are_equal<A: Iterator<Item: PartialEq<B::Item>>, B: Iterator>(left: A, right: B) -> bool {
    // std evaluates no item if it can trust that the lengths differ.
    if const { has(A::FLAGS & B::FLAGS, TRUSTED_LEN) } && left.size_hint().1 != right.size_hint().1 {
        return false;
    }
    matches!(lexically(left, right, |a, b| (a == b).then_some(Ordering::Equal)), Some(Ordering::Equal))
}
