//! Whether a call is allowed where it is made.
//!
//! A `cpu, amp` body runs on the host too, so it can't call what is only amp. And where an impl was too generic to check
//! for a method that hides its own (`twin/hiding.rs`), a call on a struct must name the trait.

use amp_syntax::Fact;

use super::AmpImpl;
use crate::twin::{AmpOnly, Anywhere, HidingChecked, HidingUnchecked, HostImpl, Marked, Reflect, Slot, any};

/// The call is in a `cpu, amp` body.
pub struct FromHost;
/// The call is in a body that only kernels run.
pub struct FromKernel;
/// A fingerprint of the name before the function's, as `Shape` is in `Shape::area(..)`.
pub struct Parent<const NAME: u64>;

#[diagnostic::on_unimplemented(
    message = "AMP0003: this is restrict(amp), so code that can run on the host can't call it",
    label = "called from a `cpu, amp` body",
    note = "mark its impl, and its trait if it has one, `#[restrict(cpu, amp)]`; or mark this body `#[restrict(amp)]`"
)]
pub trait RunsOnHost {}

#[diagnostic::on_unimplemented(
    message = "AMP0010: an unmarked method of `{Self}` could hide this one, and its impl is too generic to check",
    note = "name the trait: write `Trait::method(&value, ..)` for `value.method(..)`"
)]
pub trait NamesItsTrait {}

/// Declares the levels of the probe `callee`, on a call's slot, its parent and its caller. Each has the bound that allows
/// the call, or that reports it.
macro_rules! levels {
    ($($name:ident<$subject:ident: $bound:ident> = $fact:expr, [$($parameters:tt)*] $chosen:ty: $receiver:ty;)*) => {
        $(
            pub trait $name<$subject: ?Sized> {
                fn callee(&self) -> Fact
                where
                    $subject: $bound,
                {
                    $fact
                }
            }

            impl<$($parameters)*> $name<$chosen> for $receiver {}
        )*

        pub(crate) mod probes {
            $(pub use super::$name as _;)*
        }
    };
}

levels! {
    Usual<D: Reflect> = D::fact(), [D, P, C] D: &&&&&(Slot<D, (HidingChecked, Anywhere)>, P, C);
    OnlyAmp<S: RunsOnHost> = any(), [D, V, P] AmpOnly: &&&&(Slot<D, (V, AmpOnly)>, P, FromHost);
    NamedTrait<D: Reflect> = D::fact(),
        [const TRAIT: u64, D, T: ?Sized, S, C] D: &&&(Slot<D, (HidingUnchecked<T, TRAIT>, S)>, Parent<TRAIT>, C);
    OnStruct<T: NamesItsTrait> = any(),
        [const TRAIT: u64, D, T: Marked, S, P, C] T: &&(Slot<D, (HidingUnchecked<T, TRAIT>, S)>, P, C);
    InHostImpl<T: AmpImpl> = any(), [D, T: ?Sized, S, P, C] T: &(Slot<D, (HostImpl<T>, S)>, P, C);
    AnyOther<D: Reflect> = D::fact(), [D, Rest, P, C] D: (Slot<D, Rest>, P, C);
}
