//! Specifiers: where code may run.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Attribute, Expr, Meta};

use crate::catalogue::SPECIFIER;
use crate::syntax::{attributes_named, is_among, last_name};

/// Where code may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Restriction {
    /// On the host only, as unmarked code.
    #[default]
    Cpu,
    /// In kernels only.
    Amp,
    /// In both.
    Dual,
}

const FIX: &str = "write `#[restrict(amp)]`, `#[restrict(cpu, amp)]` or `#[restrict(cpu)]`";

impl Restriction {
    /// Parses what stands between the parentheses. `whole` is blamed if that is nothing.
    pub fn parse(list: TokenStream, whole: impl ToTokens) -> syn::Result<Self> {
        let mut set = None;
        for (position, token) in list.into_iter().enumerate() {
            let target = match (position % 2, &token, &*token.to_string()) {
                (0, _, "cpu") => Self::Cpu,
                (0, _, "amp") => Self::Amp,
                (1, TokenTree::Punct(_), ",") => continue,
                (_, _, text) => {
                    return Err(SPECIFIER.error(&token, format!("unexpected `{text}` in a restriction"), FIX));
                }
            };
            set = Some(target.union(set));
        }
        set.ok_or_else(|| SPECIFIER.error(whole, "this restriction is empty", FIX))
    }

    /// Removes an item's `#[restrict]` attributes, and returns what they add up to.
    pub fn take(attributes: &mut Vec<Attribute>) -> syn::Result<Option<Self>> {
        let specifiers: Vec<_> = attributes.extract_if(.., |attribute| is_specifier(attribute)).collect();
        specifiers.iter().try_fold(None, |set, attribute| {
            let list = if let Meta::List(list) = &attribute.meta { list.tokens.clone() } else { TokenStream::new() };
            Ok(Some(Self::parse(list, attribute)?.union(set)))
        })
    }

    /// What these attributes add up to, if they have a well-formed specifier.
    pub fn written(attributes: &[Attribute]) -> Option<Self> {
        Self::take(&mut attributes.to_vec()).ok().flatten()
    }

    /// Whether an expression in amp code is host code all the same: a `const` block or a `#[restrict(cpu)]` closure.
    pub fn is_host_code(expr: &Expr) -> bool {
        match expr {
            Expr::Closure(closure) => Self::written(&closure.attrs) == Some(Self::Cpu),
            _ => matches!(expr, Expr::Const(_)),
        }
    }

    /// Allows whatever either allows.
    pub fn union(self, other: Option<Self>) -> Self {
        if other.is_none_or(|other| other == self) { self } else { Self::Dual }
    }

    /// What stands between the parentheses.
    pub fn list(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Amp => "amp",
            Self::Dual => "cpu, amp",
        }
    }

    /// Whether kernels may run the code.
    pub fn has_amp(self) -> bool {
        self != Self::Cpu
    }
}

impl ToTokens for Restriction {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.list().parse::<TokenStream>());
    }
}

/// Whether an attribute is `#[restrict]`.
pub fn is_specifier(attribute: &Attribute) -> bool {
    last_name(attribute.path()) == "restrict"
}

/// Whether these are the attributes of a test or a benchmark.
pub(crate) fn is_test(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| is_among(last_name(attribute.path()), &["test", "bench"]))
}

/// Whether these attributes have a `#[cfg(test)]`.
pub fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes_named(attributes, "cfg").any(|it| it.meta.require_list().is_ok_and(|it| it.tokens.to_string() == "test"))
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn order_and_repeats_mean_nothing() {
        let parse = |list| Restriction::parse(list, quote!(restrict)).ok();
        assert_eq!(parse(quote!(amp, cpu)), Some(Restriction::Dual));
        assert_eq!(parse(quote!(amp, amp,)), Some(Restriction::Amp));
        assert_eq!(parse(quote!(cpu)), Some(Restriction::Cpu));
        for malformed in [quote!(), quote!(gpu), quote!(cpu amp), quote!(, amp)] {
            assert_eq!(parse(malformed), None);
        }
    }
}
