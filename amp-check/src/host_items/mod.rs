//! Finds the items of a marked module that can be seen not to be amp code, and leaves them on the host.
//!
//! Each function, method, type and constant is a *unit*. One is host code for a reason of its own, such as a `Vec`, or
//! because it needs a unit that is. A guess errs towards amp code, where rustc has the last word.

mod names;
mod needs;
#[cfg(test)]
mod tests;
mod units;

use std::collections::HashSet;

use proc_macro2::TokenStream;
use syn::{Ident, ImplItem, Item, ItemFn, TraitItem, parse_quote};

use self::names::Names;
use self::units::Units;
use crate::expand::written;
use crate::restriction::{Restriction, is_test};
use crate::syntax::markable_attributes;

/// Something that may be left on the host.
#[derive(Default)]
struct Unit {
    /// As an error would name it.
    title: String,
    /// Whether it inherits an amp restriction from a module. Any other stays as it is.
    is_lazy: bool,
    /// Whether it is a free function that the host can't call.
    is_amp_only: bool,
    /// Why it is host code: the rest of a sentence that starts "it".
    reason: Option<String>,
    /// It is host code if all the units of any of these lists are.
    needs: Vec<Vec<usize>>,
    /// An impl is host code if one of these methods is, unless the trait's declaration of it is too.
    promises: Vec<(usize, Option<usize>)>,
    /// The functions that it certainly calls.
    calls: Vec<usize>,
}

/// Makes the item by which a kernel's call of a free function is refused for this reason, which follows the word "it".
pub type Explain<'a> = &'a mut dyn FnMut(&ItemFn, &str) -> TokenStream;

/// Puts `#[restrict(cpu)]` on what is not amp code among the items of a module with this name and restriction.
///
/// `is_mirrored` says whether amp code has a trait of std with this name.
pub fn leave_on_host(
    items: &mut Vec<Item>,
    name: Option<&Ident>,
    restriction: Restriction,
    is_mirrored: fn(&str) -> bool,
    explain: Explain,
) {
    let names = Names::of(items, name);
    let mut units = Units::of(&names, restriction, is_mirrored);
    break_cycles(&mut units);
    spread(&mut units);
    mark(items, &mut units.iter(), explain);
}

fn break_cycles(units: &mut [Unit]) {
    for start in 0..units.len() {
        let (mut seen, mut open) = (HashSet::new(), units[start].calls.clone());
        while let Some(next) = open.pop().filter(|_| !seen.contains(&start)) {
            if seen.insert(next) {
                open.extend(&units[next].calls);
            }
        }
        if seen.contains(&start) && units[start].is_lazy {
            units[start].reason.get_or_insert_with(|| "calls itself".into());
        }
    }
}

/// Makes host code of each unit for which `cause` finds another, and says whether there was any.
fn sweep(units: &mut [Unit], cause: fn(&Unit, &[Unit]) -> Option<usize>) -> bool {
    let mut has_changed = false;
    for number in 0..units.len() {
        let unit = &units[number];
        if unit.is_lazy
            && unit.reason.is_none()
            && let Some(cause) = cause(unit, units)
        {
            let Unit { title, reason, .. } = &units[cause];
            let reason = reason.as_deref().unwrap_or_default();
            // Of a chain, only the first link and the last are named.
            let reason = match reason.strip_prefix("needs ").map(|rest| rest.rsplit(", and so ").next().unwrap_or(rest))
            {
                _ if title.is_empty() => reason.into(),
                Some(last) => format!("needs `{title}`, and so {last}"),
                None => format!("needs `{title}`, which {reason}"),
            };
            units[number].reason = Some(reason);
            has_changed = true;
        }
    }
    has_changed
}

fn spread(units: &mut [Unit]) {
    let needed = |unit: &Unit, units: &[Unit]| {
        unit.needs.iter().find(|list| list.iter().all(|other| units[*other].reason.is_some()))?.first().copied()
    };
    let promised = |unit: &Unit, units: &[Unit]| {
        let is_host = |number: usize| units[number].reason.is_some();
        unit.promises
            .iter()
            .find(|(method, declared)| is_host(*method) && !declared.is_some_and(is_host))
            .map(|it| it.0)
    };
    // A promise is judged only once all that the traits need is known.
    while sweep(units, needed) || sweep(units, promised) {}
    // As host code it could not call that function, so its own mistake is the one to report.
    for number in 0..units.len() {
        if units[number].calls.iter().any(|callee| units[*callee].is_amp_only && units[*callee].reason.is_none()) {
            units[number].is_lazy = false;
        }
    }
}

/// Takes the units in the order of [`Names::of`]: one for each item, and then one for each method in it.
fn mark(items: &mut Vec<Item>, units: &mut std::slice::Iter<Unit>, explain: Explain) {
    let next = |units: &mut std::slice::Iter<Unit>| units.next().filter(|it| it.is_lazy)?.reason.clone();
    let host = || parse_quote!(#[restrict(cpu)]);
    // An explanation is a module with the function's name.
    let taken: HashSet<_> = items.iter().flat_map(names::in_type_space).collect();
    let mut explanations = Vec::new();
    for item in items.iter_mut() {
        let reason = next(units);
        if reason.is_some() {
            markable_attributes(item).into_iter().for_each(|attributes| attributes.push(host()));
        }
        if let Item::Fn(item) = item {
            written::settle(&mut item.attrs, &mut item.sig, Some(&mut item.block), reason.is_some());
        }
        let methods: Vec<_> = match item {
            Item::Fn(item) if !taken.contains(&item.sig.ident) && !is_test(&item.attrs) => {
                explanations.extend(reason.map(|reason| Item::Verbatim(explain(item, &reason))));
                continue;
            }
            Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                mark(items, units, explain);
                continue;
            }
            Item::Impl(item) => item
                .items
                .iter_mut()
                .filter_map(|it| {
                    if let ImplItem::Fn(it) = it {
                        Some((&mut it.attrs, &mut it.sig, Some(&mut it.block)))
                    } else {
                        None
                    }
                })
                .collect(),
            Item::Trait(item) => item
                .items
                .iter_mut()
                .filter_map(|it| {
                    if let TraitItem::Fn(it) = it {
                        Some((&mut it.attrs, &mut it.sig, it.default.as_mut()))
                    } else {
                        None
                    }
                })
                .collect(),
            _ => continue,
        };
        for (attributes, signature, body) in methods {
            let own = next(units);
            written::settle(attributes, signature, body, own.is_some() || reason.is_some());
            attributes.extend(own.filter(|_| reason.is_none()).map(|_| host()));
        }
    }
    items.extend(explanations);
}
