//! What a path's spelling suggests. rustc verifies each guess, so a wrong one fails to compile.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Ident, Path, Type};

/// The primitive types that kernels have.
pub const SCALARS: [&str; 14] =
    ["bool", "char", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f32", "f64"];
/// The primitive types that kernels lack.
pub(crate) const OTHER_PRIMITIVES: [&str; 3] = ["i128", "u128", "str"];

/// The free functions of std that the library has, by module.
const STD_FUNCTIONS: [(&str, &[&str]); 6] = [
    ("array", &["from_fn"]),
    ("char", &["from_u32", "from_digit"]),
    ("cmp", &["min", "max"]),
    ("convert", &["identity"]),
    ("iter", &["empty", "from_fn", "once", "repeat", "repeat_n", "successors", "zip"]),
    ("mem", &["replace", "swap", "take"]),
];

/// What the path in a call names, unless it is a variable.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A free function.
    Function,
    /// `drop` or `mem::drop`.
    Drop,
    /// `mem::forget`.
    Forget,
    /// One of the other functions of std that the library has: its module, and its name.
    Std(Ident, Ident),
    /// `size_of::<T>()` or `align_of::<T>()`, which is a constant.
    Constant,
    /// A tuple struct or a variant.
    Constructor,
    /// A function of a type or a trait, whose last name is given if it has one.
    Associated(Option<Ident>),
}

impl Callee {
    /// Classifies a path.
    pub fn of(callee: &ExprPath) -> Self {
        let mut names = callee.path.segments.iter().rev().map(|segment| &segment.ident);
        match (names.next(), names.next(), &callee.qself) {
            (Some(last), None, Some(qself)) if !is_capitalised(last) => Self::Associated(type_name(&qself.ty).cloned()),
            (Some(last), parent, None) if last == "drop" && parent.is_none_or(|parent| parent == "mem") => Self::Drop,
            (Some(last), Some(parent), None) if last == "forget" && parent == "mem" => Self::Forget,
            (Some(last), Some(parent), None) if is_std_function(&callee.path) => {
                Self::Std(parent.clone(), last.clone())
            }
            (Some(last), _, None) if (last == "size_of" || last == "align_of") && has_arguments(&callee.path) => {
                Self::Constant
            }
            (Some(last), _, _) if is_capitalised(last) => Self::Constructor,
            (_, Some(parent), qself) if qself.is_some() || is_capitalised(parent) || is_primitive(parent) => {
                Self::Associated(Some(parent.clone()))
            }
            // `half` spells its type as a primitive.
            (_, Some(parent), _) if parent == "f16" => Self::Associated(Some(parent.clone())),
            _ => Self::Function,
        }
    }
}

fn is_std_function(path: &Path) -> bool {
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    match names[..] {
        // `char::from_u32` is the type's own.
        ["char", _] => false,
        [module, name] | ["std" | "core", module, name] => {
            STD_FUNCTIONS.iter().any(|(known, functions)| *known == module && functions.contains(&name))
        }
        _ => false,
    }
}

fn has_arguments(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| !last.arguments.is_none())
}

/// Whether a path in a pattern is spelt as a variant or a unit struct is, and not as a constant.
pub fn is_variant(path: &Path) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (Some(last), is_in_type) = (names.next(), names.next().is_some_and(is_capitalised)) else { return false };
    let text = last.unraw().to_string();
    let has_lowercase = text.contains(char::is_lowercase);
    if is_in_type {
        has_lowercase || text.chars().filter(|c| !c.is_numeric()).count() == 1
    } else {
        has_lowercase && is_capitalised(last)
    }
}

/// Whether a name is that of one of the prelude's variants.
pub fn is_prelude_variant(name: &Ident) -> bool {
    ["None", "Some", "Ok", "Err"].iter().any(|variant| name == variant)
}

/// The message of an `expect`: the one string that amp code may pass.
pub fn message(call: &syn::ExprMethodCall) -> Option<&Expr> {
    let text = call.args.first().filter(|text| call.args.len() == 1 && crate::desugar::Format::is_text(text));
    text.filter(|_| call.method == "expect" || call.method == "expect_err")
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
