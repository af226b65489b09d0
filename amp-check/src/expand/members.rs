//! The items of modules, impls and traits, among which a macro may make more.

use syn::parse::Parse;
use syn::visit_mut::VisitMut;
use syn::{Attribute, ImplItem, Item, Macro, TraitItem};

use super::conditions::Configure;
use crate::restriction::is_specifier;
use crate::syntax::markable_attributes;

/// An item of a module, an impl or a trait.
pub(super) trait Member: Parse {
    const IS_ASSOCIATED: bool;

    fn call(&self) -> Option<(&[Attribute], &Macro)>;
    fn visit(&mut self, visitor: &mut dyn VisitMut);
    fn configure(list: Vec<Self>, configure: &mut Configure) -> Vec<Self>;
    fn as_item(&self) -> Option<&Item> {
        None
    }
}

impl Member for Item {
    const IS_ASSOCIATED: bool = false;

    fn call(&self) -> Option<(&[Attribute], &Macro)> {
        if let Self::Macro(it @ syn::ItemMacro { ident: None, .. }) = self { Some((&it.attrs, &it.mac)) } else { None }
    }

    fn visit(&mut self, visitor: &mut dyn VisitMut) {
        visitor.visit_item_mut(self);
    }

    fn configure(mut list: Vec<Self>, configure: &mut Configure) -> Vec<Self> {
        configure.items(&mut list);
        list.iter_mut().for_each(|item| configure.visit_item_mut(item));
        list
    }

    fn as_item(&self) -> Option<&Item> {
        Some(self)
    }
}

macro_rules! associated_members {
    ($($member:ident $visit:ident),*) => {$(
        impl Member for $member {
            const IS_ASSOCIATED: bool = true;

            fn call(&self) -> Option<(&[Attribute], &Macro)> {
                if let Self::Macro(it) = self { Some((&it.attrs, &it.mac)) } else { None }
            }

            fn visit(&mut self, visitor: &mut dyn VisitMut) {
                visitor.$visit(self);
            }

            fn configure(mut list: Vec<Self>, configure: &mut Configure) -> Vec<Self> {
                list.retain_mut(|member| configure.keeps(|own| own.$visit(member)));
                list.iter_mut().for_each(|member| configure.$visit(member));
                list
            }
        }
    )*};
}
associated_members!(ImplItem visit_impl_item_mut, TraitItem visit_trait_item_mut);

/// Gives the specifier of a call to an item that it makes, unless that has its own.
pub(super) struct Specify<'a>(pub &'a [Attribute]);

impl Specify<'_> {
    fn add(&self, attributes: &mut Vec<Attribute>) {
        if !attributes.iter().any(is_specifier) {
            attributes.splice(..0, self.0.iter().cloned());
        }
    }
}

impl VisitMut for Specify<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        markable_attributes(item).into_iter().for_each(|attributes| self.add(attributes));
    }

    fn visit_impl_item_fn_mut(&mut self, method: &mut syn::ImplItemFn) {
        self.add(&mut method.attrs);
    }

    fn visit_trait_item_fn_mut(&mut self, method: &mut syn::TraitItemFn) {
        self.add(&mut method.attrs);
    }
}
