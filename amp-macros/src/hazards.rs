//! The rules on barriers, which hold only if rustc finds a parameter to be a tiled index.

use amp_check::{Analysis, Hazard};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::tokens::Extent;

/// Statements for the start of a twin, each of which compiles only if its parameter is of another type.
pub fn checks(analysis: &Analysis) -> TokenStream {
    let check = |Hazard { thread, token, code, problem, label, fix }: &Hazard| {
        let message = format!("{code}: {problem}");
        let verdict = Extent::of(token).call("itself", quote!((&&__amp::slot_of(&#thread)).tiling()));
        let call = quote_spanned!(token.span()=> barrier_rule(#verdict););
        quote!({
            #[diagnostic::on_unimplemented(message = #message, label = #label, note = #fix)]
            trait BarrierRule {}
            #[diagnostic::do_not_recommend]
            impl BarrierRule for __amp::Fine {}
            fn barrier_rule(_: impl BarrierRule) {}
            #call
        })
    };
    analysis.hazards.iter().map(check).collect()
}
