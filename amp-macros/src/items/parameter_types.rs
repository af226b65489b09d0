//! The rule that a restricted function takes only device types, whether or not a kernel calls it.

use amp_check::spelling::SCALARS;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{FnArg, Signature, Type};

use crate::lower::HOST_TYPES;
use crate::tokens::{self, Extent};

/// Statements that compile only if each type is a device type. What a generic parameter stands for
/// is checked where its value is made or captured. `outer` lists those of the enclosing item.
pub fn checks(signature: &Signature, outer: &[Ident]) -> TokenStream {
    let own = format_ident!("Self");
    let generic = outer.iter().chain(tokens::parameter_names(&signature.generics)).chain([&own]).collect();
    let mut finder = Finder { generic, checks: TokenStream::new() };
    for input in &signature.inputs {
        if let FnArg::Typed(parameter) = input {
            finder.visit_type(&parameter.ty);
        }
    }
    finder.checks
}

struct Finder<'a> {
    generic: Vec<&'a Ident>,
    checks: TokenStream,
}

impl Visit<'_> for Finder<'_> {
    fn visit_type(&mut self, ty: &Type) {
        let path = match ty {
            Type::Path(path) => path,
            Type::ImplTrait(_) => return,
            _ => return visit::visit_type(self, ty),
        };
        let is_named =
            |names: &[&str]| path.path.segments.last().is_some_and(|last| names.iter().any(|it| last.ident == it));
        let is_open = tokens::mentions(ty.to_token_stream(), &self.generic) && !is_named(&HOST_TYPES);
        if !is_open && !is_named(&SCALARS) && !tokens::mentions(quote!(#ty), &[&format_ident!("impl")]) {
            let extent = Extent::of(ty);
            let verdict = extent.call("itself", quote!((&&&&__amp::slot::<#ty, ()>()).parameter()));
            self.checks.extend(quote_spanned!(extent.last=> #verdict.check();));
        }
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}
}
