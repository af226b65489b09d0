//! std's traits. A sibling can't sit in their impls, so each has a *mirror* trait that holds it.

use amp_check::catalogue::{Errors, UNSUPPORTED};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, ImplItem, ItemImpl, Path, PathArguments, Token, TypeParamBound, parse_quote};

use super::float_bound;
use super::sibling::{self, Function};
use super::{conditions, default_numbers, hiding, overload};
use crate::tokens;

const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// A trait of std that has a mirror, apart from the [`OPERATORS`].
struct Mirrored {
    name: &'static str,
    /// The methods that an impl may have. Amp code never calls those after the `/`.
    methods: &'static str,
    /// What amp code can call by name, and so what an inherent method could hide. Those after the `/` are generic.
    callable: &'static str,
}

const ITERATOR_METHODS: &str = "next / all any by_ref chain cloned copied count enumerate filter filter_map find find_map \
                                fold for_each into_iter last map max max_by min min_by nth position product reduce rev skip \
                                skip_while step_by sum take take_while zip";

const MIRRORED: [Mirrored; 20] = [
    Mirrored { name: "Neg", methods: "neg", callable: "" },
    Mirrored { name: "Not", methods: "not", callable: "" },
    Mirrored { name: "Clone", methods: "clone / clone_from", callable: "clone" },
    Mirrored { name: "Default", methods: "default", callable: "default" },
    Mirrored { name: "Drop", methods: "drop", callable: "" },
    Mirrored { name: "PartialEq", methods: "eq", callable: "" },
    Mirrored { name: "PartialOrd", methods: "partial_cmp lt le gt ge", callable: "/ partial_cmp lt le gt ge" },
    Mirrored { name: "Ord", methods: "cmp min max clamp", callable: "cmp min max clamp" },
    Mirrored { name: "From", methods: "from", callable: "/ from" },
    Mirrored { name: "TryFrom", methods: "try_from", callable: "/ try_from" },
    Mirrored { name: "Index", methods: "index", callable: "" },
    Mirrored { name: "IndexMut", methods: "index_mut", callable: "" },
    Mirrored { name: "Deref", methods: "deref", callable: "" },
    Mirrored { name: "DerefMut", methods: "deref_mut", callable: "" },
    Mirrored { name: "Iterator", methods: "next / size_hint", callable: ITERATOR_METHODS },
    Mirrored { name: "DoubleEndedIterator", methods: "next_back", callable: "next_back" },
    Mirrored { name: "ExactSizeIterator", methods: "len", callable: "len" },
    Mirrored { name: "IntoIterator", methods: "into_iter", callable: "into_iter" },
    Mirrored { name: "Sum", methods: "sum", callable: "" },
    Mirrored { name: "Product", methods: "product", callable: "" },
];

/// The names before and after any `/`.
fn split(names: &str) -> [Vec<&str>; 2] {
    <[_; 2]>::from(names.split_once('/').unwrap_or((names, ""))).map(|names| names.split_whitespace().collect())
}

fn mirrored(name: &str) -> Option<&'static Mirrored> {
    MIRRORED.iter().find(|known| known.name == name)
}

/// Whether a user's type can implement this trait of std for amp code.
pub fn is_implementable(path: &Path) -> bool {
    let name = last_name(path);
    mirrored(&name).is_some() || OPERATORS.contains(&name.strip_suffix("Assign").unwrap_or(&name))
}

/// The mirror through which a function of this trait is called by its path, as in `Ord::cmp(a, b)`.
pub fn for_calls(name: &str) -> Option<syn::Ident> {
    (mirrored(name).is_some_and(|known| !known.callable.is_empty()) || matches!(name, "Into" | "TryInto"))
        .then(|| format_ident!("{name}Mirror"))
}

