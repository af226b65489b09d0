//! Modules, whose items inherit their restriction.

use amp_check::catalogue::HOST_CALL;
use amp_check::{Restriction, host_items, is_specifier};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Item, ItemFn};

use super::{blankets, sizes};
use crate::nested::inherit;
use crate::questions::marked_macro;
use crate::std_traits::is_implementable;
use crate::tokens::{HIDDEN, SUPPORT};
use crate::{companion, num_traits};

/// Marks the items of a module, at any depth, except those that can be seen not to be amp code.
pub fn mark_module(items: &mut Vec<Item>, name: Option<&Ident>, restriction: Restriction) {
    host_items::leave_on_host(items, name, restriction, is_implementable, &mut explanation);
    amp_check::respell(items);
    sizes::open_traits(items);
    blankets::check_types(items);
    mark_items(items, restriction);
}

/// A companion for a function that is left on the host. It acts as the stand-in does, but its error gives the reason.
fn explanation(ItemFn { vis, sig, .. }: &ItemFn, reason: &str) -> TokenStream {
    let name = &sig.ident;
    let message =
        format!("{HOST_CALL}: amp code can't call `{name}`: it {reason}").replace('{', "{{").replace('}', "}}");
    let stand_in = companion::stand_in(sig.inputs.len());
    quote!(#HIDDEN #vis mod #name {
        #[derive(Clone, Copy)]
        pub struct HostCode;
        pub use HostCode as RestrictAmp;
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "host code",
            note = "a marked module leaves such a function on the host; change it, or call it there and capture the result"
        )]
        pub trait AmpCode {}
        #[diagnostic::do_not_recommend]
        impl AmpCode for () {}
        impl #SUPPORT::AmpFunction for HostCode where for<'a> &'a Self: AmpCode {}
        impl ::core::ops::Deref for HostCode {
            type Target = #SUPPORT::#stand_in;
            fn deref(&self) -> &Self::Target { &#SUPPORT::#stand_in::RestrictAmp }
        }
    })
}

fn mark_items(items: &mut Vec<Item>, restriction: Restriction) {
    num_traits::follow_imports(items);
    for item in items {
        match item {
            Item::Mod(syn::ItemMod { attrs, content: Some((_, items)), .. })
                if let Ok(own) = Restriction::take(&mut attrs.clone()) =>
            {
                attrs.retain(|attribute| !is_specifier(attribute));
                mark_items(items, own.unwrap_or(restriction));
            }
            Item::Macro(rules) if rules.ident.is_some() && !rules.attrs.iter().any(is_specifier) => {
                *item = Item::Verbatim(marked_macro::mark(rules, restriction, false));
            }
            _ => inherit(item, restriction),
        }
    }
}
