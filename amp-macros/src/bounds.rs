//! Rules that rustc enforces through a trait bound. Each body declares its own trait, so that the message can be specific.

use amp_check::BarrierMisuse;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::tokens::Spans;

/// Statements that compile only if the `Clone` of each capture is amp code, as that of its closure is.
///
/// Each capture comes with a slot that has its type. `origin` says where the closure gets its restriction.
pub fn by_value(origin: &str, captures: impl Iterator<Item = (Spans, TokenStream)>) -> Option<TokenStream> {
    let check = |(at, slot): (Spans, _)| {
        let culprit = at.locate(quote!((&&&&&&(&&&&#slot).clone_outcome()).culprit()));
        quote_spanned!(at.first=> captured_by_value(#slot, #culprit);)
    };
    let checks: TokenStream = captures.map(check).collect();
    let note = format!("the closure {origin}, and so do its constructor, its `Clone` and its `Drop`");
    (!checks.is_empty()).then(|| quote!(if false {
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
        #checks
    }))
}

/// A statement that reports the misuse, unless its parameter turns out not to be a tiled index.
pub fn barrier(misuse: &BarrierMisuse) -> TokenStream {
    let BarrierMisuse { thread, token, code, problem, label, fix } = misuse;
    let message = format!("{code}: {problem}");
    let tiling = Spans::of(token).locate(quote!((&&__amp::slot_of(&#thread)).tiling()));
    let call = quote_spanned!(token.span()=> barrier_rule(#tiling););
    quote!({
        #[diagnostic::on_unimplemented(message = #message, label = #label, note = #fix)]
        trait BarrierRule {}
        #[diagnostic::do_not_recommend]
        impl BarrierRule for __amp::Fine {}
        fn barrier_rule(_: impl BarrierRule) {}
        #call
    })
}
