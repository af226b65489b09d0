//! Types, as far as one file's text shows them.

use std::collections::HashMap;
use std::fmt;

use amp_check::spelling::is_primitive;
use amp_check::syntax::type_name;
use serde::{Serialize, Serializer};
use syn::{GenericArgument, Generics, PathArguments, ReturnType, Type, TypeParamBound, WherePredicate};

use super::modes::Modes;
use crate::source::{last_name, text};

/// The traits of std and of restrict-amp that make a type `Copy`.
const IMPLY_COPY: [&str; 3] = ["Copy", "Element", "Number"];
/// Common traits that don't. Any other might, through its supertraits.
const IMPLY_NOTHING: [&str; 9] = ["Clone", "Debug", "Default", "Fn", "FnMut", "FnOnce", "Send", "Sized", "Sync"];

#[derive(Clone, Default)]
pub enum Ty {
    #[default]
    Unknown,
    /// A primitive type, or `{integer}` or `{float}` for a literal that rustc has yet to settle.
    Scalar(String),
    /// A type by its last name, with its arguments. A constant argument is a name too.
    Named(String, Vec<Ty>),
    Reference {
        mutable: bool,
        target: Box<Ty>,
    },
    Tuple(Vec<Ty>),
    /// A fixed array, or a slice if it has no length.
    Array(Box<Ty>, Option<String>),
    /// A generic parameter, an `impl Trait` or a closure: known only by what it can do.
    Opaque {
        name: String,
        is_copy: Option<bool>,
        call: Option<Box<Callable>>,
    },
}

#[derive(Clone)]
pub struct Callable {
    /// How a call takes the callee: borrowed for `Fn`, and so on.
    pub receiver: Modes,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

/// What `Self` and each generic parameter stand for.
#[derive(Clone, Default)]
pub struct Parameters(pub HashMap<String, Ty>);

impl Ty {
    pub fn scalar(name: &str) -> Self {
        Self::Scalar(name.to_owned())
    }

    pub fn unit() -> Self {
        Self::Tuple(Vec::new())
    }

    pub fn reference(self, mutable: bool) -> Self {
        Self::Reference { mutable, target: Box::new(self) }
    }

    /// The type behind any references.
    pub fn peeled(&self) -> &Self {
        if let Self::Reference { target, .. } = self { target.peeled() } else { self }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name, _) | Self::Scalar(name) = self { Some(name) } else { None }
    }

    /// The first argument, if it is a type with one of these names: the `T` of `Option<T>`.
    pub fn argument_of(&self, names: &[&str]) -> Self {
        let Self::Named(name, arguments) = self else { return Self::Unknown };
        arguments.first().filter(|_| names.contains(&&**name)).cloned().unwrap_or_default()
    }

    /// The element of a fixed array, a slice, or one of these containers.
    pub fn element(&self, containers: &[&str]) -> Self {
        if let Self::Array(element, _) = self { (**element).clone() } else { self.argument_of(containers) }
    }

    pub fn callable(&self) -> Option<&Callable> {
        if let Self::Opaque { call, .. } = self.peeled() { call.as_deref() } else { None }
    }

    pub fn is_exact(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Scalar(name) => !name.starts_with('{'),
            Self::Named(_, parts) | Self::Tuple(parts) => parts.iter().all(Self::is_exact),
            Self::Reference { target: part, .. } | Self::Array(part, _) => part.is_exact(),
            Self::Opaque { .. } => true,
        }
    }

    /// The better known of two descriptions of one type.
    pub fn or(self, other: Self) -> Self {
        if self.is_exact() || !other.is_exact() && !matches!(self, Self::Unknown) { self } else { other }
    }

    /// Itself, or unknown if it is too big to be worth showing: `let a = (a, a)` doubles it each time.
    pub fn bounded(self) -> Self {
        if self.to_string().len() > 400 { Self::Unknown } else { self }
    }
}

impl Parameters {
    /// These and an item's own, as its body sees them.
    pub fn with(&self, generics: &Generics) -> Self {
        let mut all = self.clone();
        // The first round gives each a name, which the bounds in the second may mention.
        for parameter in generics.type_params().chain(generics.type_params()) {
            let ty = all.opaque(parameter.ident.to_string(), bounds(parameter, generics));
            all.0.insert(parameter.ident.to_string(), ty);
        }
        all
    }

    /// These and an item's own, as a caller sees them: rustc infers the item's, and we don't.
    pub fn without(&self, generics: &Generics) -> Self {
        Self(self.0.clone().into_iter().chain(names(generics).map(|name| (name, Ty::Unknown))).collect())
    }

