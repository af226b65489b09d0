//! Small questions about syn's trees.

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, Ident, Item, Member, Path, Token, Type, UseTree};

/// Parses one `T` after another, to the end of the input.
pub fn parse_all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

/// Whether a name is one of these.
pub fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.iter().any(|other| name == other)
}

/// The `c` of `a::b::c`.
pub fn last_name(path: &Path) -> &Ident {
    &path.segments.last().expect("a path has a segment").ident
}

/// The `b` of `a::b::c`.
pub fn parent_name(path: &Path) -> Option<&Ident> {
    path.segments.iter().nth_back(1).map(|parent| &parent.ident)
}

/// The last name in a type that is a plain path.
pub fn type_name(ty: &Type) -> Option<&Ident> {
    match ungrouped(ty) {
        Type::Paren(paren) => type_name(&paren.elem),
        Type::Path(path) if path.qself.is_none() => Some(last_name(&path.path)),
        _ => None,
    }
}

/// A type without the invisible parentheses that `macro_rules!` puts round a `$ty`.
pub fn ungrouped(ty: &Type) -> &Type {
    if let Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

/// Whether a type, or any type inside it, passes the test.
pub fn has_part(ty: &Type, test: fn(&Type) -> bool) -> bool {
    struct Search(fn(&Type) -> bool, bool);
    impl Visit<'_> for Search {
        fn visit_type(&mut self, ty: &Type) {
            self.1 |= self.0(ty);
            visit::visit_type(self, ty);
        }
    }
    let mut search = Search(test, false);
    search.visit_type(ty);
    search.1
}

/// Whether a type has an `impl Trait` in it.
pub fn is_opaque(ty: &Type) -> bool {
    has_part(ty, |part| matches!(part, Type::ImplTrait(_)))
}

/// A field's name as the compiler knows it.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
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

/// Whether an operator is `==`, `<` or the like.
pub fn is_comparison(op: BinOp) -> bool {
    matches!(op, BinOp::Eq(_) | BinOp::Ne(_) | BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_))
}

/// Whether an operator is `+=` or the like.
pub fn is_compound_assignment(op: BinOp) -> bool {
    use BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// The attributes with this name.
pub fn attributes_named<'a>(attributes: &'a [Attribute], name: &str) -> impl Iterator<Item = &'a Attribute> {
    attributes.iter().filter(move |attribute| attribute.path().is_ident(name))
}

/// Whether any attribute has this name.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes_named(attributes, name).next().is_some()
}

/// The traits that these attributes derive.
pub fn derives(attributes: &[Attribute]) -> impl Iterator<Item = Path> {
    let lists = attributes_named(attributes, "derive");
    lists.flat_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)).flatten()
}

/// The attributes of an item, if it is of a kind that `#[restrict]` goes on.
pub fn markable_attributes(item: &mut Item) -> Option<&mut Vec<Attribute>> {
    match item {
        Item::Fn(item) => Some(&mut item.attrs),
        Item::Struct(item) => Some(&mut item.attrs),
        Item::Enum(item) => Some(&mut item.attrs),
        Item::Impl(item) => Some(&mut item.attrs),
        Item::Trait(item) => Some(&mut item.attrs),
        Item::Mod(item) if item.content.is_some() => Some(&mut item.attrs),
        _ => None,
    }
}

/// As [`markable_attributes`], to read.
pub fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Fn(syn::ItemFn { attrs, .. })
        | Item::Struct(syn::ItemStruct { attrs, .. })
        | Item::Enum(syn::ItemEnum { attrs, .. })
        | Item::Impl(syn::ItemImpl { attrs, .. })
        | Item::Trait(syn::ItemTrait { attrs, .. })
        | Item::Mod(syn::ItemMod { attrs, .. }) => attrs,
        _ => &[],
    }
}

/// Each name that a `use` declares, and its path.
pub(crate) fn imported_names(tree: &UseTree) -> Vec<(Ident, Path)> {
    imports(tree, &[]).into_iter().filter_map(|(name, path)| Some((name?, path))).collect()
}

/// The path before each `*` of a `use`.
pub(crate) fn glob_paths(tree: &UseTree) -> Vec<Path> {
    imports(tree, &[]).into_iter().filter(|(name, _)| name.is_none()).map(|(_, path)| path).collect()
}

fn imports(tree: &UseTree, parents: &[&Ident]) -> Vec<(Option<Ident>, Path)> {
    let (own, alias) = match tree {
        UseTree::Path(path) => return imports(&path.tree, &[parents, &[&path.ident]].concat()),
        UseTree::Group(group) => return group.items.iter().flat_map(|tree| imports(tree, parents)).collect(),
        UseTree::Name(it) => (Some(&it.ident), None),
        UseTree::Rename(it) => (Some(&it.ident), Some(&it.rename)),
        UseTree::Glob(_) => (None, None),
    };
    let names: Vec<_> = parents.iter().copied().chain(own.filter(|name| *name != "self")).collect();
    let Some(last) = names.last() else { return Vec::new() };
    let segments = names.iter().map(|name| syn::PathSegment::from((*name).clone())).collect();
    vec![(own.map(|_| alias.unwrap_or(last).clone()), Path { leading_colon: None, segments })]
}

/// Whether the function has type or constant parameters, named or not.
pub fn is_generic(signature: &syn::Signature) -> bool {
    signature.generics.params.iter().any(|it| !matches!(it, syn::GenericParam::Lifetime(_)))
        || signature.inputs.iter().any(|input| matches!(input, syn::FnArg::Typed(typed) if is_opaque(&typed.ty)))
}

/// Whether any of these names stands among the tokens, at any depth.
pub fn mentions<T: ?Sized>(tokens: TokenStream, names: &[&T]) -> bool
where
    Ident: PartialEq<T>,
{
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => names.iter().any(|other| name == **other),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}
