//! Device types: the layout and the shape of a struct or an enum.

use std::collections::HashSet;

use amp_check::Author;
use amp_check::catalogue::Errors;
use amp_check::spelling::SCALARS;
use amp_check::syntax::{attributes_named, derives, has_attribute, last_name, member_name};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Generics, Item, Member, Path, Type, Visibility, parse_quote};

use super::derives::is_mirrored;
use super::mirror_bounds::AddMirrors;
use crate::tokens::{self, Namespaces, QUIET, SUPPORT, Spans};

/// A variant of an enum, or all of a struct.
pub struct Variant<'a> {
    pub name: Option<&'a Ident>,
    pub fields: Vec<(Member, &'a Type)>,
    pub is_default: bool,
}

pub struct DeviceType<'a> {
    item: &'a Item,
    pub name: &'a Ident,
    pub written_generics: &'a Generics,
    generics: Generics,
    pub variants: Vec<Variant<'a>>,
    derives: Vec<Path>,
    author: Author,
}

/// The impls for a struct or an enum. For the library, `role` may be `foreign`: it describes a type of another crate.
pub fn expand(item: &Item, author: Author, role: Option<Ident>, errors: &mut Errors) -> TokenStream {
    let (attributes, name, generics, written): (_, _, _, Vec<_>) = match item {
        Item::Struct(item) => (&item.attrs, &item.ident, &item.generics, vec![(None, &item.fields, true)]),
        Item::Enum(item) => {
            let variants =
                item.variants.iter().map(|it| (Some(&it.ident), &it.fields, has_attribute(&it.attrs, "default")));
            errors.keep(amp_check::check_fields(item.variants.iter().flat_map(|it| &it.attrs), []));
            (&item.attrs, &item.ident, &item.generics, variants.collect())
        }
        _ => return quote!(),
    };
    let is_valid =
        errors.keep(amp_check::check_fields(attributes, written.iter().flat_map(|(_, it, _)| *it))).is_some();
    // A rejected type is a device type with no fields, so that its uses add no errors.
    let variants = written.into_iter().map(|(name, fields, is_default)| {
        let fields = fields.members().zip(fields.iter().map(|field| &field.ty)).filter(|_| is_valid).collect();
        Variant { name, fields, is_default }
    });
    let variants = variants.collect();
    let derives = derives(attributes).collect();
    let is_foreign = role.as_ref().is_some_and(|word| word == "foreign");
    let role = role.filter(|_| !is_foreign);
    let mut ty =
        DeviceType { item, name, written_generics: generics, generics: generics.clone(), variants, derives, author };
    if ty.derived("Copy").is_none() && author == Author::User {
        // It may implement `Drop`, whose mirror has these bounds.
        AddMirrors::to_generics(&mut ty.generics);
    }
    let in_parts = (author == Author::User || is_foreign).then(|| ty.in_parts(is_valid));
    let impls = [ty.layout(is_valid), ty.marked(is_valid, role), ty.clone_checked(), quote!(#in_parts)];
    // A derive that gets a mirror must be std's, and not another crate's of the same name.
    let mirrored = ty.derives.iter().filter(|path| author == Author::User && is_mirrored(last_name(path)));
    let confirmed = mirrored.map(|path| tokens::confirm_std_path(path, Namespaces::All));
    let mirrors = is_valid.then(|| ty.mirrors(if author == Author::User { Author::Derive } else { author }, errors));
    quote!(#QUIET const _: () = { use #SUPPORT::{self as __amp, probes::*}; #(#confirmed)* #(#impls)* #mirrors };)
}

impl DeviceType<'_> {
    pub fn derived(&self, name: &str) -> Option<&Ident> {
        self.derives.iter().map(last_name).find(|derive| *derive == name)
    }

    pub fn is_enum(&self) -> bool {
        matches!(self.item, Item::Enum(_))
    }

    fn fields(&self) -> impl Iterator<Item = &(Member, &Type)> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.fields().map(|(_, ty)| *ty)
    }

    /// `impl<..> Trait for Type<..> where ..`, with more predicates.
    pub fn header(&self, implemented: TokenStream, predicates: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let name = self.name;
        let (parameters, arguments, clause) = self.generics.split_for_impl();
        let written = clause.iter().flat_map(|clause| &clause.predicates);
        let added = predicates.into_iter();
        quote!(impl #parameters #implemented for #name #arguments where #(#written,)* #(#added,)*)
    }

    fn layout(&self, is_valid: bool) -> TokenStream {
        let Self { name, written_generics: generics, .. } = self;
        // No bits are a value of it.
        if self.variants.is_empty() {
            return quote!();
        }
        let mut parameters = tokens::parameter_names(generics);
        let own = format_ident!("Self");
        parameters.extend(generics.lifetimes().map(|parameter| &parameter.lifetime.ident).chain([&own]));
        let predicates = self.doubtful_types().into_iter().filter_map(|ty| match ty {
            _ if tokens::mentions(quote!(#ty), &parameters) => Some(quote!(for<'amp_field> #ty: __amp::Data)),
            _ if self.author == Author::Library => None,
            // A field such as a `&'static [u8]` only keeps the type out of captures and arrays. One that no kernel can
            // have is reported here, once, and not wherever the type is used.
            _ => {
                let has = quote!(<__amp::Has<#ty>>);
                Some(quote!(for<'amp_field> __amp::If<{ #has::PARTS && !#has::DATA }, #ty, ()>: __amp::Data))
            }
        });
        let data = self.header(quote!(__amp::Data), predicates);
        let writable = (self.derived("Copy").is_none() && self.author == Author::User).then(|| {
            let holds_arrays = quote!(for<'a> Self: __amp::WritableIf<{ <__amp::Has<#name>>::ARRAYS }>);
            let header = self.header(quote!(__amp::Writable), generics.params.is_empty().then_some(holds_arrays));
            quote!(#[diagnostic::do_not_recommend] #header {})
        });
        let fields = self.fields().map(|(member, ty)| {
            let offset = if self.is_enum() { quote!(0) } else { quote!(::core::mem::offset_of!(Self, #member)) };
            let name = member_name(member);
            quote!(__amp::Field { name: #name, offset: #offset, ty: <#ty as __amp::Data>::TYPE })
        });
        let fields = quote!(const { &[#(#fields),*] });
        let kind =
            if self.is_enum() && is_valid { self.enumeration(fields) } else { quote!(__amp::Kind::Record(#fields)) };
        let lend = self.variants.iter().filter(|variant| !variant.fields.is_empty()).map(|variant| {
            let members = variant.fields.iter().map(|(member, ty)| (quote!(&mut self.#member), ty));
            let lend = |(place, ty)| quote!(<#ty as __amp::Data>::lend_arrays(#place, shift););
            if !self.is_enum() {
                return members.map(lend).collect();
            }
            let (pattern, names) = variant.pattern("field");
            let each = names.iter().zip(members).map(|(name, (_, ty))| lend((quote!(#name), ty)));
            quote!(if let #pattern = self { #(#each)* })
        });
        quote! {
            unsafe #data {
                const TYPE: &'static __amp::Type = &__amp::Type::marked::<Self>(#kind, <Self as __amp::Marked>::shape);
                #[inline(always)]
                fn lend_arrays(&mut self, shift: __amp::Shift) { #(#lend)* }
            }
            #writable
        }
    }

    /// The impl by which a constant is read if it is not plain data.
    fn in_parts(&self, is_valid: bool) -> TokenStream {
        let predicates = self.doubtful_types().into_iter().map(|ty| quote!(for<'amp_field> #ty: __amp::InParts));
        let header = self.header(quote!(__amp::InParts), predicates);
        let arms = self.variants.iter().map(|variant| {
            let (pattern, names) = variant.pattern("field");
            // The fields of a rejected type are left out, so no pattern fits it.
            if is_valid {
                quote!(#pattern => __amp::record_of(self, &[#(#names),*]))
            } else {
                quote!(_ => __amp::any())
            }
        });
        let scrutinee = self.scrutinee();
        quote!(unsafe #header {
            const TABLE: ::core::option::Option<&'static __amp::Type> = <__amp::Has<Self>>::LAYOUT;
            fn parts(&self) -> __amp::Composite { match #scrutinee { #(#arms),* } }
        })
    }

    /// `self` in a method, for a `match`. A reference needs an arm even if its type has no variants.
    pub fn scrutinee(&self) -> TokenStream {
        if self.variants.is_empty() { quote!(*self) } else { quote!(self) }
    }

    /// The types of the fields that are not spelt as scalars, each once.
    fn doubtful_types(&self) -> Vec<&Type> {
        let mut seen = HashSet::from(SCALARS.map(String::from));
        self.field_types().filter(|ty| seen.insert(quote!(#ty).to_string())).collect()
    }

    /// Only a `match` can find an enum's fields, and only a constructor can make one.
    fn enumeration(&self, fields: TokenStream) -> TokenStream {
        let mut first = 0usize;
        let mut inspected = Vec::new();
        let mut built = Vec::new();
        for (number, variant) in (0u32..).zip(&self.variants) {
            let (pattern, names) = variant.pattern("field");
            inspected.push(quote!(#pattern => visit(#number, #first, &[#(::core::ptr::from_ref(#names).cast()),*])));
            let parts = Vec::from_iter((first..first + names.len()).map(|index| quote!(__amp::built(#index, fill))));
            let value = variant.value(|k, _| parts[k].clone());
            let selector = if inspected.len() < self.variants.len() { quote!(#number) } else { quote!(_) };
            built.push(quote!(#selector => #value));
            first += names.len();
        }
        quote!(__amp::Kind::Enum {
            fields: #fields,
            inspect: |value, visit| match unsafe { &*value.cast::<Self>() } { #(#inspected),* },
            build: |room, variant, fill| unsafe { room.cast::<Self>().write(match variant { #(#built),* }) },
        })
    }

    /// Whether a derived `Clone` is a plain copy.
    pub fn is_bitwise(&self) -> bool {
        self.derived("Copy").is_some() && tokens::parameter_names(&self.generics).is_empty()
    }

    fn marked(&self, is_valid: bool, role: Option<Ident>) -> TokenStream {
        let name = self.name;
        let (cloning, own_clone) = match self.derived("Clone") {
            Some(_) => (if self.is_bitwise() { quote!(Bitwise) } else { quote!(Fieldwise) }, quote!(__amp::Fine)),
            // A stand-in for one of std's iterators, which all derive it.
            None if self.author == Author::Library => (quote!(Fieldwise), quote!(__amp::Fine)),
            None if tokens::parameter_names(&self.generics).is_empty() => {
                let lifetimes = self.generics.lifetimes().map(|_| quote!('static));
                let has = quote!(<__amp::Has<#name<#(#lifetimes),*>>>);
                (quote!(Written), quote!(__amp::HostCloneIf<{ #has::CLONE && !#has::AMP_CLONE && !#has::COPY }, Self>))
            }
            None => (quote!(Written), quote!(__amp::Undecided<Self>)),
        };
        let probe =
            |method: TokenStream| Spans::of(name).method(quote!((&&&__amp::slot::<Self, ()>()).#method()), "reflector");
        let [drop, deref, deref_mut] = [quote!(destructor), quote!(dereference), quote!(dereference_mut)].map(probe);
        let own = (self.author == Author::User).then(|| {
            quote!(identity: ::core::option::Option::Some(__amp::Identity::of::<Self>), module: ::core::module_path!(), drop: #drop, deref: [#deref, #deref_mut],)
        });
        let (parts, variant) = match self.item {
            Item::Enum(item) => self.variant_list(item),
            Item::Struct(item) => {
                let fields = item.fields.members().zip(&item.fields).filter(|_| is_valid);
                let private = fields.clone().filter(|(_, field)| !matches!(field.vis, Visibility::Public(_)));
                let private = private.map(|(it, _)| member_name(&it));
                let names = fields.map(|(it, _)| member_name(&it));
                (quote!(fields: &[#(#names),*], private: &[#(#private),*]), quote!())
            }
            _ => unreachable!("only a struct or an enum is a device type"),
        };
        // These tell what a reference is coerced to.
        let types = self.field_types();
        let may_borrow = self.author == Author::User && !self.doubtful_types().is_empty();
        let types = (may_borrow || !self.generics.params.is_empty())
            .then(|| quote!(field_types: const { &[#(__amp::TypeKey::of::<#types>),*] },));
        let role = role.into_iter();
        let made_by = self.made_by();
        // An error has no use for a list of the other marked types.
        let header = self.header(quote!(__amp::Marked), None);
        quote!(#[diagnostic::do_not_recommend] #header {
            type OwnClone = #own_clone;
            fn shape() -> __amp::Shape {
                let plain = __amp::Shape::plain(&[], __amp::Cloning::#cloning);
                __amp::Shape { #own #types #(role: __amp::Role::#role,)* #parts, needs_drop: ::core::mem::needs_drop::<Self>(), ..plain }
            }
            #variant
            #made_by
        })
    }

    /// The method that recognises its constructors, if any is a function.
    fn made_by(&self) -> Option<TokenStream> {
        let is_tuple = |fields: &syn::Fields| matches!(fields, syn::Fields::Unnamed(_));
        let (paths, names): (Vec<_>, Vec<_>) = match self.item {
            Item::Struct(item) if is_tuple(&item.fields) => (vec![quote!(Self)], vec![String::new()]),
            Item::Enum(item) => {
                let names = item.variants.iter().filter(|it| is_tuple(&it.fields)).map(|it| &it.ident);
                names.map(|name| (quote!(Self::#name), name.unraw().to_string())).unzip()
            }
            _ => return None,
        };
        Some(quote! {
            fn restrict_amp_made_by(function: ::core::any::TypeId) -> ::core::option::Option<&'static str> {
                #(if function == __amp::id_of_value(&#paths) { return ::core::option::Option::Some(#names); })*
                ::core::option::Option::None
            }
        })
    }

    /// The shape's variants, and the method that names a value's. An enum with no fields gives the discriminants.
    fn variant_list(&self, item: &syn::ItemEnum) -> (TokenStream, TokenStream) {
        let names: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
        let values =
            item.variants.iter().map(|it| it.discriminant.as_ref().map(|(equals, value)| quote!(#equals #value)));
        let words = attributes_named(&item.attrs, "repr").filter_map(|it| it.meta.require_list().ok());
        // With `repr(u128)` or `repr(i128)` the tag stays an `isize`, so rustc refuses a discriminant that is too large.
        let is_narrow = |word: &str| SCALARS.contains(&word) && !word.ends_with("128");
        let integer = words.flat_map(|list| list.tokens.clone()).filter(|word| is_narrow(&word.to_string()));
        let texts: Vec<_> = names.iter().map(|name| name.unraw().to_string()).collect();
        let fields = self.variants.iter().map(|variant| {
            let fields = variant.fields.iter().map(|(member, _)| member_name(member));
            quote!(&[#(#fields),*])
        });
        let variants = quote!(variants: const {
            #(#[repr(#integer)])* enum RestrictAmpTag { #(#names #values),* }
            &[#(__amp::Variant { name: #texts, fields: #fields, discriminant: RestrictAmpTag::#names as i128 }),*]
        });
        let arms = quote!(#(Self::#names { .. } => #texts),*);
        let scrutinee = self.scrutinee();
        (variants, quote!(fn restrict_amp_variant(&self) -> &'static str { match #scrutinee { #arms } }))
    }

    /// Says whether the type's `Clone` is amp code, from its own and its fields'. Each field's outcome is a parameter of
    /// the impl, since a public type's impl may not name a private type.
    fn clone_checked(&self) -> TokenStream {
        let mut generics = self.generics.clone();
        let mut outcome = quote!(<Self as __amp::Marked>::OwnClone);
        for (k, ty) in self.doubtful_types().into_iter().rev().enumerate() {
            let parameter = format_ident!("RestrictAmpOutcome{k}");
            generics.params.push(parse_quote!(#parameter: __amp::CloneOutcome));
            let predicate = parse_quote!(for<'amp_field> #ty: __amp::CloneChecked<Outcome = #parameter>);
            generics.make_where_clause().predicates.push(predicate);
            outcome = quote!(<#parameter as __amp::CloneOutcome>::Or<#outcome>);
        }
        let name = self.name;
        let (_, arguments, _) = self.generics.split_for_impl();
        let (parameters, _, clause) = generics.split_for_impl();
        quote!(impl #parameters __amp::CloneChecked for #name #arguments #clause { type Outcome = #outcome; })
    }
}