    /// What its bounds ask of an argument whose type is one of the callee's generic parameters.
    pub fn bound(&self, ty: &Type, generics: &Generics) -> Option<Ty> {
        let parameter = generics.type_params().find(|parameter| type_name(ty) == Some(&parameter.ident))?;
        Some(self.opaque(parameter.ident.to_string(), bounds(parameter, generics)))
    }

    pub fn read(&self, ty: &Type) -> Ty {
        match ty {
            Type::Paren(inner) => self.read(&inner.elem),
            Type::Reference(reference) => self.read(&reference.elem).reference(reference.mutability.is_some()),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|part| self.read(part)).collect()),
            Type::Array(array) => Ty::Array(Box::new(self.read(&array.elem)), Some(text(&array.len))),
            Type::Slice(slice) => Ty::Array(Box::new(self.read(&slice.elem)), None),
            Type::ImplTrait(opaque) => self.opaque(text(ty), opaque.bounds.iter()),
            Type::TraitObject(object) => self.opaque(text(ty), object.bounds.iter()),
            Type::FnPtr(_) | Type::Ptr(_) => Ty::Opaque { name: text(ty), is_copy: Some(true), call: None },
            Type::Path(path) if path.qself.is_none() => self.path(path.path.segments.iter()),
            _ => Ty::Unknown,
        }
    }

    pub fn result(&self, output: &ReturnType) -> Ty {
        if let ReturnType::Type(_, ty) = output { self.read(ty) } else { Ty::unit() }
    }

    pub fn path<'a>(&self, segments: impl Iterator<Item = &'a syn::PathSegment>) -> Ty {
        let segments: Vec<_> = segments.collect();
        let (Some(first), Some(last)) = (segments.first(), segments.last()) else { return Ty::Unknown };
        if let Some(parameter) = self.0.get(&first.ident.to_string()) {
            return if segments.len() == 1 { parameter.clone() } else { Ty::Unknown };
        }
        if is_primitive(&last.ident) {
            return Ty::Scalar(last.ident.to_string());
        }
        let arguments = match &last.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        let arguments = arguments.into_iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(self.read(ty)),
            GenericArgument::Const(value) => Some(Ty::Named(text(value), Vec::new())),
            _ => None,
        });
        Ty::Named(last.ident.to_string(), arguments.collect())
    }

    fn opaque<'a>(&self, name: String, bounds: impl Iterator<Item = &'a TypeParamBound>) -> Ty {
        let traits: Vec<_> = bounds
            .filter_map(|bound| if let TypeParamBound::Trait(bound) = bound { Some(&bound.path) } else { None })
            .collect();
        let is_among = |list: &[&str], path| list.contains(&&*last_name(path));
        let is_copy = if traits.iter().any(|path| is_among(&IMPLY_COPY, path)) {
            Some(true)
        } else {
            traits.iter().all(|path| is_among(&IMPLY_NOTHING, path)).then_some(false)
        };
        Ty::Opaque { name, is_copy, call: traits.iter().find_map(|path| self.callable(path)).map(Box::new) }
    }

    fn callable(&self, bound: &syn::Path) -> Option<Callable> {
        let mode = Modes::ANY.iter().find(|mode| mode.closure_trait() == last_name(bound))?;
        let PathArguments::Parenthesized(signature) = &bound.segments.last()?.arguments else { return None };
        let parameters = signature.inputs.iter().map(|input| self.read(&input.ty)).collect();
        Some(Callable { receiver: mode.into(), parameters, result: self.result(&signature.output) })
    }
}

/// The type and constant parameters.
pub fn names(generics: &Generics) -> impl Iterator<Item = String> {
    let types = generics.type_params().map(|parameter| &parameter.ident);
    types.chain(generics.const_params().map(|parameter| &parameter.ident)).map(ToString::to_string)
}

fn bounds<'a>(parameter: &'a syn::TypeParam, generics: &'a Generics) -> impl Iterator<Item = &'a TypeParamBound> {
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let more = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(on) if type_name(&on.bounded_ty) == Some(&parameter.ident) => Some(&on.bounds),
        _ => None,
    });
    parameter.bounds.iter().chain(more.flatten())
}

impl fmt::Display for Ty {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Unknown => write!(formatter, "_"),
            Self::Named(name, arguments) if !arguments.is_empty() => write!(formatter, "{name}<{}>", list(arguments)),
            Self::Scalar(name) | Self::Named(name, _) | Self::Opaque { name, .. } => write!(formatter, "{name}"),
            Self::Reference { mutable, target } => write!(formatter, "&{}{target}", if *mutable { "mut " } else { "" }),
            Self::Tuple(parts) => write!(formatter, "({}{})", list(parts), if parts.len() == 1 { "," } else { "" }),
            Self::Array(element, Some(length)) => write!(formatter, "[{element}; {length}]"),
            Self::Array(element, None) => write!(formatter, "[{element}]"),
        }
    }
}

impl Serialize for Ty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
