//! `amp!`, which emits its closure four times. Roughly, `amp!(|i| y[i] = gain * x[i])` becomes:
//!
//! ```text
//! let (sent0, kept0) = kind0.keep(&gain);   // and so for `x` and `y`
//! let guard = |i| y[i] = gain * x[i];
//! let native = move |i| { let capture0 = kept0.lend(); ..; (*capture2)[i] = *capture0 * (*capture1)[i] };
//! let describer = { if false { twin } move || written(&TREE, facts) };
//! Lambda::new(native, (sent0, (sent1, (sent2, ()))), describer, guard)
//! ```
//!
//! The *guard* is the closure as the user wrote it, and never runs. It makes the borrow checker apply the usual rules
//! to the captures, and holds their borrows for as long as the `Lambda` lives. That makes it sound for the *native*
//! closure, which the CPU accelerator calls from many threads, to use bitwise copies of them.
//! [`crate::lower`] explains the twin and the tree.

mod captures;

use amp_check::catalogue::{Errors, SPECIFIER};
use amp_check::input::{self, KeepPrecedence};
use amp_check::syntax::{bare, has_part};
use amp_check::{Analysis, Author, Checked, Restriction};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprClosure, Pat, Type};

use crate::lower::{Description, Header, Lowering};
use crate::native::{self, Version};
use crate::positions;
use crate::tokens::{QUIET, Spans, private, private_names};

const ORIGIN: &str = "has restrict(amp) from this `amp!`";

