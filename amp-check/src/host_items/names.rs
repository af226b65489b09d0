//! What the paths in a module refer to, as far as the module shows.

use std::collections::HashMap;

use syn::{Attribute, Block, Ident, ImplItem, Item, Path, Signature, TraitItem};

use crate::syntax::{glob_paths, imported_names, is_among, type_name};

/// How many imports a path may pass through. A cycle of globs would never end.
const MAX_IMPORTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Types,
    Values,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Unit(usize),
    Module(usize),
    /// A path from another crate's root, or a name that the module does not define.
    Outside(Vec<String>),
}

#[derive(Default)]
struct Module {
    parent: Option<usize>,
    items: HashMap<(Space, String), Target>,
    imports: HashMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
}

pub(super) struct Method<'a> {
    pub unit: usize,
    /// The unit of its impl or trait.
    pub parent: usize,
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    pub body: Option<&'a Block>,
}

/// An item, with the number of its unit and of its module.
pub(super) struct Entry<'a> {
    pub unit: usize,
    pub module: usize,
    /// The unit of the `mod` that it is in.
    pub parent: Option<usize>,
    pub item: &'a Item,
    pub methods: Vec<Method<'a>>,
}

pub(super) struct Names<'a> {
    name: Option<String>,
    modules: Vec<Module>,
    pub entries: Vec<Entry<'a>>,
    pub count: usize,
}

