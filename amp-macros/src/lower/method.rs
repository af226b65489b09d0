//! Method calls.
//!
//! The twin finds a method's sibling as rustc finds the method. But an unmarked method has no
//! sibling, so the search could pass one that rustc stops at. Three checks catch that: a marker must
//! be found before the receiver's own type is left, an impl checks for inherent methods
//! (`items/hiding.rs`), and no *rival* may take the receiver in a form that rustc tries earlier.

use amp_check::{Variable, std_methods};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Lowered, Lowering};
use crate::tokens::{self, Extent, line, private, sibling_name};

/// A call to check for rivals.
pub(super) struct RivalCheck {
    /// The receiver, if it is a variable.
    variable: Option<Variable>,
    method: Ident,
    /// Holds how the method takes its receiver.
    slot: Ident,
    /// The fact with the receiver's type.
    ty: u32,
}

impl Lowering<'_> {
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Lowered {
        let (Lowered { tree, twin: receiver }, (trees, twins)) = (self.expr(&call.receiver), self.list(&call.args));
        let (method, extent, turbofish) = (&call.method, Extent::of(call), &call.turbofish);
        let name = method.unraw().to_string();
        let (place, span) = (private("receiver", 0), method.span());
        let mut probed = quote_spanned!(span=> (&&&&__amp::slot_of(#place)).shared());
        let mut passed = quote_spanned!(span=> &*(#place));
        if std_methods::exists(&name) {
            [probed, passed] = [probed, passed].map(|it| quote_spanned!(span=> &__amp::inherent_first(#it)));
        }
        // A variable's methods are the same wherever it is used.
        let variable = self.analysis.name(amp_check::spelling::bare(&call.receiver)).map(|it| it.variable);
        let is_known = |known: &RivalCheck| variable.is_some() && known.variable == variable && known.method == *method;
        let (ty, noting) = match self.rivals.iter().find(|known| is_known(known)) {
            Some(known) => (known.ty, None),
            None => {
                let (ty, slot) = self.simple_fact(Extent::of(method), "base_type");
                self.rivals.push(RivalCheck { variable, method: method.clone(), slot: slot.clone(), ty });
                (ty, Some(quote!(.noting(#slot, #place))))
            }
        };
        self.methods.insert(name, method.clone());
        let (fact, slot) = self.method_fact(Extent::of(method), None);
        let (marker, sibling, line) = (tokens::marker_name(method), sibling_name(method), line(method.span()));
        let taking = self.taken_receiver(&call.receiver).map(|slot| quote!(.taking(#slot)));
        let checked =
            quote_spanned!(span=> { let #place = &(#receiver); (*#probed).#marker() #taking #noting.pass(#passed) });
        let found = quote_spanned!(span=> (*#checked).#sibling #turbofish);
        let sibling = quote_spanned!(extent.last=> #found(#(#twins),*));
        Lowered {
            tree: quote!(E::MethodCall(#fact, &#tree, #ty, &[#(#trees),*], #line)),
            twin: extent.call("call", quote!(#slot, #sibling)),
        }
    }

    /// Statements that compile only if no method has a rival. A rival makes the call of our own ambiguous.
    pub(super) fn rival_checks(&self) -> Option<TokenStream> {
        let (names, forms): (Vec<&Ident>, _) = (self.methods.values().collect(), [0, 1, 2].map(|k| private("form", k)));
        let checks = self.rivals.iter().map(|RivalCheck { method, slot, .. }| {
            quote_spanned!(method.span()=> { let (#(#forms),*) = (&&#slot).earlier_receivers(NoForm); #(let __amp::Absent = #forms.#method();)* })
        });
        let imports = &self.imports;
        let checks = quote! {
            struct NoForm;
            impl NoForm { #(fn #names(self) -> __amp::Absent { __amp::any() })* }
            trait AMP0010_AnotherMethodHasThisName: ::core::marker::Sized { #(fn #names(self) -> __amp::Absent { __amp::any() })* }
            impl<T> AMP0010_AnotherMethodHasThisName for T {}
            __amp::never();
            #(#checks)*
        };
        let checks = imports.iter().rfold(checks, |inner, import| quote!(#import { #inner }));
        (!names.is_empty()).then(|| quote!(if false { #checks }))
    }
}
