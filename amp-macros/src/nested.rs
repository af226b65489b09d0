//! Items and closures inside marked code, which inherit its restriction unless they have their own.

pub mod renames;

use amp_check::Restriction;
use amp_check::syntax::markable_attributes;
use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt, parse_quote};

use crate::tokens::{self, LIBRARY};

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
