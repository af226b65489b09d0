//! The types, impls and functions that the file defines, by name.

use std::collections::{HashMap, HashSet};

use amp_check::syntax::{derives, member_name};
use serde::Serialize;
use syn::visit::{self, Visit};
use syn::{Attribute, Generics, ImplItem, Signature};

use super::specifier::Specifier;
use super::types::{Parameters, Ty, names};
use crate::source::{self, last_name};

/// Types of std and of restrict-amp that are never `Copy`.
const NEVER_COPY: [&str; 12] =
    ["Arc", "Array", "Box", "Cell", "HashMap", "Mutex", "Range", "Rc", "RefCell", "String", "Vec", "ViewMut"];

/// Modules are not told apart, so a name with several definitions is as good as unknown.
#[derive(Default)]
pub struct Definitions {
    types: HashMap<String, Vec<Definition>>,
    /// By the type's name, which is empty for a free function, and the function's.
    functions: HashMap<(String, String), Vec<Function>>,
    /// The restriction at the point that the search has reached.
    enclosing: Specifier,
    copy_impls: HashSet<String>,
    /// The hand-written `clone` and `drop` methods, by type and method.
    special: HashMap<(String, String), Vec<Written>>,
}

/// An enum's have no names.
type Fields = Vec<(Option<String>, syn::Type)>;

struct Definition {
    generics: Generics,
    fields: Fields,
    derives: Vec<String>,
}

pub struct Function {
    pub signature: Signature,
    /// Those of its impl.
    pub outer_generics: Generics,
}

/// A `clone` or a `drop` that the user wrote.
#[derive(Clone, Serialize)]
pub struct Written {
    pub function: String,
    #[serde(flatten)]
    pub specifier: Specifier,
}

impl Definitions {
    pub fn of(file: &syn::File) -> Self {
        let mut definitions = Self::default();
        definitions.visit_file(file);
        definitions
    }

    pub fn function(&self, owner: &str, name: &str) -> Option<&Function> {
        let all = self.functions.get(&(owner.to_owned(), name.to_owned()))?;
        // The two of an overloaded pair have one signature.
        let text = |function: &Function| source::text(&function.signature);
        all.first().filter(|first| all.iter().all(|other| text(other) == text(first)))
    }

    fn definition(&self, ty: &Ty) -> Option<&Definition> {
        if let [only] = &self.types.get(ty.name()?)?[..] { Some(only) } else { None }
    }

    /// The type, with `_` for the arguments that an expression such as `Pair { .. }` leaves out.
    pub fn completed(&self, ty: Ty) -> Ty {
        let count = self.definition(&ty).map_or(0, |definition| names(&definition.generics).count());
        match ty {
            Ty::Named(name, arguments) if arguments.is_empty() => Ty::Named(name, vec![Ty::Unknown; count]),
            ty => ty,
        }
    }

    pub fn defines(&self, ty: &Ty) -> bool {
        self.definition(ty).is_some()
    }

    /// The names and types of a tuple's fields, or of those of a type in this file.
    pub fn fields(&self, ty: &Ty) -> Option<Vec<(Option<String>, Ty)>> {
        match ty {
            Ty::Tuple(parts) => {
                Some(parts.iter().enumerate().map(|(k, ty)| (Some(k.to_string()), ty.clone())).collect())
            }
            Ty::Named(_, arguments) => {
                let Definition { generics, fields, .. } = self.definition(ty)?;
                let arguments = arguments.iter().cloned().chain(std::iter::repeat(Ty::Unknown));
                let parameters = Parameters(names(generics).zip(arguments).collect());
                Some(fields.iter().map(|(name, ty)| (name.clone(), parameters.read(ty).bounded())).collect())
            }
            _ => None,
        }
    }

    pub fn field(&self, ty: &Ty, name: &str) -> Option<Ty> {
        self.fields(ty)?.into_iter().find(|(field, _)| field.as_deref() == Some(name)).map(|(_, ty)| ty)
    }

    pub fn is_copy(&self, ty: &Ty) -> Option<bool> {
        let all_copy = |parts: &[Ty]| all(parts.iter().map(|part| self.is_copy(part)));
        match (ty, self.definition(ty)) {
            (Ty::Unknown, _) => None,
            (Ty::Scalar(_), _) => Some(true),
            (Ty::Reference { mutable, .. }, _) => Some(!mutable),
            (Ty::Tuple(parts), _) => all_copy(parts),
            (Ty::Array(element, _), _) => self.is_copy(element),
            (Ty::Opaque { is_copy, .. }, _) => *is_copy,
            (Ty::Named(name, _), Some(_)) if self.copy_impls.contains(name) => Some(true),
            (Ty::Named(_, arguments), Some(Definition { derives, generics, .. })) => {
                let types = &arguments[..generics.type_params().count().min(arguments.len())];
                if derives.iter().any(|name| name == "Copy") { all_copy(types) } else { Some(false) }
            }
            (Ty::Named(name, arguments), None) if name == "Option" => all_copy(arguments),
            (Ty::Named(name, _), None) if name == "Extent" => Some(true),
            (Ty::Named(name, _), None) => NEVER_COPY.contains(&&**name).then_some(false),
        }
    }

