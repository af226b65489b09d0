//! Functions that are passed by name, as in `x.map(halve)`.
//!
//! A name that is spelt like a function may be a constant or a variable, and a capitalised one may be a constant slice.
//! The outcomes for all of these have the same methods, so that the generated code need not know which it is.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;

use amp_syntax::{Fact, Function, id_of};

use super::{AmpFunction, Captured, HostValue, Invocation, KeptClosure, Links, SentClosure, without_arrays};
use crate::data::Data;
use crate::twin::{Bits, Call, Reflect, Slot, any, copy_impls, probe, slot};

/// Whether a path names a host function that hides `Own`, the marked function whose companion the path has found.
pub fn hides<Mention, Own>(_: Own) -> bool {
    #[cfg(feature = "glam")]
    if crate::library::glam_functions::stands_for(id_of::<Own>(), id_of::<Mention>()) {
        return false;
    }
    id_of::<Mention>() != id_of::<Own>()
}

pub fn host_only<Mention>() -> Function {
    Function::HostOnly(type_name::<Mention>())
}

/// A name whose type is `Mention`, and a function of std that it may be. `Open` is that function with its generic
/// arguments left to be inferred, and `Closed` is some instance, from which they are if the name is another thing.
pub struct Namesake<Mention: ?Sized, Open, Closed>(Slot<Mention>, Mismatch<Open, Closed>);
/// Where method lookup goes on if the name is not that function.
pub struct Mismatch<Open, Closed>(Slot<Open, Closed>);

#[inline(always)]
pub fn candidate<M: ?Sized, Open, Closed>(mention: Slot<M>, _: Open, _: Closed) -> Namesake<M, Open, Closed> {
    Namesake(mention, Mismatch(slot()))
}

impl<F, Closed> Namesake<F, F, Closed> {
    #[inline(always)]
    pub fn either<A, B>(&self, if_it_is: A, _: B) -> A {
        if_it_is
    }
}

impl<F> Mismatch<F, F> {
    #[inline(always)]
    pub fn either<A, B>(&self, _: A, otherwise: B) -> B {
        otherwise
    }
}

impl<M: ?Sized, Open, Closed> Deref for Namesake<M, Open, Closed> {
    type Target = Mismatch<Open, Closed>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.1
    }
}

/// The type of what a closure reads.
#[inline(always)]
pub fn read<T>(_: impl Fn() -> Bits<T>) -> Slot<T> {
    slot()
}

/// What `named` gives for a path that has no companion.
pub struct Unmarked<Arity>(pub(super) Slot<Arity>);

impl<Arity> Unmarked<Arity> {
    #[inline(always)]
    pub fn or_constant<F>(self, reader: F) -> NamedConstant<F> {
        NamedConstant(reader)
    }
}

/// A constant whose name is not capitalised, or else host code.
pub struct NamedConstant<F>(F);

#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't use this: it is not a restrict(amp) function or a constant of a device type",
    label = "host code",
    note = "mark the function `#[restrict(cpu, amp)]`"
)]
pub trait AmpValue: Data {}

#[diagnostic::do_not_recommend]
impl<T: Data> AmpValue for T {}

impl<T, F: Fn() -> Bits<T>> NamedConstant<F> {
    #[inline(always)]
    pub fn pointer(self) -> T
    where
        T: AmpValue,
    {
        ManuallyDrop::into_inner(self.0().0)
    }

    pub fn by_name(self) -> Call<T, Self>
    where
        T: AmpValue,
    {
        any()
    }
}

impl<T: Data, F: Fn() -> Bits<T>> Reflect for NamedConstant<F> {
    fn reflect() -> Function {
        unreachable!("a constant is described by its fact")
    }

    fn fact() -> Fact {
        crate::facts::plain_data::<T, F>()
    }
}

/// A sibling that takes the same arguments as the function `F`.
pub trait SiblingOf<F, Arguments> {
    type Call;
}

macro_rules! each_arity {
    ($($first:ident $($rest:ident)*)?) => {
        impl<F, S, R, D, V, Side, $($first, $($rest),*)?> SiblingOf<F, ($($first, $($rest,)*)?)> for S
        where
            F: Fn($($first, $($rest),*)?) -> R,
            S: Fn($($first, $($rest),*)?) -> Call<R, D, V, Side>,
        {
            type Call = Call<F, D, V, Side>;
        }
        $(each_arity!($($rest)*);)?
    };
}

each_arity!(A B C E G H);

/// A type's function, as a value.
pub fn by_path<F, Arguments, S: SiblingOf<F, Arguments>>(_: F, _: S) -> S::Call {
    any()
}

