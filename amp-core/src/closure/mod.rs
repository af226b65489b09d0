//! What `amp!` makes.
//!
//! Rust can't look inside a closure, so the macro takes it apart. `amp!(|i| y[i] = gain * x[i])` becomes a [`Lambda`]
//! of four parts:
//!
//! - the *guard* is the closure as written. It never runs, but it borrows or owns `y`, `gain` and `x`, so the borrow
//!   checker treats the whole as it would the original;
//! - the *captures* are bitwise copies of those three in a known layout, for a launch to read;
//! - the *native* closure runs the body on the CPU, on a second set of copies;
//! - the *describer* is a type that gives the body's tree and facts to the compiler.

#![allow(missing_docs, reason = "most of these are only for generated code, and each file explains its own")]

mod bounds;
mod callee;
mod capture;
mod escape;
mod host_call;
mod lend;
mod named;
mod nested;
mod optional;
mod result;
mod smart_pointers;

use std::marker::PhantomData;
use std::ops::Deref;

use amp_syntax::Function;

pub use self::{bounds::*, callee::*, capture::*, escape::*, host_call::*, lend::*};
pub use self::{named::*, nested::*, result::*, smart_pointers::*};
use crate::data::Data;
use crate::twin::{Reflect, Repeatable, Slot, any};

pub(crate) mod probes {
    pub use super::{Reborrows as _, Repeats as _};
    pub use super::{callee::probes::*, capture::probes::*, escape::probes::*, named::probes::*};
    pub use super::{nested::probes::*, result::probes::*, smart_pointers::probes::*};
}

/// An `amp!` closure whose parameters are the tuple `A`.
pub struct Lambda<A, F, C, D, G> {
    /// Runs on bitwise copies of the captures. It is `Fn` even if it writes to arrays, but not `Sync`.
    pub(crate) native: F,
    /// Bitwise copies of the captures, which a launch reads.
    pub(crate) captures: C,
    /// Owns or borrows what the copies were made from.
    _guard: G,
    types: PhantomData<Slot<A, D>>,
}

impl<A, F, C, D, G> Lambda<A, F, C, D, G> {
    /// # Safety
    /// The parts are those of one `amp!` expansion.
    #[inline(always)]
    pub unsafe fn new(_: Slot<A>, native: F, captures: C, _describer: D, guard: G) -> Self {
        Self { native, captures, _guard: guard, types: PhantomData }
    }

    /// The same body, with other captures.
    ///
    /// # Safety
    /// The parts are those that its `amp!` expansion would have made from them.
    #[inline(always)]
    pub(crate) unsafe fn with_parts<N, K, H>(self, native: N, captures: K, guard: H) -> Lambda<A, N, K, D, H> {
        Lambda { native, captures, _guard: guard, types: PhantomData }
    }

    /// Waives Rust's rules for floats in this kernel, for speed. See [`Kernel`].
    #[inline(always)]
    pub fn fast_math(self) -> Lambda<A, F, C, FastMath<D>, G> {
        self.described_by()
    }

    /// Waives the check for data races in this kernel. See [`Kernel`].
    #[inline(always)]
    pub fn allow_races(self) -> Lambda<A, F, C, AllowRaces<D>, G> {
        self.described_by()
    }

    #[inline(always)]
    fn described_by<E>(self) -> Lambda<A, F, C, E, G> {
        Lambda { native: self.native, captures: self.captures, _guard: self._guard, types: PhantomData }
    }
}

impl<A, F: Repeatable<A>, C: Data, D: Reflect, G> Lambda<A, F, C, D, G> {
    /// Shows the closure as the struct that it stands for, with exact types. See [`Kernel`].
    pub fn describe(&self) -> String {
        AmpClosure::describe(self)
    }
}

/// Call syntax follows `Deref`, so host code can call the closure.
impl<A, F, C, D, G> Deref for Lambda<A, F, C, D, G> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.native
    }
}

/// A closure is `Copy` if it would be in plain Rust and holds no `Array`.
impl<A, F: Copy, C: Copy, D, G: Copy> Copy for Lambda<A, F, C, D, G> {}

/// One that borrows arrays is `Clone` too.
impl<A, F, C, D, G: Copy> Clone for Lambda<A, F, C, D, G> {
    fn clone(&self) -> Self {
        // SAFETY: the guard is `Copy`, so it owns nothing, and the other parts are only copies.
        unsafe { std::ptr::read(self) }
    }
}

/// The same function, for a kernel that has waived Rust's rules for floats.
pub struct FastMath<D>(Slot<D>);

impl<D: Reflect> Reflect for FastMath<D> {
    const FAST_MATH: bool = true;
    const ALLOWS_RACES: bool = D::ALLOWS_RACES;

    fn reflect() -> Function {
        D::reflect()
    }
}

/// The same function, for a kernel that has waived the check for data races.
pub struct AllowRaces<D>(Slot<D>);

impl<D: Reflect> Reflect for AllowRaces<D> {
    const FAST_MATH: bool = D::FAST_MATH;
    const ALLOWS_RACES: bool = true;

    fn reflect() -> Function {
        D::reflect()
    }
}

/// Gives the parameters the types that the caller expects, on a path that is never taken.
pub fn expected<A, F, C, D, G>(_: Slot<A>) -> Lambda<A, F, C, D, G> {
    any()
}

/// Every thread calls a kernel, so it can't move its captures out.
#[inline(always)]
pub fn shared_by_threads<A, G: Repeatable<A>>(_: Slot<A>, guard: G) -> G {
    guard
}
