//! `?Sized`, and impls for slices.
//!
//! A marked trait's siblings have `where Self: Sized`, so that the host can use it as `dyn`. An *open* trait, which has
//! the supertrait `amp::Unsized`, gives that up. A sibling can't see whether a bound is open, so it takes a `?Sized`
//! parameter for a sized one unless that has the bound `amp::Unsized` too. A marked module writes both by itself.

use std::collections::{BTreeMap, BTreeSet};

use amp_check::Restriction;
use amp_check::syntax::{is_among, last_name, type_name, ungrouped};
use proc_macro2::Ident;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, ItemImpl, ItemTrait, Token, Type, TypeParamBound, WherePredicate, parse_quote};

use super::mirror_bounds::mirror_of;
use crate::tokens::{LIBRARY, SUPPORT};

type Bounds = Punctuated<TypeParamBound, Token![+]>;
type Names = BTreeSet<Ident>;

/// std's traits that have no mirror, since amp code calls no method of theirs, or the compiler has it.
const WITHOUT_SIBLINGS: [&str; 11] =
    ["Any", "Copy", "Debug", "Display", "Fn", "FnMut", "FnOnce", "Hash", "Send", "Sync", "Unpin"];

pub fn is_relaxation(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(it) if it.maybe.is_some())
}

/// The traits among these bounds that may be marked ones.
fn own_traits<'a>(bounds: impl IntoIterator<Item = &'a TypeParamBound>) -> Names {
    let paths = bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(it) if it.maybe.is_none() => Some(&it.path),
        _ => None,
    });
    let own = paths.filter(|path| mirror_of(path).is_none()).map(last_name);
    own.filter(|name| !is_among(name, &WITHOUT_SIBLINGS)).cloned().collect()
}

fn has_marker(traits: &Names) -> bool {
    traits.iter().any(|name| name == "Unsized")
}

pub fn is_open(item: &ItemTrait) -> bool {
    has_marker(&own_traits(&item.supertraits))
}

/// Whether a type is spelt as one that has no size.
pub fn is_unsized(ty: &Type) -> bool {
    match ungrouped(ty) {
        Type::Paren(inner) => is_unsized(&inner.elem),
        ty => matches!(ty, Type::Slice(_) | Type::TraitObject(_)) || type_name(ty).is_some_and(|name| name == "str"),
    }
}

/// Whether a sibling may leave the `?Sized` among these bounds.
pub fn stays_unsized(bounds: &Bounds) -> bool {
    let traits = own_traits(bounds);
    traits.is_empty() || has_marker(&traits)
}

/// Each `?Sized` parameter, with its [`own_traits`].
fn relaxed(generics: &Generics) -> impl Iterator<Item = (&Ident, Names)> {
    generics.type_params().filter_map(|parameter| {
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let later = predicates.filter_map(|predicate| match predicate {
            WherePredicate::Type(it) if type_name(&it.bounded_ty) == Some(&parameter.ident) => Some(&it.bounds),
            _ => None,
        });
        let bounds: Vec<_> = parameter.bounds.iter().chain(later.flatten()).collect();
        bounds.iter().any(|bound| is_relaxation(bound)).then(|| (&parameter.ident, own_traits(bounds)))
    })
}

/// A bound that implies `Sized`, for each `?Sized` parameter that a sibling takes for a sized one.
pub fn predicates(generics: &Generics) -> Vec<WherePredicate> {
    let closed = relaxed(generics).filter(|(_, traits)| !traits.is_empty() && !has_marker(traits));
    closed.map(|(name, _)| parse_quote!(#name: #SUPPORT::TakenAsSized)).collect()
}

/// How an impl of a trait involves unsized types, and the traits that must be open for all of it to be amp code.
pub enum Reach {
    /// It is for a `?Sized` parameter with these bounds. While its trait is closed, it serves the sized types.
    Blanket(Names),
    /// It is for a slice, or its bodies may call these traits on a `?Sized` parameter.
    Needs(Names),
}

impl Reach {
    pub fn of(item: &ItemImpl, implemented: &Ident) -> Self {
        let subject = type_name(&item.self_ty);
        if let Some((_, traits)) = relaxed(&item.generics).find(|(name, _)| Some(*name) == subject) {
            return Self::Blanket(traits);
        }
        let own = matches!(ungrouped(&item.self_ty), Type::Slice(_)).then(|| implemented.clone());
        Self::Needs(relaxed(&item.generics).flat_map(|(_, traits)| traits).chain(own).collect())
    }
}

/// The traits that an impl asks of a `Deref`'s target, as in `R::Target: Rng`. That is `?Sized` without saying so.
pub fn of_targets(generics: &Generics) -> Names {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let bounds = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: Type::Path(ty), bounds, .. }) => {
            (ty.path.segments.len() > 1 && last_name(&ty.path) == "Target").then_some(bounds)
        }
        _ => None,
    });
    let bounds: Vec<_> = bounds.flatten().collect();
    let sized = ["Clone", "Copy", "Default", "Sized"];
    let is_sized =
        bounds.iter().any(|it| matches!(it, TypeParamBound::Trait(it) if is_among(last_name(&it.path), &sized)));
    if is_sized { Names::new() } else { own_traits(bounds) }
}