pub(super) fn segments(path: &Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

impl<'a> Names<'a> {
    pub fn of(items: &'a [Item], name: Option<&Ident>) -> Self {
        let mut names = Self { name: name.map(Ident::to_string), modules: Vec::new(), entries: Vec::new(), count: 0 };
        names.add_module(items, None);
        names
    }

    fn add_module(&mut self, items: &'a [Item], parent: Option<(usize, usize)>) -> usize {
        let module = self.modules.len();
        self.modules.push(Module { parent: parent.map(|it| it.0), ..Module::default() });
        for item in items {
            let unit = self.count;
            let method = |(k, (attributes, signature, body))| Method {
                unit: unit + 1 + k,
                parent: unit,
                attributes,
                signature,
                body,
            };
            let methods: Vec<_> = members(item).into_iter().enumerate().map(method).collect();
            self.count += 1 + methods.len();
            self.entries.push(Entry { unit, module, parent: parent.map(|it| it.1), item, methods });
            let mut target = Target::Unit(unit);
            match item {
                Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => {
                    target = Target::Module(self.add_module(items, Some((module, unit))));
                }
                Item::Use(item) => {
                    let own = &mut self.modules[module];
                    own.imports.extend(imported_names(&item.tree).iter().map(|it| (it.0.to_string(), segments(&it.1))));
                    own.globs.extend(glob_paths(&item.tree).iter().map(segments));
                }
                _ => {}
            }
            for (space, name) in defined(item) {
                self.modules[module].items.insert((space, name.to_string()), target.clone());
            }
        }
        module
    }

    /// What the start of a path names, and how many of its segments are left after that.
    pub fn resolve(&self, module: usize, path: &[String], space: Space) -> (Target, usize) {
        self.follow(module, path, space, MAX_IMPORTS)
    }

    /// Whether a glob import may give a module names that can't be seen.
    pub fn is_open(&self, module: usize) -> bool {
        self.modules[module].globs.iter().any(|glob| !matches!(&*glob[0], "std" | "core" | "amp"))
    }

    fn follow(&self, module: usize, path: &[String], space: Space, fuel: usize) -> (Target, usize) {
        let unknown = || (Target::Outside(path.to_vec()), 0);
        let (mut target, start) = match path.first().map(String::as_str) {
            Some("crate") => match path.iter().position(|name| Some(name) == self.name.as_ref()) {
                Some(own) => (Target::Module(0), own + 1),
                None => return unknown(),
            },
            _ => (Target::Module(module), 0),
        };
        for (at, name) in path.iter().enumerate().skip(start) {
            let space = if at + 1 == path.len() { space } else { Space::Types };
            target = match (target, &**name) {
                (Target::Module(module), "self") => Target::Module(module),
                (Target::Module(module), "super") if let Some(parent) = self.modules[module].parent => {
                    Target::Module(parent)
                }
                (Target::Module(module), _) if let Some(found) = self.look_up(module, name, space, fuel) => found,
                (Target::Module(_), _) => return unknown(),
                (Target::Outside(root), _) => return (Target::Outside([&root, &path[at..]].concat()), 0),
                (unit, _) => return (unit, path.len() - at),
            };
        }
        (target, 0)
    }

    fn look_up(&self, number: usize, name: &str, space: Space, fuel: usize) -> Option<Target> {
        let module = &self.modules[number];
        if let Some(target) = module.items.get(&(space, name.into())) {
            return Some(target.clone());
        }
        let fuel = fuel.checked_sub(1)?;
        if let Some(path) = module.imports.get(name) {
            return Some(self.follow(number, path, space, fuel).0);
        }
        // The start of a glob's own path is seldom from another glob, and to try would take exponential time.
        module.globs.iter().find_map(|glob| match self.follow(number, glob, Space::Types, 0).0 {
            Target::Module(other) if other != number => self.look_up(other, name, space, fuel / 2),
            _ => None,
        })
    }

    /// What an impl is for.
    pub fn owner(&self, module: usize, item: &syn::ItemImpl) -> Option<Target> {
        let name = type_name(&item.self_ty)?;
        let is_parameter = item.generics.type_params().any(|parameter| parameter.ident == *name);
        let syn::Type::Path(ty) = crate::syntax::ungrouped(&item.self_ty) else { return None };
        (!is_parameter && !is_among(name, &["Self"])).then(|| self.resolve(module, &segments(&ty.path), Space::Types).0)
    }
}

fn members(item: &Item) -> Vec<(&[Attribute], &Signature, Option<&Block>)> {
    match item {
        Item::Impl(item) => Vec::from_iter(item.items.iter().filter_map(|member| match member {
            ImplItem::Fn(it) => Some((&*it.attrs, &it.sig, Some(&it.block))),
            _ => None,
        })),
        Item::Trait(item) => Vec::from_iter(item.items.iter().filter_map(|member| match member {
            TraitItem::Fn(it) => Some((&*it.attrs, &it.sig, it.default.as_ref())),
            _ => None,
        })),
        _ => Vec::new(),
    }
}

pub(super) fn defined(item: &Item) -> Vec<(Space, &Ident)> {
    match item {
        Item::Fn(item) => vec![(Space::Values, &item.sig.ident)],
        Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }) => {
            vec![(Space::Values, ident)]
        }
        Item::Struct(item) => vec![(Space::Types, &item.ident), (Space::Values, &item.ident)],
        Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Union(syn::ItemUnion { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. })
        | Item::Mod(syn::ItemMod { ident, .. }) => vec![(Space::Types, ident)],
        Item::ForeignMod(block) => Vec::from_iter(block.items.iter().filter_map(|item| match item {
            syn::ForeignItem::Fn(it) => Some((Space::Values, &it.sig.ident)),
            syn::ForeignItem::Static(it) => Some((Space::Values, &it.ident)),
            _ => None,
        })),
        _ => Vec::new(),
    }
}

/// The names that an item gives, or may give, to types and modules.
pub(super) fn in_type_space(item: &Item) -> Vec<Ident> {
    match item {
        Item::Use(item) => imported_names(&item.tree)
            .into_iter()
            .flat_map(|(name, path)| [name, path.segments[0].ident.clone()])
            .collect(),
        _ => defined(item)
            .into_iter()
            .filter(|(space, _)| *space == Space::Types)
            .map(|(_, name)| name.clone())
            .collect(),
    }
}