/// The input is the library's path, a comma and the closure.
pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut input = input.into_iter();
    let library = input.next();
    let parser = |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<Option<syn::Token![,]>>()?).0);
    let mut parsed = input::parse(parser, input.skip(1).collect())?;
    KeepPrecedence.visit_expr_mut(&mut parsed);
    let Expr::Closure(closure) = bare(&parsed) else {
        return Err(SPECIFIER.error(&parsed, "`amp!` takes a closure", "write `amp!(|i| ..)`"));
    };
    let mut errors = Errors::default();
    let checked = amp_check::check_closure(closure, &mut errors);
    let errors = errors.into_tokens();
    let Some(Checked { body: closure, analysis }) = &checked else { return Ok(quote!({ #errors })) };
    Ok(Kernel { closure, analysis }.assemble(library, errors))
}

struct Kernel<'a> {
    closure: &'a ExprClosure,
    analysis: &'a Analysis,
}

impl Kernel<'_> {
    fn assemble(&self, library: Option<TokenTree>, errors: TokenStream) -> TokenStream {
        private_names!(arguments, guard, native, result, describer);
        let label = syn::Lifetime::new("'closure", Span::mixed_site());
        let parameter_slots = self.parameter_slots(&label);
        let captures = captures::declare(self.analysis, self.closure.capture.is_some());
        let hints = positions::hints(self.closure, self.analysis);
        let owned_slots = self.closure.capture.map(|_| self.owned_slots());
        let guard_closure = self.guard();
        let native_closure = self.native();
        let description = self.description();
        let sent = (0..self.analysis.captures.len()).map(|k| private("sent", k));
        let sent = sent.rfold(quote!(()), |rest, first| quote!((#first, #rest)));
        let shared_guard = Spans::of(self.closure).call("shared_by_threads", quote!(#arguments, #guard));
        let globs = crate::globs::for_captures(self.analysis);
        let block = quote!(#label: {
            #errors
            #QUIET use #library::support::{self as __amp, probes::*};
            #parameter_slots
            #captures
            #hints
            #owned_slots
            let #guard = #guard_closure;
            #QUIET let #native = #native_closure;
            // Only the native closure meets the caller, so the other copies take their result type from it.
            let #result = __amp::slot();
            #QUIET if false {
                __amp::never();
                __amp::tie(#result, __amp::conjure(__amp::result_of(#arguments, &#native)));
                (&&&&&__amp::both(#result, __amp::result_of(#arguments, &#guard))).agreement();
            }
            #QUIET let #describer = #description;
            // SAFETY: the guard borrows or owns all that the captures were copied from.
            unsafe { __amp::Lambda::new(#arguments, #native, #sent, #describer, #shared_guard) }
        });
        if globs.is_empty() { block } else { quote!({ #globs #block }) }
    }

    /// `name0`, `name1` and so on: one for each parameter.
    fn for_parameters(&self, name: &str) -> Vec<Ident> {
        (0..self.closure.inputs.len()).map(|k| private(name, k)).collect()
    }

    /// As [`Self::for_parameters`], for each capture that is not called.
    fn for_data_captures(&self, name: &str) -> Vec<Ident> {
        let captures = self.analysis.captures.iter().enumerate();
        captures.filter(|(_, capture)| capture.arity.is_none()).map(|(k, _)| private(name, k)).collect()
    }

    /// Declares a slot for each parameter, and one for the tuple of them, which all copies of the closure share.
    fn parameter_slots(&self, label: &syn::Lifetime) -> TokenStream {
        private_names!(arguments);
        let slots = self.for_parameters("parameter_type");
        let wildcards = slots.iter().map(|_| quote!(_));
        let indices = (0..slots.len()).map(syn::Index::from);
        let written_types = self.closure.inputs.iter().zip(&slots).filter_map(|(input, slot)| match input {
            Pat::Type(syn::PatType { ty, .. }) => Some(quote!(let _: #ty = __amp::conjure(*#slot);)),
            _ => None,
        });
        quote! {
            // Promoted, so that a closure which borrows them can outlive this block.
            #(let #slots = &const { __amp::slot() };)*
            let #arguments = __amp::slot::<(#(#wildcards,)*), ()>();
            #QUIET if false {
                #(__amp::at(*#slots, &__amp::conjure(#arguments).#indices);)*
                #(#written_types)*
                // To the borrow checker this path must end here, or a `move` would seem not to happen on it.
                __amp::never();
                // Lets the type that the caller expects reach the parameters before the body is checked.
                break #label __amp::expected(#arguments);
            }
        }
    }

    /// A `move` closure holds its slots by value. Returning one with promoted references would need `'static` generics.
    fn owned_slots(&self) -> TokenStream {
        let of_captures = (0..self.analysis.captures.len()).flat_map(captures::slots);
        let slots = self.for_parameters("parameter_type").into_iter().chain(of_captures);
        slots.map(|slot| quote!(#QUIET let #slot = __amp::Owned(*#slot);)).collect()
    }

    /// `|parameter0, parameter1: T| -> R`. A written type stays, since its lifetimes may be higher-ranked.
    fn head(&self) -> TokenStream {
        let ExprClosure { inputs_begin, inputs, inputs_end, output, .. } = self.closure;
        let parameters = inputs.iter().zip(self.for_parameters("parameter")).map(|(input, name)| match input {
            Pat::Type(syn::PatType { ty, .. }) => quote!(#name: #ty),
            _ => quote!(#name),
        });
        quote!(#inputs_begin #(#parameters),* #inputs_end #output)
    }

    /// Binds the user's patterns to the parameters of [`Self::head`], and ties each inferred type to its slot.
    fn bindings(&self) -> TokenStream {
        let each = self.closure.inputs.iter().enumerate().map(|(k, input)| {
            private_names!(parameter, parameter_type; k);
            match input {
                Pat::Type(syn::PatType { pat, ty, .. }) if !has_hole(ty) => quote!(let #pat = #parameter;),
                // Each copy of the closure would infer a `_` by itself.
                Pat::Type(syn::PatType { pat, .. }) => quote!(let #pat = __amp::tie(*#parameter_type, #parameter);),
                _ => quote!(let #input = __amp::tie(*#parameter_type, #parameter);),
            }
        });
        each.collect()
    }

    fn guard(&self) -> TokenStream {
        let ExprClosure { capture: moves, body, .. } = self.closure;
        // rustc would not capture a name that only a `_` pattern mentions, but it has been copied.
        let mentions = self.analysis.captures.iter().enumerate().map(|(k, capture)| {
            let [ty, kind] = captures::slots(k);
            // A `move` closure in the body would make this one borrow the variables that hold these.
            let reborrowed = moves.is_none().then(|| quote!(#QUIET let (#ty, #kind) = (&*#ty, &*#kind);));
            quote!(#reborrowed __amp::at(*#ty, &#capture);)
        });
        let head = self.head();
        let bindings = self.bindings();
        let statements = unbraced(&native::expr(body, self.analysis, Version::Guard));
        // With the user's span, rustc names their variables in its errors.
        quote_spanned!(Spans::of(body).last=> #moves #head { #(#mentions)* #bindings #statements })
    }

    fn native(&self) -> TokenStream {
        private_names!(result, call, sharing, moved);
        let ExprClosure { output, body, .. } = self.closure;
        let head = self.head();
        let bindings = self.bindings();
        let body = native::expr(body, self.analysis, Version::Native);
        let result_type = if let syn::ReturnType::Type(_, ty) = output { quote!(: #ty) } else { quote!() };
        let run = quote!(#bindings let #result #result_type = #body;);
        let [kept, lent, rooms, links] = ["kept", "capture", "room", "links"].map(|name| self.for_data_captures(name));
        if kept.is_empty() {
            return quote!(__amp::itself(#[inline(always)] move #head { #run #result }));
        }
        // A reference to a capture could leave the closure by its result, or through a parameter.
        let escapes = self.analysis.locals[..self.analysis.parameters].iter().chain([&result]).fold(
            quote!(__amp::slot::<(), ()>()),
            |rest, exit| quote!(__amp::join_escapes((&&&__amp::escape_of(&#sharing, &#exit)).escape(), #rest)),
        );
        let parameters = self.for_parameters("parameter");
        quote!(__amp::itself(#[inline(always)] move #head {
            let #moved = __amp::Moved((#(#parameters,)*));
            // In a debug build, a second copy would only slow the build down.
            __amp::invoke(|| {}, #(#kept.holds_arrays())||*, #[cfg_attr(not(debug_assertions), inline(always))] |#call| #output {
                let (#(#parameters,)*) = #moved.take();
                #(let (mut #rooms, mut #links) = (__amp::room(), __amp::room());)*
                // Its `drop` reads the rooms, so it must be declared after them.
                let #call = #call;
                // SAFETY: the guard's borrows allow whatever the body does with each.
                #(let mut #lent = unsafe { #kept.lend(&mut #rooms, &mut #links, &#call) };)*
                #run
                #(#kept.settle(&#lent);)*
                if false {
                    __amp::never();
                    let #sharing = __amp::NoSharedCapture;
                    #(let #sharing = #kept.note_sharing(#sharing);)*
                    #call.escapes(#escapes);
                }
                #result
            })
        }))
    }

    /// A block with the twin, whose value is the closure that gives the tree and the facts.
    fn description(&self) -> TokenStream {
        private_names!(arguments, result, results, twin);
        let ExprClosure { capture, inputs_begin, inputs, output, body, .. } = self.closure;
        let mut lowering = Lowering::new(self.analysis, Author::User, Restriction::Amp);
        let parameters = inputs.iter().zip(self.for_parameters("parameter"));
        let parameters = parameters.map(|(input, name)| lowering.pattern(input).of_variable(&name)).collect();
        let code = lowering.body(parameters, output, |lowering| lowering.expr(body));
        let header = Header {
            name: Ident::new("closure", inputs_begin.span),
            edition: Spans::of(body).first,
            origin: ORIGIN.into(),
            moves: capture.is_some(),
            is_inherent: false,
            transparent: false,
            receiver: quote!(()),
            opening: quote!(),
            results: Some(results.clone()),
        };
        let [stand_ins, kinds] = ["capture", "kind"].map(|name| self.for_data_captures(name));
        let bindings = self.bindings();
        let prologue = quote!(#(let mut #stand_ins = #kinds.stand_in();)* #bindings);
        let Description { slots, twin: block, describer } = lowering.finish(header, prologue, code);
        let head = self.head();
        quote!({
            #slots
            let #results = __amp::slot();
            // In the host's `unsafe` block, nothing else would keep a kernel from taking one for a constant.
            #[deny(static_mut_refs, reason = "AMP0006: amp code can't use a `static mut`: capture a copy of its value")]
            if false {
                __amp::never();
                let #twin = #head #block;
                [#results, __amp::both(#result, __amp::result_of(#arguments, &#twin))];
            }
            __amp::describer(#describer)
        })
    }
}

/// A body's statements without its braces, which would be linted as needless inside ours.
fn unbraced(body: &Expr) -> TokenStream {
    match body {
        Expr::Block(syn::ExprBlock { label: None, block: Block { stmts, .. }, .. })
            if !stmts.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) =>
        {
            quote!(#(#stmts)*)
        }
        _ => quote!(#body),
    }
}

/// Whether a type has a `_` in it, and no reference, whose lifetime may be higher-ranked.
fn has_hole(ty: &Type) -> bool {
    has_part(ty, |part| matches!(part, Type::Infer(_))) && !has_part(ty, |part| matches!(part, Type::Reference(_)))
}
