//! The rule that a restricted function takes only device types, whether or not a kernel calls it.

use amp_check::spelling::{HOST_TYPES, SCALARS};
use amp_check::syntax::{is_among, is_opaque, last_name};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::{self, Visit};
use syn::{Signature, Type};

use crate::tokens::{self, Spans};

/// Statements that compile only if each type is a device type. What a generic parameter stands for
/// is checked where its value is made or captured. `outer` lists those of the enclosing item.
pub fn checks(signature: &Signature, outer: &[Ident]) -> TokenStream {
    let own = format_ident!("Self");
    let generic = outer.iter().chain(tokens::parameter_names(&signature.generics)).chain([&own]).collect();
    let mut finder = Finder { generic, checks: TokenStream::new() };
    super::signature::input_types(signature).for_each(|ty| finder.visit_type(ty));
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
        let name = last_name(&path.path);
        let is_open = tokens::mentions(ty.to_token_stream(), &self.generic) && !is_among(name, &HOST_TYPES);
        if !is_open && !is_among(name, &SCALARS) && !is_opaque(ty) {
            self.checks.extend(Spans::of(ty).check(quote!((&&&&__amp::slot::<#ty, ()>()).parameter())));
        }
    }

    fn visit_expr(&mut self, _: &syn::Expr) {}
}
