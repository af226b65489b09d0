//! Which macro a call names.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use proc_macro2::Ident;
use quote::quote_spanned;
use syn::{Item, ItemUse, Path};

use super::definition::Definition;
use super::namespaces::{Namespaces, OUTERMOST, Search, Target, names};
use super::tokens::key;
use super::{Route, path_key};
use crate::catalogue::MACRO;
use crate::desugar::is_std_macro;
use crate::hygiene::generated_at;
use crate::syntax::{is_among, last_name};

#[derive(Default)]
pub(super) struct Scope {
    /// The definitions so far whose blocks are still open.
    pub textual: Vec<(String, Rc<Definition>)>,
    pub spaces: Namespaces,
    /// The namespace that the walk is in.
    pub at: usize,
    /// The names by which macros were called.
    pub called: HashSet<String>,
    /// How many calls were as `crate::name!` or may be the same, which rustc may not allow of a marked macro.
    pub rooted_calls: usize,
    /// What rustc is to confirm in each namespace, by the call's path.
    guesses: BTreeMap<usize, BTreeMap<String, Item>>,
}

pub(super) enum Found {
    Here(Rc<Definition>),
    /// It is outside the code, and this is the way to it from there.
    Outside(Route, Path),
    /// It is std's or the library's.
    Known,
    Unmarked,
}

impl Scope {
    pub fn import(&mut self, item: &ItemUse) {
        self.spaces.import(self.at, item, |name| above(&self.textual, name));
    }

    pub fn is_outermost(&self) -> bool {
        self.at == OUTERMOST
    }

    pub fn is_in_block(&self) -> bool {
        self.spaces.around(self.at).any(|it| self.spaces.is_block(it))
    }

    /// Also says whether that is a guess. `must_be_marked` says that it is a mistake to call any other macro there.
    pub fn find(&mut self, written: &Path, must_be_marked: bool) -> (Found, bool) {
        let names = names(written);
        self.called.extend(names.iter().map(key));
        if let Some(definition) = written.get_ident().and_then(|name| above(&self.textual, name)) {
            return (Found::Here(definition), false);
        }
        self.rooted_calls += usize::from(names.len() == 2 && names[0] == "crate");
        let mut search = Search::new(&self.spaces, names[0].span());
        let target = search.find(self.at, written);
        let Search { used, mut is_guess, has_passed_globs, .. } = search;
        self.called.extend(used);
        let path = match target {
            Some(Target::Inside(definition)) => return (Found::Here(definition), is_guess),
            Some(Target::Outside(path)) => path,
            None => return (Found::Unmarked, false),
        };
        let (root, name, length) = (key(&path.segments[0].ident), key(last_name(&path)), path.segments.len());
        let is_nested = self.spaces.module_of(self.at) != OUTERMOST;
        let sees_out = !is_nested || self.spaces.has_globs(self.at);
        // The outermost namespace, or one round it, may be the crate's root, which has every exported macro.
        if let Some(definition) =
            self.spaces.exported.get(&name).filter(|_| length == 1 && sees_out || is_upward(&path))
        {
            self.rooted_calls += usize::from(length > 1);
            return (Found::Here(definition.clone()), true);
        }
        if matches!(&*root, "std" | "core" | "alloc") && length > 1
            || length == 1 && is_std_macro(&name)
            || matches!(&*name, "amp" | "overload" | "restricted")
        {
            return (Found::Known, false);
        }
        let route = match &*root {
            _ if length == 1 && (must_be_marked || sees_out) => Route::Name,
            _ if length == 1 => Route::TextualName,
            "crate" if length == 2 => Route::Root,
            "crate" | "$crate" | "self" | "super" => Route::Path,
            _ if must_be_marked => Route::Path,
            _ => Route::Dependency,
        };
        // rustc is asked beside the code, where a name may mean something else than in a nested module.
        let is_relative = path.leading_colon.is_none() && !matches!(&*root, "crate" | "$crate" | "self" | "super");
        is_guess |= is_relative && has_passed_globs || is_nested && route == Route::Name;
        (Found::Outside(route, path), is_guess)
    }

    /// Has rustc confirm that a path, where it is written, names a macro with these rules.
    ///
    /// A body has copies, each of which would repeat the error. So that goes outside it, if the code `has_room` there.
    pub fn confirm(&mut self, path: &Path, definition: &Definition, has_room: bool) {
        let (name, fingerprint) = (last_name(path), definition.fingerprint);
        let at = Some(self.spaces.widest(self.at)).filter(|at| has_room || *at != OUTERMOST).unwrap_or(self.at);
        self.guesses.entry(at).or_default().entry(path_key(path)).or_insert_with(|| {
            let message = format!(
                "{MACRO}: marked code can't tell which of two macros named `{}!` this is; rename one",
                key(name)
            );
            let span = generated_at(name.span());
            if !is_upward(path) {
                return Item::Verbatim(quote_spanned!(span=>
                    const _: () = ::core::assert!(#path!(@restrict_amp) == #fingerprint, #message);
                ));
            }
            // rustc frowns on a path to a marked macro that is exported, but not on a glob.
            let steps = path.segments.iter().filter(|it| it.ident == "super");
            Item::Verbatim(quote_spanned!(span=> const _: () = {
                mod restrict_amp_above { pub(crate) use super::#(#steps::)* *; }
                ::core::assert!(restrict_amp_above::#name!(@restrict_amp) == #fingerprint, #message)
            };))
        });
    }

    /// The items that confirm the guesses made in this namespace.
    pub fn confirmations(&mut self) -> impl Iterator<Item = Item> + use<> {
        self.guesses.remove(&self.at).unwrap_or_default().into_values()
    }
}

/// Whether a path is such as `self::name` or `super::super::name`.
fn is_upward(path: &Path) -> bool {
    path.segments.len() > 1 && path.segments.iter().rev().skip(1).all(|it| is_among(&it.ident, &["self", "super"]))
}

fn above(textual: &[(String, Rc<Definition>)], name: &Ident) -> Option<Rc<Definition>> {
    let name = key(name);
    textual.iter().rfind(|(known, _)| *known == name).map(|(_, definition)| definition.clone())
}
