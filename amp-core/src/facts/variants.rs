//! Which variant a path names.
//!
//! Spelling can't tell, since after `use Option::Some as Just` it differs. So for each form of path the twin makes a
//! closure with no captures that asks rustc. Each slot holds that closure's type, and the enum or the struct.

use std::any::TypeId;
use std::mem::MaybeUninit;

use amp_syntax::{Fact, Kind, TypeKey, id_of};

use super::constants::with_value;
use crate::data::Data;
use crate::twin::{Bits, Callable, Marked, Slot, any, closure_of, probe, slot};

/// For `Name(..)`, the closure gives the constructor's id. It can't hold the constructor itself, whose lifetimes rustc
/// would take for `'static` inside an opaque type.
pub fn constructor<F: Fn(Slot<T>) -> TypeId, T>(_: Slot<F, T>, _: F) {}

/// For `Name { .. }`, the closure tests a value against that pattern.
pub fn tested<F: Fn(&T) -> bool, T>(_: Slot<F, T>, _: F) {}

/// Tells `Enum::Name` from `module::Name`: only a type has this function.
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

/// The variant that the test `F` accepts, found by trying a value of each.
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
            T::TYPE.write(value.as_mut_ptr().cast(), &bytes, &[]);
            closure_of::<F>()(value.assume_init_ref())
        }
    };
    (0..).zip(T::shape().variants).find(passes).map(|(_, variant)| variant.name)
}

pub(crate) mod probes {
    pub use super::IsType as _;
    use super::*;

    probe!(MarkedUnit::unit_variant[F: Fn() -> Bits<T>, T: Marked] for &Slot<F, T> => Fact
        = with_value::<T, F>(|value| resolved::<T>(Some(value.restrict_amp_variant()))));
    probe!(OtherUnit::unit_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    probe!(MarkedTuple::tuple_variant[F: Fn(Slot<T>) -> TypeId + Copy, T: Marked] for &Slot<F, T> => Fact
        = resolved::<T>(T::restrict_amp_made_by(closure_of::<F>()(slot()))));
    probe!(OtherTuple::tuple_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    probe!(DataRecord::record_variant[F: Fn(&T) -> bool + Copy, T: Data + Marked] for &Slot<F, T> => Fact
        = resolved::<T>(passing::<F, T>()));
    probe!(OtherRecord::record_variant[F, T] for Slot<F, T> => Fact = resolved::<T>(None));

    // The id of a constructor, with the generic arguments of what it makes.
    probe!(Makes<Arguments>::constructor_id[F: Callable<Arguments, Output = T>, T, Arguments] for &Slot<F, T> => TypeId = id_of::<F>());
    probe!(ManyFields::constructor_id[F, T] for Slot<F, T> => TypeId = id_of::<F>());
}
