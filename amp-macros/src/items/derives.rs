//! The mirrors of a device type's derives: each is written out as amp code.

use amp_check::catalogue::Errors;
use amp_check::spelling::is_primitive;
use amp_check::syntax::{is_among, last_name, member_name, type_name, ungrouped};
use amp_check::{Author, Restriction};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{ItemImpl, Type, parse_quote};

use super::device_type::{DeviceType, Variant};
use super::mirror;

/// Each derive, its module, and the trait that its mirror builds on.
const DERIVES: [(&str, &str, Option<&str>); 5] = [
    ("Clone", "clone", None),
    ("Default", "default", None),
    ("PartialEq", "cmp", None),
    ("PartialOrd", "cmp", Some("PartialEq")),
    ("Ord", "cmp", Some("PartialOrd")),
];

pub fn is_mirrored(derive: &Ident) -> bool {
    DERIVES.iter().any(|(name, ..)| derive == name)
}

/// A reference has no `Clone` in amp code, which would stand in for a target's that is host code.
fn is_reference(ty: &Type) -> bool {
    matches!(ungrouped(ty), Type::Reference(_))
}

impl Variant<'_> {
    /// A pattern that binds each field, and the names that it binds.
    pub fn pattern(&self, prefix: &str) -> (TokenStream, Vec<Ident>) {
        let names: Vec<_> = (0..self.fields.len()).map(|k| format_ident!("restrict_amp_{prefix}{k}")).collect();
        (self.value(|k, _| names[k].to_token_stream()), names)
    }

    /// A value, from an expression for each field given its number and type.
    pub fn value(&self, field: impl Fn(usize, &Type) -> TokenStream) -> TokenStream {
        let name = self.name.iter();
        let members = self.fields.iter().map(|(member, _)| member);
        let values = self.fields.iter().enumerate().map(|(k, (_, ty))| field(k, ty));
        quote!(Self #(::#name)* { #(#members: #values),* })
    }
}

