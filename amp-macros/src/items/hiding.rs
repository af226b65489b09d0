//! Catches an unmarked inherent method that hides a marked trait's method.
//!
//! rustc would call the first, and the twin would find the second's sibling. No expression at the
//! call can tell them apart, but a path can, so each impl checks its own type. Where it can't name
//! the type, it says that it is unchecked, and a call on a struct has to name the trait.
//!
//! An impl for `Wrap<T>` checks `Wrap<_>`, and so finds the methods of every instance, such as `impl Wrap<i32>`.

use std::collections::BTreeSet;

use amp_check::spelling::SCALARS;
use amp_check::std_methods;
use amp_check::syntax::{last_name, type_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{ItemImpl, Path, Type, parse_quote};

use super::rewrite::Lifetimes;
use crate::library_methods;
use crate::tokens::{self, HIDDEN, QUIET, SUPPORT, inherent_mark_name, private};

/// What an impl is for, behind any references.
enum Subject {
    /// One type.
    Concrete(Box<Type>),
    /// A slice of anything.
    Slice,
    /// A generic type.
    Generic,
    /// A type parameter, or a reference to a generic type.
    Any,
}

impl Subject {
    fn of(whole: &Type, generics: &syn::Generics) -> Self {
        let mut ty = whole;
        while let Type::Reference(syn::TypeReference { elem, .. }) | Type::Group(syn::TypeGroup { elem, .. }) = ty {
            ty = elem;
        }
        let parameters = tokens::parameter_names(generics);
        if !tokens::mentions(quote!(#ty), &parameters) {
            let mut ty = Box::new(ty.clone());
            Lifetimes::AllToStatic.visit_type_mut(&mut ty);
            Self::Concrete(ty)
        } else if let Type::Slice(_) = ty {
            Self::Slice
        } else if matches!(whole, Type::Reference(_)) || type_name(ty).is_some_and(|name| parameters.contains(&name)) {
            Self::Any
        } else {
            Self::Generic
        }
    }
}

/// The types that say whether the impl has checked the trait's plain methods, and its generic ones.
pub fn coverage(item: &ItemImpl, path: &Path, methods: &[Ident]) -> [TokenStream; 2] {
    let methods = fingerprint(methods);
    let name = tokens::fingerprint(&last_name(path).to_string());
    let yes = quote!(#SUPPORT::HidingChecked);
    let no = quote!(#SUPPORT::HidingUnchecked<Self, #name, #methods>);
    match Subject::of(&item.self_ty, &item.generics) {
        Subject::Concrete(_) | Subject::Slice => [yes.clone(), yes],
        Subject::Generic => [yes, no],
        Subject::Any => [no.clone(), no],
    }
}

/// A number for a set of methods' names.
pub fn fingerprint(methods: &[Ident]) -> u64 {
    tokens::fingerprint(&Vec::from_iter(BTreeSet::from_iter(methods.iter().map(Ident::to_string))).join(" "))
}

/// The impl's `restrict_amp_checks`, which compiles only if none of the methods is hidden.
pub fn checks(item: &ItemImpl, path: &Path, plain: &[Ident], generic: &[Ident]) -> TokenStream {
    let blame = |name: &Ident| {
        let written = super::methods(item).find(|method| method.sig.ident == *name).map(|it| it.sig.ident.span());
        let mut name = name.clone();
        name.set_span(written.unwrap_or_else(|| tokens::Spans::of(path).first));
        name
    };
    let all: Vec<_> = plain.iter().chain(generic).map(blame).collect();
    let subject = Subject::of(&item.self_ty, &item.generics);
    let body = match &subject {
        Subject::Concrete(ty) => check_concrete(ty, &all, 0),
        // Bytes have the methods of every slice, and more.
        Subject::Slice => check_concrete(&parse_quote!([u8]), &all, 0),
        Subject::Generic => check_generic(item, path, &all[..plain.len()]),
        Subject::Any => {
            let built_in = SCALARS.iter().map(|name| format_ident!("{name}")).map(|name| parse_quote!(#name));
            built_in.chain([parse_quote!([f32; 1])]).enumerate().map(|(k, ty)| check_concrete(&ty, &all, k)).collect()
        }
    };
    let source = check_source(item, path);
    let assumption = matches!(subject, Subject::Generic).then(without_marked_impls).into_iter();
    quote!(#HIDDEN fn restrict_amp_checks() #(where #assumption)* { #body #source })
}

/// An impl of `From<T>` or `TryFrom<T>` gives methods to `T` too.
fn check_source(item: &ItemImpl, path: &Path) -> Option<TokenStream> {
    let name = last_name(path);
    let methods: &[_] =
        if name == "From" { &["into", "try_into"] } else { (name == "TryFrom").then_some(&["try_into"])? };
    let source = syn::parse2(super::mirror_bounds::type_arguments(path).pop()?).ok()?;
    let Subject::Concrete(source) = Subject::of(&source, &item.generics) else { return None };
    let methods: Vec<_> = methods.iter().map(|method| Ident::new(method, name.span())).collect();
    let check = check_concrete(&source, &methods, 0);
    (!tokens::mentions(quote!(#source), &[&format_ident!("Self")])).then(|| quote!({ #check }))
}

/// The predicate under which the marked inherent impls of generic types seem not to exist.
pub fn without_marked_impls() -> TokenStream {
    visibility(quote!(No))
}

/// Lets [`without_marked_impls`] hide an inherent impl. No other code can tell.
pub fn mark_impl(item: &mut ItemImpl) {
    let predicate = visibility(quote!(Yes));
    item.generics.make_where_clause().predicates.push(parse_quote!(#predicate));
}

fn visibility(answer: TokenStream) -> TokenStream {
    quote!(for<'amp_any> #SUPPORT::Inherent<'amp_any>: #SUPPORT::Visible<Marked = #SUPPORT::#answer>)
}

/// A constant expression for whether an unmarked inherent function has one of these names, if the type can be named.
pub fn is_hidden(item: &ItemImpl, methods: &[&str]) -> Option<TokenStream> {
    let Subject::Concrete(ty) = Subject::of(&item.self_ty, &item.generics) else { return None };
    let methods: Vec<_> = methods.iter().map(|name| format_ident!("{name}")).collect();
    let is_scalar = type_name(&ty).is_some_and(|name| SCALARS.contains(&&*name.to_string()));
    (!is_scalar).then(|| has_unmarked(&ty, &methods))
}

/// A constant expression for whether an unmarked inherent function of the type has one of these names.
pub fn has_unmarked(ty: &Type, methods: &[Ident]) -> TokenStream {
    let probe = |paths: Vec<TokenStream>| quote!(pub(super) const ANY: bool = #(__amp::is_function(#paths))||*;);
    let module = inherent_functions(ty, methods, 0, probe);
    quote!({ #module probe0::Key::ANY })
}

fn check_concrete(ty: &Type, methods: &[Ident], number: usize) -> TokenStream {
    let ty_name = type_name(ty).map(Ident::to_string).unwrap_or_default();
    let is_free = |name: &&Ident| std_methods::trait_with(&ty_name, &name.to_string()).is_none();
    let methods: Vec<_> = methods.iter().filter(is_free).cloned().collect();
    inherent_functions(ty, &methods, number, |paths| {
        let probes =
            methods.iter().zip(paths).map(|(name, path)| quote_spanned!(name.span()=> __amp::unhidden(#path);));
        quote!(fn check() { #(#probes)* })
    })
}

/// A `Found` if the library has this inherent method of the type, which a call then reaches, and else an unset `Mark`.
fn in_library(method: &Ident, ty: TokenStream) -> Option<TokenStream> {
    let marker = tokens::marker_name(method);
    library_methods::comes_first(&method.to_string()).then(|| {
        quote!(({
            #QUIET use __amp::siblings::*;
            #QUIET trait Lacks { fn #marker(&mut self) -> __amp::Mark<false> { __amp::Mark } }
            #QUIET impl<T: ?::core::marker::Sized> Lacks for __amp::InherentFirst<T> {}
            __amp::any::<__amp::InherentFirst<#ty>>().#marker()
        }))
    })
}

/// In a module where no trait is in scope but a decoy, a path finds an inherent function or else the decoy. `members`
/// makes those of `Key` from a path for each method, which is the decoy's if the function is marked.
fn inherent_functions(
    ty: &Type,
    methods: &[Ident],
    number: usize,
    members: impl FnOnce(Vec<TokenStream>) -> TokenStream,
) -> TokenStream {
    let module = format_ident!("probe{number}");
    let marks: Vec<_> = methods.iter().map(inherent_mark_name).collect();
    let paths = methods.iter().zip(&marks).map(|(name, mark)| {
        let found = in_library(name, quote!(Subject)).map(|found| quote!(|| __amp::is_found(|| #found)));
        quote_spanned!(name.span()=> <__amp::Unless<{ <Subject>::#mark.is_set() #found }, Subject>>::#name)
    });
    let members = members(paths.collect());
    quote! {
        mod #module {
            #![no_implicit_prelude]
            use #SUPPORT as __amp;
            pub(super) struct Key;
            pub(super) trait Names { type Subject: ?::core::marker::Sized; }
            type Subject = <Key as Names>::Subject;
            trait Decoy { #(const #methods: __amp::Absent = __amp::Absent(0); const #marks: __amp::Mark<false> = __amp::Mark;)* }
            impl<T: ?::core::marker::Sized> Decoy for T {}
            // Anywhere but in an impl of its own, the trait being implemented would be in scope.
            impl Key { #members }
        }
        impl #module::Names for #module::Key { type Subject = #ty; }
    }
}

/// A module can't name the impl's parameters, so this checks that `<Self>::f` is `<Self as Trait>::f` or is marked.
fn check_generic(item: &ItemImpl, path: &Path, methods: &[Ident]) -> TokenStream {
    let marks: Vec<_> = methods.iter().map(inherent_mark_name).collect();
    let own = private("own", 0);
    let mut any_instance = (*item.self_ty).clone();
    OpenArguments(tokens::parameter_names(&item.generics)).visit_type_mut(&mut any_instance);
    let probes = methods.iter().zip(&marks).map(|(name, mark)| {
        let mut other = quote_spanned!(name.span()=> <#any_instance>::#name);
        // `Pair<f32>` is not `Ord`, and so may have a `max` of its own.
        if last_name(path) == "Ord" {
            other = quote_spanned!(name.span()=> (&&__amp::slot_of(&#other)).if_ordered(#own));
        }
        let mark = quote_spanned!(name.span()=> <Self>::#mark);
        let mark =
            in_library(name, quote!(Self)).map_or(mark.clone(), |found| quote!(__amp::Search::or_mark(&#found, #mark)));
        quote_spanned!(name.span()=> {
            let #own = <Self>::#name;
            (&&__amp::compare(#own, <Self as #path>::#name)).sameness().check(#mark);
            (&&__amp::compare(#other, #own)).sameness().check(__amp::Mark::<false>);
        })
    });
    quote! {
        use #SUPPORT::{self as __amp, probes::*};
        trait Decoy { #(const #marks: __amp::Mark<false> = __amp::Mark;)* }
        impl<T: ?::core::marker::Sized> Decoy for T {}
        #(#probes)*
    }
}

/// Writes `_` for each of these generic parameters.
struct OpenArguments<'a>(Vec<&'a Ident>);

impl VisitMut for OpenArguments<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(syn::TypePath { qself: None, path, .. }) if !self.0.contains(&&path.segments[0].ident) => {
                self.visit_path_mut(path);
            }
            Type::Path(_) => *ty = parse_quote!(_),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        match argument {
            syn::GenericArgument::Const(value) if tokens::mentions(quote!(#value), &self.0) => {
                *argument = parse_quote!(_)
            }
            _ => visit_mut::visit_generic_argument_mut(self, argument),
        }
    }

    fn visit_expr_mut(&mut self, length: &mut syn::Expr) {
        if tokens::mentions(quote!(#length), &self.0) {
            *length = parse_quote!(_);
        }
    }
}
