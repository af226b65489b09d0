//! Impls of unmarked traits.
//!
//! Neither the trait nor the type can hold their siblings: the first is not ours, and the second may have several
//! methods of one name. So each impl gets a struct for them, its *proxy*, to which the twin's last resort leads:
//!
//! ```text
//! impl Hasher for Total { fn finish(&self) -> u64 { .. } }
//!
//! impl Siblings for Total { fn _amp_own_finish(&self) -> Call<u64, impl Reflect> { .. } }
//! impl Proxy { fn _amp_finish(&self) -> Call<u64, impl Reflect> { /* the same */ } }
//! impl ProxyMethod<Proxy, Named<"finish">> for Total { .. }    // for `total.finish()`
//! impl AmpFunctionOf<Proxy, Named<"finish">> for Total { .. }  // for `Total::finish(&total)`
//! ```

use amp_check::catalogue::Errors;
use amp_check::syntax::{has_part, last_name, type_name, ungrouped};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, ImplItem, ImplItemFn, ItemImpl, Path, Signature, Type, parse_quote};

use super::mirror_bounds::{AddMirrors, type_arguments};
use super::rewrite::EachType;
use super::sibling::Function;
use super::{default_numbers, hiding, overload, signature};
use crate::tokens::{self, HIDDEN, SUPPORT};

