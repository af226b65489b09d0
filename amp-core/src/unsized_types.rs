//! The marker for traits that amp code calls on slices.

/// Lets amp code call a marked trait's methods on an unsized type, such as a slice. Every type has it.
///
/// Make it a supertrait of the trait, and a bound of each `?Sized` parameter that may stand for a slice. A marked module
/// does both by itself. The price is that the host can't use the trait as `dyn`.
///
/// ```
/// use amp::prelude::*;
///
/// #[restrict(cpu, amp)]
/// trait Total: amp::Unsized {
///     fn total(&self) -> u32;
/// }
///
/// #[restrict(cpu, amp)]
/// impl Total for [u32] {
///     fn total(&self) -> u32 {
///         self.iter().sum()
///     }
/// }
///
/// #[restrict(cpu, amp)]
/// fn twice<T: Total + amp::Unsized + ?Sized>(values: &T) -> u32 {
///     2 * values.total()
/// }
///
/// assert_eq!(twice(&[1, 2, 3][..]), 12);
/// ```
pub trait Unsized {
    // rustc shows this name to one who writes `dyn`.
    #[doc(hidden)]
    #[allow(non_camel_case_types)]
    type AMP0009_ATraitForUnsizedTypesCannotBeDyn;
}

impl<T: ?Sized> Unsized for T {
    type AMP0009_ATraitForUnsizedTypesCannotBeDyn = ();
}

/// What a sibling asks of a `?Sized` parameter that lacks the bound [`Unsized`].
#[diagnostic::on_unimplemented(
    message = "AMP0009: amp code can't use a `{Self}` for this `?Sized` parameter",
    label = "not sized",
    note = "add `amp::Unsized` to the parameter's bounds, and to the supertraits of each marked trait among them"
)]
pub trait TakenAsSized: Sized {}

#[diagnostic::do_not_recommend]
impl<T> TakenAsSized for T {}
