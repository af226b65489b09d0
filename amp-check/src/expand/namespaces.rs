//! The modules and blocks of the code, and where a path through their imports leads.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Ident, Span};
use syn::{ItemUse, Path, Visibility};

use super::definition::Definition;
use super::tokens::{key, unmarked};
use crate::syntax::{glob_paths, imported_names, is_among};

/// The namespace that the code stands in. It may have more than the code shows.
pub(super) const OUTERMOST: usize = 0;

#[derive(Default)]
struct Namespace {
    parent: usize,
    is_block: bool,
    /// None for one whose items are in a file.
    modules: HashMap<String, Option<usize>>,
    imports: HashMap<String, Vec<Import>>,
    globs: Vec<Import>,
}

struct Import {
    path: Vec<Ident>,
    /// The definition that a path of one name finds above the `use`.
    textual: Option<Rc<Definition>>,
    /// The namespace outside which it is private.
    reach: usize,
}

pub(super) struct Namespaces {
    all: Vec<Namespace>,
    /// The macros that `#[macro_export]` puts in the crate's root.
    pub exported: HashMap<String, Rc<Definition>>,
}

/// A module or a macro.
#[derive(Clone)]
pub(super) enum Target<T> {
    Inside(T),
    /// Its path from the outermost namespace.
    Outside(Vec<Ident>),
}

impl Default for Namespaces {
    fn default() -> Self {
        Self { all: vec![Namespace::default()], exported: HashMap::new() }
    }
}

pub(super) fn names(path: &Path) -> Vec<Ident> {
    path.segments.iter().map(|it| unmarked(&it.ident)).collect()
}

impl Namespaces {
    pub fn add(&mut self, parent: usize, is_block: bool) -> usize {
        self.all.push(Namespace { parent, is_block, ..Namespace::default() });
        self.all.len() - 1
    }

    /// The namespace of an inline module, which is made when it is first met.
    pub fn module(&mut self, parent: usize, name: &Ident) -> usize {
        let known = self.all[parent].modules.get(&key(name)).copied().flatten();
        let own = known.unwrap_or_else(|| self.add(parent, false));
        self.all[parent].modules.insert(key(name), Some(own));
        own
    }

    pub fn add_file(&mut self, parent: usize, name: &Ident) {
        self.all[parent].modules.insert(key(name), None);
    }

    /// Notes a `use`. A second note of it has priority, since more definitions may be known by then.
    pub fn import(&mut self, at: usize, item: &ItemUse, textual: impl Fn(&Ident) -> Option<Rc<Definition>>) {
        let reach = match &item.vis {
            Visibility::Inherited => at,
            Visibility::Restricted(it) if it.path.is_ident("self") => at,
            Visibility::Restricted(it) if it.path.is_ident("super") => self.all[at].parent,
            _ => OUTERMOST,
        };
        let import = |path: &Path| Import { path: names(path), textual: path.get_ident().and_then(&textual), reach };
        for (name, path) in imported_names(&item.tree) {
            self.all[at].imports.entry(key(&name)).or_default().insert(0, import(&path));
        }
        let is_foreign = |path: &Path| is_among(&path.segments[0].ident, &["std", "core", "amp"]);
        self.all[at].globs.extend(glob_paths(&item.tree).iter().filter(|it| !is_foreign(it)).map(import));
    }

    /// A namespace, and those round it.
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| (*at != OUTERMOST).then(|| self.all[*at].parent))
    }

    pub fn is_block(&self, at: usize) -> bool {
        self.all[at].is_block
    }

    pub fn module_of(&self, at: usize) -> usize {
        self.around(at).find(|it| !self.is_block(*it)).unwrap_or(OUTERMOST)
    }

    /// The namespaces whose names are in scope in one.
    fn visible(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |at| self.is_block(*at).then(|| self.all[*at].parent))
    }

    /// The outermost namespace in which a path means what it does in this one.
    pub fn widest(&self, at: usize) -> usize {
        let has_names = |it: &Namespace| !(it.imports.is_empty() && it.globs.is_empty() && it.modules.is_empty());
        self.visible(at).find(|it| has_names(&self.all[*it])).unwrap_or(self.module_of(at))
    }

    /// The paths of the globs that may bring macros into scope.
    pub fn globs(&self, at: usize) -> impl Iterator<Item = &[Ident]> {
        self.visible(at).flat_map(|it| &self.all[it].globs).map(|it| &it.path[..])
    }
}

/// The search for one call's macro.
pub(super) struct Search<'a> {
    spaces: &'a Namespaces,
    call: Span,
    /// What has been looked up, so that globs which import each other end.
    modules: HashMap<(usize, String), Option<Target<usize>>>,
    macros: HashSet<(usize, String)>,
    /// The names of the imports that it has followed. A glob's is `*`.
    pub used: Vec<String>,
    /// Whether it took a path that leaves the code for one that comes back.
    pub is_guess: bool,
}

type Macro = Target<Rc<Definition>>;

impl<'a> Search<'a> {
    pub fn new(spaces: &'a Namespaces, call: Span) -> Self {
        Self { spaces, call, modules: HashMap::new(), macros: HashSet::new(), used: Vec::new(), is_guess: false }
    }

