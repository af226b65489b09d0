//! Names, paths and spans that all generated code shares.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Expr;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};

/// The path of the library, by the name that the user's manifest gives it.
pub fn library_path() -> TokenStream {
    match crate_name("restrict-amp") {
        Ok(FoundCrate::Name(name)) if name != "restrict_amp" => {
            let name = format_ident!("{name}");
            quote!(::#name)
        }
        _ => quote!(::amp),
    }
}

/// The path of what generated code calls. Bodies import it as `__amp`.
pub fn support() -> TokenStream {
    let library = library_path();
    quote!(#library::support)
}

/// Silences lints in generated copies of the user's code, so that each shows once.
pub fn quiet() -> TokenStream {
    quote!(#[allow(warnings, unused, nonstandard_style, deprecated, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)])
}

/// The attributes of an item that only generated code uses.
pub fn hidden() -> TokenStream {
    let quiet = quiet();
    quote!(#[doc(hidden)] #quiet)
}

/// A local of ours, which the user's code can't name.
pub fn private(name: &str, number: usize) -> Ident {
    Ident::new(&format!("{name}{number}"), Span::mixed_site())
}

/// The function with the same signature that describes this one.
pub fn sibling_name(name: &Ident) -> Ident {
    format_ident!("restrict_amp_{}", name.unraw(), span = name.span())
}

/// The method whose presence shows that this method has a sibling.
pub fn marker_name(name: &Ident) -> Ident {
    format_ident!("has_restrict_amp_{}", name.unraw(), span = name.span())
}

/// The constant whose presence shows that this inherent function is marked.
pub fn inherent_mark_name(name: &Ident) -> Ident {
    format_ident!("is_restrict_amp_{}", name.unraw(), span = name.span())
}

/// A number for a name, the same in every build.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The first and last token of some of the user's code. Errors in what we put there point at it.
#[derive(Clone, Copy)]
pub struct Extent {
    pub first: Span,
    pub last: Span,
}

impl Extent {
    pub fn of(code: impl ToTokens) -> Self {
        let mut spans = code.into_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Self { first, last: spans.last().unwrap_or(first) }
    }

    /// `__amp::function(arguments)`.
    pub fn call(self, function: &str, arguments: TokenStream) -> TokenStream {
        let function = Ident::new(function, self.first);
        let mut call = quote_spanned!(self.first=> __amp::#function);
        call.extend(quote_spanned!(self.last=> (#arguments)));
        call
    }

    /// The value, shielded from the type that its context expects, which would otherwise fill its slot.
    pub fn shielded(self, value: TokenStream) -> TokenStream {
        let mut field = quote_spanned!(self.first=> (#value,));
        let first = syn::Index { index: 0, span: self.last };
        field.extend(quote_spanned!(self.last=> .#first));
        field
    }
}

/// The line that a panic at this token would report.
pub fn line(span: Span) -> TokenStream {
    quote_spanned!(span=> ::core::line!())
}

/// An expression that reports errors, and has a type that causes no more.
pub fn error_expression(errors: &syn::Error) -> TokenStream {
    let errors = errors.to_compile_error();
    quote!({ #errors })
}

/// Unwraps each `$block` of a `macro_rules!` that another statement follows, where syn would want a `;`, and each
/// `$stmt` that is a `let`, which syn would take for an expression.
pub fn unwrap_blocks(tokens: TokenStream) -> TokenStream {
    let (mut output, mut tokens) = (Vec::new(), tokens.into_iter().peekable());
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = &token else {
            output.push(token);
            continue;
        };
        let mut inside: Vec<_> = unwrap_blocks(group.stream()).into_iter().collect();
        let starts_statement = match tokens.peek() {
            Some(TokenTree::Ident(next)) => next != "as",
            Some(TokenTree::Group(next)) => matches!(next.delimiter(), Delimiter::Brace | Delimiter::None),
            _ => false,
        };
        if let (Delimiter::None, true, [TokenTree::Group(block)]) =
            (group.delimiter(), starts_statement, &mut inside[..])
            && block.delimiter() == Delimiter::Brace
        {
            // As a macro's own braces, they are not linted as needless.
            block.set_span(Span::call_site().located_at(block.span()));
            output.extend(inside);
        } else if group.delimiter() == Delimiter::None
            && matches!(inside.first(), Some(TokenTree::Ident(it)) if it == "let")
        {
            let ends = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ';');
            inside.pop_if(|last| ends(last));
            tokens.next_if(ends);
            output.extend(inside.into_iter().chain(quote!(;)));
        } else {
            let mut rebuilt = Group::new(group.delimiter(), inside.into_iter().collect());
            rebuilt.set_span(group.span());
            output.push(rebuilt.into());
        }
    }
    output.into_iter().collect()
}

/// Puts parentheses round each `$expr` of a `macro_rules!` that an operator could split: rustc
/// ignores the invisible ones in a procedural macro's output.
pub struct KeepPrecedence;

impl VisitMut for KeepPrecedence {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let Expr::Group(group) = expr else { return };
        let is_open = matches!(
            *group.expr,
            Expr::Assign(_)
                | Expr::Binary(_)
                | Expr::Break(_)
                | Expr::Cast(_)
                | Expr::Closure(_)
                | Expr::Range(_)
                | Expr::Reference(_)
                | Expr::Return(_)
                | Expr::Unary(_)
        );
        if is_open {
            // As a macro's own parentheses, they are not linted as needless.
            let paren_token = syn::token::Paren(Span::call_site().located_at(group.group_token.span));
            let inner = std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER));
            *expr = Expr::Paren(syn::ExprParen { attrs: std::mem::take(&mut group.attrs), paren_token, expr: inner });
        }
    }
}

/// The tokens, with each name passed through `change`.
pub fn map_names(tokens: TokenStream, change: &impl Fn(Ident) -> Ident) -> TokenStream {
    let each = |token| match token {
        TokenTree::Ident(name) => TokenTree::Ident(change(name)),
        TokenTree::Group(group) => {
            let mut changed = Group::new(group.delimiter(), map_names(group.stream(), change));
            changed.set_span(group.span());
            changed.into()
        }
        other => other,
    };
    tokens.into_iter().map(each).collect()
}

/// Statements that compile only if these names are std's macros: any other makes them ambiguous.
pub fn confirm_std(names: &[Ident]) -> Option<TokenStream> {
    // The attribute `cfg` makes every import of that name ambiguous, so that macro is called as written.
    let imported = names.iter().filter(|name| *name != "cfg");
    (!names.is_empty()).then(|| quote!({ use __amp::std_names::*; #({ use #imported as _; })* }))
}

/// Which of the things with one name are meant.
#[derive(PartialEq)]
pub enum Namespaces {
    /// A module or a trait, whose name a variable may have too.
    Types,
    All,
}

/// An item that compiles only if a path leads to the thing of std's that has its last name.
pub fn confirm_std_path(path: &syn::Path, namespaces: Namespaces) -> TokenStream {
    let (path, support, quiet) = (without_arguments(path), support(), quiet());
    let Some(name) = path.segments.last().map(|last| &last.ident) else { return TokenStream::new() };
    let import = |from: &dyn ToTokens, to: &dyn ToTokens| match namespaces {
        Namespaces::Types => quote!(use #from::{self as #to};),
        Namespaces::All => quote!(use #from as #to;),
    };
    if path.get_ident().is_some() {
        let either = import(name, &quote!(_));
        return quote!(#quiet const _: () = { use #support::std_names::*; { #either } };);
    }
    // Under its own name it would clash with any namesake in scope, as `ops::Index` does with a `struct Index`.
    let alias = format_ident!("std_{name}", span = name.span());
    let (named, of_std) = (import(&path, &alias), import(&quote!(#support::std_names::#name), &alias));
    let either = import(&alias, &quote!(_));
    quote!(#quiet const _: () = { #named mod __amp_std { pub #of_std } { use __amp_std::*; { #either } } };)
}

pub fn without_arguments(path: &syn::Path) -> syn::Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path
}

/// The path without its last name.
pub fn parent_of(path: &syn::Path) -> syn::Path {
    let segments = path.segments.iter().take(path.segments.len().saturating_sub(1)).cloned().collect();
    syn::Path { leading_colon: path.leading_colon, segments }
}

/// Whether any of these names appears in the tokens.
pub fn mentions(tokens: TokenStream, names: &[&Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => names.contains(&&name),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}

/// The names of the type and constant parameters.
pub fn parameter_names(generics: &syn::Generics) -> Vec<&Ident> {
    let names = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(syn::TypeParam { ident, .. })
        | syn::GenericParam::Const(syn::ConstParam { ident, .. }) => Some(ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    names.collect()
}