/// Nothing, if the impl is for a reference or for any type, since the last resort never ends at those.
pub fn expand(mut item: ItemImpl, restriction: Restriction) -> TokenStream {
    let Some((path, _)) = item.trait_.clone() else { return quote!() };
    let is_parameter = type_name(&item.self_ty).is_some_and(|it| tokens::parameter_names(&item.generics).contains(&it));
    if is_parameter || matches!(ungrouped(&item.self_ty), Type::Reference(_)) {
        return quote!();
    }
    // The attribute has reported the errors in pairs and in bodies.
    let hosts = overload::take_hosts(&mut item.items, restriction, &mut Errors::default());
    let own = |method: &ImplItemFn| Restriction::written(&method.attrs).unwrap_or(restriction);
    let mut methods: Vec<_> = super::methods(&item).filter(|method| own(method).has_amp()).cloned().collect();
    if methods.is_empty() {
        return quote!();
    }
    let provided = provided_by_hasher(&item, &path, &methods);
    let confirmed = provided.first().map(|_| tokens::confirm_std_path(&path, tokens::Namespaces::Types));
    methods.extend(provided);

    AddMirrors::to_added_impl(&mut item.generics);
    let proxy = Proxy { item: &item, path: &path };
    let (mut declared, mut defined, mut reached) = (quote!(), quote!(), quote!());
    let (mut plain, mut generic) = (Vec::new(), Vec::new());
    let outer = [tokens::type_parameters(&item.generics), vec![quote!(Self)]].concat();
    for method in &methods {
        let function = Function::method(method, own(method), Author::User, &mut Errors::default());
        let function = function.within(&item.generics).with_host(hosts.get(&method.sig.ident));
        let side = signature::side(function.is_amp_only());
        let sibling = signature::sibling(&method.sig, &outer, None, Some(side.clone()));
        let description = function.description_in_trait();
        let own = Signature { ident: own_name(&method.sig.ident), ..sibling.clone() };
        declared.extend(quote!(#own;));
        defined.extend(quote!(#own #description));
        reached.extend(proxy.method(&method.sig, &sibling));
        reached.extend(proxy.function(&method.sig, &side));
        if signature::is_generic(&method.sig) { &mut generic } else { &mut plain }.push(method.sig.ident.clone());
    }
    let checks = hiding::checks(&item, &path, &plain, &generic);
    let assumption = hiding::without_marked_impls();

    let ItemImpl { generics, self_ty, .. } = &item;
    let (parameters, arguments, clause) = generics.split_for_impl();
    let fields = fields(generics);
    let sized = (!matches!(ungrouped(self_ty), Type::Slice(_))).then(|| quote!(+ ::core::marker::Sized));
    let unbounded = unbounded(generics);
    quote!(#HIDDEN const _: () = {
        #confirmed
        pub struct RestrictAmpProxy<#(#unbounded),*>(#fields);
        pub trait RestrictAmpSiblings #parameters: #path #sized #clause {
            #declared
            fn restrict_amp_checks() where #assumption;
        }
        impl #parameters RestrictAmpSiblings #arguments for #self_ty #clause { #defined #checks }
        #reached
    };)
}

/// The sibling's name in the trait. That is in scope in the impl's own bodies, where a call must not find it twice.
fn own_name(method: &syn::Ident) -> syn::Ident {
    tokens::sibling_name(&format_ident!("own_{}", method))
}

/// Fields that use each of the parameters.
pub fn fields(generics: &syn::Generics) -> TokenStream {
    let slots = tokens::type_parameters(generics).into_iter().map(|name| quote!(#SUPPORT::Slot<#name>));
    let lifetimes = generics.lifetimes().map(|parameter| &parameter.lifetime);
    quote!(#(&#lifetimes (),)* #(#slots,)*)
}

/// The parameters without their bounds, which may name `Self`.
pub fn unbounded(generics: &syn::Generics) -> impl Iterator<Item = TokenStream> {
    generics.params.iter().map(|parameter| match parameter {
        syn::GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => quote!(#lifetime),
        syn::GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident: ?::core::marker::Sized),
        syn::GenericParam::Const(syn::ConstParam { ident, ty, .. }) => quote!(const #ident: #ty),
    })
}

struct Proxy<'a> {
    item: &'a ItemImpl,
    path: &'a Path,
}

impl Proxy<'_> {
    /// What a method call needs.
    fn method(&self, original: &Signature, sibling: &Signature) -> Option<TokenStream> {
        let form = signature::form(original.receiver()?);
        let ItemImpl { generics, self_ty, .. } = self.item;
        let (parameters, arguments, clause) = generics.split_for_impl();
        let mut outside = generics.clone();
        let mut forwarder = sibling.clone();
        forwarder.inputs[0] = parse_quote!(&self);
        self.without_self(|visitor| {
            visitor.visit_signature_mut(&mut forwarder);
            visitor.visit_generics_mut(&mut outside);
        })?;
        let (outside, _, outside_clause) = outside.split_for_impl();
        let body = signature::forwarding(
            &Signature { ident: own_name(&original.ident), ..forwarder.clone() },
            quote!(<#self_ty as RestrictAmpSiblings #arguments>),
        );
        let name = tokens::named(&original.ident);
        let numbers = default_numbers::for_proxy(self.item, self.path);
        Some(quote! {
            impl #outside RestrictAmpProxy #arguments #outside_clause {
                pub #forwarder #body
            }
            impl #parameters #SUPPORT::ProxyMethod<RestrictAmpProxy #arguments, #name> for #self_ty #clause {
                type Form = #SUPPORT::#form<Self>;
                #numbers
            }
        })
    }

    /// What a call by path needs. A function pointer can't be generic.
    fn function(&self, original: &Signature, side: &TokenStream) -> Option<TokenStream> {
        let mut plain = original.clone();
        // An associated type can't name a trait's argument that is more private than the impl's type.
        if signature::is_generic(original)
            || signature::returns_opaque(original)
            || !type_arguments(self.path).is_empty()
        {
            return None;
        }
        self.without_self(|visitor| visitor.visit_signature_mut(&mut plain))?;
        let ItemImpl { generics, self_ty, .. } = self.item;
        let (parameters, arguments, clause) = generics.split_for_impl();
        let inputs = plain.inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => signature::receiver_type(receiver),
            FnArg::Typed(syn::PatType { ty, .. }) => quote!(#ty),
        });
        // A result may borrow from one of several arguments, which a pointer's type can't leave unsaid.
        let result = signature::result_type(&plain);
        let borrows = |ty: &Type| matches!(ty, Type::Reference(_)) || quote!(#ty).to_string().contains("'_");
        if has_part(&syn::parse2(result.clone()).ok()?, borrows) || plain.generics.lifetimes().next().is_some() {
            return None;
        }
        let name = tokens::named(&original.ident);
        let key = quote!(RestrictAmpProxy #arguments, #name);
        let call = quote!(#SUPPORT::Call<#result, #SUPPORT::ByProxy<Self, #key>, #SUPPORT::HidingChecked, #side>);
        let function = own_name(&original.ident);
        let ignored = plain.inputs.iter().map(|_| quote!(_));
        let values = plain.inputs.iter().map(|_| quote!(#SUPPORT::any()));
        Some(quote! {
            #[diagnostic::do_not_recommend]
            impl #parameters #SUPPORT::AmpFunctionOf<#key> for #self_ty #clause {
                type Sibling = fn(#(#inputs),*) -> #call;
                const SIBLING: Self::Sibling = |#(#ignored),*| #SUPPORT::any();
                fn reflect() -> #SUPPORT::Function {
                    #SUPPORT::reflector(|| <Self as RestrictAmpSiblings #arguments>::#function(#(#values),*))()
                }
            }
        })
    }

    /// Spells out `Self` and its associated types in what `walk` visits. `None` if one of those is another trait's.
    fn without_self(&self, walk: impl FnOnce(&mut dyn VisitMut)) -> Option<()> {
        let ItemImpl { self_ty, items, .. } = self.item;
        let path = self.path;
        let mut is_known = true;
        walk(&mut EachType(|ty: &mut Type| {
            let Type::Path(syn::TypePath { qself: None, path: written, .. }) = ty else { return };
            match &Vec::from_iter(&written.segments)[..] {
                [first, ..] if first.ident != "Self" => {}
                [_] => *ty = (**self_ty).clone(),
                [_, own] if items.iter().any(|it| matches!(it, ImplItem::Type(it) if it.ident == own.ident)) => {
                    *ty = parse_quote!(<#self_ty as #path>::#own);
                }
                _ => is_known = false,
            }
        }));
        is_known.then_some(())
    }
}

/// The methods that std's `Hasher` provides and the impl does not override, if it is spelt as one of that trait.
fn provided_by_hasher(item: &ItemImpl, path: &Path, marked: &[ImplItemFn]) -> Vec<ImplItemFn> {
    if last_name(path) != "Hasher" || !marked.iter().any(|method| method.sig.ident == "write") {
        return Vec::new();
    }
    let (_, arguments, _) = item.generics.split_for_impl();
    let own = quote!(<Self as RestrictAmpSiblings #arguments>);
    let each = ["8", "16", "32", "64", "128", "size"].into_iter().flat_map(|width| {
        let [unsigned, signed] = ['u', 'i'].map(|sign| format_ident!("{sign}{width}"));
        let [write_unsigned, write_signed] = [&unsigned, &signed].map(|ty| format_ident!("write_{ty}"));
        let own_unsigned = format_ident!("own_{write_unsigned}");
        [
            parse_quote!(fn #write_unsigned(&mut self, value: #unsigned) { #own::own_write(self, &value.to_ne_bytes()) }),
            parse_quote!(fn #write_signed(&mut self, value: #signed) { #own::#own_unsigned(self, value as #unsigned) }),
        ]
    });
    let is_written = |name: &syn::Ident| super::methods(item).any(|method| method.sig.ident == *name);
    // Only the host has a method that is written and not marked, and so whatever calls it.
    if super::methods(item).count() != marked.len() {
        return Vec::new();
    }
    each.filter(|method: &ImplItemFn| !is_written(&method.sig.ident)).collect()
}
