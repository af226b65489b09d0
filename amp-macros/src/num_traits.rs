//! Finds the mirrors of num-traits' traits, for bounds, calls and imports.
//!
//! Their names are too common to prove anything. So a path is taken at its word only if it goes through `num_traits`. A
//! marked module writes its imports out in that way, and for any other path rustc is asked.

use amp_check::spelling::is_primitive;
use amp_check::std_methods;
use amp_check::syntax::{has_attribute, is_among, last_name, parent_name, type_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{ExprPath, GenericArgument, Item, ItemImpl, ItemUse, Path, PathArguments, TraitBound, UseTree, parse_quote};

use crate::compilation;
use crate::tokens::{self, QUIET, SUPPORT};

/// The traits. Those that the crate's root does not export come after the `/`.
const TRAITS: &str = "AsPrimitive Bounded CheckedAdd CheckedDiv CheckedMul CheckedNeg CheckedRem CheckedShl CheckedShr \
    CheckedSub ConstOne ConstZero Euclid Float FloatConst FromPrimitive Inv MulAdd MulAddAssign Num NumAssign \
    NumAssignOps NumAssignRef NumCast NumOps NumRef One Pow PrimInt RefNum Saturating SaturatingAdd SaturatingMul \
    SaturatingSub Signed ToPrimitive Unsigned WrappingAdd WrappingMul WrappingNeg WrappingShl WrappingShr WrappingSub \
    Zero / FloatCore OverflowingAdd OverflowingMul OverflowingSub Real";

/// The names that no type is likely to have. `Float::abs(x)` need not call a trait.
const ONLY_OF_TRAITS: [&str; 7] =
    ["AsPrimitive", "FloatConst", "FloatCore", "FromPrimitive", "NumCast", "PrimInt", "ToPrimitive"];

const MULTIPLY_ADDS: [&str; 2] = ["MulAdd", "MulAddAssign"];

/// Each free function, and the rest of the path of some instance.
const FUNCTIONS: &str = "abs::<i8> abs_sub::<i8> cast::<i8,i8> checked_pow::<i8> clamp::<i8> clamp_max::<i8> \
    clamp_min::<i8> one::<i8> pow::<i8> signum::<i8> zero::<i8>";

/// The library's module for the trait with this name.
fn module(name: &Ident) -> Option<TokenStream> {
    let text = cfg!(feature = "num-traits").then(|| name.to_string())?;
    let name = TRAITS.split(' ').any(|known| known == text).then(|| format_ident!("{text}"))?;
    Some(quote!(#SUPPORT::num_traits::#name))
}

fn is_certain(path: &Path) -> bool {
    path.segments.len() > 1 && path.segments[0].ident == "num_traits"
}

/// The mirror of a trait whose path goes through `num_traits`.
pub fn mirror_of(path: &Path, arguments: &[TokenStream]) -> Option<Path> {
    let module = module(last_name(path)).filter(|_| is_certain(path))?;
    // Only `If` has the defaults for these traits' arguments.
    if is_among(last_name(path), &MULTIPLY_ADDS) {
        return Some(parse_quote!(#module::If<#SUPPORT::Mark<true>, #(#arguments),*>));
    }
    Some(parse_quote!(#module::Mirror<#(#arguments),*>))
}

/// For any other path with such a name: a bound that implies the mirror if that trait implies num-traits'.
pub fn conditional_bound(bound: &TraitBound, arguments: &[TokenStream]) -> Option<TraitBound> {
    let path = &bound.path;
    let like_float = || module(&format_ident!("Float")).filter(|_| last_name(path).to_string().ends_with("Float"));
    // The library has traits of its own with these names.
    let is_open = !is_certain(path) && !compilation::is_in_library(true);
    let module = module(last_name(path)).or_else(like_float).filter(|_| is_open)?;
    let is_generic = is_among(last_name(path), &["AsPrimitive", "Pow", "RefNum"]);
    let may_be_generic = is_among(last_name(path), &["MulAdd", "MulAddAssign", "NumAssignOps", "NumOps"]);
    let has_others = matches!(&path.segments.last()?.arguments, PathArguments::AngleBracketed(list)
        if list.args.iter().any(|it| matches!(it, GenericArgument::Lifetime(_) | GenericArgument::Const(_))));
    if has_others || !may_be_generic && arguments.len() != usize::from(is_generic) {
        return None;
    }
    let mark = mark(path, &module, arguments.len());
    Some(TraitBound { path: parse_quote!(#module::If<#mark, #(#arguments),*>), ..bound.clone() })
}

/// A `Mark` that is set if the trait at the path implies that of the module. It can't name the item's own parameters.
fn mark(path: &Path, module: &TokenStream, arguments: usize) -> TokenStream {
    let (path, selves) = (tokens::without_arguments(path), (0..arguments).map(|_| quote!(RestrictAmpType)));
    quote!(#SUPPORT::Mark<{
        #QUIET use #SUPPORT::num_traits::Otherwise as _;
        #QUIET struct RestrictAmpProbe<T>(T);
        #QUIET impl<RestrictAmpType: #path<#(#selves),*>> RestrictAmpProbe<RestrictAmpType> {
            const HOLDS: bool = <#module::Test<RestrictAmpType>>::HOLDS;
        }
        <RestrictAmpProbe<#module::Witness>>::HOLDS
    }>)
}

/// An impl of an unmarked trait with one of these names, as one of its mirror. That holds only if the trait is num-traits'.
pub fn mirror_impl(item: &ItemImpl, mut arguments: Vec<TokenStream>) -> Option<ItemImpl> {
    const GATHERED: [&str; 10] = [
        "ConstOne",
        "ConstZero",
        "Num",
        "NumAssign",
        "NumAssignOps",
        "NumAssignRef",
        "NumOps",
        "NumRef",
        "RefNum",
        "Unsigned",
    ];
    const ONLY_OF_NUMBERS: [&str; 5] = ["Float", "FloatConst", "FloatCore", "PrimInt", "Real"];
    let mut item = item.clone();
    let (path, _) = item.trait_.as_mut()?;
    let (name, ty) = (last_name(path).clone(), &item.self_ty);
    // Where a blanket impl has the mirror, or might, a second would conflict.
    let is_open =
        type_name(ty).is_none_or(|it| is_primitive(it) || tokens::parameter_names(&item.generics).contains(&it));
    let module =
        module(&name).filter(|_| !is_open && !is_among(&name, &GATHERED) && !is_among(&name, &ONLY_OF_NUMBERS))?;
    if is_among(&name, &MULTIPLY_ADDS) {
        arguments.resize(2, quote!(#ty));
    }
    *path = parse_quote!(#module::Mirror<#(#arguments),*>);
    let guard = parse_quote!(for<'amp_any> #ty: #module::Own<#(#arguments),*>);
    item.generics.make_where_clause().predicates.push(guard);
    Some(item)
}

/// The sibling for a call such as `Zero::zero()`. `last` is the sibling's name, with any arguments.
pub fn sibling(callee: &ExprPath, last: &syn::PathSegment) -> Option<TokenStream> {
    let (name, function) = (parent_name(&callee.path)?, last_name(&callee.path).to_string());
    let module = module(name)?;
    let parent = callee.path.segments.iter().rev().nth(1)?;
    let path = tokens::parent_of(&callee.path);
    let is_float = is_among(name, &["Float", "FloatCore", "Real"]);
    let mirror = match (&*function, std_methods::trait_with("f32", &function)) {
        (_, Some(methods)) if is_float => {
            let methods = format_ident!("{}", methods.name);
            quote!(#SUPPORT::#methods<_>)
        }
        ("epsilon" | "max_value" | "min_positive_value" | "min_value", _) if is_float => {
            quote!(#SUPPORT::num_traits::LimitsMirror)
        }
        _ if is_float => quote!(#SUPPORT::num_traits::SpecialValuesMirror),
        _ if parent.arguments.is_none() && is_among(name, &MULTIPLY_ADDS) => quote!(#module::Mirror<_, _>),
        _ if parent.arguments.is_none() && is_among(name, &["AsPrimitive", "Pow"]) => quote!(#module::Mirror<_>),
        _ => {
            let arguments = &parent.arguments;
            quote!(#module::Mirror #arguments)
        }
    };
    let ty = callee.qself.as_ref().map_or(quote!(_), |syn::QSelf { ty, .. }| quote!(#ty));
    let ours = quote!(<#ty as #mirror>::#last);
    if is_certain(&path) {
        return Some(ours);
    }
    let is_namesake = function.trim_start_matches("is_").replace('_', "").eq_ignore_ascii_case(&name.to_string());
    if callee.qself.is_none() && !is_namesake && !is_among(name, &ONLY_OF_TRAITS) {
        return None;
    }
    // A marked trait has a macro of its own name. Any other has no siblings, so it had better be num-traits'.
    let arguments = usize::from(is_among(name, &["AsPrimitive", "Pow"]));
    let mut own = callee.clone();
    *own.path.segments.last_mut()? = last.clone();
    let (mark, path) = (mark(&path, &module, arguments), tokens::without_arguments(&path));
    Some(quote!(({
        #QUIET use #SUPPORT::num_traits::unmarked as restrict_amp_trait;
        {
            #QUIET use #path as restrict_amp_trait;
            { restrict_amp_trait! { #SUPPORT::num_traits::marked; (#own) ({ #SUPPORT::num_traits::confirm::<#mark>(); #ours }) } }
        }
    })))
}

/// Whether a function with no arguments is spelt as those of `FloatConst` are, as in `T::PI()`, and not as a variant.
pub fn is_constant(path: &Path) -> bool {
    parent_name(path).is_some() && !last_name(path).to_string().contains(char::is_lowercase)
}

/// The library's name for the free function that is called this, and some generic arguments for it.
pub fn function(written: &Ident) -> Option<(TokenStream, TokenStream)> {
    let text = cfg!(feature = "num-traits").then(|| format!("{written}::"))?;
    let instance = FUNCTIONS.split(' ').find_map(|function| function.strip_prefix(&text))?;
    let (name, instance) = (format_ident!("{}", written.to_string()), instance.parse::<TokenStream>().ok()?);
    Some((quote!(__amp::num_functions::#name), quote!(::#instance)))
}

/// Brings a module's traits' siblings into scope with them, and writes out their paths in its items.
pub fn follow_imports(items: &mut Vec<Item>) {
    let mut imports = Imports::default();
    let mut siblings = Vec::new();
    for item in &mut *items {
        let Item::Use(ItemUse { attrs, tree, .. }) = item else { continue };
        let mut found = Imports::default();
        found.add(tree, &mut Vec::new());
        for module in found.modules {
            siblings.push(parse_quote!(#(#attrs)* #QUIET use #module::siblings::*;));
        }
        if !found.names.is_empty() && !has_attribute(attrs, "cfg") {
            attrs.push(parse_quote!(#[allow(unused_imports)]));
            imports.names.extend(found.names);
        }
    }
    if !imports.names.is_empty() {
        items.iter_mut().for_each(|item| imports.visit_item_mut(item));
    }
    items.extend(siblings);
}

#[derive(Default)]
struct Imports {
    /// Each trait that has a name here, and its path.
    names: Vec<(Ident, Path)>,
    modules: Vec<TokenStream>,
}

impl Imports {
    fn add<'a>(&mut self, tree: &'a UseTree, parents: &mut Vec<&'a Ident>) {
        match tree {
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(tree, parents)),
            UseTree::Path(path) if !parents.is_empty() || path.ident == "num_traits" => {
                parents.push(&path.ident);
                self.add(&path.tree, parents);
                parents.pop();
            }
            UseTree::Name(syn::UseName { ident: name @ local })
            | UseTree::Rename(syn::UseRename { ident: name, rename: local, .. })
                if !parents.is_empty()
                    && let Some(module) = module(name) =>
            {
                self.names.push((local.clone(), parse_quote!(#(#parents::)* #name)));
                self.modules.push(module);
            }
            UseTree::Glob(_) if parents.len() == 1 => {
                let in_root = TRAITS.split(' ').take_while(|name| *name != "/");
                self.modules.extend(in_root.filter_map(|name| module(&format_ident!("{name}"))));
            }
            _ => {}
        }
    }

    /// Gives back how many segments the path has gained.
    fn write_out(&self, path: &mut Path) -> usize {
        let first = path.segments.first().filter(|_| path.leading_colon.is_none());
        let Some((_, full)) = self.names.iter().find(|(local, _)| first.is_some_and(|it| it.ident == *local)) else {
            return 0;
        };
        let span = path.segments[0].ident.span();
        path.segments[0].ident = Ident::new(&last_name(full).to_string(), span);
        for parent in full.segments.iter().rev().skip(1) {
            let mut parent = parent.clone();
            parent.ident.set_span(parent.ident.span().located_at(span));
            path.segments.insert(0, parent);
        }
        full.segments.len() - 1
    }
}

impl VisitMut for Imports {
    // It has imports of its own.
    fn visit_item_mod_mut(&mut self, _: &mut syn::ItemMod) {}

    // A parameter or an inner item may hide a trait's name.
    fn visit_item_mut(&mut self, item: &mut Item) {
        let mut declared = Declared::default();
        declared.visit_item_mut(item);
        let names = self.names.iter().filter(|(local, _)| !declared.0.contains(local)).cloned().collect();
        visit_mut::visit_item_mut(&mut Self { names, modules: Vec::new() }, item);
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut TraitBound) {
        visit_mut::visit_trait_bound_mut(self, bound);
        self.write_out(&mut bound.path);
    }

    fn visit_expr_path_mut(&mut self, expr: &mut ExprPath) {
        visit_mut::visit_expr_path_mut(self, expr);
        if expr.path.segments.len() == 2 {
            let gained = self.write_out(&mut expr.path);
            expr.qself.iter_mut().for_each(|qself| qself.position += gained);
        }
    }
}

/// The names of the types that an item declares or imports, at any depth.
#[derive(Default)]
struct Declared(Vec<Ident>);

impl VisitMut for Declared {
    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        self.0.push(parameter.ident.clone());
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Enum(syn::ItemEnum { ident, .. })
            | Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Trait(syn::ItemTrait { ident, .. })
            | Item::Type(syn::ItemType { ident, .. }) => self.0.push(ident.clone()),
            _ => {}
        }
        visit_mut::visit_item_mut(self, item);
    }

    fn visit_use_name_mut(&mut self, import: &mut syn::UseName) {
        self.0.push(import.ident.clone());
    }

    fn visit_use_rename_mut(&mut self, import: &mut syn::UseRename) {
        self.0.push(import.rename.clone());
    }
}
