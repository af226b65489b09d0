//! What a path's spelling suggests. rustc verifies each guess, so a wrong one fails to compile.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Ident, Path};

use crate::syntax::{bare, is_among, last_name, parent_name, type_name};

/// The primitive types that kernels have.
pub const SCALARS: [&str; 16] = [
    "bool", "char", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32",
    "f64",
];

/// Types of std that only the host has. They get our error in place of rustc's, if rustc agrees that they are std's.
pub const HOST_TYPES: [&str; 9] = ["Vec", "String", "Box", "Rc", "Arc", "Cell", "RefCell", "HashMap", "Instant"];

/// A free function of std that the library has.
#[derive(Clone, Copy)]
pub struct StdFunction {
    /// The module that it is in.
    pub module: &'static str,
    /// Its name there.
    pub name: &'static str,
    /// Generic arguments that give some one instance of it.
    pub instance: &'static str,
}

/// Each is `module::name`, and the rest of the path of an instance.
const STD_FUNCTIONS: &[&str] = &[
    "array::from_fn::<(), 0, fn(_)>",
    "array::repeat::<(), 0>",
    "char::from_digit",
    "char::from_u32",
    "char::from_u32_unchecked",
    "cmp::max::<()>",
    "cmp::max_by::<(), fn(&(), &()) -> _>",
    "cmp::max_by_key::<(), fn(&()), ()>",
    "cmp::min::<()>",
    "cmp::min_by::<(), fn(&(), &()) -> _>",
    "cmp::min_by_key::<(), fn(&()), ()>",
    "convert::identity::<()>",
    "hint::assert_unchecked",
    "hint::black_box::<()>",
    "hint::cold_path",
    "hint::select_unpredictable::<()>",
    "hint::spin_loop",
    "iter::chain::<[(); 0], [(); 0]>",
    "iter::empty::<()>",
    "iter::from_fn::<(), fn() -> _>",
    "iter::once::<()>",
    "iter::once_with::<(), fn()>",
    "iter::repeat::<()>",
    "iter::repeat_n::<()>",
    "iter::repeat_with::<(), fn()>",
    "iter::successors::<(), fn(&()) -> _>",
    "iter::zip::<[(); 0], [(); 0]>",
    "mem::align_of::<()>",
    "mem::drop::<()>",
    "mem::forget::<()>",
    "mem::needs_drop::<()>",
    "mem::replace::<()>",
    "mem::size_of::<()>",
    "mem::size_of_val::<()>",
    "mem::swap::<()>",
    "mem::take::<()>",
    "slice::from_mut::<()>",
    "slice::from_ref::<()>",
];

impl StdFunction {
    /// Those that have this name.
    pub fn named(name: &Ident) -> impl Iterator<Item = Self> {
        let wanted = name.unraw().to_string();
        STD_FUNCTIONS.iter().filter_map(move |path| {
            let (module, rest) = path.split_once("::")?;
            let (name, instance) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
            (name == wanted).then_some(Self { module, name, instance })
        })
    }
}