    /// None if the path ends in a module of the code that shows no such macro.
    pub fn find(&mut self, from: usize, path: &[Ident]) -> Option<Macro> {
        let (name, parents) = path.split_last()?;
        if parents.is_empty() {
            let found = self.spaces.visible(from).find_map(|at| self.member(at, name, from));
            return found.or(Some(Target::Outside(path.into())));
        }
        match self.module(from, parents)? {
            Target::Inside(at) => self.member(at, name, from).or_else(|| beside(at, name)),
            Target::Outside(parents) => self
                .returning(&parents, name)
                .or(Some(Target::Outside([&parents[..], &path[path.len() - 1..]].concat()))),
        }
    }

    /// The code can't see where in the crate it stands. So `crate::a::b::name` is taken for its own `b::name`, if it has one.
    fn returning(&mut self, parents: &[Ident], name: &Ident) -> Option<Macro> {
        if let ([root], Some(definition)) = (parents, self.spaces.exported.get(&key(name)))
            && root == "crate"
        {
            return Some(Target::Inside(definition.clone()));
        }
        let starts = (1..=parents.len()).filter(|_| is_among(&parents[0], &["crate", "super"]));
        let found = starts.into_iter().find_map(|start| {
            let at = parents[start..].iter().try_fold(OUTERMOST, |at, name| match self.submodule(at, name)? {
                Target::Inside(at) => Some(at),
                Target::Outside(_) => None,
            })?;
            self.member(at, name, at).filter(|it| at != OUTERMOST || matches!(it, Target::Inside(_)))
        });
        self.is_guess |= found.is_some();
        found
    }

    /// An import's path, so placed that rustc's errors about it point at the call.
    fn located(&self, import: &Import) -> Vec<Ident> {
        let mut path = import.path.clone();
        path.iter_mut().for_each(|name| name.set_span(name.span().located_at(self.call)));
        path
    }

    /// The macro that a namespace imports, as `viewer` sees it.
    fn member(&mut self, at: usize, name: &Ident, viewer: usize) -> Option<Macro> {
        let (spaces, text) = (self.spaces, key(name));
        if !self.macros.insert((at, text.clone())) {
            return None;
        }
        let is_visible = |import: &&Import| spaces.around(viewer).any(|it| it == import.reach);
        if let Some(imports) = spaces.all[at].imports.get(&text) {
            self.used.push(text);
            // One name may import a function too.
            let each = imports.iter().filter(is_visible).filter_map(|import| {
                self.used.extend(import.path.iter().map(key));
                import.textual.clone().map(Target::Inside).or_else(|| self.find(at, &self.located(import)))
            });
            if let Some(found) = each.min_by_key(|it| matches!(it, Target::Outside(_))) {
                return Some(found);
            }
        }
        let found =
            spaces.all[at].globs.iter().filter(is_visible).find_map(|glob| match self.module(at, &glob.path)? {
                Target::Inside(module) => self.member(module, name, at),
                Target::Outside(parents) => self.returning(&parents, name),
            });
        self.used.extend(found.iter().map(|_| "*".into()));
        found
    }

    fn module(&mut self, from: usize, path: &[Ident]) -> Option<Target<usize>> {
        let (spaces, (first, rest)) = (self.spaces, path.split_first()?);
        let (start, rest) = match &*key(first) {
            "self" => (Target::Inside(spaces.module_of(from)), rest),
            "super" => (Target::Inside(spaces.module_of(from)), path),
            "crate" | "$crate" => (Target::Outside(vec![first.clone()]), rest),
            _ => {
                let found = spaces.visible(from).find_map(|at| self.submodule(at, first));
                (found.unwrap_or(Target::Outside(vec![first.clone()])), rest)
            }
        };
        rest.iter().try_fold(start, |module, name| match module {
            Target::Inside(OUTERMOST) if name == "super" => Some(Target::Outside(vec![name.clone()])),
            Target::Inside(at) if name == "super" => Some(Target::Inside(spaces.module_of(spaces.all[at].parent))),
            Target::Inside(at) => self.submodule(at, name).or_else(|| beside(at, name)),
            Target::Outside(parents) => Some(Target::Outside([parents, vec![name.clone()]].concat())),
        })
    }

    fn submodule(&mut self, at: usize, name: &Ident) -> Option<Target<usize>> {
        let (space, text) = (&self.spaces.all[at], key(name));
        if let Some(module) = space.modules.get(&text) {
            return module.map(Target::Inside).or_else(|| beside(at, name));
        }
        if let Some(known) = self.modules.get(&(at, text.clone())) {
            return known.clone();
        }
        self.modules.insert((at, text.clone()), None);
        let mut imports = space.imports.get(&text).into_iter().flatten().filter(|it| it.textual.is_none());
        let found = imports.find_map(|import| self.module(at, &self.located(import))).or_else(|| {
            space.globs.iter().find_map(|glob| match self.module(at, &glob.path)? {
                Target::Inside(module) => self.submodule(module, name),
                Target::Outside(_) => None,
            })
        });
        self.used.extend(found.iter().map(|_| text.clone()));
        self.modules.insert((at, text), found.clone());
        found
    }
}

/// What the code does not show in the outermost namespace may stand beside it.
fn beside<T>(at: usize, name: &Ident) -> Option<Target<T>> {
    (at == OUTERMOST).then(|| Target::Outside(vec![Ident::new("self", name.span()), name.clone()]))
}
