//! The paths of structs and variants. A `use` can rename one, so the twin asks rustc what each stands for.

use amp_check::Author;
use amp_check::spelling::is_capitalised;
use amp_check::syntax::{last_name, parent_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ExprPath;
use syn::ext::IdentExt;

use super::{Lowering, Tree, tree};
use crate::tokens::{self, Spans, private_names};

/// What follows the path.
#[derive(Clone, Copy)]
pub(super) enum Fields {
    None,
    Tuple,
    Record,
}

pub(super) struct Constructor {
    /// The tree's `Constructor`.
    pub tree: Tree,
    /// For a path that the user wrote: the slot of its fact, and statements that record what the path names there.
    pub probe: Option<(Ident, TokenStream)>,
}

impl Constructor {
    /// The twin of an expression that makes the value.
    pub fn around(&self, at: Spans, value: TokenStream) -> TokenStream {
        let Some((slot, statements)) = &self.probe else { return value };
        at.call("right", quote!(#slot, { #statements #value }))
    }

    /// The tree of such an expression.
    pub fn literal(
        &self,
        shape: u32,
        names: impl Iterator<Item = String>,
        values: &[Tree],
        rest: Option<Tree>,
    ) -> Tree {
        let fields: Vec<_> = names.zip(values).map(|(name, value)| tree!(_, name, value)).collect();
        tree!(Struct, shape, self.tree, fields, rest)
    }
}

impl Lowering<'_> {
    pub(super) fn constructor_path(&mut self, path: &ExprPath, fields: Fields) -> Constructor {
        let name = last_name(&path.path).unraw().to_string();
        if self.author != Author::User {
            return Constructor { tree: tree!(Own, name), probe: None };
        }
        let reader = match fields {
            Fields::None => format_ident!("unit_variant"),
            Fields::Tuple => format_ident!("tuple_variant"),
            Fields::Record => format_ident!("record_variant"),
        };
        let (fact, slot) = self.fact(|slot| quote!((&&#slot).#reader()));
        private_names!(value);
        // Matching the type first lets a reference to it be coerced.
        let rest = if let Fields::Tuple = fields { quote!((..)) } else { quote!({ .. }) };
        let typed = quote!(if let #path #rest = __amp::conjure_right(#slot) {});
        let parent = tokens::parent_of(&path.path);
        let follows_type = matches!(fields, Fields::Record)
            && (path.qself.is_some() || parent_name(&path.path).is_some_and(is_capitalised));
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
            || quote_spanned!(Spans::of(path).first=> #parent::restrict_amp_is_a_type(__amp::conjure_right(#slot));),
        );
        Constructor {
            tree: tree!(Written, name, follows_type, fact),
            probe: Some((slot, quote!(#typed #probe #confirmed))),
        }
    }
}
