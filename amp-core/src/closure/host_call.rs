//! Keeps a call of an `amp!` closure safe when host code makes it.
//!
//! The compiler refuses a kernel that changes a capture, but it never sees a call from the host. There
//! `mem::swap(a, b)` on a copy of a captured `Array` would give that array a second owner. So each copy that the call
//! borrows mutably is compared afterwards with what it was.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr;

use amp_runtime::{Shift, Storage};
use amp_syntax::{Kind, Type, id_of};

use crate::twin::Slot;

/// Runs the body of a native closure. `Site` is a type that is unique to that closure.
///
/// If it captures arrays, the body is compiled twice: for the host, and for kernels. A kernel's then need not ask at
/// each index who is calling, and is small enough to inline and to vectorise.
#[inline(always)]
pub fn invoke<Site, Escapes, R>(_: Site, holds_arrays: bool, body: impl FnOnce(Invocation<Site, Escapes>) -> R) -> R {
    #[cold]
    #[inline(never)]
    fn on_host<Site, Escapes, R>((body,): (impl FnOnce(Invocation<Site, Escapes>) -> R,)) -> R {
        body(Invocation::new(None))
    }

    let shift = amp_runtime::shift();
    // The tuple is a copy, so that what the body captures can stay in registers.
    if holds_arrays && shift.is_none() { on_host((body,)) } else { body(Invocation::new(shift)) }
}

/// Wraps the parameters, so that the body captures them by value even if they are `Copy`.
pub struct Moved<T>(pub T);

impl<T> Moved<T> {
    #[inline(always)]
    pub fn take(self) -> T {
        self.0
    }
}

/// One call of a native closure. `Escapes` says whether a reference can leave it.
pub struct Invocation<Site, Escapes> {
    /// `None` if host code has made it.
    pub(super) shift: Option<Shift>,
    /// A leaked box, or null. It is not stored in line, so that in a kernel this whole struct is optimised away.
    on_host: Cell<*const HostCall>,
    types: PhantomData<Slot<Site, Escapes>>,
}

impl<Site, Escapes> Invocation<Site, Escapes> {
    #[inline(always)]
    fn new(shift: Option<Shift>) -> Self {
        Self { shift, on_host: Cell::new(ptr::null()), types: PhantomData }
    }

    pub fn escapes(&self, _: Slot<Escapes>) {}

    /// The record of this call, which host code has made. It lives as long as `self`.
    #[inline(always)]
    pub(super) fn on_host(&self) -> *const HostCall {
        if self.on_host.get().is_null() {
            self.on_host.set(HostCall::begin(id_of::<Site>()));
        }
        self.on_host.get()
    }
}

impl<Site, Escapes> Drop for Invocation<Site, Escapes> {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.on_host.get().is_null() {
            // SAFETY: `begin` made it, and what was lent for this call is gone.
            unsafe { HostCall::end(self.on_host.get()) };
        }
    }
}

thread_local!(static INNERMOST: Cell<*const HostCall> = const { Cell::new(ptr::null()) });

/// A call from host code that is under way, and what its copies held before it.
pub(super) struct HostCall {
    site: TypeId,
    outer: *const HostCall,
    loans: RefCell<Vec<(Loan, Contents)>>,
}

/// A copy of a capture: a value of type `ty` behind `depth` references.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Loan {
    pub start: *const u8,
    pub depth: usize,
    pub ty: amp_syntax::TypeId,
}

#[derive(Default, PartialEq)]
struct Contents {
    /// Which memory it reaches.
    arrays: Vec<u64>,
    /// Its other scalars.
    data: Vec<u64>,
}

impl HostCall {
    #[cold]
    fn begin(site: TypeId) -> *const Self {
        // SAFETY: each is part of a call that is still running on this thread.
        let mut running =
            std::iter::successors(unsafe { INNERMOST.get().as_ref() }, |call| unsafe { call.outer.as_ref() });
        // Two calls could each have a `&mut` to one element.
        assert!(running.all(|call| call.site != site), "an amp closure that captures an array can't call itself");
        let call = Box::into_raw(Box::new(Self { site, outer: INNERMOST.get(), loans: RefCell::default() }));
        INNERMOST.set(call);
        call
    }

    /// # Safety
    /// `call` is from `begin`, and is not used again.
    #[cold]
    unsafe fn end(call: *const Self) {
        // SAFETY: the caller vouches for it.
        drop(unsafe { Box::from_raw(call.cast_mut()) });
    }

    /// Remembers what a copy holds, before the closure first borrows it mutably.
    ///
    /// # Safety
    /// The copy is valid until this is dropped, and is not borrowed then.
    #[cold]
    pub unsafe fn watch(&self, loan: Loan) {
        let mut loans = self.loans.borrow_mut();
        if loans.iter().all(|(known, _)| *known != loan) {
            // SAFETY: the caller vouches for it.
            loans.push((loan, unsafe { loan.contents() }));
        }
    }
}

impl Drop for HostCall {
    fn drop(&mut self) {
        const RULE: &str = "an amp closure can't change a captured variable";
        INNERMOST.set(self.outer);
        let mut has_changed = false;
        for (loan, before) in self.loans.get_mut() {
            // SAFETY: the caller of `watch` vouched for it.
            let after = unsafe { loan.contents() };
            if after.arrays != before.arrays {
                // A panic could be caught, and both owners of the array would live on.
                eprintln!("{RULE}, and this one has replaced an array or a view in a `{}`", (loan.ty.0.name)());
                std::process::abort();
            }
            has_changed |= after.data != before.data;
        }
        assert!(!has_changed || std::thread::panicking(), "{RULE}; for host code, write a plain closure");
    }
}

impl Loan {
    /// # Safety
    /// The copy is valid.
    unsafe fn contents(self) -> Contents {
        let mut contents = Contents::default();
        let mut value = self.start;
        // SAFETY: the caller vouches for each reference, part and storage.
        unsafe {
            for _ in 0..self.depth {
                value = value.cast::<*const u8>().read();
                contents.arrays.push(value.addr() as u64);
                // It is a `None`.
                if value.is_null() {
                    return contents;
                }
            }
            self.ty.0.walk(value, &mut |part: &Type, address| {
                let is_header =
                    part.fields().any(|(field, _)| matches!(field.ty.kind, Kind::Buffer(..) | Kind::Reference(_)));
                if let Kind::Buffer(..) = part.kind {
                    contents.arrays.push((*address.cast::<*const Storage>().read()).id());
                } else if is_header {
                    part.read(address, 0, &mut |_, _, bits| contents.arrays.push(bits));
                }
                part.holds_buffer()
            });
            self.ty.0.read(value, 0, &mut |_, _, bits| contents.data.push(bits));
        }
        contents
    }
}