fn last_name(path: &Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// The type arguments in a trait's path.
pub fn type_arguments(path: &Path) -> Vec<TokenStream> {
    let Some(PathArguments::AngleBracketed(list)) = path.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    list.args
        .iter()
        .filter(|argument| matches!(argument, GenericArgument::Type(_)))
        .map(ToTokens::to_token_stream)
        .collect()
}

/// An iterator's item, which an impl may name by a parameter that must outlive a sibling as `Self` does.
pub fn items_of(name: &str) -> Vec<TokenStream> {
    let is_iterator = name.trim_end_matches("Mirror").ends_with("Iterator") && !name.starts_with("Into");
    is_iterator.then(|| quote!(<Self as ::core::iter::Iterator>::Item)).into_iter().collect()
}

/// The mirror of the trait that a path is spelt like. A mirror needs its trait, so rustc checks the guess.
fn of(path: &Path) -> Option<Path> {
    let name = match &*last_name(path) {
        "Eq" => "PartialEqMirror".into(),
        _ if float_bound::is_spelt_out(path) => "NumFloatMirror".into(),
        name if matches!(name, "Into" | "TryInto") || is_implementable(path) => format!("{name}Mirror"),
        _ => return None,
    };
    let (support, name, arguments) = (tokens::support(), format_ident!("{name}"), type_arguments(path));
    Some(parse_quote!(#support::#name<#(#arguments),*>))
}

/// Adds its mirror to each bound on a trait of std, so that a generic body can reach the sibling.
pub struct AddMirrors;

impl AddMirrors {
    pub fn extend(bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
        let traits = || {
            bounds.iter().filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(bound) } else { None })
        };
        // A closure has no mirror: the compiler clones it.
        let is_closure = traits().any(|bound| ["Fn", "FnMut", "FnOnce"].contains(&&*last_name(&bound.path)));
        let mirrors = traits().filter(|_| !is_closure).filter_map(|bound| {
            Some(TypeParamBound::Trait(syn::TraitBound { path: of(&bound.path)?, ..bound.clone() }))
        });
        bounds.extend(mirrors.collect::<Vec<_>>());
    }
}

impl VisitMut for AddMirrors {
    fn visit_generics_mut(&mut self, generics: &mut syn::Generics) {
        [Extend::Mirrors, Extend::FloatProbes].iter_mut().for_each(|it| it.visit_generics_mut(generics));
    }

    fn visit_fn_arg_mut(&mut self, input: &mut syn::FnArg) {
        [Extend::Mirrors, Extend::FloatProbes].iter_mut().for_each(|it| it.visit_fn_arg_mut(input));
    }

    fn visit_return_type_mut(&mut self, output: &mut syn::ReturnType) {
        Extend::Mirrors.visit_return_type_mut(output);
    }
}

/// What to add to each list of bounds.
#[derive(PartialEq)]
enum Extend {
    Mirrors,
    FloatProbes,
}

impl Extend {
    fn extend(&self, bounds: &mut Punctuated<TypeParamBound, Token![+]>) {
        if *self == Self::Mirrors { AddMirrors::extend(bounds) } else { float_bound::add_probes(bounds) }
    }
}

impl VisitMut for Extend {
    // A probe for `Float` has a block, whose bounds are its own affair.
    fn visit_block_mut(&mut self, _: &mut syn::Block) {}

    fn visit_type_param_mut(&mut self, parameter: &mut syn::TypeParam) {
        visit_mut::visit_type_param_mut(self, parameter);
        self.extend(&mut parameter.bounds);
    }

    fn visit_constraint_mut(&mut self, constraint: &mut syn::Constraint) {
        visit_mut::visit_constraint_mut(self, constraint);
        if *self == Self::Mirrors {
            self.extend(&mut constraint.bounds);
        }
    }

    fn visit_predicate_type_mut(&mut self, predicate: &mut syn::PredicateType) {
        visit_mut::visit_predicate_type_mut(self, predicate);
        self.extend(&mut predicate.bounds);
    }

    fn visit_type_impl_trait_mut(&mut self, opaque: &mut syn::TypeImplTrait) {
        visit_mut::visit_type_impl_trait_mut(self, opaque);
        self.extend(&mut opaque.bounds);
    }
}

pub fn add_to_signature(signature: &mut syn::Signature) {
    AddMirrors.visit_generics_mut(&mut signature.generics);
    signature.inputs.iter_mut().for_each(|input| AddMirrors.visit_fn_arg_mut(input));
    AddMirrors.visit_return_type_mut(&mut signature.output);
}

/// The mirrors of an impl's own bounds, as predicates for one of its siblings.
pub fn predicates(generics: &syn::Generics) -> Vec<syn::WherePredicate> {
    let mut generics = generics.clone();
    AddMirrors.visit_generics_mut(&mut generics);
    let bounded = generics.type_params().map(|syn::TypeParam { ident, bounds, .. }| {
        let bounds =
            bounds.iter().filter(|bound| !matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some()));
        parse_quote!(#ident: #(#bounds)+*)
    });
    bounded.chain(generics.where_clause.iter().flat_map(|clause| clause.predicates.iter().cloned())).collect()
}

/// The impl of the mirror for an impl of a trait of std. The library may also name a mirror itself.
pub fn implement(item: &ItemImpl, restriction: Restriction, author: Author, errors: &mut Errors) -> TokenStream {
    let Some((path, _)) = &item.trait_ else { return quote!() };
    let (mirror, self_type, hidden, mut generics) =
        (of(path).unwrap_or(path.clone()), &item.self_ty, tokens::hidden(), item.generics.clone());
    AddMirrors.visit_generics_mut(&mut generics);
    let outer = [vec![quote!(Self)], type_arguments(path), items_of(&last_name(path))].concat();
    let (mut members, name, support) = (item.items.clone(), last_name(path), tokens::support());
    // The attribute has reported the errors in pairs and in bodies.
    let hosts = overload::take_hosts(&mut members, restriction, &mut Errors::default());
    let has_side = ["Clone", "Default"].contains(&&*name);
    let (mut siblings, mut is_amp_only) = (TokenStream::new(), false);
    for member in &members {
        let ImplItem::Fn(method) = member else {
            let belongs_to_mirror = author == Author::Library && matches!(member, ImplItem::Const(_));
            siblings.extend(belongs_to_mirror.then(|| member.to_token_stream()));
            continue;
        };
        let (own, function) =
            (Restriction::written(&method.attrs).unwrap_or(restriction), method.sig.ident.to_string());
        if let Some([called, uncalled]) = mirrored(&name).filter(|_| author == Author::User).map(|it| split(it.methods))
            && !called.contains(&&*function)
        {
            if !uncalled.contains(&&*function) {
                let problem = format!("amp code does not support overriding `{function}` of `{name}`");
                errors.push(UNSUPPORTED.error(&method.sig.ident, problem, "remove it"));
            }
            continue;
        }
        let mut repeated = Errors::default();
        let errors = if author == Author::Library { &mut *errors } else { &mut repeated };
        let function = Function::method(method, own, author, errors)
            .within(&item.generics)
            .with_host(hosts.get(&method.sig.ident));
        is_amp_only |= function.is_amp_only();
        let side = has_side.then(|| quote!(<Self as #mirror>::Side));
        let (signature, conditions) =
            (sibling::signature(&method.sig, &outer, None, side.as_ref()), conditions(&method.attrs));
        let description = function.description_in_trait();
        siblings.extend(quote!(#conditions #signature #description));
    }
    if author == Author::User && name == "ExactSizeIterator" && siblings.is_empty() {
        errors.push(UNSUPPORTED.error(path, "amp code does not take `len` from `size_hint`", "write `fn len` here"));
    }
    let (parameters, _, clause) = generics.split_for_impl();
    let header = |implemented: TokenStream| quote!(#hidden #[diagnostic::do_not_recommend] impl #parameters #implemented for #self_type #clause);
    let side = has_side.then(|| sibling::side(is_amp_only)).into_iter();
    let checks = mirrored(&name).filter(|known| !known.callable.is_empty() && author != Author::Library).map(|known| {
        let [plain, generic] =
            split(known.callable).map(|names| names.iter().map(|it| format_ident!("{it}")).collect::<Vec<_>>());
        hiding::checks(item, path, &plain, &generic)
    });
    let right = outer.get(1).unwrap_or(&outer[0]);
    let more = match &*name {
        "Index" => Some((
            quote!(#support::Indexes<#right>),
            quote!(fn shared() -> #support::Reflector { #support::index_reflector::<Self, #right>() }),
        )),
        "IndexMut" => Some((
            quote!(#support::IndexesMut<#right>),
            quote!(fn unique() -> #support::Reflector { #support::index_mut_reflector::<Self, #right>() }),
        )),
        "Deref" => Some((quote!(#support::Indexable), quote!())),
        _ if is_amp_only && (mirrored(&name).is_none() || ["Neg", "Not", "PartialEq"].contains(&&*name)) => {
            let (operator, unary) = (format_ident!("{name}"), quote!(bool));
            let right = if matches!(&*name, "Neg" | "Not") { &unary } else { right };
            Some((quote!(#support::AmpOnlyOperator<#support::operator::#operator, #right>), quote!()))
        }
        _ => None,
    };
    let (own, more) = (header(quote!(#mirror)), more.map(|(implemented, members)| (header(implemented), members)));
    let more = more.map(|(header, members)| quote!(#header { #members }));
    let is_operator = mirrored(&name).is_none() || ["Neg", "Not", "PartialEq", "PartialOrd", "Drop"].contains(&&*name);
    let defaults = (author == Author::User && !is_operator).then(|| default_numbers::checks(item, path, &mirror));
    quote!(#own { #siblings #(type Side = #side;)* #checks } #more #defaults)
}
