//! Which macro a call names.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::Ident;
use syn::{Item, Path};

use super::Route;
use super::definition::Definition;
use super::tokens::{self, spell};
use crate::desugar::is_std_macro;
use crate::syntax::{glob_paths, imported_names, is_among};

/// What one module or block imports.
#[derive(Default)]
struct Imports {
    names: Vec<(Ident, Path)>,
    /// Whether a glob may bring in macros.
    has_glob: bool,
    is_module: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    /// The definitions so far whose blocks are still open.
    pub textual: Vec<(String, Rc<Definition>)>,
    /// Those that are exported or imported, and so have a path.
    pub with_path: HashMap<String, Rc<Definition>>,
    /// The modules in the code, and whether their items are there too.
    pub modules: HashMap<String, bool>,
    /// The names by which macros were called.
    pub called: HashSet<String>,
    imports: Vec<Imports>,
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
    pub fn enter<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>, is_module: bool) {
        self.imports.push(Imports { is_module, ..Imports::default() });
        items.into_iter().for_each(|item| self.import(item));
    }

    pub fn import(&mut self, item: &Item) {
        let (Item::Use(item), Some(imports)) = (item, self.imports.last_mut()) else { return };
        imports.names.extend(imported_names(&item.tree));
        let is_foreign =
            |path: &Path| path.segments.first().is_some_and(|it| is_among(&it.ident, &["std", "core", "amp"]));
        imports.has_glob |= !glob_paths(&item.tree).iter().all(is_foreign);
    }

    pub fn leave(&mut self) {
        self.imports.pop();
    }

    pub fn is_outermost(&self) -> bool {
        self.imports.len() == 1
    }

    fn visible(&self) -> impl Iterator<Item = &Imports> {
        self.imports[self.imports.iter().rposition(|it| it.is_module).unwrap_or(0)..].iter().rev()
    }

    /// `must_be_marked` says that it is a mistake to call any other macro there.
    pub fn find(&mut self, written: &Path, must_be_marked: bool) -> Found {
        let mut names: Vec<_> = written.segments.iter().map(|it| plain(&it.ident)).collect();
        self.called.extend(names.iter().map(Ident::to_string));
        if let [name] = &names[..]
            && let Some((_, definition)) = self.textual.iter().rfind(|(known, _)| name == known)
        {
            return Found::Here(definition.clone());
        }
        let import = self.visible().flat_map(|it| &it.names).find(|(name, _)| names[0] == tokens::text(name));
        if let Some((_, path)) = import {
            let span = names[0].span();
            let located = path.segments.iter().map(|it| plain(&it.ident)).map(|mut name| {
                name.set_span(name.span().located_at(span));
                name
            });
            names.splice(..1, located);
        }
        let (root, name) = (names[0].to_string(), names[names.len() - 1].to_string());
        self.called.insert(name.clone());
        let is_own =
            names.len() == 1 || matches!(&*root, "crate" | "self" | "super") || self.modules.contains_key(&root);
        if let Some(definition) = self.with_path.get(&name).filter(|_| is_own) {
            return Found::Here(definition.clone());
        }
        if matches!(&*root, "std" | "core" | "alloc") && names.len() > 1
            || names.len() == 1 && is_std_macro(&name)
            || matches!(&*name, "amp" | "overload" | "restricted")
        {
            return Found::Known;
        }
        let depth = self.imports.iter().filter(|it| it.is_module).count();
        let supers = names.iter().take_while(|it| *it == "super").count();
        let route = match &*root {
            // A file may be the crate's root, which has every exported macro.
            _ if names.len() == 1 && (must_be_marked || depth == 0 || self.visible().any(|it| it.has_glob)) => {
                Route::Name
            }
            _ if names.len() == 1 => Route::TextualName,
            "crate" if names.len() == 2 => Route::Root,
            "self" | "super" if supers < depth => return Found::Unmarked,
            "super" if supers == depth => {
                names.splice(..depth, [Ident::new("self", names[0].span())]);
                Route::Path
            }
            "super" => {
                names.drain(..depth);
                Route::Path
            }
            _ if self.modules.get(&root) == Some(&true) => return Found::Unmarked,
            _ if is_own || must_be_marked || root == "$crate" => Route::Path,
            _ => Route::Dependency,
        };
        let segments = names.into_iter().map(syn::PathSegment::from).collect();
        Found::Outside(route, Path { leading_colon: written.leading_colon, segments })
    }
}

fn plain(name: &Ident) -> Ident {
    if name == "$crate" { name.clone() } else { spell(&tokens::text(name), 0, name.span()) }
}