/// Opens the traits of a marked module that its impls need, unless it has a `dyn` of one. Such an impl stays on the host.
pub fn open_traits(items: &mut [syn::Item]) {
    let mut survey = Survey::default();
    items.iter().for_each(|item| survey.visit_item(item));
    let Survey { supertraits, objects, mut wanted, blankets } = survey;
    let with_supertraits = |names: Names| {
        let (mut all, mut pending) = (Names::new(), Vec::from_iter(names));
        while let Some(name) = pending.pop() {
            if all.insert(name.clone()) {
                pending.extend(supertraits.get(&name).into_iter().flatten().cloned());
            }
        }
        all.retain(|name| name != "Unsized");
        all
    };
    let objects = with_supertraits(objects);
    let family = |name: &Ident| with_supertraits(Names::from([name.clone()]));
    let can_open = |name: &Ident| family(name).iter().all(|it| supertraits.contains_key(it) && !objects.contains(it));
    wanted.retain(can_open);
    let mut open = with_supertraits(wanted);
    while let Some((name, _)) =
        blankets.iter().find(|(name, bounds)| !open.contains(name) && bounds.is_subset(&open) && can_open(name))
    {
        open.extend(family(name));
    }
    let closed = supertraits.keys().filter(|name| !open.contains(name)).cloned().collect();
    let mut opening = Opening { open, closed, objects };
    items.iter_mut().for_each(|item| opening.visit_item_mut(item));
}

/// The name of an impl's trait and its reach, unless the impl is host code.
fn amp_reach(item: &ItemImpl) -> Option<(&Ident, Reach)> {
    let name = last_name(&item.trait_.as_ref()?.0);
    Restriction::written(&item.attrs).is_none_or(|own| own.has_amp()).then(|| (name, Reach::of(item, name)))
}

#[derive(Default)]
struct Survey {
    /// Those of each trait that the module defines.
    supertraits: BTreeMap<Ident, Names>,
    /// The traits that follow a `dyn`.
    objects: Names,
    wanted: Names,
    blankets: Vec<(Ident, Names)>,
}

impl Visit<'_> for Survey {
    fn visit_item_trait(&mut self, item: &ItemTrait) {
        self.supertraits.insert(item.ident.clone(), own_traits(&item.supertraits));
        self.wanted.extend(is_open(item).then(|| item.ident.clone()));
        visit::visit_item_trait(self, item);
    }

    fn visit_item_impl(&mut self, item: &ItemImpl) {
        match amp_reach(item) {
            Some((name, Reach::Blanket(bounds))) => self.blankets.push((name.clone(), bounds)),
            Some((_, Reach::Needs(traits))) => self.wanted.extend(traits),
            None => {}
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_type_trait_object(&mut self, object: &syn::TypeTraitObject) {
        self.objects.extend(own_traits(&object.bounds));
        visit::visit_type_trait_object(self, object);
    }
}

struct Opening {
    open: Names,
    closed: Names,
    objects: Names,
}

impl Opening {
    fn are_open(&self, traits: &Names) -> bool {
        !traits.is_empty() && traits.is_subset(&self.open)
    }
}

impl VisitMut for Opening {
    fn visit_item_trait_mut(&mut self, item: &mut ItemTrait) {
        if self.open.contains(&item.ident) && !is_open(item) {
            item.supertraits.push(parse_quote!(#LIBRARY::Unsized));
        }
        visit_mut::visit_item_trait_mut(self, item);
    }

    fn visit_item_impl_mut(&mut self, item: &mut ItemImpl) {
        let is_barred = matches!(amp_reach(item), Some((name, Reach::Needs(traits))) if traits.contains(name) && self.objects.contains(name));
        // Libraries write such an impl so that `Box<dyn Trait>` has the trait, which therefore stays closed.
        let is_for_pointers = amp_reach(item)
            .is_some_and(|(name, _)| of_targets(&item.generics).contains(name) && self.closed.contains(name));
        if (is_barred || is_for_pointers) && Restriction::written(&item.attrs).is_none() {
            item.attrs.push(parse_quote!(#[restrict(cpu)]));
        }
        visit_mut::visit_item_impl_mut(self, item);
    }

    fn visit_generics_mut(&mut self, generics: &mut Generics) {
        let open = relaxed(generics).filter(|(_, traits)| self.are_open(traits));
        let names: Vec<_> = open.map(|(name, _)| name.clone()).collect();
        for name in names {
            generics.make_where_clause().predicates.push(parse_quote!(#name: #LIBRARY::Unsized));
        }
    }

    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        if opaque.bounds.iter().any(is_relaxation) && self.are_open(&own_traits(&opaque.bounds)) {
            opaque.bounds.push(parse_quote!(#LIBRARY::Unsized));
        }
    }
}
