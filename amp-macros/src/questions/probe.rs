//! Chooses between two lists of items by whether a macro exists, which Rust has no way to ask.
//!
//! An import of a name that only a function has imports no macro. So after `use name as cfg_select`, a call of
//! `cfg_select!` reaches the macro `name` if there is one, and else std's. A *marker* takes the arm that std's does not.
//! That call is in a module of its own, which only the definition of a macro can leave.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::tokens::{self, HIDDEN};

pub enum Test<'a> {
    /// Whether a marker with this name is defined earlier, in this module or one around it.
    Marker(&'a Ident),
    /// Whether a crate exports a marker with this name.
    ExportedMarker(&'a Ident, &'a Ident),
    /// As `Marker`, for any macro. That is not called.
    InScope(&'a Ident),
}

/// The definition of a marker.
pub fn marker(name: &Ident) -> TokenStream {
    quote!(macro_rules! #name { (any() => { $($first:tt)* } $($rest:tt)*) => { $($first)* }; })
}

#[derive(Default)]
pub struct Prober(u32);

impl Prober {
    pub fn fresh_name(&mut self) -> Ident {
        self.0 += 1;
        format_ident!("restrict_amp_{:x}_{}", tokens::fingerprint(&format!("{:?}", Span::call_site())), self.0)
    }

    /// Items that expand to `yes` if the test holds, and else to `no`.
    pub fn branch(&mut self, test: Test, yes: TokenStream, no: TokenStream) -> TokenStream {
        let name = self.fresh_name();
        let definition = self.define(
            test,
            quote!(macro_rules! #name { ({ $($yes:tt)* } $no:tt) => { $($yes)* }; }),
            quote!(macro_rules! #name { ($yes:tt { $($no:tt)* }) => { $($no)* }; }),
        );
        quote!(#definition #name! { { #yes } { #no } })
    }

    /// As [`Self::branch`], for definitions of macros.
    pub fn define(&mut self, test: Test, yes: TokenStream, no: TokenStream) -> TokenStream {
        // With a prelude, rustc would wait for every macro in the crate's root before it gave up on a name.
        let (modules, first, second) = match test {
            Test::Marker(name) => {
                (quote!(#[no_implicit_prelude] mod outer { pub fn #name() {} pub(crate) use #name as found; }), yes, no)
            }
            Test::ExportedMarker(root, name) => {
                let root = Ident::new(&root.to_string(), root.span().resolved_at(Span::call_site()));
                (
                    quote!(mod inner { pub use ::#root::*; pub fn #name() {} } mod outer { pub(crate) use super::inner::#name as found; }),
                    yes,
                    no,
                )
            }
            // A private import hides the marker from the outer glob, if it imports a macro.
            Test::InScope(name) => {
                let mut name = name.clone();
                name.set_span(Span::call_site());
                let marker = marker(&format_ident!("restrict_amp_absent"));
                let modules = quote! {
                    mod absent { #marker pub(crate) use restrict_amp_absent as found; pub struct found {} }
                    #[no_implicit_prelude]
                    mod inner { pub(crate) use super::absent::*; fn #name() {} use #name as found; }
                    mod outer { pub(crate) use super::inner::*; }
                };
                (modules, no, yes)
            }
        };
        let name = self.fresh_name();
        quote! {
            #HIDDEN #[macro_use]
            mod #name {
                #modules
                use self::outer::found as cfg_select;
                cfg_select! {
                    any() => { #first }
                    _ => { #second }
                }
            }
        }
    }
}
