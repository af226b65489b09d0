//! Device types: a struct's layout, and the mirrors of its derives.

use amp_check::catalogue::Errors;
use amp_check::spelling::member_name;
use amp_check::{Author, Restriction};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{ItemImpl, ItemStruct, Member, Path, Token, Type, parse_quote};

use super::mirror;
use crate::tokens::{self, Extent};

pub fn expand(item: &ItemStruct, errors: &mut Errors) -> TokenStream {
    let is_valid = errors.keep(amp_check::check_struct(item)).is_some();
    // A rejected struct is a device type with no fields, so that its uses add no errors.
    let fields = item.fields.members().zip(item.fields.iter().map(|field| &field.ty)).filter(|_| is_valid).collect();
    let device_type = DeviceType { item, fields, derives: derives(item) };
    let (layout, refusals, mirrors) =
        (device_type.layout(), device_type.refusals(), is_valid.then(|| device_type.mirrors(errors)));
    let (support, quiet) = (tokens::support(), tokens::quiet());
    quote!(#item #quiet const _: () = { use #support::{self as __amp, probes::*}; #layout #refusals #mirrors };)
}

fn derives(item: &ItemStruct) -> Vec<Ident> {
    let lists = item.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let paths =
        lists.filter_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()).flatten();
    paths.filter_map(|path| path.segments.last().map(|last| last.ident.clone())).collect()
}

struct DeviceType<'a> {
    item: &'a ItemStruct,
    fields: Vec<(Member, &'a Type)>,
    derives: Vec<Ident>,
}

impl DeviceType<'_> {
    fn derived(&self, name: &str) -> Option<&Ident> {
        self.derives.iter().find(|derive| *derive == name)
    }

    /// `impl<..> Trait for Struct<..> where ..`, with more predicates.
    fn header(&self, implemented: TokenStream, predicates: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let (name, (parameters, arguments, clause)) = (&self.item.ident, self.item.generics.split_for_impl());
        let (written, added) = (clause.iter().flat_map(|clause| &clause.predicates), predicates.into_iter());
        quote!(impl #parameters #implemented for #name #arguments where #(#written,)* #(#added,)*)
    }

    fn layout(&self) -> TokenStream {
        let (members, types): (Vec<_>, Vec<_>) = self.fields.iter().cloned().unzip();
        let names: Vec<_> = members.iter().map(member_name).collect();
        let generics = &self.item.generics;
        let parameters = [
            tokens::parameter_names(generics),
            generics.lifetimes().map(|parameter| &parameter.lifetime.ident).collect(),
        ]
        .concat();
        // Any other field is checked here, once, and not wherever the struct is used.
        let open = types.iter().filter(|ty| tokens::mentions(quote!(#ty), &parameters));
        let data = self.header(quote!(__amp::Data), open.map(|ty| quote!(#ty: __amp::Data)));
        let marked = self.header(quote!(__amp::Marked), None);
        let writable = self.derived("Copy").is_none().then(|| {
            let holds_arrays = generics.params.is_empty().then(|| {
                let name = &self.item.ident;
                quote!(for<'a> Self: __amp::WritableIf<{ <#name as __amp::Data>::TYPE.holds_buffer() }>)
            });
            let header = self.header(quote!(__amp::Writable), holds_arrays);
            quote!(#[diagnostic::do_not_recommend] #header {})
        });
        quote! {
            #marked { const FIELDS: &'static [&'static str] = &[#(#names),*]; }
            unsafe #data {
                const TYPE: &'static __amp::Type = &__amp::Type::of::<Self>(__amp::Kind::Record(const {
                    &[#(__amp::Field { name: #names, offset: ::core::mem::offset_of!(Self, #members), ty: <#types as __amp::Data>::TYPE }),*]
                }));
                #[inline(always)]
                fn lend_arrays(&mut self) { #(<#types as __amp::Data>::lend_arrays(&mut self.#members);)* }
            }
            #writable
        }
    }

    /// `Drop` and `Deref` run code that no syntax shows, which the compiler can't follow yet.
    fn refusals(&self) -> TokenStream {
        let (name, (parameters, arguments, clause)) = (&self.item.ident, self.item.generics.split_for_impl());
        let ty = Extent::of(name).call("itself", quote!(__amp::slot::<#name #arguments, ()>()));
        let probe = |name: TokenStream| quote_spanned!(self.item.ident.span()=> (&&#ty).#name().check(););
        let (drop, mut deref) = (probe(quote!(destructor)), probe(quote!(dereference)));
        if !self.item.generics.params.is_empty() {
            // A probe would miss an impl for some of the parameters; overlapping impls miss none.
            let header = self.header(quote!(AMP0009_DeviceTypesCannotImplementDerefYet), None);
            deref = quote! {
                trait AMP0009_DeviceTypesCannotImplementDerefYet {}
                impl<T: ::core::ops::Deref> AMP0009_DeviceTypesCannotImplementDerefYet for T {}
                #header {}
            };
        }
        quote!(fn check #parameters(_: &#name #arguments) #clause { #drop #deref })
    }

    /// Writes out what each derive stands for, and mirrors that. A field may lack the mirror: its
    /// bound is higher-ranked, so that this is an error only where the derive is used.
    fn mirrors(&self, errors: &mut Errors) -> TokenStream {
        let (members, types): (Vec<_>, Vec<_>) = self.fields.iter().cloned().unzip();
        let is_bitwise = self.derived("Copy").is_some() && tokens::parameter_names(&self.item.generics).is_empty();
        let clone = if is_bitwise {
            quote!(*self)
        } else {
            quote!(Self { #(#members: <#types as Clone>::clone(&self.#members)),* })
        };
        let methods = [
            ("Clone", quote!(fn clone(&self) -> Self { #clone })),
            ("Default", quote!(fn default() -> Self { Self { #(#members: <#types as Default>::default()),* } })),
            ("PartialEq", quote!(fn eq(&self, other: &Self) -> bool { #(self.#members == other.#members &&)* true })),
        ];
        let each = methods.into_iter().filter_map(|(name, method)| {
            let derive = self.derived(name)?;
            let module = Ident::new(
                match name {
                    "Clone" => "clone",
                    "Default" => "default",
                    _ => "cmp",
                },
                derive.span(),
            );
            let path = quote_spanned!(derive.span()=> ::core::#module::#derive);
            let fields =
                types.iter().filter(|_| !(is_bitwise && name == "Clone")).map(|ty| quote!(for<'amp_field> #ty: #path));
            let parameters = self.item.generics.type_params().map(|syn::TypeParam { ident, .. }| quote!(#ident: #path));
            let header = self.header(path.clone(), fields.chain(parameters));
            let item: ItemImpl = parse_quote!(#header { #method });
            Some(mirror::implement(&item, Restriction::Amp, Author::User, errors))
        });
        each.collect()
    }
}
