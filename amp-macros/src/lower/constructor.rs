//! The paths of structs and variants. A `use` can rename one, so the twin asks rustc what each stands for.

use amp_check::Author;
use amp_check::spelling::is_capitalised;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ExprPath;
use syn::ext::IdentExt;

use super::Lowering;
use crate::tokens::{self, Extent, private};

/// What follows the path.
#[derive(Clone, Copy)]
pub(super) enum Fields {
    None,
    Tuple,
    Record,
}

/// The tree's `Constructor`, and what fills its fact if it has one.
pub(super) struct Constructor {
    pub tree: TokenStream,
    pub probe: Option<Probe>,
}

pub(super) struct Probe {
    slot: Ident,
    statements: TokenStream,
}

impl Probe {
    /// Statements that fill the fact, given a reference to a value that the path matches, behind any more references.
    pub fn of(&self, value: TokenStream) -> TokenStream {
        let Self { slot, statements } = self;
        quote!(#statements __amp::right_at(#slot, #value);)
    }

    /// As [`Self::of`], for an expression that makes the value.
    pub fn around(&self, extent: Extent, value: TokenStream) -> TokenStream {
        let Self { slot, statements } = self;
        extent.call("right", quote!(#slot, { #statements #value }))
    }
}

impl Lowering<'_> {
    pub(super) fn constructor_path(&mut self, path: &ExprPath, fields: Fields) -> Constructor {
        let name = path.path.segments.last().map(|last| last.ident.unraw().to_string()).unwrap_or_default();
        if self.author != Author::User {
            return Constructor { tree: quote!(Constructor::Own(#name)), probe: None };
        }
        let reader = match fields {
            Fields::None => format_ident!("unit_variant"),
            Fields::Tuple => format_ident!("tuple_variant"),
            Fields::Record => format_ident!("record_variant"),
        };
        let (fact, slot) = self.fact(Extent::of(path), |slot| quote!((&&#slot).#reader()));
        let value = private("value", 0);
        // Matching the type first lets a reference to it be coerced.
        let rest = if let Fields::Tuple = fields { quote!((..)) } else { quote!({ .. }) };
        let typed = quote!(if let #path #rest = __amp::conjure_right(#slot) {});
        let parent = tokens::parent_of(&path.path);
        let follows_type = matches!(fields, Fields::Record)
            && (path.qself.is_some() || parent.segments.last().is_some_and(|last| is_capitalised(&last.ident)));
        let probe = match fields {
            Fields::None => quote!(__amp::constant(#slot, || __amp::bits(&#path));),
            Fields::Tuple => quote! {
                __amp::constructor(#slot, |#value| (&&__amp::both(__amp::slot_of(&#path), #value)).constructor_id());
            },
            Fields::Record => {
                quote!(__amp::tested(#slot, |#value| if let #path { .. } = *#value { true } else { false });)
            }
        };
        // This fails to compile if the capitalised name is a module's after all.
        let confirmed = (follows_type && path.qself.is_none()).then(
            || quote_spanned!(Extent::of(path).first=> #parent::restrict_amp_is_a_type(__amp::conjure_right(#slot));),
        );
        Constructor {
            tree: quote!(Constructor::Written(#name, #follows_type, #fact)),
            probe: Some(Probe { slot, statements: quote!(#typed #probe #confirmed) }),
        }
    }
}
