//! Captures of the form `Option<&V>` or `Option<&mut V>`, such as an optional array. Each is copied as an `Option<V>`.

use std::mem::{self, ManuallyDrop};
use std::ptr;

use amp_syntax::{Field, Kind, Type};

use super::{Direct, Reference, Route};
use crate::data::Data;
use crate::twin::{Marked, Slot};

/// How the last reference of a capture reaches its data. The defaults are for one that is never null.
pub trait Reaching {
    /// For an `Option<&V>`: the type of the `V`, and that of an `Option<V>` which the compiler takes for the capture.
    const OPTION: Option<[&'static Type; 2]> = None;

    /// A bitwise copy of the data.
    ///
    /// # Safety
    /// `target` is that reference, and `Copied` is the type that the capture is copied as.
    #[inline(always)]
    unsafe fn copy<Copied>(target: *const u8) -> ManuallyDrop<Copied> {
        // SAFETY: the caller vouches for it.
        ManuallyDrop::new(unsafe { target.cast::<Copied>().read() })
    }

    /// The reference that leads into such a copy.
    ///
    /// # Safety
    /// `copy` points to one.
    #[inline(always)]
    unsafe fn target_in(copy: *mut u8) -> *mut u8 {
        copy
    }
}

impl Reaching for Direct {}

/// The route of an `Option<P>`, where `P` is a reference.
pub struct Optional<P>(Slot<P>);

impl<P: Reference<Target: Data>> Route for Optional<P> {
    const DEPTH: usize = 1;
    const UNIQUE: usize = <P::Route<Direct>>::UNIQUE;
    type Sharing<W> = <P::Route<Direct> as Route>::Sharing<W>;
    type Changed<T> = T;
    type Reaching = Self;
}

impl<P: Reference<Target: Data>> Optional<P> {
    const FIELDS: &'static [Field] =
        &[Field { name: "0", offset: 0, ty: &Type::of::<P::Target>(Kind::Reference(P::Target::TYPE)) }];
    const SENT: &'static Type = &{
        let Kind::Enum { inspect, build, .. } = <Option<P::Target>>::TYPE.kind else { unreachable!() };
        Type::marked::<Option<P::Target>>(Kind::Enum { fields: Self::FIELDS, inspect, build }, <Option<P>>::shape)
    };
}

impl<P: Reference<Target: Data>> Reaching for Optional<P> {
    const OPTION: Option<[&'static Type; 2]> = Some([P::Target::TYPE, Self::SENT]);

    #[inline(always)]
    unsafe fn copy<Copied>(target: *const u8) -> ManuallyDrop<Copied> {
        // SAFETY: `None` is the null pointer, and `Copied` is an `Option` of the target.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(target.cast::<P::Target>().as_ref().map(|it| ptr::read(it)))) }
    }

    #[inline(always)]
    unsafe fn target_in(copy: *mut u8) -> *mut u8 {
        // SAFETY: `Self::copy` made it.
        let inner = unsafe { (*copy.cast::<Option<P::Target>>()).as_ref() };
        inner.map_or(ptr::null_mut(), |inner| copy.with_addr(ptr::from_ref(inner).addr()))
    }
}
