//! Items and closures inside marked code, which inherit its restriction unless they have their own.

pub mod renames;

use amp_check::catalogue::HOST_CALL;
use amp_check::syntax::markable_attributes;
use amp_check::{Restriction, host_items, is_specifier};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, ItemFn, Stmt, parse_quote};

use crate::companion;
use crate::items::{blankets, sizes};
use crate::num_traits;
use crate::questions::marked_macro;
use crate::std_traits::is_implementable;
use crate::tokens::{self, HIDDEN, LIBRARY, SUPPORT};

/// Marks an item with its own restriction if it has one, and else with the enclosing one.
pub fn inherit(item: &mut Item, enclosing: Restriction) {
    let attributes = match item {
        Item::Use(import) if !renames::companions(import).is_empty() => Some(&mut import.attrs),
        item => markable_attributes(item),
    };
    let Some(attributes) = attributes else { return };
    let mut others = attributes.clone();
    // A malformed specifier stays, and reports itself.
    if let Ok(own) = Restriction::take(&mut others) {
        let restriction = own.unwrap_or(enclosing);
        others.insert(0, parse_quote!(#[#LIBRARY::restrict(#restriction)]));
        *attributes = others;
    }
}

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

/// The types, traits and modules that a body has declared so far. Each copy of the body has its own.
#[derive(Default)]
pub struct LocalItems(Vec<Ident>);

impl LocalItems {
    pub fn declare(&mut self, block: &Block) {
        self.0.extend(block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(Item::Struct(item)) => Some(item.ident.clone()),
            Stmt::Item(Item::Enum(item)) => Some(item.ident.clone()),
            Stmt::Item(Item::Trait(item)) => Some(item.ident.clone()),
            Stmt::Item(Item::Mod(item)) => Some(item.ident.clone()),
            _ => None,
        }));
    }

    /// Whether an item is an impl for things outside the body, so that only one copy may have it.
    pub fn is_outside_impl(&self, item: &Item) -> bool {
        let Item::Impl(syn::ItemImpl { trait_, self_ty, .. }) = item else { return false };
        let path = trait_.as_ref().map(|(path, _)| path);
        !tokens::mentions(quote!(#path #self_ty), &self.0.iter().collect::<Vec<_>>())
    }
}

/// Applies the specifiers of the closures in host code: one that is amp becomes an `amp!`.
pub struct HostClosures;

impl VisitMut for HostClosures {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Expr::Closure(closure) = expr else { return visit_mut::visit_expr_mut(self, expr) };
        match Restriction::take(&mut closure.attrs) {
            Ok(Some(own)) if own.has_amp() => {
                *expr = Expr::Verbatim(quote_spanned!(closure.inputs_begin.span=> #LIBRARY::amp!(#closure)));
            }
            Ok(_) => self.visit_expr_mut(&mut closure.body),
            Err(error) => {
                let error = error.into_compile_error();
                *expr = Expr::Verbatim(quote!({ #error #closure }));
            }
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        inherit(item, Restriction::Cpu);
    }
}
