//! What a path's spelling suggests. rustc verifies each guess, so a wrong one fails to compile.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Ident, Type};

/// The primitive types that kernels have.
pub const SCALARS: [&str; 5] = ["bool", "i32", "u32", "usize", "f32"];
/// The primitive types that kernels lack.
pub(crate) const OTHER_PRIMITIVES: [&str; 12] =
    ["i8", "i16", "i64", "i128", "isize", "u8", "u16", "u64", "u128", "f64", "char", "str"];

/// What the path in a call names, unless it is a variable.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A free function.
    Function,
    /// `drop` or `mem::drop`.
    Drop,
    /// `mem::forget`.
    Forget,
    /// A tuple struct.
    Constructor,
    /// A function of a type or a trait, whose last name is given if it has one.
    Associated(Option<Ident>),
}

impl Callee {
    /// Classifies a path.
    pub fn of(callee: &ExprPath) -> Self {
        let mut names = callee.path.segments.iter().rev().map(|segment| &segment.ident);
        match (names.next(), names.next(), &callee.qself) {
            (_, None, Some(qself)) => Self::Associated(type_name(&qself.ty).cloned()),
            (Some(last), parent, None) if last == "drop" && parent.is_none_or(|parent| parent == "mem") => Self::Drop,
            (Some(last), Some(parent), None) if last == "forget" && parent == "mem" => Self::Forget,
            (Some(last), _, None) if is_capitalised(last) => Self::Constructor,
            (_, Some(parent), qself) if qself.is_some() || is_capitalised(parent) || is_primitive(parent) => {
                Self::Associated(Some(parent.clone()))
            }
            _ => Self::Function,
        }
    }
}

/// Whether a name is written as those of types and constants are.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a name is that of a primitive type.
pub fn is_primitive(name: &Ident) -> bool {
    SCALARS.iter().chain(&OTHER_PRIMITIVES).any(|primitive| name == primitive)
}

/// The last name in a type that is a plain path.
pub fn type_name(ty: &Type) -> Option<&Ident> {
    match ty {
        Type::Group(group) => type_name(&group.elem),
        Type::Paren(paren) => type_name(&paren.elem),
        Type::Path(path) if path.qself.is_none() => path.path.segments.last().map(|last| &last.ident),
        _ => None,
    }
}

/// An expression without its parentheses, visible or not.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expr,
    }
}

/// The name that an expression consists of, if it could be a variable's.
pub fn lone_name(expr: &Expr) -> Option<&Ident> {
    match expr {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident().filter(|name| *name != "Self"),
        _ => None,
    }
}

/// The functions that a macro declares, if it is `overload!`.
pub fn overloaded_names(call: &syn::Macro) -> Option<Vec<Ident>> {
    let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
    let names = tokens.windows(2).filter_map(|pair| match pair {
        [TokenTree::Ident(keyword), TokenTree::Ident(name)] if keyword == "fn" => Some(name.clone()),
        _ => None,
    });
    (call.path.segments.last()?.ident == "overload").then(|| names.collect())
}

/// A field's name as the compiler knows it.
pub fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.unraw().to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}
