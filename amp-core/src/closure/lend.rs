//! Lends the captures to each call of the native closure.
//!
//! Every thread of a launch calls one native closure through `&`, yet the body may write to an array. So the closure
//! holds a [`Kept`] for each capture, and each call rebuilds the capture on its own stack:
//!
//! ```text
//! let (mut room, mut links) = (room(), room());
//! let mut y = kept.lend(&mut room, &mut links, &call);    // dereferences to a `&mut Array`
//! (*y)[i] = ..;
//! ```

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::ptr;

use amp_syntax::{Role, Type, TypeId};

use super::host_call::{HostCall, Loan};
use super::optional::Reaching;
use super::{Escapes, Invocation, Route, Writable};
use crate::data::Data;
use crate::twin::{Slot, any, copy_impls};

/// The native closure's copy of a capture. It is not `Sync`, or two host threads could write through one closure.
pub struct Kept<T, V, R> {
    pub(super) copy: ManuallyDrop<V>,
    /// The first shared reference of its [`Route`], if it has one.
    pub(super) original: *const u8,
    pub(super) types: PhantomData<(Slot<T, R>, Cell<()>)>,
}

// SAFETY: `original` is a copy of a shared reference in a `T`.
unsafe impl<T: Send, V: Send, R> Send for Kept<T, V, R> {}

#[inline(always)]
pub fn room<T>() -> MaybeUninit<T> {
    MaybeUninit::uninit()
}

/// Room for the references that lead to a capture's data.
pub type Links = MaybeUninit<[*mut u8; 2]>;

impl<T, V: Data, R: Route> Kept<T, V, R> {
    /// What its last reference leads to.
    const TARGET: &'static Type = if let Some([target, _]) = R::Reaching::OPTION { target } else { V::TYPE };

    /// Rebuilds the capture for one call. A value that holds arrays is copied into `room`, so
    /// that no two threads share a `&mut` to one `Array` or view.
    ///
    /// A captured `&'long T` must not point into `room` if it could outlive the call. So it is the original reference,
    /// unless a kernel makes the call and no reference can escape from it.
    ///
    /// `room` and `links` are separate locals, since one that pointed into itself would stay in memory and keep the
    /// loop from vectorising.
    ///
    /// # Safety
    /// The original is alive, and the result is used only as the guard uses the original. `call` is dropped before
    /// `room` and `links` are.
    #[inline(always)]
    pub unsafe fn lend<'a, Changed, E: Escapes>(
        &'a self,
        room: &'a mut MaybeUninit<V>,
        links: &'a mut Links,
        call: &'a Invocation<impl Sized, E>,
    ) -> Lent<'a, T, Changed> {
        let is_shared = const { R::UNIQUE < R::DEPTH };
        let holds_arrays = const { V::TYPE.holds_buffer() };
        let changeable = const {
            let may_change = R::UNIQUE == R::DEPTH && V::TYPE.holds_buffer() && !matches!(V::TYPE.role, Role::ReadOnly);
            if may_change { Some(&(Self::TARGET, R::DEPTH)) } else { None }
        };
        let mut target = (&raw const self.copy).cast::<u8>().cast_mut();
        let mut depth = R::DEPTH;
        let shift = call.shift;
        let mut on_host = ptr::null();
        let links = links.as_mut_ptr().cast::<*mut u8>();
        // SAFETY: both are writable, and each link points to the one before, as the references did.
        unsafe {
            if is_shared && (shift.is_none() || holds_arrays && E::MAY_CARRY_REFERENCES) {
                target = self.original.cast_mut();
                depth = R::UNIQUE + 1;
            } else if holds_arrays {
                let value = room.write(target.cast::<V>().read());
                match shift {
                    Some(shift) => value.lend_arrays(shift),
                    None if changeable.is_some() => on_host = call.on_host(),
                    None => {}
                }
                target = R::Reaching::target_in(ptr::from_mut(value).cast());
            } else {
                target = R::Reaching::target_in(target);
            }
            let mut link = 0;
            while link < depth {
                links.add(link).write(target);
                target = links.add(link).cast();
                link += 1;
            }
        }
        Lent { target: target.cast(), changeable, on_host, types: PhantomData }
    }

    #[inline(always)]
    pub fn holds_arrays(&self) -> bool {
        const { V::TYPE.holds_buffer() }
    }

    pub fn note_sharing<W>(&self, _: W) -> R::Sharing<W> {
        any()
    }

    /// Gives `Changed` its type, after the body. While that is unknown rustc assumes that `DerefMut` applies, so a
    /// write to something that is not [`Writable`] gets that trait's error, at the write.
    #[inline(always)]
    pub fn settle(&self, _: &Lent<T, R::Changed<T>>) {}
}

