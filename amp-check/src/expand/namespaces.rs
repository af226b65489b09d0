//! The modules and blocks of the code, and where a path through their imports leads.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Ident, Span};
use syn::{ItemMod, ItemUse, Path, Token, Visibility};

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
    modules: HashMap<String, (Option<usize>, Reach)>,
    imports: HashMap<String, Vec<Import>>,
    globs: Vec<Import>,
}

struct Import {
    path: Path,
    /// The definition that a path of one name finds above the `use`.
    textual: Option<Rc<Definition>>,
    reach: Reach,
}

/// The module outside which an item is private. None if that is named by a path from the crate's root.
type Reach = Option<usize>;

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
    Outside(Path),
}

impl Default for Namespaces {
    fn default() -> Self {
        Self { all: vec![Namespace::default()], exported: HashMap::new() }
    }
}

pub(super) fn names(path: &Path) -> Vec<Ident> {
    path.segments.iter().map(|it| unmarked(&it.ident)).collect()
}

fn joined(mut path: Path, name: &Ident) -> Path {
    path.segments.push(name.clone().into());
    path
}

impl Namespaces {
    pub fn add(&mut self, parent: usize, is_block: bool) -> usize {
        self.all.push(Namespace { parent, is_block, ..Namespace::default() });
        self.all.len() - 1
    }

    /// The namespace of an inline module, which is made when it is first met.
    pub fn module(&mut self, parent: usize, module: &ItemMod) -> usize {
        let known = self.all[parent].modules.get(&key(&module.ident)).and_then(|it| it.0);
        let (own, reach) = (known.unwrap_or_else(|| self.add(parent, false)), self.reach(parent, &module.vis));
        self.all[parent].modules.insert(key(&module.ident), (Some(own), reach));
        own
    }

    pub fn add_file(&mut self, parent: usize, module: &ItemMod) {
        let reach = self.reach(parent, &module.vis);
        self.all[parent].modules.insert(key(&module.ident), (None, reach));
    }

    fn reach(&self, at: usize, visibility: &Visibility) -> Reach {
        match visibility {
            Visibility::Inherited => Some(self.module_of(at)),
            Visibility::Restricted(it) if !it.path.is_ident("crate") => {
                names(&it.path).iter().try_fold(self.module_of(at), |at, name| match &*key(name) {
                    "self" => Some(at),
                    "super" => Some(self.module_of(self.all[at].parent)),
                    _ => None,
                })
            }
            _ => Some(OUTERMOST),
        }
    }

    /// Notes a `use`. A second note of it has priority, since more definitions may be known by then.
    pub fn import(&mut self, at: usize, item: &ItemUse, textual: impl Fn(&Ident) -> Option<Rc<Definition>>) {
        let reach = self.reach(at, &item.vis);
        let import = |path: &Path| {
            let path = Path { leading_colon: item.leading_colon.or(path.leading_colon), ..path.clone() };
            Import { textual: path.get_ident().and_then(&textual), path, reach }
        };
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

    /// Whether a glob may bring macros or modules into scope.
    pub fn has_globs(&self, at: usize) -> bool {
        self.visible(at).any(|it| !self.all[it].globs.is_empty())
    }

    /// The innermost namespace round both. It sees only what both do.
    fn common(&self, first: usize, second: usize) -> usize {
        self.around(first).find(|at| self.around(second).any(|it| it == *at)).unwrap_or(OUTERMOST)
    }
}

/// What a namespace has by a name, as another namespace sees it.
type Lookups<T> = HashMap<(usize, String, usize), Option<Target<T>>>;

/// The search for one call's macro.
pub(super) struct Search<'a> {
    spaces: &'a Namespaces,
    call: Span,
    /// What has been looked up, so that globs which import each other end.
    modules: Lookups<usize>,
    macros: Lookups<Rc<Definition>>,
    /// The names of the imports that it has followed. A glob's is `*`.
    pub used: Vec<String>,
    /// Whether what it found depends on what stands outside the code.
    pub is_guess: bool,
    /// Whether it missed a name in a nested module with globs. That need not be what has the name beside the code.
    pub has_passed_globs: bool,
}

