//! The rule on captures by value: a closure's `Clone` is amp, so theirs must be.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::tokens::Extent;

/// Declares the bound that [`check`] uses. It is made for each body, so that its message can say
/// where the restriction comes from.
pub fn rule(origin: &str) -> TokenStream {
    let note = format!("the closure {origin}, and so do its constructor, its `Clone` and its `Drop`");
    quote! {
        #[diagnostic::on_unimplemented(
            message = "AMP0014: this closure captures a `{Captured}` by value, but the `Clone` of `{Self}` is not restrict(amp)",
            label = "captured here",
            note = #note,
            note = "mark the `Clone` impl of `{Self}` `#[restrict(cpu, amp)]`, or capture by reference; \
                    a derive needs `#[restrict(amp)]` above it"
        )]
        trait AmpClone<Captured: ?::core::marker::Sized> {}
        #[diagnostic::do_not_recommend]
        impl<Captured: ?::core::marker::Sized> AmpClone<Captured> for __amp::Fine {}
        fn captured_by_value<C: ?::core::marker::Sized>(_: __amp::Slot<C>, _: __amp::Slot<impl AmpClone<C>>) {}
    }
}

/// A statement that compiles only if the type in `slot` may be captured by value.
pub fn check(capture: Extent, slot: &TokenStream) -> TokenStream {
    let culprit = capture.call("itself", quote!((&&&&&&(&&&&#slot).clone_outcome()).culprit()));
    quote_spanned!(capture.first=> captured_by_value(#slot, #culprit);)
}
