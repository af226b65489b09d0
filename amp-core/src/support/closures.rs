//! Closures as values: an `amp!` closure that another captures, and the `clone` of a nested one.

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

use amp_syntax::{Field, Function, Intrinsic, Kind, Type, TypeKey, id_of};

use super::{Call, Found, Invocation, Lambda, Lent, Links, Reflect, Slot, any, bits, describe, slot};
use crate::data::Data;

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
    /// `Native`. A bound on this is not checked if the parameters are wrong, which would be a second error.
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
pub struct SentClosure<C, D>(ManuallyDrop<C>, PhantomData<fn() -> D>);

// SAFETY: the offset is rustc's, and `ManuallyDrop` is transparent.
unsafe impl<C: Data, D: Reflect> Data for SentClosure<C, D> {
    const TYPE: &'static Type = &Type {
        name: || "{amp closure}",
        ..Type::of::<Self>(Kind::Closure(
            D::reflect,
            const { &Field { name: "captures", offset: std::mem::offset_of!(Self, 0), ty: C::TYPE } },
        ))
    };
}

impl<D> SentClosure<(), D> {
    #[inline(always)]
    pub(super) fn empty() -> Self {
        Self(ManuallyDrop::new(()), PhantomData)
    }
}

/// A copy of a captured closure's native form, for the CPU to call.
pub struct KeptClosure<F, Arity>(pub(super) ManuallyDrop<F>, Slot<Arity>);

pub type Sent<L> = SentClosure<<L as AmpClosure>::Captures, <L as AmpClosure>::Describer>;

#[inline(always)]
pub(crate) fn copies<L: AmpClosure, Arity>(closure: &L) -> (Sent<L>, KeptClosure<L::Native, Arity>) {
    let (native, captures) = closure.pieces();
    (SentClosure(bits(captures).0, PhantomData), KeptClosure(bits(native).0, slot()))
}

/// The verdict on a capture that is an `amp!` closure and is passed on. The body sees a `&F`.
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
    #[inline(always)]
    pub(super) fn new(function: F) -> Self {
        Self(ManuallyDrop::new(function), slot())
    }

    /// # Safety
    /// The original is alive.
    #[inline(always)]
    pub unsafe fn lend<'a, Late>(
        &'a self,
        room: &'a mut MaybeUninit<&'a F>,
        _: &mut Links,
        _: &Invocation<impl Sized, impl Sized>,
    ) -> Lent<'a, &'a F, Late> {
        Lent::shared(room.write(&self.0))
    }

    #[inline(always)]
    pub fn holds_arrays(&self) -> bool {
        false
    }

    pub fn note_sharing<W>(&self, so_far: W) -> W {
        so_far
    }

    #[inline(always)]
    pub fn settle<T>(&self, _: &Lent<T, T>) {}
}

super::copy_impls! {
    [F] AcceptedClosure<F>;
    [C: Copy, D] SentClosure<C, D>;
    [F: Copy, Arity] KeptClosure<F, Arity>;
}

/// Any closure that can be called again and again with the tuple `A`.
pub trait Repeatable<A> {
    type Output;
}

/// Any closure or function that can be called with the tuple `A`.
pub trait Callable<A> {
    type Output;
}

/// Every thread calls a kernel, so it can't move its captures out.
#[inline(always)]
pub fn shared_by_threads<A, G: Repeatable<A>>(_: Slot<A>, guard: G) -> G {
    guard
}

/// Holds the sibling of a closure's `clone`, which the compiler makes.
pub trait ClosureClone<A>: Clone {
    fn has_restrict_amp_clone(&self) -> Found<()> {
        any()
    }

    fn restrict_amp_clone(&self) -> Call<Self, impl Reflect> {
        describe(slot(), || {
            let is_reference = TypeKey::of::<Self>().depth > 0;
            Function::Intrinsic(if is_reference { Intrinsic::CloneReference } else { Intrinsic::CloneClosure })
        })
    }
}

macro_rules! each_arity {
    ($($first:ident $($rest:ident)*)?) => {
        impl<F: FnMut($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> Repeatable<($($first, $($rest,)*)?)> for F {
            type Output = R;
        }
        impl<F: FnOnce($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> Callable<($($first, $($rest,)*)?)> for F {
            type Output = R;
        }
        impl<F: Clone + FnOnce($($first, $($rest),*)?) -> R, R, $($first, $($rest),*)?> ClosureClone<($($first, $($rest,)*)?)> for F {}
        $(each_arity!($($rest)*);)?
    };
}

each_arity!(A B C D E G H I J K L M);

/// Uses data by value, reborrows a reference, and borrows anything else.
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

pub(super) mod rungs {
    use super::*;
    pub use super::{Pass as _, PassReference as _};
    use crate::__private::rung;

    rung!(IsAmpClosure::data[L: AmpClosure] for &Slot<L> => AcceptedClosure<L::Native> = AcceptedClosure(slot()));

    impl<T: Data> Pass for T {}
    impl<T: ?Sized> PassReference for &T {}
    impl<T: ?Sized> PassReference for &mut T {}
}
