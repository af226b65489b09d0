//! Lets a marked module's structs call the methods of its blanket impls, as `rng.two()` with `impl<T: Rng> Two for T`.
//!
//! Such an impl can't check that no unmarked method hides its own (`hiding.rs`). The module shows which methods and which
//! types there are, so each type gets that check instead.

use std::collections::{BTreeMap, BTreeSet};

use amp_check::Restriction;
use amp_check::syntax::{attributes_of, last_name, type_name};
use proc_macro2::Ident;
use quote::quote;
use syn::visit::Visit;
use syn::{Item, ItemImpl, ItemTrait, TraitItem, parse_quote};

use super::hiding;
use crate::tokens::{self, HIDDEN, SUPPORT};

/// Adds the checks to a module's items, at any depth.
pub fn check_types(items: &mut Vec<Item>) {
    let mut found = Found::default();
    items.iter().for_each(|item| found.visit_item(item));
    let traits = found.traits.into_iter().filter(|(name, _)| found.blankets.contains(name));
    let lists = BTreeMap::from_iter(traits.map(|(_, methods)| (hiding::fingerprint(&methods), methods)));
    if !lists.is_empty() {
        add_checks(items, &lists);
    }
}

/// `lists` has the methods of each trait, by their fingerprint.
fn add_checks(items: &mut Vec<Item>, lists: &BTreeMap<u64, Vec<Ident>>) {
    let mut checks = Vec::new();
    for item in &mut *items {
        let (name, generics) = match item {
            _ if Restriction::written(attributes_of(item)) == Some(Restriction::Cpu) => continue,
            Item::Struct(item) => (&item.ident, &item.generics),
            Item::Enum(item) => (&item.ident, &item.generics),
            Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                add_checks(items, lists);
                continue;
            }
            _ => continue,
        };
        checks.extend(lists.iter().filter(|_| generics.params.is_empty()).map(|(fingerprint, methods)| {
            let is_hidden = hiding::has_unmarked(&parse_quote!(#name), methods);
            Item::Verbatim(quote!(#HIDDEN const _: () = {
                const RESTRICT_AMP_IS_HIDDEN: bool = #is_hidden;
                impl #SUPPORT::Hides<#fingerprint> for #name { type Answer = #SUPPORT::Mark<RESTRICT_AMP_IS_HIDDEN>; }
            };))
        }));
    }
    items.extend(checks);
}

#[derive(Default)]
struct Found {
    /// Each trait's name, and those of its amp methods.
    traits: Vec<(Ident, Vec<Ident>)>,
    /// The names of the traits that have an impl for a type parameter.
    blankets: BTreeSet<Ident>,
}

impl Visit<'_> for Found {
    fn visit_item_trait(&mut self, item: &ItemTrait) {
        let methods = item.items.iter().filter_map(|it| if let TraitItem::Fn(it) = it { Some(it) } else { None });
        let amp = methods.filter(|method| Restriction::written(&method.attrs).is_none_or(Restriction::has_amp));
        let names: Vec<_> = BTreeSet::from_iter(amp.map(|method| method.sig.ident.clone())).into_iter().collect();
        self.traits.extend((!names.is_empty()).then(|| (item.ident.clone(), names)));
    }

    fn visit_item_impl(&mut self, ItemImpl { trait_, self_ty, generics, .. }: &ItemImpl) {
        let is_parameter = type_name(self_ty).is_some_and(|name| tokens::parameter_names(generics).contains(&name));
        self.blankets.extend(trait_.iter().filter(|_| is_parameter).map(|(path, _)| last_name(path).clone()));
    }

    fn visit_block(&mut self, _: &syn::Block) {}
}