/// What the path in a call names, unless it is a variable.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A free function.
    Function,
    /// `drop` or `mem::drop`.
    Drop,
    /// `mem::forget`.
    Forget,
    /// `hint::unreachable_unchecked`, which never returns.
    Unreachable,
    /// `transmute` or `mem::transmute`.
    Transmute,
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
        let last = last_name(&callee.path);
        let has_arguments = callee.path.segments.last().is_some_and(|last| !last.arguments.is_none());
        // `respelling.rs` writes `::<>` after a function that is known to be one, and `r#name::<>` for a tuple struct.
        let arguments = callee.path.segments.last().map(|last| &last.arguments);
        let is_known = matches!(arguments, Some(syn::PathArguments::AngleBracketed(list)) if list.args.is_empty());
        match (parent_name(&callee.path), &callee.qself) {
            _ if is_known && *last != last.unraw() && !is_capitalised(last) => Self::Constructor,
            (Some(parent), None) if is_known && is_primitive(parent) && !is_capitalised(last) => Self::Function,
            (Some(parent), None) if is_primitive(parent) && !is_capitalised(last) && is_in_module(&callee.path) => {
                Self::Function
            }
            (None, Some(qself)) if is_known || !is_capitalised(last) => Self::Associated(type_name(&qself.ty).cloned()),
            (parent, None) if last == "drop" && parent.is_none_or(|parent| parent == "mem") => Self::Drop,
            (Some(parent), None) if last == "forget" && parent == "mem" => Self::Forget,
            (parent, None) if last == "transmute" && !is_known && parent.is_none_or(|it| it == "mem") => {
                Self::Transmute
            }
            (_, None) if is_among(last, &["size_of", "align_of"]) && has_arguments => Self::Constant,
            (_, None) if last == "unreachable_unchecked" => Self::Unreachable,
            (Some(parent), None) if is_std_function(&callee.path) => Self::Std(parent.clone(), last.clone()),
            _ if is_capitalised(last) && !is_known => Self::Constructor,
            // `half` spells its types as primitives.
            (Some(parent), qself)
                if qself.is_some()
                    || is_capitalised(parent)
                    || is_primitive(parent)
                    || is_among(parent, &["f16", "bf16"]) =>
            {
                Self::Associated(Some(parent.clone()))
            }
            _ => Self::Function,
        }
    }
}

/// Whether a path's last two names follow that of a module of the user's, as in `super::u64::invert`.
fn is_in_module(path: &Path) -> bool {
    path.segments.iter().nth_back(2).is_some_and(|it| !is_among(&it.ident, &["std", "core", "primitive"]))
}

/// Whether a path is spelt as `mem::swap` or `std::mem::swap` is. `companion.rs` in the macros finds other spellings.
fn is_std_function(path: &Path) -> bool {
    let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    match names[..] {
        // `char::from_u32` is the type's own, and users often have a module `slice`.
        ["char", _] | [.., "slice", _] => false,
        [module, _] | ["std" | "core", module, _] => StdFunction::named(last_name(path)).any(|it| it.module == module),
        _ => false,
    }
}

/// Whether a path in a pattern is spelt as a variant or a unit struct is, and not as a constant.
pub fn is_variant(path: &Path) -> bool {
    let last = last_name(path);
    let text = last.unraw().to_string();
    let has_lowercase = text.contains(char::is_lowercase);
    if parent_name(path).is_some_and(is_capitalised) {
        has_lowercase || text.chars().filter(|c| !c.is_numeric()).count() == 1
    } else {
        has_lowercase && is_capitalised(last)
    }
}

/// Whether an expression is constant text, which a format or an `expect` may take.
pub fn is_text(expr: &Expr) -> bool {
    const MACROS: [&str; 6] = ["file", "line", "column", "stringify", "concat", "module_path"];
    match bare(expr) {
        Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Str(_)),
        Expr::Macro(call) => is_among(last_name(&call.mac.path), &MACROS),
        _ => false,
    }
}

/// Whether a call is such as `.expect("text")`: one of the few methods to which amp code may pass a string.
pub(crate) fn takes_message(call: &syn::ExprMethodCall) -> bool {
    is_among(&call.method, &["expect", "expect_err", "ok_or"]) && call.args.len() == 1 && is_text(&call.args[0])
}

/// What stands between a macro's name and the number of its relay, which `expand/forwarding.rs` explains.
pub(crate) const RELAY: &str = "_restrict_amp_relay_";

/// The name of the macro that the user called.
pub(crate) fn called_name(name: &Ident) -> Ident {
    name.to_string().split_once(RELAY).map_or_else(|| name.clone(), |(own, _)| Ident::new(own, name.span()))
}

/// Whether a name is written as those of types and constants are.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// Whether a name is that of a primitive type.
pub fn is_primitive(name: &Ident) -> bool {
    is_among(name, &SCALARS) || name == "str"
}

/// The functions that a macro declares, if it is `overload!`.
pub(crate) fn overloaded_names(call: &syn::Macro) -> Option<Vec<Ident>> {
    let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
    let names = tokens.windows(2).filter_map(|pair| match pair {
        [TokenTree::Ident(keyword), TokenTree::Ident(name)] if keyword == "fn" => Some(name.clone()),
        _ => None,
    });
    (last_name(&call.path) == "overload").then(|| names.collect())
}
