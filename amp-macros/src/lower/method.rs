//! Method calls.
//!
//! For `v.norm()` the twin calls `v._amp_norm()`, so rustc finds the sibling as it finds the method. But an
//! unmarked method has no sibling, so that search could go past a method at which the real one stops. Three checks
//! catch that:
//!
//! - The twin first calls the *marker* `_mkr_norm`. A last resort has that name on every type at which
//!   lookup should end, and its result gives the error.
//! - An impl of a trait checks that no inherent method hides its own (`items/hiding.rs`).
//! - No other `norm` may take the receiver in a form that rustc tries first, such as `self` before `&self`.

use amp_check::syntax::{bare, is_among};
use amp_check::{Author, Variable, std_methods};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::{Lowered, Lowering, tree};
use crate::library_methods;
use crate::std_traits::ByName;
use crate::tokens::{self, Spans, private, sibling_name};

/// Methods that are often called on the wrong type, and that get advice of their own.
const OF_ATOMICS: [&str; 7] =
    ["fetch_add", "fetch_sub", "fetch_and", "fetch_or", "fetch_xor", "fetch_min", "fetch_max"];
const OF_TILES: [&str; 3] = ["barrier", "tile_static", "tile_view"];

/// The receiver of a call.
pub(super) struct Receiver {
    variable: Option<Variable>,
    method: Ident,
    /// Holds how the method takes it.
    slot: Ident,
    /// The fact with its type.
    ty: u32,
}

