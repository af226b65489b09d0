//! A marked module shows what its own names are, so its calls need no [guess from their spelling](crate::spelling).
//!
//! Each call that would be guessed wrongly is written in a way that means the same, and leaves no doubt:
//!
//! ```text
//! fn J0(x: f32) -> f32           J0(x)           J0::<>(x)          not a tuple struct
//! mod f32 { pub fn unit(..) }    f32::unit(x)    f32::unit::<>(x)   not a function of the number
//! struct c32                     c32::new(x)     <c32>::new(x)      not a function of a module
//! struct c32(f32)                c32(x)          r#c32::<>(x)       not a function
//! ```

use std::collections::HashSet;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprPath, Ident, Item, PathArguments, parse_quote_spanned};

use crate::spelling::{is_capitalised, is_primitive};
use crate::syntax::{imported_names, is_among, last_name, parent_name};

/// Rewrites the calls in a module's items, at any depth.
pub fn respell(items: &mut [Item]) {
    let mut names = Names::default();
    items.iter().for_each(|item| names.visit_item(item));
    names.within(items);
}

#[derive(Default)]
struct Names {
    /// Those that are capitalised.
    functions: HashSet<Ident>,
    constructors: HashSet<Ident>,
    /// Those that are not capitalised, and not generic.
    types: HashSet<Ident>,
    modules: HashSet<Ident>,
    /// The functions of the current module's children that have a number's name, each with that name.
    of_namesakes: Vec<(Ident, Ident)>,
    /// The tuple structs that are not capitalised, and such names for a `Wrapping`.
    tuple_structs: HashSet<Ident>,
    /// The names of functions and variables.
    values: HashSet<Ident>,
    /// Each other import, with the name before it in its path.
    imports: Vec<(Ident, Ident)>,
    /// Whether the current module defines a function `transmute`.
    has_transmute: bool,
}

impl Names {
    fn within(&mut self, items: &mut [Item]) {
        let mut own = Vec::new();
        for item in &*items {
            if let Item::Mod(syn::ItemMod { ident, content: Some((_, inner)), .. }) = item
                && is_primitive(ident)
            {
                let functions = inner.iter().filter_map(|it| if let Item::Fn(it) = it { Some(it) } else { None });
                own.extend(functions.map(|function| (ident.clone(), function.sig.ident.clone())));
            }
        }
        let outer = std::mem::replace(&mut self.of_namesakes, own);
        let has_transmute = items.iter().any(|item| matches!(item, Item::Fn(it) if it.sig.ident == "transmute"));
        let had_transmute = std::mem::replace(&mut self.has_transmute, has_transmute);
        items.iter_mut().for_each(|item| self.visit_item_mut(item));
        (self.of_namesakes, self.has_transmute) = (outer, had_transmute);
    }

    /// A wrong guess is an error in amp code, and changes nothing for the host.
    fn is_tuple_struct(&self, path: &syn::Path) -> bool {
        let name = last_name(path);
        let is_own = |module: &Ident| self.modules.contains(module) || is_among(module, &["self", "super"]);
        let sources = self.imports.iter().filter(|(import, _)| import == name).map(|(_, module)| module);
        self.tuple_structs.contains(name) && !self.values.contains(name) && sources.chain(parent_name(path)).all(is_own)
    }

    fn respell(&self, callee: &mut ExprPath) {
        if self.is_tuple_struct(&callee.path)
            && let Some(last) = callee.path.segments.last_mut().filter(|last| last.arguments.is_none())
        {
            last.ident = Ident::new_raw(&last.ident.unraw().to_string(), last.ident.span());
            last.arguments = PathArguments::AngleBracketed(parse_quote_spanned!(last.ident.span()=> ::<>));
            return;
        }
        let segments = Vec::from_iter(&callee.path.segments);
        let name = match segments[..] {
            [parent, last] if self.types.contains(&parent.ident) && !self.modules.contains(&parent.ident) => {
                if callee.qself.is_none() && !self.constructors.contains(&last.ident) {
                    *callee = parse_quote_spanned!(parent.ident.span()=> <#parent>::#last);
                }
                return;
            }
            [parent, last] if self.of_namesakes.contains(&(parent.ident.clone(), last.ident.clone())) => &last.ident,
            [only] if self.has_transmute && only.ident == "transmute" => &only.ident,
            [.., last] if self.functions.contains(&last.ident) && !self.constructors.contains(&last.ident) => {
                &last.ident
            }
            _ => return,
        };
        let empty = PathArguments::AngleBracketed(parse_quote_spanned!(name.span()=> ::<>));
        if let Some(last) = callee.path.segments.last_mut().filter(|last| last.arguments.is_none()) {
            last.arguments = empty;
        }
    }
}

impl Visit<'_> for Names {
    fn visit_item(&mut self, item: &Item) {
        let ty = match item {
            Item::Struct(item) => {
                self.constructors.insert(item.ident.clone());
                let is_doubtful = matches!(item.fields, syn::Fields::Unnamed(_)) && !is_capitalised(&item.ident);
                self.tuple_structs.extend(is_doubtful.then(|| item.ident.clone()));
                Some((&item.ident, &item.generics))
            }
            Item::Enum(item) => {
                self.constructors.extend(item.variants.iter().map(|variant| variant.ident.clone()));
                Some((&item.ident, &item.generics))
            }
            Item::Type(item) => Some((&item.ident, &item.generics)),
            Item::Use(item) => {
                for (name, path) in imported_names(&item.tree) {
                    if last_name(&path) == "Wrapping" && !is_capitalised(&name) {
                        self.tuple_structs.insert(name.clone());
                    } else {
                        self.imports.extend(parent_name(&path).map(|module| (name.clone(), module.clone())));
                    }
                }
                None
            }
            Item::Mod(item) => {
                self.modules.insert(item.ident.clone());
                None
            }
            _ => None,
        };
        let ty = ty.filter(|(name, generics)| !is_capitalised(name) && generics.params.is_empty());
        self.types.extend(ty.map(|(name, _)| name.clone()));
        visit::visit_item(self, item);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.functions.extend(is_capitalised(&signature.ident).then(|| signature.ident.clone()));
        self.values.insert(signature.ident.clone());
        visit::visit_signature(self, signature);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.values.insert(pattern.ident.clone());
        visit::visit_pat_ident(self, pattern);
    }
}

impl VisitMut for Names {
    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        module.content.iter_mut().for_each(|(_, items)| self.within(items));
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        if let Expr::Path(callee) = &mut *call.func {
            self.respell(callee);
        }
        visit_mut::visit_expr_call_mut(self, call);
    }
}
