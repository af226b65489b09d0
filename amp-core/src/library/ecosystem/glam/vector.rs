//! The methods that vectors of floats and of integers share.

use super::host::multiply_add;
use super::lanes::{Lanes, fold, generate, in_pairs, lane, zip};
use super::masks::{Mask, flag, is_set};
use crate::library::intrinsics::{array_from, cast, same};
use crate::library::{AddMirror, MulMirror, Number, SubMirror};

pub trait Vector:
    Lanes<Lane: Number> + AddMirror<Output = Self> + SubMirror<Output = Self> + MulMirror<Output = Self>
{
    type Mask: Mask;
    /// What a swizzle of two lanes gives, and so on.
    type Two: Lanes<Lane = Self::Lane>;
    type Three: Lanes<Lane = Self::Lane>;
    type Four: Lanes<Lane = Self::Lane>;
    type Array;
}

pub trait Vector2: Vector {}
pub trait Vector3: Vector {}
pub trait Vector4: Vector {}
/// A vector of three lanes or of four.
pub trait HasZ: Vector {}

/// The mask of the lanes that pass a test.
#[library]
pub fn mask<V: Vector, F: Fn(V::Lane, V::Lane) -> bool>(a: V, b: V, test: F) -> V::Mask {
    zip(a, b, |a, b| flag(test(a, b)))
}

/// The index of the first lane that no later one beats.
#[library]
fn position<V: Vector, F: Fn(V::Lane, V::Lane) -> bool>(vector: V, beats: F) -> usize {
    let entry = |k: usize| (k, lane(vector, k));
    fold(vector, entry, |best, next| if beats(next.1, best.1) { next } else { best }).0
}

macro_rules! methods {
    ($($comparison:ident $symbol:tt),*) => {
        #[library(VectorConstructors)]
        impl<V: Vector> V {
            fn splat(value: V::Lane) -> V {
                cast(value)
            }

            fn from_array(lanes: V::Array) -> V {
                V::from_slice(same(&lanes))
            }

            fn from_slice(slice: &[V::Lane]) -> V {
                assert!(slice.len() >= V::LANES, "assertion failed: slice.len() >= {}", V::LANES);
                generate(|k| slice[k])
            }

            fn select(mask: V::Mask, if_true: V, if_false: V) -> V {
                generate(|k| if is_set(lane(mask, k)) { lane(if_true, k) } else { lane(if_false, k) })
            }
        }

        #[library(VectorMethods)]
        impl<V: Vector> V {
            fn to_array(&self) -> V::Array {
                // The compiler takes the length from the last argument, and not from the type.
                let lanes: [V::Lane; 0] = array_from(&mut |k: usize| lane(*self, k), V::LANES);
                same(lanes)
            }

            fn write_to_slice(self, slice: &mut [V::Lane]) {
                slice[..V::LANES].copy_from_slice(same(&self.to_array()));
            }

            fn with_x(self, x: V::Lane) -> V {
                generate(|k| if k == 0 { x } else { lane(self, k) })
            }

            fn with_y(self, y: V::Lane) -> V {
                generate(|k| if k == 1 { y } else { lane(self, k) })
            }

            fn map<F: FnMut(V::Lane) -> V::Lane>(self, mut change: F) -> V {
                zip(self, self, |lane, _| change(lane))
            }

            $(fn $comparison(self, other: V) -> V::Mask {
                mask(self, other, |a, b| a $symbol b)
            })*

            // Unlike `f32::min`, this gives the second operand if either is NaN.
            fn min(self, other: V) -> V {
                zip(self, other, |a, b| if a < b { a } else { b })
            }

            fn max(self, other: V) -> V {
                zip(self, other, |a, b| if a > b { a } else { b })
            }

            fn clamp(self, min: V, max: V) -> V {
                self.max(min).min(max)
            }

            fn min_element(self) -> V::Lane {
                in_pairs(self, |a, b| if a < b { a } else { b })
            }

            fn max_element(self) -> V::Lane {
                in_pairs(self, |a, b| if a > b { a } else { b })
            }

            // Of two lanes, a NaN makes glam choose the second.
            fn min_position(self) -> usize {
                position(self, |a, b| if V::LANES == 2 { !(b <= a) } else { a < b })
            }

            fn max_position(self) -> usize {
                position(self, |a, b| if V::LANES == 2 { !(b >= a) } else { a > b })
            }
        }
    };
}

methods!(cmpeq ==, cmpne !=, cmplt <, cmple <=, cmpgt >, cmpge >=);

#[library(Vector2Constructors)]
impl<V: Vector2> V {
    fn new(x: V::Lane, y: V::Lane) -> V {
        cast((x, y))
    }
}

#[library(Vector2Methods)]
impl<V: Vector2> V {
    fn extend(self, z: V::Lane) -> V::Three {
        cast((lane(self, 0), lane(self, 1), z))
    }
}

#[library(Vector3Constructors)]
impl<V: Vector3> V {
    fn new(x: V::Lane, y: V::Lane, z: V::Lane) -> V {
        cast((x, y, z))
    }
}

#[library(Vector3Methods)]
impl<V: Vector3> V {
    fn extend(self, w: V::Lane) -> V::Four {
        cast((lane(self, 0), lane(self, 1), lane(self, 2), w))
    }

    fn truncate(self) -> V::Two {
        cast(self)
    }

    fn cross(self, other: V) -> V {
        // glam fuses one product of each lane where it can, if the vector fills a register.
        let is_padded = size_of::<V>() == 4 * size_of::<V::Lane>();
        let minor = |j: usize, k: usize| {
            let (first, a, b) = (lane(self, j) * lane(other, k), lane(self, k), lane(other, j));
            if is_padded { same(multiply_add(-same::<_, f32>(a), same(b), same(first))) } else { first - b * a }
        };
        cast((minor(1, 2), minor(2, 0), minor(0, 1)))
    }
}

#[library(HasZMethods)]
impl<V: HasZ> V {
    fn with_z(self, z: V::Lane) -> V {
        generate(|k| if k == 2 { z } else { lane(self, k) })
    }
}

#[library(Vector4Constructors)]
impl<V: Vector4> V {
    fn new(x: V::Lane, y: V::Lane, z: V::Lane, w: V::Lane) -> V {
        cast((x, y, z, w))
    }
}

#[library(Vector4Methods)]
impl<V: Vector4> V {
    fn truncate(self) -> V::Three {
        cast(self)
    }

    fn with_w(self, w: V::Lane) -> V {
        cast((lane(self, 0), lane(self, 1), lane(self, 2), w))
    }
}
