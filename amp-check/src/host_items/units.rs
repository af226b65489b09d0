//! Makes a unit of each item and method.

use std::collections::HashMap;

use syn::visit::Visit;
use syn::{Attribute, Item, ItemImpl};

use super::Unit;
use super::names::{Entry, Names, Space, Target, defined, segments};
use super::needs::Needs;
use crate::restriction::{Restriction, is_test};
use crate::rules;
use crate::std_methods::{BACKWARD_OVERRIDES, ITERATOR_OVERRIDES};
use crate::syntax::{attributes_of, has_attribute, is_generic, last_name, type_name};

/// The traits that are about text, streams or the heap, whatever their methods' signatures show.
const HOST_TRAITS: [&str; 9] =
    ["Debug", "Display", "Error", "Hash", "Read", "Write", "Serialize", "Deserialize", "Zeroize"];

/// A method, as a call sees it.
pub(super) struct Callable {
    pub unit: usize,
    /// Its type, or else the trait that declares it.
    pub owner: Option<Target>,
    pub is_inherent: bool,
}

pub(super) struct Units<'a> {
    pub names: &'a Names<'a>,
    pub methods: HashMap<String, Vec<Callable>>,
    pub all: Vec<Unit>,
}

impl<'a> Units<'a> {
    pub fn of(names: &'a Names<'a>, outermost: Restriction, is_mirrored: fn(&str) -> bool) -> Vec<Unit> {
        let all = std::iter::repeat_with(Unit::default).take(names.count).collect();
        let mut units = Self { names, methods: HashMap::new(), all };
        let mut of_modules = HashMap::new();
        for entry in &names.entries {
            let inherited = entry.parent.map_or(outermost, |module| of_modules[&module]);
            of_modules.insert(entry.unit, units.declare(entry, inherited));
        }
        for entry in &names.entries {
            units.read(entry);
            if let Item::Impl(item) = entry.item {
                units.tie_to_trait(entry, item, is_mirrored);
            }
        }
        units.all
    }

    /// Returns the item's restriction.
    fn declare(&mut self, entry: &Entry, inherited: Restriction) -> Restriction {
        let Entry { unit, module, item, .. } = *entry;
        let restriction = self.restrict(unit, attributes_of(item), inherited, true);
        let owner = match item {
            Item::Impl(item) => self.names.owner(module, item),
            _ => Some(Target::Unit(unit)),
        };
        let name =
            if let Item::Impl(item) = item { type_name(&item.self_ty) } else { defined(item).first().map(|it| it.1) };
        let name = name.map(ToString::to_string).unwrap_or_default();
        let is_inherent = matches!(item, Item::Impl(item) if item.trait_.is_none());
        for method in &entry.methods {
            self.restrict(method.unit, method.attributes, restriction, self.all[unit].is_lazy);
            self.all[method.unit].title = format!("{name}::{}", method.signature.ident);
            let callable = Callable { unit: method.unit, owner: owner.clone(), is_inherent };
            self.methods.entry(method.signature.ident.to_string()).or_default().push(callable);
        }
        let own = &mut self.all[unit];
        own.is_amp_only = matches!(item, Item::Fn(_)) && restriction == Restriction::Amp;
        if let Item::Fn(function) = item
            && own.is_lazy
            && restriction == Restriction::Dual
            && matches!(function.sig.safety, syn::Safety::Unsafe(_))
            && is_generic(&function.sig)
        {
            own.reason = Some("is a generic `unsafe fn` outside an impl".into());
        }
        own.title = if matches!(item, Item::Impl(_)) { String::new() } else { name };
        // These have no restriction, and only their types matter.
        if matches!(item, Item::Const(_) | Item::Static(_) | Item::Type(_) | Item::Mod(_)) {
            (own.is_lazy, own.reason) = (!matches!(item, Item::Mod(_)), None);
        }
        restriction
    }

    fn restrict(
        &mut self,
        unit: usize,
        attributes: &[Attribute],
        inherited: Restriction,
        may_be_lazy: bool,
    ) -> Restriction {
        let own = Restriction::written(attributes);
        let restriction = own.unwrap_or(inherited);
        let unit = &mut self.all[unit];
        unit.is_lazy = may_be_lazy && own.is_none() && restriction.has_amp();
        unit.reason = match restriction {
            Restriction::Cpu => Some("is restrict(cpu)".into()),
            _ if !unit.is_lazy => None,
            _ if has_attribute(attributes, "target_feature") => Some("uses the host's instructions".into()),
            _ => is_test(attributes).then(|| "is a test".into()),
        };
        restriction
    }

