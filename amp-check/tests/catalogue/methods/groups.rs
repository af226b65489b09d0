//! Finds the functions that `#[library]` gives to amp code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use quote::ToTokens;
use syn::{Attribute, Expr, GenericArgument, Ident, ImplItem, Item, ItemImpl, ItemTrait, PathArguments, Stmt};
use syn::{TraitItem, Type, Visibility};

use super::expand::Macro;
use crate::scratch::files;

/// The names of functions, by the name of their group:
///
/// | Source | Group |
/// |---|---|
/// | `#[library(OptionMethods)] impl<T> Option<T>` | `OptionMethods` |
/// | `#[library] trait IteratorMirror`, and likewise `NonZeroConstructors` | `IteratorMirror` |
/// | the `pub fn`s of `#[library] impl<T> View<T>`, or of `impl Atomic<f32>` | `View`, `Atomic<f32>` |
pub type Groups = BTreeMap<String, BTreeSet<String>>;

/// The groups in a crate's sources. std's free functions are in groups such as `std::mem`.
pub fn in_folder(folder: &Path) -> Groups {
    let mut paths = files(folder);
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rs"));
    paths.sort();
    let sources: Vec<_> = paths.iter().map(|path| parse(path)).collect();
    let mut finder = Finder::default();
    // A macro may come from any file. Of several with one name, the last that `items` has met is tried first.
    sources.iter().flatten().for_each(|item| finder.define(item));
    for (path, items) in paths.iter().zip(&sources) {
        let module = STD_MODULES.iter().find(|(file, _)| path.ends_with(file)).map(|(_, module)| *module);
        finder.items(items, module);
    }
    finder.groups
}

/// The files that stand for modules of std.
const STD_MODULES: [(&str, &str); 2] = [("std_functions.rs", "std"), ("iterator/functions.rs", "std::iter")];

fn parse(path: &Path) -> Vec<Item> {
    let file = syn::parse_file(&fs::read_to_string(path).unwrap());
    file.unwrap_or_else(|error| panic!("{}: {error}", path.display())).items
}

#[derive(Default)]
struct Finder {
    macros: BTreeMap<Ident, Vec<Macro>>,
    groups: Groups,
}

impl Finder {
    /// `module` is the module of std that these items stand for, if any.
    fn items(&mut self, items: &[Item], module: Option<&str>) {
        for item in items {
            match item {
                Item::Macro(definition) if definition.ident.is_some() => self.define(item),
                Item::Macro(call) => self.call(&call.mac),
                Item::Impl(block) if block.trait_.is_none() => self.inherent_impl(block),
                Item::Trait(declaration) => self.mirror(declaration),
                Item::Fn(function) if library(&function.attrs).is_some() && is_public(&function.vis) => {
                    module.inspect(|module| self.add(module, &function.sig.ident));
                }
                Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                    let path = module.map(|module| format!("{module}::{ident}"));
                    self.items(items, path.as_deref());
                }
                // `const _: () = { .. };`
                Item::Const(constant) => self.block(&constant.expr),
                _ => {}
            }
        }
    }

    fn block(&mut self, expr: &Expr) {
        let Expr::Block(expr) = expr else { return };
        for statement in &expr.block.stmts {
            match statement {
                Stmt::Item(item) => self.items(std::slice::from_ref(item), None),
                Stmt::Macro(call) => self.call(&call.mac),
                _ => {}
            }
        }
    }

    fn define(&mut self, item: &Item) {
        if let Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) = item {
            self.macros.entry(name.clone()).or_default().push(mac.parse_body().unwrap());
        }
    }

    fn call(&mut self, call: &syn::Macro) {
        let name = &call.path.segments.last().unwrap().ident;
        let Some(namesakes) = self.macros.get(name) else { return };
        let expansion =
            namesakes.iter().rev().find_map(|it| syn::parse2::<syn::File>(it.expand(&call.tokens).ok()?).ok());
        let expansion = expansion.unwrap_or_else(|| panic!("no rule gives items for {name}!({})", call.tokens));
        self.items(&expansion.items, None);
    }

    fn inherent_impl(&mut self, block: &ItemImpl) {
        let Some(attribute) = library(&block.attrs) else { return };
        // With a name, the impl is for another crate's type, and every method stands for a public one.
        let name = attribute.parse_args::<Ident>().ok();
        let group = name.as_ref().map_or_else(|| type_name(block), Ident::to_string);
        for member in &block.items {
            if let ImplItem::Fn(method) = member
                && (name.is_some() || is_public(&method.vis))
            {
                self.add(&group, &method.sig.ident);
            }
        }
    }

    /// The library's other traits are its own helpers.
    fn mirror(&mut self, declaration: &ItemTrait) {
        let group = declaration.ident.to_string();
        if library(&declaration.attrs).is_none() || !(group.ends_with("Mirror") || group == "NonZeroConstructors") {
            return;
        }
        for member in &declaration.items {
            if let TraitItem::Fn(method) = member {
                self.add(&group, &method.sig.ident);
            }
        }
    }

    fn add(&mut self, group: &str, function: &Ident) {
        // Methods with this prefix are for the library's own use.
        if !function.to_string().starts_with("amp_") {
            self.groups.entry(group.to_owned()).or_default().insert(function.to_string());
        }
    }
}

fn library(attributes: &[Attribute]) -> Option<&Attribute> {
    attributes.iter().find(|attribute| attribute.path().segments.last().is_some_and(|last| last.ident == "library"))
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// The name of an impl's type, with its argument if the impl is for one instance.
fn type_name(block: &ItemImpl) -> String {
    let Type::Path(ty) = &*block.self_ty else { return block.self_ty.to_token_stream().to_string() };
    let last = ty.path.segments.last().unwrap();
    if let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(argument)) = arguments.args.first()
        && block.generics.params.is_empty()
    {
        return format!("{}<{}>", last.ident, argument.to_token_stream());
    }
    last.ident.to_string()
}