    /// Whether the type surely has no `Clone`.
    pub fn lacks_clone(&self, ty: &Ty) -> bool {
        match (ty, self.definition(ty)) {
            (Ty::Reference { mutable, .. }, _) => *mutable,
            (Ty::Tuple(parts), _) => parts.iter().any(|part| self.lacks_clone(part)),
            (_, Some(definition)) => {
                !definition.derives.iter().any(|name| name == "Clone") && self.written(ty, "clone").is_empty()
            }
            _ => false,
        }
    }

    /// The type's own `clone` or `drop`: two if it is overloaded.
    pub fn written(&self, ty: &Ty, method: &str) -> &[Written] {
        let key = ty.name().map(|name| (name.to_owned(), method.to_owned()));
        key.and_then(|key| self.special.get(&key)).map_or(&[], Vec::as_slice)
    }

    /// The hand-written methods that cloning or dropping values of these types reaches.
    pub fn reached(&self, mut pending: Vec<Ty>, method: &str) -> Vec<Written> {
        let mut reached = Vec::new();
        let mut seen = HashSet::new();
        pending.reverse();
        while let Some(ty) = pending.pop() {
            let parts = match &ty {
                Ty::Array(element, _) => vec![(**element).clone()],
                Ty::Tuple(parts) => parts.clone(),
                Ty::Named(name, arguments) if !seen.insert(name.clone()) => arguments.clone(),
                Ty::Named(name, arguments) if !self.defines(&ty) && !matches!(&**name, "Rc" | "Arc") => {
                    arguments.clone()
                }
                _ => {
                    let own = self.written(&ty, method);
                    reached.extend_from_slice(own);
                    // A written `clone` replaces the fields', and a written `drop` comes before theirs.
                    let fields = self.fields(&ty).filter(|_| own.is_empty() || method == "drop");
                    fields.into_iter().flatten().map(|(_, ty)| ty).collect()
                }
            };
            pending.extend(parts.into_iter().rev());
        }
        reached
    }

    fn define(&mut self, name: &syn::Ident, attributes: &[Attribute], generics: &Generics, fields: Fields) {
        let derives = derives(attributes).map(|path| last_name(&path)).collect();
        let definition = Definition { generics: generics.clone(), fields, derives };
        self.types.entry(name.to_string()).or_default().push(definition);
    }

    fn within(&mut self, specifier: Specifier, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.enclosing, specifier);
        inside(self);
        self.enclosing = outer;
    }

    fn add_function(&mut self, owner: &str, signature: &Signature, outer_generics: &Generics) {
        let function = Function { signature: signature.clone(), outer_generics: outer_generics.clone() };
        self.functions.entry((owner.to_owned(), signature.ident.to_string())).or_default().push(function);
    }
}

/// "And", where an answer may be unknown.
pub fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let answers: Vec<_> = answers.collect();
    if answers.contains(&Some(false)) { Some(false) } else { answers.iter().all(Option::is_some).then_some(true) }
}

/// How a report names an impl.
pub fn impl_name(item: &syn::ItemImpl) -> String {
    let implemented = item.trait_.as_ref().map(|(path, _)| format!("{} for ", source::text(path)));
    format!("`impl {}{}`", implemented.unwrap_or_default(), source::text(&item.self_ty))
}

impl Visit<'_> for Definitions {
    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let fields = item.fields.members().zip(&item.fields);
        let fields = fields.map(|(member, field)| (Some(member_name(&member)), field.ty.clone())).collect();
        self.define(&item.ident, &item.attrs, &item.generics, fields);
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let fields = item.variants.iter().flat_map(|variant| &variant.fields).map(|field| (None, field.ty.clone()));
        self.define(&item.ident, &item.attrs, &item.generics, fields.collect());
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.within(self.enclosing.enter(&item.attrs, &format!("`mod {}`", item.ident)), |this| {
            visit::visit_item_mod(this, item)
        });
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.add_function("", &item.sig, &Generics::default());
        self.within(self.enclosing.enter(&item.attrs, &format!("`fn {}`", item.sig.ident)), |this| {
            this.visit_block(&item.block)
        });
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        let owner = source::owner(item);
        let implemented = item.trait_.as_ref().map(|(path, _)| last_name(path)).unwrap_or_default();
        if implemented == "Copy" {
            self.copy_impls.insert(owner.clone());
        }
        self.within(self.enclosing.enter(&item.attrs, &impl_name(item)), |this| {
            for member in &item.items {
                let ImplItem::Fn(method) = member else { continue };
                let name = method.sig.ident.to_string();
                this.add_function(&owner, &method.sig, &item.generics);
                this.within(this.enclosing.enter(&method.attrs, &format!("`fn {name}`")), |this| {
                    if matches!(&*implemented, "Clone" | "Drop") {
                        let written =
                            Written { function: format!("{owner}::{name}"), specifier: this.enclosing.clone() };
                        this.special.entry((owner.clone(), name.clone())).or_default().push(written);
                    }
                    this.visit_block(&method.block);
                });
            }
        });
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        source::overloads(call).iter().flatten().for_each(|function| self.visit_item_fn(function));
        if last_name(&call.path) == "amp" {
            let closures = source::arguments(call).unwrap_or_default();
            self.within(Specifier::of_macro(call), |this| closures.iter().for_each(|closure| this.visit_expr(closure)));
        }
    }
}
