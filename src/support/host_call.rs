//! What keeps a call of an `amp!` closure safe when host code makes it.
//!
//! The compiler refuses a kernel that changes a capture, but it never sees such a call. The closure runs on copies,
//! through which it could hand an `Array` to a second owner. So each copy that it borrows mutably is compared
//! afterwards with what it was.

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ptr;
use std::rc::Rc;

use amp_runtime::Storage;
use amp_syntax::{Kind, Type, id_of};

use super::Slot;

/// One call of a native closure. `Site` is a type of that closure's own, and `Exits` its [`Exits`](super::Exits).
pub struct Invocation<Site, Exits> {
    on_host: Cell<Option<Rc<HostCall>>>,
    types: PhantomData<Slot<Site, Exits>>,
}

impl<Site, Exits> Invocation<Site, Exits> {
    #[inline(always)]
    pub fn new(_: Site) -> Self {
        Self { on_host: Cell::new(None), types: PhantomData }
    }

    pub fn exits(&self, _: Slot<Exits>) {}

    /// The record of this call, which host code has made. It lives as long as `self`.
    #[inline(always)]
    pub(super) fn on_host(&self) -> *const HostCall {
        let call = self.on_host.take().unwrap_or_else(|| HostCall::begin(id_of::<Site>()));
        let address = Rc::as_ptr(&call);
        self.on_host.set(Some(call));
        address
    }
}

thread_local!(static INNERMOST: Cell<*const HostCall> = const { Cell::new(ptr::null()) });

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
    fn begin(site: TypeId) -> Rc<Self> {
        // SAFETY: each is part of a call that is still running on this thread.
        let mut running =
            std::iter::successors(unsafe { INNERMOST.get().as_ref() }, |call| unsafe { call.outer.as_ref() });
        // Two calls could each have a `&mut` to one element.
        assert!(running.all(|call| call.site != site), "an amp closure that captures an array can't call itself");
        let call = Rc::new(Self { site, outer: INNERMOST.get(), loans: RefCell::default() });
        INNERMOST.set(Rc::as_ptr(&call));
        call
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
        let (mut contents, mut value) = (Contents::default(), self.start);
        // SAFETY: the caller vouches for each reference, part and storage.
        unsafe {
            for _ in 0..self.depth {
                value = value.cast::<*const u8>().read();
                contents.arrays.push(value.addr() as u64);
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
