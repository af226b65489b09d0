//! Copies what an `amp!` closure takes from outside.
//!
//! The macro can't tell whether a name is data, an `amp!` closure, a function or a constant. So an autoref probe turns
//! the name's type into a *kind*: a value whose methods do what that sort of capture needs. For `gain`, roughly:
//!
//! ```text
//! let kind = (&&&&&slot_of(&gain)).data();
//! kind.check();                          // an error if it is not a device type
//! let (sent, kept) = kind.keep(&gain);   // one copy for launches to read, and one for the native closure
//! ```

use amp_check::spelling::is_capitalised;
use amp_check::{Analysis, Capture};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use crate::tokens::{QUIET, Spans, private, private_names};
use crate::{bounds, companion};

/// Statements that declare the `kind`, `sent`, `kept` and [`slots`] of each capture, and check it.
pub fn declare(analysis: &Analysis, moves: bool) -> TokenStream {
    let all = &analysis.captures;
    let each = all.iter().enumerate().map(|(k, capture)| {
        // `move` checks the whole variable, once, even where rustc captures some of its fields.
        let Capture { root, fields, .. } = capture;
        let check = if !moves || fields.is_empty() {
            Some(Spans::of(capture).check(private("kind", k)))
        } else {
            let is_first = !all[..k].iter().any(|other| other.root == *root && !other.fields.is_empty());
            is_first.then(|| Spans::of(root).check(quote!((&&&&&__amp::slot_of(&#root)).data())))
        };
        declare_one(k, capture, check)
    });
    let by_value = by_value_checks(all).map(|checks| quote!(#QUIET #checks));
    quote!(#(#each)* #by_value)
}

/// The slots with the type of a capture and the type of its kind.
pub fn slots(k: usize) -> [Ident; 2] {
    [private("capture_type", k), private("kind_type", k)]
}

/// `check` is for a capture that is not called.
fn declare_one(k: usize, capture: &Capture, check: Option<TokenStream>) -> TokenStream {
    private_names!(capture_type, kind, kind_type, sent, kept; k);
    let at = Spans::of(capture);
    let mention = at.call("at", quote!(*#capture_type, &#capture));
    let probe = match capture.arity {
        Some(arity) => callee_kind(capture, arity, &mention),
        None => data_kind(capture, &mention),
    };
    let check = check.filter(|_| capture.arity.is_none());
    let reader = capture.arity.map(|_| quote_spanned!(at.first=> || __amp::bits(&#capture))).into_iter();
    let reading = is_capitalised(&capture.root).then(|| quote!(let _reading = __amp::ReadingConstant::begin();));
    let derefs = (!capture.fields.is_empty()).then(|| note_derefs(k, capture));
    quote!(#QUIET let (#kind, #sent, #kept, #capture_type, #kind_type) = {
        #reading
        let #capture_type = &const { __amp::slot() };
        let #kind_type = &const { __amp::slot() };
        let #kind = __amp::tie(*#kind_type, #probe);
        #check
        let (#sent, #kept) = #kind.keep(#mention #(, #reader)*);
        #derefs
        (#kind, #sent, #kept, #capture_type, #kind_type)
    };)
}

/// The kind of a name that is called. A variable that holds a closure wins over a function's companion.
fn callee_kind(capture: &Capture, arity: usize, mention: &TokenStream) -> TokenStream {
    let at = Spans::of(capture);
    let companion = companion::of_mention(&capture.root.clone().into(), arity, quote!(__amp::slot_of(#mention)));
    let stand_in = companion::stand_in(arity);
    let probe = quote!((&&__amp::called::<__amp::#stand_in, _, _>(#mention, #companion)).resolve_callee());
    at.call("callee", at.locate(probe))
}

/// The kind of any other name. What is not data may still be a constant slice, or a marked function passed by name.
fn data_kind(capture: &Capture, mention: &TokenStream) -> TokenStream {
    let at = Spans::of(capture);
    let slot = at.call("slot_of", mention);
    let as_data = quote_spanned!(at.last=> (&&&&&#slot).data());
    if is_capitalised(&capture.root) {
        return quote!((&&__amp::with_companion(#as_data, ())).reconsider().unchanged());
    }
    if !(capture.may_be_function && capture.may_be_closure) {
        return as_data;
    }
    let [name, named] = [0, 1].map(|k| private("mention", k));
    let companion = companion::of_mention(&capture.root.clone().into(), 0, &name);
    quote!({
        let #name = __amp::slot_of(#mention);
        let #named = || (&&__amp::with_companion(#as_data, #companion)).reconsider().named(#name);
        #named().accept(#name, #named().pointer(), || #named().by_name())
    })
}

/// Statements that record in the type of `kept` whether a path such as `grid.cells` passes through a custom `Deref`.
fn note_derefs(k: usize, capture: &Capture) -> TokenStream {
    private_names!(capture_type, kept; k);
    private_names!(deref);
    let Capture { root, fields, .. } = capture;
    let found = (0..fields.len()).fold(quote!(__amp::slot::<(), ()>()), |so_far, len| {
        let fields = &fields[..len];
        let prefix = quote!(__amp::both(__amp::slot_of(&#root #(.#fields)*), #so_far));
        // Three pointers are enough for a `&mut MutexGuard<Box<T>>`.
        quote!((&&(&&(&&(&&#prefix).skip_plain_pointer()).skip_plain_pointer()).skip_plain_pointer()).custom_deref())
    });
    let constant_check = is_capitalised(root)
        .then(|| quote!(__amp::expect_static((&&*#capture_type).is_array_holder(), &#capture, &#capture);));
    quote! {
        #constant_check
        let #deref = __amp::slot();
        if false {
            __amp::never();
            [#deref, #found];
        }
        let #kept = (&&__amp::both(__amp::slot_of(&#kept), #deref)).apply_deref(#kept);
    }
}

/// Checks each variable that is moved, once.
fn by_value_checks(all: &[Capture]) -> Option<TokenStream> {
    let is_moved = |capture: &Capture| capture.is_moved && capture.arity.is_none();
    let variables = all.iter().enumerate().filter_map(|(k, capture @ Capture { root, fields, .. })| {
        private_names!(capture_type; k);
        let is_first = !all[..k].iter().any(|other| is_moved(other) && other.root == *root);
        let slot = if fields.is_empty() { quote!((*#capture_type)) } else { quote!(__amp::slot_of(&#root)) };
        (is_moved(capture) && is_first).then(|| (Spans::of(root), slot))
    });
    bounds::by_value(super::ORIGIN, variables)
}
