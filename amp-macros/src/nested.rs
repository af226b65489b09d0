//! Items and closures inside marked code, which inherit its restriction unless they have their own.

use amp_check::Restriction;
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt, parse_quote};

use crate::tokens;

/// Marks an item with its own restriction if it has one, and else with the enclosing one.
pub fn inherit(item: &mut Item, enclosing: Restriction) {
    let attributes = match item {
        Item::Fn(item) => &mut item.attrs,
        Item::Struct(item) => &mut item.attrs,
        Item::Enum(item) => &mut item.attrs,
        Item::Impl(item) => &mut item.attrs,
        Item::Trait(item) => &mut item.attrs,
        Item::Mod(item) if item.content.is_some() => &mut item.attrs,
        _ => return,
    };
    let mut others = attributes.clone();
    // A malformed specifier stays, and reports itself.
    if let Ok(own) = Restriction::take(&mut others) {
        let (library, restriction) = (tokens::library_path(), own.unwrap_or(enclosing));
        others.insert(0, parse_quote!(#[#library::restrict(#restriction)]));
        *attributes = others;
    }
}

/// The types, traits and modules that a body has declared so far. Each copy of the body has its own.
#[derive(Default)]
pub struct LocalItems(Vec<Ident>);

impl LocalItems {
    pub fn declare(&mut self, block: &Block) {
        self.0.extend(block.stmts.iter().filter_map(|statement| match statement {
            Stmt::Item(Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. })) => {
                Some(ident.clone())
            }
            Stmt::Item(Item::Trait(syn::ItemTrait { ident, .. }) | Item::Mod(syn::ItemMod { ident, .. })) => {
                Some(ident.clone())
            }
            _ => None,
        }));
    }

    /// Whether a `use` plainly names something outside the body.
    pub fn is_outward_import(&self, import: &syn::ItemUse) -> bool {
        let is_root = |name: &Ident| ["std", "core", "crate", "super", "self"].iter().any(|root| name == root);
        import.leading_colon.is_some() || matches!(&import.tree, syn::UseTree::Path(path) if is_root(&path.ident))
    }

    /// Whether an item is an impl for things outside the body, so that only one copy may have it.
    pub fn is_outward(&self, item: &Item) -> bool {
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
                let library = tokens::library_path();
                *expr = Expr::Verbatim(quote_spanned!(closure.inputs_begin.span=> #library::amp!(#closure)));
            }
            Ok(_) => self.visit_expr_mut(&mut closure.body),
            Err(error) => {
                let (error, closure) = (error.into_compile_error(), closure.to_token_stream());
                *expr = Expr::Verbatim(quote!({ #error #closure }));
            }
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        inherit(item, Restriction::Cpu);
    }
}
