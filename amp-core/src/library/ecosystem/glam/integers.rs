//! The methods of the vectors of integers.

use super::lanes::{Lanes, every, fold, in_turn, lane, lane_mut, lane_ref, zip};
use super::vector::{Vector, mask};
use crate::library::integer::{Integer, Signed, Unsigned};
use crate::library::intrinsics::{cast, greatest, least};

#[library]
pub trait IntegerVector: Vector<Lane: Integer> {
    /// The vector whose lanes have the other sign.
    type Opposite: Lanes;

    fn shared_lane(&self, index: usize) -> &Self::Lane {
        lane_ref(self, index)
    }

    fn unique_lane(&mut self, index: usize) -> &mut Self::Lane {
        lane_mut(self, index)
    }
}

pub trait SignedVector: IntegerVector<Lane: Signed> {}
pub trait UnsignedVector: IntegerVector<Lane: Unsigned> {}

type Distance<V> = <<V as Lanes>::Lane as Integer>::Unsigned;

#[library]
fn gap<V: IntegerVector>(a: V, b: V, k: usize) -> Distance<V> {
    let (a, b) = (lane(a, k), lane(b, k));
    cast(greatest(a, b).wrapping_sub(least(a, b)))
}

#[library]
fn checked<V: Lanes, W: Lanes, F: Fn(V::Lane, W::Lane) -> Option<V::Lane>>(a: V, b: W, combine: F) -> Option<V> {
    let fits = every(a, |k| combine(lane(a, k), lane(b, k)).is_some());
    if fits { Some(zip(a, b, |a, b| combine(a, b).unwrap_or(a))) } else { None }
}

/// A group of methods, and those that apply the lanes' method of the same name.
macro_rules! methods {
    ($group:ident for $bound:ident with $other:ty: $($plain:ident)*; $($checked:ident)*; $($rest:tt)*) => {
        #[library($group)]
        impl<V: $bound> V {
            $(fn $plain(self, other: $other) -> V {
                zip(self, other, |a, b| a.$plain(cast(b)))
            })*

            $(fn $checked(self, other: $other) -> Option<V> {
                checked(self, other, |a, b| a.$checked(cast(b)))
            })*

            $($rest)*
        }
    };
}

methods! {
    IntegerVectorMethods for IntegerVector with V:
    wrapping_add wrapping_sub wrapping_mul wrapping_div saturating_add saturating_mul saturating_div;
    checked_add checked_sub checked_mul checked_div;

    fn saturating_sub(self, other: V) -> V {
        let limit = |a: V::Lane, b: V::Lane| if a < b { V::Lane::MIN } else { V::Lane::MAX };
        zip(self, other, |a, b| match a.checked_sub(b) {
            Some(difference) => difference,
            None => limit(a, b),
        })
    }

    fn element_sum(self) -> V::Lane {
        in_turn(self, |a, b| a + b)
    }

    fn element_product(self) -> V::Lane {
        in_turn(self, |a, b| a * b)
    }

    fn dot(self, other: V) -> V::Lane {
        fold(self, |k| lane(self, k) * lane(other, k), |a, b| a + b)
    }

    fn dot_into_vec(self, other: V) -> V {
        cast(self.dot(other))
    }

    fn length_squared(self) -> V::Lane {
        self.dot(self)
    }

    fn manhattan_distance(self, other: V) -> Distance<V> {
        fold(self, |k| gap(self, other, k), |a, b| a + b)
    }

    fn checked_manhattan_distance(self, other: V) -> Option<Distance<V>> {
        fold(self, |k| Some(gap(self, other, k)), |a, b| a?.checked_add(b?))
    }

    fn chebyshev_distance(self, other: V) -> Distance<V> {
        fold(self, |k| gap(self, other, k), |a, b| greatest(a, b))
    }
}

methods! {
    SignedVectorMethods for SignedVector with V::Opposite:
    wrapping_add_unsigned wrapping_sub_unsigned saturating_add_unsigned saturating_sub_unsigned;
    checked_add_unsigned checked_sub_unsigned;

    fn abs(self) -> V {
        self.map(|lane| lane.abs())
    }

    fn signum(self) -> V {
        self.map(|lane| lane.signum())
    }

    fn div_euclid(self, divisors: V) -> V {
        zip(self, divisors, |a, b| a.div_euclid(b))
    }

    fn rem_euclid(self, divisors: V) -> V {
        zip(self, divisors, |a, b| a.rem_euclid(b))
    }

    fn is_negative_mask(self) -> V::Mask {
        mask(self, self, |lane, _| lane.is_negative())
    }

    fn is_negative_bitmask(self) -> u32 {
        self.is_negative_mask().bitmask()
    }

    fn distance_squared(self, other: V) -> V::Lane {
        (self - other).length_squared()
    }
}

methods! {
    UnsignedVectorMethods for UnsignedVector with V::Opposite:
    wrapping_add_signed saturating_add_signed;
    checked_add_signed;
}
