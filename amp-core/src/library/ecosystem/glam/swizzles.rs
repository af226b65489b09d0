//! Swizzles, such as `v.zyx()` and `v.with_xz(..)`. A macro names them, and two functions do the work.

use amp_syntax::Function;

use super::lanes::{Lanes, generate, lane};
use super::vector::{HasZ, Vector, Vector4};
use crate::twin::{Reflect, Slot, any, reflector};

/// Each octal digit of `CODE`, from the lowest, says where a lane of the result comes from.
#[library]
trait Shuffle<W: Lanes<Lane = Self::Lane>, const CODE: usize>: Lanes {
    fn picked(vector: Self) -> W {
        generate(|k| lane(vector, CODE >> (3 * k) & 3))
    }

    /// The lanes of `part` count from 4.
    fn placed(vector: Self, part: W) -> Self {
        generate(|k| if CODE >> (3 * k) & 4 == 0 { lane(vector, k) } else { lane(part, CODE >> (3 * k) & 3) })
    }
}

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Shuffle<W, CODE> for V {}

pub struct Picked<V, W, const CODE: usize>(Slot<V, W>);
pub struct Placed<V, W, const CODE: usize>(Slot<V, W>);

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Reflect for Picked<V, W, CODE> {
    fn reflect() -> Function {
        reflector(|| <V as Shuffle<W, CODE>>::_amp_picked(any()))()
    }
}

impl<V: Lanes, W: Lanes<Lane = V::Lane>, const CODE: usize> Reflect for Placed<V, W, CODE> {
    fn reflect() -> Function {
        reflector(|| <V as Shuffle<W, CODE>>::_amp_placed(any(), any()))()
    }
}

/// The proxy that has the swizzles of a `V`.
pub struct Swizzled<V>(Slot<V>);
pub trait SwizzleName {}

amp_macros::swizzles!();
