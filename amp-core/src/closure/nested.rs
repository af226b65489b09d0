//! An `amp!` closure as a value: behind a bound, or captured by another.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

use amp_syntax::{Field, Kind, Role, Type, id_of};

use super::{Invocation, Lambda, Lent, Links, without_arrays};
use crate::data::Data;
use crate::twin::{Reflect, Repeatable, Slot, any, bits, copy_impls, probe, slot};

/// An `amp!` closure, behind any references.
pub trait AmpClosure {
    type Native: Repeatable<Self::Arguments>;
    type Captures: Data;
    type Describer: Reflect;
    type Arguments;

    fn pieces(&self) -> (&Self::Native, &Self::Captures);

    /// [`Lambda::describe`], for generic code.
    fn describe(&self) -> String {
        let arguments = type_name::<Self::Arguments>();
        let indices = [id_of::<()>(), id_of::<(usize,)>(), id_of::<([usize; 2],)>(), id_of::<([usize; 3],)>()];
        let parent = type_name::<Self::Describer>().trim_end_matches("::{{closure}}");
        let result = Some(type_name::<<Self::Native as Repeatable<Self::Arguments>>::Output>())
            .filter(|name| *name != "()")
            .map(|name| format!(" -> {name}"));
        amp_runtime::describe(amp_runtime::Subject {
            function: Self::Describer::reflect,
            captures: Self::Captures::TYPE,
            signature: arguments.strip_suffix(",)").map_or(arguments.into(), |open| format!("{open})"))
                + &result.unwrap_or_default(),
            parent,
            rank: indices.iter().position(|index| *index == id_of::<Self::Arguments>()),
        })
    }
}

/// An [`AmpClosure`] whose parameters are the tuple `A`.
pub trait Takes<A>: AmpClosure<Native = <Self as Takes<A>>::Function> {
    /// The same as `Native`. rustc skips a bound on this if the parameters are wrong, which saves a second error.
    type Function;
}

impl<A, F: Repeatable<A>, C: Data, D: Reflect, G> AmpClosure for Lambda<A, F, C, D, G> {
    type Native = F;
    type Captures = C;
    type Describer = D;
    type Arguments = A;

    #[inline(always)]
    fn pieces(&self) -> (&F, &C) {
        (&self.native, &self.captures)
    }
}

impl<A, F: Repeatable<A>, C: Data, D: Reflect, G> Takes<A> for Lambda<A, F, C, D, G> {
    type Function = F;
}

macro_rules! behind_references {
    ($($reference:ty),*) => {$(
        impl<L: AmpClosure> AmpClosure for $reference {
            type Native = L::Native;
            type Captures = L::Captures;
            type Describer = L::Describer;
            type Arguments = L::Arguments;

            #[inline(always)]
            fn pieces(&self) -> (&L::Native, &L::Captures) {
                L::pieces(self)
            }
        }

        impl<A, L: Takes<A>> Takes<A> for $reference {
            type Function = L::Function;
        }
    )*};
}

behind_references!(&L, &mut L);

/// A copy of a captured closure's captures, for a launch to read.
pub struct SentClosure<C, D>(pub(super) ManuallyDrop<C>, pub(super) PhantomData<fn() -> D>);

// SAFETY: the offset is rustc's, and `ManuallyDrop` is transparent.
unsafe impl<C: Data, D: Reflect> Data for SentClosure<C, D> {
    const TYPE: &'static Type = &Type {
        name: || "{amp closure}",
        role: if D::ALLOWS_RACES { Role::AllowsRaces } else { Role::Plain },
        ..Type::of::<Self>(Kind::Closure(
            D::reflect,
            const { &Field { name: "captures", offset: std::mem::offset_of!(Self, 0), ty: C::TYPE } },
        ))
    };
}

/// A copy of a captured closure's native form, for the CPU to call.
pub struct KeptClosure<F, Arity>(pub(super) ManuallyDrop<F>, pub(super) Slot<Arity>);

pub type Sent<L> = SentClosure<<L as AmpClosure>::Captures, <L as AmpClosure>::Describer>;

#[inline(always)]
pub(crate) fn copies<L: AmpClosure, Arity>(closure: &L) -> (Sent<L>, KeptClosure<L::Native, Arity>) {
    let (native, captures) = closure.pieces();
    (SentClosure(bits(captures).0, PhantomData), KeptClosure(bits(native).0, slot()))
}

/// The outcome for a capture that is an `amp!` closure and is passed on. The body sees a `&F`.
pub struct AcceptedClosure<F>(Slot<F>);

impl<F> AcceptedClosure<F> {
    #[inline(always)]
    pub fn check(self) {}

    #[inline(always)]
    pub fn keep<L: AmpClosure<Native = F>>(self, closure: &L) -> (Sent<L>, KeptClosure<F, ()>) {
        copies(closure)
    }

    pub fn stand_in<'a>(self) -> &'a F {
        any()
    }

    pub fn passed<'a, L>(self, _: L) -> &'a F {
        any()
    }

    pub fn viewed<'a, L>(self, _: &L) -> &'a &'a F {
        any()
    }
}

impl<F> KeptClosure<F, ()> {
    /// # Safety
    /// The original is alive.
    #[inline(always)]
    pub unsafe fn lend<'a, Changed>(
        &'a self,
        room: &'a mut MaybeUninit<&'a F>,
        _: &mut Links,
        _: &Invocation<impl Sized, impl Sized>,
    ) -> Lent<'a, &'a F, Changed> {
        Lent::shared(room.write(&self.0))
    }

    without_arrays!();

    #[inline(always)]
    pub fn settle<T>(&self, _: &Lent<T, T>) {}
}

copy_impls! {
    [F] AcceptedClosure<F>;
    [C: Copy, D] SentClosure<C, D>;
    [F: Copy, Arity] KeptClosure<F, Arity>;
}

/// How the guard passes a capture on: data by value, a reference reborrowed, and a closure by `&`.
pub trait Pass: Sized {
    #[inline(always)]
    fn restrict_amp_pass(self) -> Self {
        self
    }
}

pub trait PassReference: Sized {
    #[inline(always)]
    fn restrict_amp_pass(self) -> Self {
        self
    }
}

pub(crate) mod probes {
    use super::*;
    pub use super::{Pass as _, PassReference as _};

    probe!(IsAmpClosure::data[L: AmpClosure] for &Slot<L> => AcceptedClosure<L::Native> = AcceptedClosure(slot()));

    impl<T: Data> Pass for T {}
    impl<T: ?Sized> PassReference for &T {}
    impl<T: ?Sized> PassReference for &mut T {}
}
