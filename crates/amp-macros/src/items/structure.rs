//! Device types: a struct's layout, and the mirrors of its derives.

use amp_check::catalogue::Errors;
use amp_check::spelling::{SCALARS, member_name};
use amp_check::{Author, Restriction};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Generics, ItemImpl, ItemStruct, Member, Path, Token, Type, parse_quote};

use super::mirror::{self, AddMirrors};
use crate::tokens::{self, Extent};

pub fn expand(item: &ItemStruct, errors: &mut Errors) -> TokenStream {
    let is_valid = errors.keep(amp_check::check_struct(item)).is_some();
    // A rejected struct is a device type with no fields, so that its uses add no errors.
    let fields = item.fields.members().zip(item.fields.iter().map(|field| &field.ty)).filter(|_| is_valid).collect();
    let mut device_type = DeviceType { item, generics: item.generics.clone(), fields, derives: derives(item) };
    if device_type.derived("Copy").is_none() {
        // It may implement `Drop`, whose mirror has these bounds.
        AddMirrors.visit_generics_mut(&mut device_type.generics);
    }
    let (layout, marked, inspected) = (device_type.layout(), device_type.marked(), device_type.inspected());
    let (refusal, mirrors) = (device_type.refuse_deref(), is_valid.then(|| device_type.mirrors(errors)));
    let (support, quiet) = (tokens::support(), tokens::quiet());
    quote!(#item #quiet const _: () = { use #support::{self as __amp, probes::*}; #layout #marked #inspected #refusal #mirrors };)
}

fn derives(item: &ItemStruct) -> Vec<Ident> {
    let lists = item.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let paths =
        lists.filter_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()).flatten();
    paths.filter_map(|path| path.segments.last().map(|last| last.ident.clone())).collect()
}

struct DeviceType<'a> {
    item: &'a ItemStruct,
    generics: Generics,
    fields: Vec<(Member, &'a Type)>,
    derives: Vec<Ident>,
}

impl DeviceType<'_> {
    fn derived(&self, name: &str) -> Option<&Ident> {
        self.derives.iter().find(|derive| *derive == name)
    }

    /// `impl<..> Trait for Struct<..> where ..`, with more predicates.
    fn header(&self, implemented: TokenStream, predicates: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let (name, (parameters, arguments, clause)) = (&self.item.ident, self.generics.split_for_impl());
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
        let writable = self.derived("Copy").is_none().then(|| {
            let holds_arrays = generics.params.is_empty().then(|| {
                let name = &self.item.ident;
                quote!(for<'a> Self: __amp::WritableIf<{ <#name as __amp::Data>::TYPE.holds_buffer() }>)
            });
            let header = self.header(quote!(__amp::Writable), holds_arrays);
            quote!(#[diagnostic::do_not_recommend] #header {})
        });
        quote! {
            unsafe #data {
                const TYPE: &'static __amp::Type = &__amp::Type::of_struct::<Self>(const {
                    &[#(__amp::Field { name: #names, offset: ::core::mem::offset_of!(Self, #members), ty: <#types as __amp::Data>::TYPE }),*]
                }, <Self as __amp::Marked>::shape);
                #[inline(always)]
                fn lend_arrays(&mut self) { #(<#types as __amp::Data>::lend_arrays(&mut self.#members);)* }
            }
            #writable
        }
    }

    /// Whether a derived `Clone` is a plain copy.
    fn is_bitwise(&self) -> bool {
        self.derived("Copy").is_some() && tokens::parameter_names(&self.generics).is_empty()
    }

    fn marked(&self) -> TokenStream {
        let (name, names) = (&self.item.ident, self.fields.iter().map(|(member, _)| member_name(member)));
        let (cloning, own_clone) = match self.derived("Clone") {
            Some(_) => (if self.is_bitwise() { quote!(Bitwise) } else { quote!(Fieldwise) }, quote!(__amp::Fine)),
            None if tokens::parameter_names(&self.generics).is_empty() => {
                let lifetimes = self.generics.lifetimes().map(|_| quote!('static));
                let has = quote!(<__amp::Has<#name<#(#lifetimes),*>>>);
                (quote!(Written), quote!(__amp::HostCloneIf<{ #has::CLONE && !#has::AMP_CLONE && !#has::COPY }, Self>))
            }
            None => (quote!(Written), quote!(__amp::Undecided<Self>)),
        };
        let ty = Extent::of(name).call("itself", quote!((&&&__amp::slot::<Self, ()>()).destructor()));
        let (header, drop) = (self.header(quote!(__amp::Marked), None), quote_spanned!(name.span()=> #ty.reflector()));
        quote!(#header {
            type OwnClone = #own_clone;
            fn shape() -> __amp::Shape {
                __amp::Shape { fields: &[#(#names),*], drop: #drop, cloning: __amp::Cloning::#cloning }
            }
        })
    }

    /// Joins the verdicts on the fields' `Clone` and on its own. Each field's is a parameter, since a
    /// public type's impl may not name a private one.
    fn inspected(&self) -> TokenStream {
        let (mut generics, mut seen) = (self.generics.clone(), SCALARS.map(String::from).to_vec());
        let mut verdict = quote!(<Self as __amp::Marked>::OwnClone);
        for (_, ty) in self.fields.iter().rev() {
            let (text, parameter) = (quote!(#ty).to_string(), format_ident!("RestrictAmpVerdict{}", seen.len()));
            if !seen.contains(&text) {
                seen.push(text);
                generics.params.push(parse_quote!(#parameter: __amp::Verdict));
                let predicate = parse_quote!(for<'amp_field> #ty: __amp::Inspected<Verdict = #parameter>);
                generics.make_where_clause().predicates.push(predicate);
                verdict = quote!(<#parameter as __amp::Verdict>::Or<#verdict>);
            }
        }
        let (name, (_, arguments, _), (parameters, _, clause)) =
            (&self.item.ident, self.generics.split_for_impl(), generics.split_for_impl());
        quote!(impl #parameters __amp::Inspected for #name #arguments #clause { type Verdict = #verdict; })
    }

    /// `Deref` runs code that no syntax shows, which the compiler can't follow yet.
    fn refuse_deref(&self) -> TokenStream {
        let (name, (parameters, arguments, clause)) = (&self.item.ident, self.item.generics.split_for_impl());
        let ty = Extent::of(name).call("itself", quote!(__amp::slot::<#name #arguments, ()>()));
        let mut deref = quote_spanned!(name.span()=> (&&#ty).dereference().check(););
        if !self.item.generics.params.is_empty() {
            // A probe would miss an impl for some of the parameters; overlapping impls miss none.
            let header = self.header(quote!(AMP0009_DeviceTypesCannotImplementDerefYet), None);
            deref = quote! {
                trait AMP0009_DeviceTypesCannotImplementDerefYet {}
                impl<T: ::core::ops::Deref> AMP0009_DeviceTypesCannotImplementDerefYet for T {}
                #header {}
            };
        }
        quote!(fn check #parameters(_: &#name #arguments) #clause { #deref })
    }

    /// Writes out what each derive stands for, and mirrors that. A field may lack the mirror: its
    /// bound is higher-ranked, so that this is an error only where the derive is used.
    fn mirrors(&self, errors: &mut Errors) -> TokenStream {
        let (members, types): (Vec<_>, Vec<_>) = self.fields.iter().cloned().unzip();
        let is_bitwise = self.is_bitwise();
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
            Some(mirror::implement(&item, Restriction::Amp, Author::Derive, errors))
        });
        each.collect()
    }
}