type Macro = Target<Rc<Definition>>;

impl<'a> Search<'a> {
    pub fn new(spaces: &'a Namespaces, call: Span) -> Self {
        let (modules, macros, used) = Default::default();
        Self { spaces, call, modules, macros, used, is_guess: false, has_passed_globs: false }
    }

    /// None if the path ends in a module of the code that shows no such macro.
    pub fn find(&mut self, from: usize, path: &Path) -> Option<Macro> {
        let names = names(path);
        let (name, parents) = names.split_last()?;
        if parents.is_empty() {
            let found = self.spaces.visible(from).find_map(|at| Some((at, self.member(at, name, from)?)));
            let Some((at, found)) = found else {
                self.miss(from);
                return Some(Target::Outside(name.clone().into()));
            };
            // A definition above the code would hide the import.
            self.is_guess |= at == OUTERMOST;
            return Some(found);
        }
        match self.module(from, path.leading_colon, parents)? {
            Target::Inside(at) => self.member(at, name, from).or_else(|| beside(at, name)),
            Target::Outside(parents) => self.returning(&parents, name).or(Some(Target::Outside(joined(parents, name)))),
        }
    }

    /// Notes that the code shows nothing by some name in a namespace. Says whether its module may have that all the same.
    fn miss(&mut self, from: usize) -> bool {
        let (is_nested, has_globs) = (self.spaces.module_of(from) != OUTERMOST, self.spaces.has_globs(from));
        self.has_passed_globs |= is_nested && has_globs;
        !is_nested || has_globs
    }

    /// The code can't see where in the crate it stands. So `crate::a::b::name` is taken for its own `b::name`, if it has one.
    fn returning(&mut self, parents: &Path, name: &Ident) -> Option<Macro> {
        let parents = names(parents);
        if let ([root], Some(definition)) = (&parents[..], self.spaces.exported.get(&key(name)))
            && root == "crate"
        {
            return Some(Target::Inside(definition.clone()));
        }
        let starts = (1..=parents.len()).filter(|_| is_among(&parents[0], &["crate", "super"]));
        let found = starts.into_iter().find_map(|start| {
            let at = parents[start..].iter().try_fold(OUTERMOST, |at, name| match self.submodule(at, name, at)? {
                Target::Inside(at) => Some(at),
                Target::Outside(_) => None,
            })?;
            self.member(at, name, at).filter(|it| at != OUTERMOST || matches!(it, Target::Inside(_)))
        });
        self.is_guess |= found.is_some();
        found
    }

    /// An import's path, so placed that rustc's errors about it point at the call.
    fn located(&self, import: &Import) -> Path {
        let mut path = import.path.clone();
        path.segments.iter_mut().for_each(|it| it.ident.set_span(it.ident.span().located_at(self.call)));
        path
    }

    fn sees(&mut self, viewer: usize, reach: Reach) -> bool {
        self.is_guess |= reach.is_none();
        reach.is_none_or(|reach| self.spaces.around(viewer).any(|it| it == reach))
    }

    /// The macro that a namespace imports, as `viewer` sees it.
    fn member(&mut self, at: usize, name: &Ident, viewer: usize) -> Option<Macro> {
        let lookup = (at, key(name), viewer);
        if let Some(known) = self.macros.get(&lookup) {
            return known.clone();
        }
        self.macros.insert(lookup.clone(), None);
        let found = self.imported(
            (at, name, viewer),
            |this, import| {
                this.used.extend(names(&import.path).iter().map(key));
                import.textual.clone().map(Target::Inside).or_else(|| this.find(at, &this.located(import)))
            },
            |this, module, viewer| match module {
                Target::Inside(module) => this.member(module, name, viewer),
                Target::Outside(parents) => this.returning(&parents, name),
            },
        );
        self.macros.insert(lookup, found.clone());
        found
    }