impl Lowering<'_> {
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Lowered {
        let syn::ExprMethodCall { method, turbofish, args, .. } = call;
        let Lowered { tree, twin: receiver } = self.expr(&call.receiver);
        let (trees, twins) = self.list(args);
        let span = method.span();
        let is_trusted = self.author == Author::Library && ByName::of(&method.to_string()).is_none();
        let (ty, receiver) =
            if is_trusted { self.trusted_receiver(method, receiver) } else { self.checked_receiver(call, receiver) };
        let (fact, slot) = self.method_fact(Spans::of(method), None);
        let sibling = sibling_name(method);
        let found = quote_spanned!(span=> (*#receiver).#sibling #turbofish);
        let at = Spans::of(call);
        let mut twin = at.result(&slot, quote_spanned!(at.last=> #found(#(#twins),*)));
        if is_among(method, &["tile_static", "tile_view", "tile_scratch"]) {
            let (_, slot) = self.fact(|slot| {
                let check = Spans::of(method).check(quote!((&&&#slot).tile_contents()));
                quote!({ #check __amp::Fact::Plain })
            });
            twin = at.call("tie", quote!(#slot, #twin));
        }
        Lowered { tree: tree!(MethodCall, fact, tree, ty, trees, self.line(span)), twin }
    }

    /// As [`Self::checked_receiver`], for the library. It sees none of the user's methods, and every user compiles it.
    fn trusted_receiver(&mut self, method: &Ident, twin: TokenStream) -> (u32, TokenStream) {
        let (ty, slot) = self.simple_fact("type_of");
        (ty, self.own_first(method, quote!(__amp::at(#slot, &(#twin)))))
    }

    /// The fact with the receiver's type, and a reference to what has the sibling.
    fn checked_receiver(&mut self, call: &syn::ExprMethodCall, twin: TokenStream) -> (u32, TokenStream) {
        let method = &call.method;
        let name = method.unraw().to_string();
        let span = method.span();
        let place = private("receiver", 0);
        let probed = self.own_first(method, quote_spanned!(span=> (&&&&__amp::slot_of(#place)).shared()));
        let passed = self.own_first(method, quote_spanned!(span=> &*(#place)));
        // A variable's methods are the same wherever it is used.
        let variable = self.analysis.name(bare(&call.receiver)).map(|it| it.variable);
        let is_known = |known: &Receiver| variable.is_some() && known.variable == variable && known.method == *method;
        let (ty, noting) = match self.receivers.iter().find(|known| is_known(known)) {
            Some(known) => (known.ty, None),
            None => {
                let (ty, slot) = self.simple_fact("base_type");
                self.receivers.push(Receiver { variable, method: method.clone(), slot: slot.clone(), ty });
                (ty, Some(quote!(.noting(#slot, #place))))
            }
        };
        let by_name = ByName::of(&name);
        let pass = match by_name {
            None => quote_spanned!(span=> pass(#passed)),
            Some(ByName::Prelude) => quote_spanned!(span=> pass_by_name(#passed, __amp::InPrelude)),
            Some(ByName::Operator(arity)) => {
                let operands = (0..arity).map(|_| quote!(__amp::InScope));
                quote_spanned!(span=> pass_by_name(#passed, __amp::InScope.#method(#(#operands),*)))
            }
        };
        let marker = tokens::marker_name(method);
        let taking = self.taken_receiver(&call.receiver).map(|slot| quote!(.taking(#slot)));
        // A capture may be an array, which derefs to a slice. Anything else seldom does, and a second search takes time.
        let may_deref = self.is_captured(&call.receiver) || std_methods::is_host_code(&name);
        let checked = if may_deref && by_name.is_none() && name != "clone" {
            let first = private("marker", 0);
            let again = quote_spanned!(span=> (*(*#first.beyond()).#marker().pass(&#first)));
            quote_spanned!(span=> let #first = (*#probed).#marker(); #again #taking #noting.#pass)
        } else {
            quote_spanned!(span=> (*#probed).#marker() #taking #noting.#pass)
        };
        self.methods.insert(name, method.clone());
        (ty, quote_spanned!(span=> { let #place = &(#twin); #checked }))
    }

    /// A reference to a receiver, on which the library's inherent method of this name comes before any trait's.
    fn own_first(&self, method: &Ident, reference: TokenStream) -> TokenStream {
        let name = method.unraw().to_string();
        match std_methods::exists(&name) || self.author == Author::User && library_methods::comes_first(&name) {
            true => quote_spanned!(method.span()=> &__amp::inherent_first(#reference)),
            false => reference,
        }
    }

    /// The items that give a marker to each method which the twin calls, in case no marked method has that name.
    pub(super) fn last_resort(&self) -> Option<TokenStream> {
        let markers = self.methods.values().map(tokens::marker_name);
        let names = self.methods.values().map(|method| match method {
            _ if is_among(method, &OF_ATOMICS) => quote!(__amp::OfAtomic),
            _ if is_among(method, &OF_TILES) => quote!(__amp::OfTiledIndex),
            _ if method == "clone" => quote!(__amp::OfClone),
            _ => tokens::named(method),
        });
        (!self.methods.is_empty()).then(|| {
            quote! {
                trait RestrictAmpLastResort { #(fn #markers(&mut self) -> __amp::UnmarkedMethod<Self, #names> { __amp::any() })* }
                impl<T: ?::core::marker::Sized + __amp::Leaf> RestrictAmpLastResort for T {}
            }
        })
    }

    /// Calls each method on the forms of its receiver that rustc tries first. A blanket trait has the method for all of
    /// them, so any other makes the call ambiguous.
    pub(super) fn receiver_checks(&self) -> Option<TokenStream> {
        let names: Vec<_> = self.methods.values().collect();
        let forms = [0, 1, 2].map(|k| private("form", k));
        let checks = self.receivers.iter().map(|Receiver { method, slot, .. }| {
            quote_spanned!(method.span()=> { let (#(#forms),*) = (&&#slot).earlier_receivers(NoForm); #(let _: __amp::Absent = #forms.#method();)* })
        });
        let checks = quote! {
            struct NoForm;
            impl NoForm { #(fn #names(self) -> __amp::Absent { __amp::any() })* }
            trait IgnoreThisHint: ::core::marker::Sized { #(fn #names(self) -> __amp::Absent { __amp::any() })* }
            // rustc shows the parameter's name for an ambiguity. For a misspelt method, it offers to import the trait.
            impl<AMP0010_AnotherMethodHasThisName> IgnoreThisHint for AMP0010_AnotherMethodHasThisName {}
            __amp::never();
            #(#checks)*
        };
        #[cfg(feature = "glam")]
        let checks = {
            let swizzles = self.receivers.iter().filter_map(|it| crate::swizzles::check(&it.method, &it.slot));
            quote!(#(#swizzles)* { #checks })
        };
        let checks = self.imports.iter().rfold(checks, |inner, import| quote!(#import { #inner }));
        (!names.is_empty()).then(|| quote!(if false { #checks }))
    }
}