    /// Finds what an item and its methods use.
    fn read(&mut self, entry: &Entry) {
        let owner = match entry.item {
            Item::Impl(item) => self.names.owner(entry.module, item),
            _ => Some(Target::Unit(entry.unit)),
        };
        self.gather(entry.unit, entry, &owner, |needs| match entry.item {
            Item::Fn(item) => needs.function(&item.sig, Some(&item.block)),
            Item::Struct(item) => {
                needs.obeys(rules::check_fields(&item.attrs, &item.fields));
                needs.visit_generics(&item.generics);
                needs.visit_fields(&item.fields);
            }
            Item::Enum(item) => {
                needs.obeys(rules::check_fields(&item.attrs, item.variants.iter().flat_map(|it| &it.fields)));
                needs.visit_generics(&item.generics);
                item.variants.iter().for_each(|variant| needs.visit_fields(&variant.fields));
            }
            Item::Static(item) if matches!(item.mutability, syn::StaticMutability::Mut(_)) => {
                needs.refuse("can change".into())
            }
            Item::Const(syn::ItemConst { ty, .. })
            | Item::Static(syn::ItemStatic { ty, .. })
            | Item::Type(syn::ItemType { ty, .. }) => {
                needs.ty(ty);
            }
            Item::Union(_) => needs.refuse("is a union".into()),
            Item::ForeignMod(_) => needs.refuse("is foreign code".into()),
            Item::Impl(item @ ItemImpl { trait_: Some((path, _)), .. }) => {
                needs.visit_generics(&item.generics);
                needs.ty(&item.self_ty);
                needs.arguments(path);
                for member in &item.items {
                    if let syn::ImplItem::Type(associated) = member {
                        needs.ty(&associated.ty);
                    }
                }
            }
            _ => {}
        });
        for method in &entry.methods {
            self.gather(method.unit, entry, &owner, |needs| {
                needs.function(method.signature, method.body);
                // Its impls would return literals, and so be host code whole.
                if let (Item::Trait(_), syn::ReturnType::Type(_, result)) = (entry.item, &method.signature.output)
                    && let syn::Type::Reference(result) = &**result
                    && type_name(&result.elem).is_some_and(|name| name == "str")
                {
                    needs.refuse("returns a string".into());
                }
                if let Item::Impl(item) = entry.item
                    && needs.uses_self
                {
                    needs.visit_generics(&item.generics);
                    needs.ty(&item.self_ty);
                }
            });
            // A method of a host impl, or of a host trait.
            self.all[method.unit].needs.push(vec![method.parent]);
        }
    }

    fn gather(&mut self, unit: usize, entry: &Entry, owner: &Option<Target>, visit: impl FnOnce(&mut Needs)) {
        if self.all[unit].is_lazy && self.all[unit].reason.is_none() {
            let mut needs = Needs::new(self, entry.module, owner.clone());
            visit(&mut needs);
            let Unit { reason, needs, calls, .. } = needs.finish();
            let unit = &mut self.all[unit];
            (unit.reason, unit.calls) = (reason, calls);
            unit.needs.extend(needs);
        }
    }

    /// A trait promises that its methods are amp code in every amp impl, so an impl that breaks that is host code whole.
    fn tie_to_trait(&mut self, entry: &Entry, item: &ItemImpl, is_mirrored: fn(&str) -> bool) {
        let Some((path, _)) = &item.trait_ else { return };
        let name = last_name(path).to_string();
        let target = self.names.resolve(entry.module, &segments(path), Space::Types).0;
        let is_foreign = matches!(&target, Target::Outside(path) if !matches!(&*path[0], "crate" | "self" | "super"));
        if is_foreign && HOST_TRAITS.contains(&&*name) && self.all[entry.unit].is_lazy {
            self.all[entry.unit].reason = Some(format!("is in an impl of `{name}`"));
        }
        let overrides = match &*name {
            "Iterator" => Some(ITERATOR_OVERRIDES),
            "DoubleEndedIterator" => Some(BACKWARD_OVERRIDES),
            _ => None,
        };
        let mut methods = entry.methods.iter().map(|method| method.signature.ident.to_string());
        if is_foreign
            && self.all[entry.unit].is_lazy
            && let Some(allowed) = overrides
            && let Some(method) = methods.find(|method| !allowed.split_whitespace().any(|it| it == method))
        {
            self.all[entry.unit].reason = Some(format!("is in an impl that overrides `{method}` of `{name}`"));
        }
        if name == "Drop"
            && let Some(Target::Unit(owner)) = self.names.owner(entry.module, item)
        {
            self.all[owner].needs.extend(
                entry.methods.iter().map(|method| vec![method.unit]).take(1).filter(|_| entry.methods.len() == 1),
            );
        }
        let is_imported = matches!(&target, Target::Outside(path) if path.len() > 1);
        let is_unmarked = is_foreign && (is_imported && !is_mirrored(&name) || matches!(&*name, "AsRef" | "AsMut"));
        for method in entry.methods.iter().filter(|it| Restriction::written(it.attributes).is_none() && !is_unmarked) {
            let namesakes = &self.methods[&method.signature.ident.to_string()];
            match namesakes.iter().find(|it| it.owner.as_ref() == Some(&target)).map(|it| it.unit) {
                Some(declared) => {
                    self.all[method.unit].needs.push(vec![declared]);
                    self.all[entry.unit].promises.push((method.unit, Some(declared)));
                }
                None => self.all[entry.unit].promises.push((method.unit, None)),
            }
        }
    }
}