/// What the native closure uses in place of a capture. The guard has passed the borrow checker, so
/// this need not, and may be `Copy` for nested `move` closures.
pub struct Lent<'a, T, Changed> {
    target: *mut T,
    /// The type of its data and how many references lead to that, if it lies in this call's `room` and so may be
    /// written.
    changeable: Option<&'static (&'static Type, usize)>,
    /// Null in a kernel.
    on_host: *const HostCall,
    types: PhantomData<(&'a (), Slot<Changed>)>,
}

copy_impls! {
    [T, Changed] Lent<'_, T, Changed>;
    [T, V: Copy, R] Kept<T, V, R>;
}

impl<'a, T, Changed> Lent<'a, T, Changed> {
    #[inline(always)]
    pub(super) fn shared(target: &'a T) -> Self {
        Self { target: ptr::from_ref(target).cast_mut(), changeable: None, on_host: ptr::null(), types: PhantomData }
    }
}

impl<T, Changed> Deref for Lent<'_, T, Changed> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: `lend` made it valid for `'a`.
        unsafe { &*self.target }
    }
}

impl<T, Changed: Writable> DerefMut for Lent<'_, T, Changed> {
    #[inline(always)]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        let Some(&(ty, depth)) = self.changeable else { panic!("an amp closure can't change a captured variable") };
        // SAFETY: it lies in this call's own room, which outlasts the record of the call. The compiler has seen that a
        // kernel leaves it as it is, and that record checks it for the host.
        unsafe {
            if !self.on_host.is_null() {
                (*self.on_host).watch(Loan { start: self.target.cast(), depth, ty: TypeId(ty) });
            }
            &mut *self.target
        }
    }
}

/// A copy of a capture that is spelt like a constant, made to use one of its fields by value.
#[repr(transparent)]
pub struct Repeated<T>(pub T);

/// A level of the probe `repeated`: a constant is a new value at each use, so moving a field out leaves it whole.
pub trait Repeats: Deref<Target: Sized> {
    /// # Safety
    /// The capture is a constant, or `Copy`.
    #[inline(always)]
    unsafe fn repeated(&self) -> Repeated<Self::Target> {
        // SAFETY: the caller vouches for it.
        Repeated(unsafe { ptr::read(&**self) })
    }
}

/// The other level: a `&mut` is a variable despite its spelling, and is reborrowed.
pub trait Reborrows {
    type Place;

    /// # Safety
    /// Always safe. It is `unsafe` only to match [`Repeats::repeated`].
    unsafe fn repeated(&self) -> Self::Place;
}

impl<T, Changed> Repeats for Lent<'_, T, Changed> {}
impl<T> Repeats for &&'static [T] {}
impl<T> Repeats for &mut T {}

impl<'a, 'r, T, Changed> Reborrows for &Lent<'a, &'r mut T, Changed> {
    type Place = Lent<'a, Repeated<&'r mut T>, Changed>;

    #[inline(always)]
    unsafe fn repeated(&self) -> Self::Place {
        Lent { target: self.target.cast(), changeable: self.changeable, on_host: self.on_host, types: PhantomData }
    }
}

/// The methods that a kept capture with no arrays in it has in place of those of [`Kept`].
macro_rules! without_arrays {
    () => {
        #[inline(always)]
        pub fn holds_arrays(&self) -> bool {
            false
        }

        pub fn note_sharing<W>(&self, so_far: W) -> W {
            so_far
        }
    };
}
pub(super) use without_arrays;