/// The outcome for a capture, and the companion of any function with its name. The probe `reconsider` accepts a capture
/// that is not data if it is that function, or a constant slice.
pub struct WithCompanion<V, C>(V, C);

#[inline(always)]
pub fn with_companion<V, C>(outcome: V, companion: C) -> WithCompanion<V, C> {
    WithCompanion(outcome, companion)
}

/// An outcome that `reconsider` has left as it was.
pub struct Unchanged<V>(V);

impl<V> Unchanged<V> {
    #[inline(always)]
    pub fn unchanged(self) -> V {
        self.0
    }

    #[inline(always)]
    pub fn named<M: ?Sized>(self, _: Slot<M>) -> Self {
        self
    }

    #[inline(always)]
    pub fn pointer(self) {}

    pub fn by_name(self) -> Call<(), Captured> {
        any()
    }

    #[inline(always)]
    pub fn accept<M: ?Sized, D>(self, _: Slot<M>, (): (), _: impl Fn() -> D) -> V {
        self.0
    }
}

/// The outcome for a capture that is the marked function `L`. The body sees a reference to the pointer `P`.
pub struct AcceptedFunction<L, P, D>(P, Slot<L, D>);

impl<L, P: Copy, D> AcceptedFunction<L, P, D> {
    #[inline(always)]
    pub fn check(self) {}

    #[inline(always)]
    pub fn keep(self, _: &L) -> (SentClosure<(), D>, KeptClosure<P, ()>) {
        (SentClosure(ManuallyDrop::new(()), PhantomData), KeptClosure(ManuallyDrop::new(self.0), slot()))
    }

    pub fn stand_in<'a>(self) -> &'a P {
        any()
    }

    pub fn passed<'a>(self, _: &L) -> &'a P {
        any()
    }

    pub fn viewed<'a>(self, _: &L) -> &'a &'a P {
        any()
    }
}

/// The outcome for a capitalised name that is a slice. It must be a constant, which the kernel reads by itself.
pub struct AcceptedTable<T: 'static>(Slot<T>);

/// The constant, for the native closure.
pub struct KeptTable<T: 'static>(&'static [T]);

impl<T> AcceptedTable<T> {
    #[inline(always)]
    pub fn check(self) {}

    #[inline(always)]
    pub fn keep(self, table: &&'static [T]) -> ((), KeptTable<T>) {
        ((), KeptTable(table))
    }

    pub fn stand_in(self) -> &'static [T] {
        any()
    }

    pub fn passed<U>(self, value: U) -> U {
        value
    }

    pub fn viewed<U>(self, place: &U) -> &U {
        place
    }
}

impl<T> KeptTable<T> {
    /// # Safety
    /// Always safe. It is `unsafe` only to match [`Kept::lend`](super::Kept::lend).
    #[inline(always)]
    pub unsafe fn lend(
        &self,
        _: &mut MaybeUninit<()>,
        _: &mut Links,
        _: &Invocation<impl Sized, impl Sized>,
    ) -> &&'static [T] {
        &self.0
    }

    without_arrays!();

    #[inline(always)]
    pub fn settle<U>(&self, _: U) {}
}

copy_impls! {
    [L, P: Copy, D] AcceptedFunction<L, P, D>;
    [T] AcceptedTable<T>;
    [T] KeptTable<T>;
}

#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code does not support passing this function by name",
    note = "it returns an `impl Trait`; write `|x| f(x)`"
)]
pub trait Passable {}

/// The methods for passing a marked function by name, on what its companion's `named` gives.
pub trait NamedFunction: Sized {
    #[inline(always)]
    fn or_constant<F>(self, _: F) -> Self {
        self
    }

    #[inline(always)]
    fn accept<L, P, D>(self, _: Slot<L>, pointer: P, _: impl Fn() -> Call<P, D>) -> AcceptedFunction<L, P, D> {
        AcceptedFunction(pointer, slot())
    }

    fn pointer<P>(self) -> P
    where
        Self: Passable,
    {
        any()
    }

    fn by_name<P>(self) -> Call<P, Captured>
    where
        Self: Passable,
    {
        any()
    }
}

pub(crate) mod probes {
    pub use super::NamedFunction as _;
    use super::*;

    probe!(MarkedFunction::reconsider[T: ?Sized, C: AmpFunction] for &WithCompanion<HostValue<T>, C> as both => C = both.1);
    probe!(ConstantSlice::reconsider[T: Data + 'static] for &WithCompanion<HostValue<&[T]>, ()>
        => Unchanged<AcceptedTable<T>> = Unchanged(AcceptedTable(slot())));
    probe!(NothingElse::reconsider[V: Copy, C] for WithCompanion<V, C> as both => Unchanged<V> = Unchanged(both.0));
}