    /// What the imports of `at` give a name, as `viewer` sees it. `follow` follows one, and `search` looks in a glob's module.
    fn imported<T>(
        &mut self,
        (at, name, viewer): (usize, &Ident, usize),
        follow: impl Fn(&mut Self, &Import) -> Option<Target<T>>,
        search: impl Fn(&mut Self, Target<usize>, usize) -> Option<Target<T>>,
    ) -> Option<Target<T>> {
        let (space, text) = (&self.spaces.all[at], key(name));
        // One name may import a function too.
        let imports = space.imports.get(&text).into_iter().flatten();
        let each = imports.filter_map(|it| Some((follow(self, it)?, self.sees(viewer, it.reach))));
        let named = each.min_by_key(|(found, is_seen)| (matches!(found, Target::Outside(_)), !is_seen));
        self.used.extend(named.iter().map(|_| text.clone()));
        let may_be_hidden = match named {
            Some((found, true)) => return Some(found),
            // A private import hides what a glob brings, unless it turns out to be a function's.
            Some((Target::Inside(_), _)) => return None,
            named => named.is_some(),
        };
        let found = space.globs.iter().find_map(|glob| {
            let glob = Some(glob).filter(|it| self.sees(viewer, it.reach))?;
            let module = self.module(at, glob.path.leading_colon, &names(&glob.path))?;
            search(self, module, self.spaces.common(at, viewer))
        })?;
        // An item beside the code would hide it too.
        self.is_guess |= may_be_hidden || at == OUTERMOST;
        self.used.push("*".into());
        Some(found)
    }

    fn module(&mut self, from: usize, leading_colon: Option<Token![::]>, path: &[Ident]) -> Option<Target<usize>> {
        let (spaces, (first, rest)) = (self.spaces, path.split_first()?);
        let outside = |leading_colon| Target::Outside(Path { leading_colon, ..first.clone().into() });
        let (start, rest) = match &*key(first) {
            _ if leading_colon.is_some() => (outside(leading_colon), rest),
            "self" => (Target::Inside(spaces.module_of(from)), rest),
            "super" => (Target::Inside(spaces.module_of(from)), path),
            "crate" | "$crate" => (outside(None), rest),
            _ => {
                let found = spaces.visible(from).find_map(|at| self.submodule(at, first, from));
                // A module beside the code must not hide a crate.
                (found.unwrap_or_else(|| outside((!self.miss(from)).then(|| Token![::](first.span())))), rest)
            }
        };
        rest.iter().try_fold(start, |module, name| match module {
            Target::Inside(OUTERMOST) if name == "super" => Some(Target::Outside(name.clone().into())),
            Target::Inside(at) if name == "super" => Some(Target::Inside(spaces.module_of(spaces.all[at].parent))),
            Target::Inside(at) => self.submodule(at, name, from).or_else(|| beside(at, name)),
            Target::Outside(parents) => Some(Target::Outside(joined(parents, name))),
        })
    }

    /// The module that a namespace has or imports, as `viewer` sees it.
    fn submodule(&mut self, at: usize, name: &Ident, viewer: usize) -> Option<Target<usize>> {
        let lookup = (at, key(name), viewer);
        if let Some((module, reach)) = self.spaces.all[at].modules.get(&lookup.1) {
            return module.map(Target::Inside).or_else(|| beside(at, name)).filter(|_| self.sees(viewer, *reach));
        }
        if let Some(known) = self.modules.get(&lookup) {
            return known.clone();
        }
        self.modules.insert(lookup.clone(), None);
        let found = self.imported(
            (at, name, viewer),
            |this, import| {
                // `use name::name` imports no module, and leaves the name to the crate.
                let is_namesake = import.path.segments.len() > 1 && key(&import.path.segments[0].ident) == key(name);
                let path = (import.textual.is_none() && !is_namesake).then(|| this.located(import))?;
                this.module(at, path.leading_colon, &names(&path))
            },
            |this, module, viewer| match module {
                Target::Inside(module) => this.submodule(module, name, viewer),
                Target::Outside(_) => None,
            },
        );
        self.modules.insert(lookup, found.clone());
        found
    }
}

/// What the code does not show in the outermost namespace may stand beside it.
fn beside<T>(at: usize, name: &Ident) -> Option<Target<T>> {
    (at == OUTERMOST).then(|| Target::Outside(joined(Ident::new("self", name.span()).into(), name)))
}
