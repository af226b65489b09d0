//! Which variant a path names. A `use` can rename one, so each form of path has its own way to ask rustc.
//!
//! The slot of each holds a probe with no size, and the type of the enum or the struct.

use std::any::TypeId;
use std::mem::MaybeUninit;

use amp_syntax::{Fact, Kind, TypeKey, id_of};

use super::constants::with_value;
use super::{Bits, Callable, Data, Marked, Slot, any, slot};

/// For `Name(..)`, the probe is a closure that gives the constructor's id. In an opaque type, rustc would take the
/// lifetimes of the constructor itself for `'static`.
pub fn constructor<F: Fn(Slot<T>) -> TypeId, T>(_: Slot<F, T>, _: F) {}

/// For `Name { .. }`, it is a closure that tests a value against that pattern.
pub fn tested<F: Fn(&T) -> bool, T>(_: Slot<F, T>, _: F) {}

/// What a type has and a module lacks.
pub trait IsType: Sized {
    fn restrict_amp_is_a_type(_: Self) {}
}

impl<T> IsType for T {}

/// A reference to what a pattern is matched against.
pub fn subject<'a, T: ?Sized>(_: Slot<T>) -> &'a T {
    any()
}

fn resolved<T>(variant: Option<&'static str>) -> Fact {
    Fact::Resolved(TypeKey::of::<T>(), variant)
}

/// A probe, from its type alone.
fn probe<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: it is a closure that captures nothing.
    unsafe { std::mem::zeroed() }
}

/// Tries the closure `F` on a value of each variant.
fn passing<F: Fn(&T) -> bool + Copy, T: Data + Marked>() -> Option<&'static str> {
    if !matches!(T::TYPE.kind, Kind::Enum { .. }) || T::TYPE.holds_buffer() {
        return None;
    }
    let mut bytes = vec![0; T::TYPE.device_size];
    let passes = |(number, _): &(u32, _)| {
        let mut value = MaybeUninit::<T>::uninit();
        bytes[..4].copy_from_slice(&number.to_le_bytes());
        // SAFETY: these are the device's bytes for that variant with zeroed fields.
        unsafe {
            T::TYPE.write(value.as_mut_ptr().cast(), &bytes);
            probe::<F>()(value.assume_init_ref())
        }
    };
    (0..).zip(T::shape().variants).find(passes).map(|(_, variant)| variant.name)
}

/// The id of a constructor, with the generic arguments of what it makes.
pub trait Makes<Arguments> {
    fn constructor_id(&self) -> TypeId;
}

pub(super) mod rungs {
    use super::*;
    pub use super::{IsType as _, Makes as _};
    use crate::__private::rung;

    rung!(MarkedUnit::unit_variant[F: Fn() -> Bits<T>, T: Marked] for &Slot<F, T> => Fact
        = with_value::<T, F>(|value| resolved::<T>(Some(value.restrict_amp_variant()))));
    rung!(OtherUnit::unit_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    rung!(MarkedTuple::tuple_variant[F: Fn(Slot<T>) -> TypeId + Copy, T: Marked] for &Slot<F, T> => Fact
        = resolved::<T>(T::restrict_amp_made_by(probe::<F>()(slot()))));
    rung!(OtherTuple::tuple_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    rung!(DataRecord::record_variant[F: Fn(&T) -> bool + Copy, T: Data + Marked] for &Slot<F, T> => Fact
        = resolved::<T>(passing::<F, T>()));
    rung!(OtherRecord::record_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    impl<F: Callable<Arguments, Output = T>, T, Arguments> Makes<Arguments> for &Slot<F, T> {
        fn constructor_id(&self) -> TypeId {
            id_of::<F>()
        }
    }

    rung!(ManyFields::constructor_id[F, T] for Slot<F, T> => TypeId = id_of::<F>());
}
