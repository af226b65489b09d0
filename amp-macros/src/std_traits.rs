//! The traits of std that amp code has. Each has a mirror in the library, which `items/mirror.rs` explains.

use amp_check::std_methods::{BACKWARD_OVERRIDES, ITERATOR_OVERRIDES};

const OPERATORS: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// A trait of std that has a mirror, apart from the binary operators.
pub struct Mirrored {
    name: &'static str,
    /// The methods that an impl may have.
    methods: &'static str,
    /// What amp code can call by name, and so what an inherent method could hide. Those after the `/` are generic.
    pub callable: &'static str,
}

const ITERATOR_METHODS: &str = "\
    next / all any by_ref chain cloned cmp copied count cycle enumerate eq filter filter_map find find_map flat_map \
    flatten fold for_each fuse ge gt inspect into_iter is_sorted is_sorted_by is_sorted_by_key last le lt map \
    map_while max max_by max_by_key min min_by min_by_key ne nth partial_cmp peekable position product reduce rev \
    rposition scan size_hint skip skip_while step_by sum take take_while try_fold try_for_each zip";

const MIRRORED: &[Mirrored] = &[
    Mirrored { name: "Neg", methods: "neg", callable: "" },
    Mirrored { name: "Not", methods: "not", callable: "" },
    Mirrored { name: "Clone", methods: "clone clone_from", callable: "clone clone_from" },
    Mirrored { name: "Default", methods: "default", callable: "default" },
    Mirrored { name: "Drop", methods: "drop", callable: "" },
    Mirrored { name: "PartialEq", methods: "eq ne", callable: "" },
    Mirrored { name: "PartialOrd", methods: "partial_cmp lt le gt ge", callable: "/ partial_cmp lt le gt ge" },
    Mirrored { name: "Ord", methods: "cmp min max clamp", callable: "cmp min max clamp" },
    Mirrored { name: "From", methods: "from", callable: "/ from" },
    Mirrored { name: "TryFrom", methods: "try_from", callable: "/ try_from" },
    Mirrored { name: "Into", methods: "into", callable: "" },
    Mirrored { name: "AsRef", methods: "as_ref", callable: "/ as_ref" },
    Mirrored { name: "AsMut", methods: "as_mut", callable: "/ as_mut" },
    Mirrored { name: "Index", methods: "index", callable: "" },
    Mirrored { name: "IndexMut", methods: "index_mut", callable: "" },
    Mirrored { name: "Deref", methods: "deref", callable: "" },
    Mirrored { name: "DerefMut", methods: "deref_mut", callable: "" },
    Mirrored { name: "Iterator", methods: ITERATOR_OVERRIDES, callable: ITERATOR_METHODS },
    Mirrored {
        name: "DoubleEndedIterator",
        methods: BACKWARD_OVERRIDES,
        callable: "next_back / nth_back rfind rfold try_rfold",
    },
    Mirrored { name: "ExactSizeIterator", methods: "len", callable: "len" },
    Mirrored { name: "IntoIterator", methods: "into_iter", callable: "into_iter" },
    Mirrored { name: "Sum", methods: "sum", callable: "" },
    Mirrored { name: "Product", methods: "product", callable: "" },
];

/// The names before and after any `/`.
pub fn split(names: &str) -> [Vec<&str>; 2] {
    <[_; 2]>::from(names.split_once('/').unwrap_or((names, ""))).map(|names| names.split_whitespace().collect())
}

pub fn mirrored(name: &str) -> Option<&'static Mirrored> {
    MIRRORED.iter().find(|known| known.name == name)
}

/// Whether a user's type can implement this trait of std for amp code.
pub fn is_implementable(name: &str) -> bool {
    mirrored(name).is_some() || OPERATORS.contains(&name.strip_suffix("Assign").unwrap_or(name))
}

/// Whether a marked impl of this trait may have the method. If not, amp code would call std's default in its place.
pub fn may_define(name: &str, method: &str) -> bool {
    mirrored(name).is_none_or(|known| known.methods.split_whitespace().any(|it| it == method))
}

/// The method of an operator's trait: `add_assign` for `AddAssign`. `PartialEq` has `ne` too.
pub fn operator_method(name: &str) -> Option<String> {
    let (operator, suffix) = name.strip_suffix("Assign").map_or((name, ""), |operator| (operator, "_assign"));
    match name {
        "PartialEq" => Some("eq".into()),
        _ if OPERATORS.contains(&operator) || matches!(name, "Neg" | "Not") => Some(operator.to_lowercase() + suffix),
        _ => None,
    }
}

/// Where the trait is that has a method of this name, if it is a generic one of std's.
pub enum ByName {
    /// In the prelude.
    Prelude,
    /// In `ops`, and the method has this many arguments.
    Operator(usize),
}

impl ByName {
    pub fn of(method: &str) -> Option<Self> {
        let operator = method.strip_suffix("_assign").unwrap_or(method);
        match method {
            "eq" | "ne" | "lt" | "le" | "gt" | "ge" | "partial_cmp" | "as_ref" | "as_mut" => Some(Self::Prelude),
            "neg" | "not" => Some(Self::Operator(0)),
            _ => OPERATORS.iter().any(|name| name.to_lowercase() == operator).then_some(Self::Operator(1)),
        }
    }
}

/// The mirror through which a function of this trait is called by its path, as in `Ord::cmp(a, b)`.
pub fn mirror_for_calls(name: &str, function: &str) -> Option<syn::Ident> {
    let is_callable = mirrored(name).is_some_and(|known| !known.callable.is_empty());
    // A type of the user's may be called `Add`.
    let is_operator =
        operator_method(name).is_some_and(|method| method == function || method == "eq" && function == "ne");
    (is_callable || is_operator || matches!(name, "Into" | "TryInto")).then(|| quote::format_ident!("{name}Mirror"))
}

/// Whether such a trait has a type parameter.
pub fn has_parameter(name: &str) -> bool {
    operator_method(name).is_some() && !matches!(name, "Neg" | "Not")
        || ["From", "Into", "TryFrom", "TryInto", "PartialOrd", "AsRef", "AsMut"].contains(&name)
}
