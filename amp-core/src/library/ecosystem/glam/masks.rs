//! The masks that comparisons give. A lane is a `bool`, or in a SIMD register a word of all ones or all zeros.

use super::lanes::{Lanes, every, fold, generate, lane, lane_mut};
use crate::library::intrinsics::{cast, minus, same};

pub trait Mask: Lanes {
    type Array;
}

pub trait Mask2: Mask {}
pub trait Mask3: Mask {}
pub trait Mask4: Mask {}

/// A mask's lane.
#[library]
pub fn flag<T>(is_set: bool) -> T {
    if size_of::<T>() == 1 { same(is_set) } else { same(minus(0, is_set as u32)) }
}

#[library]
pub fn is_set<T>(flag: T) -> bool {
    if size_of::<T>() == 1 { same(flag) } else { same::<T, u32>(flag) != 0 }
}

#[library(MaskConstructors)]
impl<M: Mask> M {
    fn splat(value: bool) -> M {
        cast(flag::<M::Lane>(value))
    }

    fn from_array(values: M::Array) -> M {
        let values: &[bool] = same(&values);
        generate(|k| flag(values[k]))
    }
}

#[library(MaskMethods)]
impl<M: Mask> M {
    fn test(self, index: usize) -> bool {
        is_set(lane(self, index))
    }

    fn set(&mut self, index: usize, value: bool) {
        *lane_mut(self, index) = flag(value);
    }

    fn bitmask(self) -> u32 {
        fold(self, |k| (self.test(k) as u32) << k, |a, b| a | b)
    }

    fn any(self) -> bool {
        fold(self, |k| self.test(k), |a, b| a | b)
    }

    fn all(self) -> bool {
        every(self, |k| self.test(k))
    }
}

macro_rules! constructors {
    ($($methods:ident $mask:ident: $($lane:ident)*;)*) => {$(
        #[library($methods)]
        impl<M: $mask> M {
            fn new($($lane: bool),*) -> M {
                cast(($(flag::<M::Lane>($lane)),*))
            }
        }
    )*};
}

constructors! {
    Mask2Methods Mask2: x y;
    Mask3Methods Mask3: x y z;
    Mask4Methods Mask4: x y z w;
}