impl DeviceType<'_> {
    /// A field may lack the mirror: its bound is higher-ranked, so that this is an error only where the derive is used.
    pub fn mirrors(&self, author: Author, errors: &mut Errors) -> TokenStream {
        let each = DERIVES.into_iter().filter_map(|(name, module, base)| {
            let derive = self.derived(name)?;
            let module = Ident::new(module, derive.span());
            let path = quote_spanned!(derive.span()=> ::core::#module::#derive);
            let method = self.method(name)?;
            let needs_fields = !(name == "Clone" && self.is_bitwise() || name == "Default" && self.is_enum());
            let fields = self
                .field_types()
                .filter(|ty| needs_fields && !(name == "Clone" && is_reference(ty)))
                .map(|ty| quote!(for<'amp_field> #ty: #path));
            let parameters = self.written_generics.type_params().filter(|_| needs_fields);
            let parameters = parameters.map(|syn::TypeParam { ident, .. }| quote!(#ident: #path));
            let base =
                base.map(|base| format_ident!("{base}")).map(|base| quote!(for<'amp_field> Self: ::core::cmp::#base));
            let header = self.header(path.clone(), fields.chain(parameters).chain(base));
            // std writes the `Clone` of these by hand.
            let is_reused =
                name == "Clone" && author == Author::Library && is_among(self.name, &["Option", "Result", "Reverse"]);
            let clone_from = is_reused.then(|| self.clone_by_fields());
            let item: ItemImpl = parse_quote!(#header { #method #clone_from });
            let mirror = mirror::implement(&item, Restriction::Amp, author, errors);
            let blame = (name == "Clone" && needs_fields && author == Author::Derive).then(|| self.blame_fields());
            Some(quote!(#mirror #blame))
        });
        each.collect()
    }

    /// Impls by which the error for a derived `Clone` that amp code lacks names the field.
    fn blame_fields(&self) -> Option<TokenStream> {
        let name = self.name;
        let fields = self.variants.iter().flat_map(|variant| &variant.fields);
        let doubtful = fields.filter(|(_, ty)| !type_name(ty).is_some_and(is_primitive) && !is_reference(ty));
        let each = doubtful.enumerate().map(|(k, (field, ty))| {
            let (field, bound) = (member_name(field), format_ident!("AmpCloneOfField{k}"));
            let message =
                format!("AMP0014: amp code can't clone a `{name}`: the `Clone` of its field `{field}` is not restrict(amp)");
            let declaration = quote! {
                #[diagnostic::on_unimplemented(message = #message, note = "mark the `Clone` impl of `{Self}` `#[restrict(cpu, amp)]`")]
                pub trait #bound {}
                #[diagnostic::do_not_recommend]
                impl<T: __amp::CloneMirror> #bound for T {}
            };
            (declaration, quote!(for<'amp_field> #ty: #bound))
        });
        let (declarations, bounds): (TokenStream, Vec<_>) = each.unzip();
        let derives = (!bounds.is_empty()).then(|| self.header(quote!(__amp::DerivesClone), None))?;
        let fields = self.header(quote!(__amp::ClonesFields), bounds);
        Some(quote!(#declarations #derives {} #fields {}))
    }

    fn method(&self, derive: &str) -> Option<TokenStream> {
        let ordering = quote!(::core::cmp::Ordering);
        Some(match derive {
            "Clone" if self.is_bitwise() => quote! { fn clone(&self) -> Self { *self } },
            "Clone" => {
                let arms = self.variants.iter().map(|variant| {
                    let (pattern, names) = variant.pattern("own");
                    let clone = variant.value(|k, ty| {
                        let name = &names[k];
                        if is_reference(ty) { quote!(*#name) } else { quote!(<#ty as Clone>::clone(#name)) }
                    });
                    quote!(#pattern => #clone)
                });
                let scrutinee = self.scrutinee();
                quote!(fn clone(&self) -> Self { match #scrutinee { #(#arms),* } })
            }
            "Default" => {
                let value =
                    self.variants.iter().find(|it| it.is_default)?.value(|_, ty| quote!(<#ty as Default>::default()));
                quote!(fn default() -> Self { #value })
            }
            "PartialEq" => {
                let fields = self.pairwise(|a, b| quote!(#(*#a == *#b &&)* true), quote!(true));
                let is_alike =
                    self.is_enum().then(|| quote!(__amp::variant_rank(self) == __amp::variant_rank(other) &&));
                quote!(fn eq(&self, other: &Self) -> bool { #is_alike (#fields) })
            }
            "Ord" => self.comparison(parse_quote!(Ord::cmp), &ordering, quote!(#ordering::Equal)),
            _ => {
                let option = quote!(::core::option::Option);
                let equal = quote!(#option::Some(#ordering::Equal));
                self.comparison(parse_quote!(PartialOrd::partial_cmp), quote!(#option<#ordering>), equal)
            }
        })
    }

    /// A `clone_from` that calls each field's, if the two values are of one variant.
    fn clone_by_fields(&self) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let [(own, own_names), (other, other_names)] = ["own", "other"].map(|prefix| variant.pattern(prefix));
            let types = variant.fields.iter().map(|(_, ty)| ty);
            quote!((#own, #other) => { #(<#types as Clone>::clone_from(#own_names, #other_names);)* })
        });
        quote!(fn clone_from(&mut self, source: &Self) {
            match (self, source) { #(#arms)* (own, _) => *own = <Self as Clone>::clone(source) }
        })
    }

    /// A method that compares the variants and then each field, until one result is not `equal`.
    fn comparison(&self, method: syn::Path, result: impl ToTokens, equal: TokenStream) -> TokenStream {
        let name = last_name(&method);
        let decide = |operands| quote!(match #method(#operands) { #equal => {} order => return order });
        let variants = self.is_enum().then(|| decide(quote!(&__amp::variant_rank(self), &__amp::variant_rank(other))));
        let fields = self.pairwise(|a, b| a.iter().zip(b).map(|(a, b)| decide(quote!(#a, #b))).collect(), quote!());
        quote!(fn #name(&self, other: &Self) -> #result { #variants #fields #equal })
    }

    /// A `match` on `self` and `other`, which are of one variant, with an arm for each that has fields.
    fn pairwise(&self, arm: impl Fn(&[Ident], &[Ident]) -> TokenStream, otherwise: TokenStream) -> TokenStream {
        let arms = self.variants.iter().filter(|variant| !variant.fields.is_empty()).map(|variant| {
            let [(own, own_names), (other, other_names)] = ["own", "other"].map(|prefix| variant.pattern(prefix));
            let body = arm(&own_names, &other_names);
            quote!((#own, #other) => { #body })
        });
        quote!(match (self, other) { #(#arms)* _ => { #otherwise } })
    }
}
