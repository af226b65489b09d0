//! `amp!`: one closure becomes its captures, a guard, a native copy, a twin and a tree.

use amp_check::catalogue::SPECIFIER;
use amp_check::spelling::{bare, is_capitalised};
use amp_check::{Analysis, Author, Capture, Restriction};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprClosure, Pat};

use crate::lower::{Heading, Lowered, Lowering};
use crate::native::{self, Copy};
use crate::tokens::{self, Extent, KeepPrecedence, private};
use crate::{by_value, companion, hazards};

const ORIGIN: &str = "has restrict(amp) from this `amp!`";

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut input = input.into_iter();
    let (library, source) = (input.next(), input.skip(1).collect::<TokenStream>());
    amp_check::check_nesting(source.clone())?;
    let mut parsed = syn::parse::Parser::parse2(
        |input: syn::parse::ParseStream| Ok((input.parse::<Expr>()?, input.parse::<Option<syn::Token![,]>>()?).0),
        tokens::unwrap_blocks(source),
    )?;
    KeepPrecedence.visit_expr_mut(&mut parsed);
    let Expr::Closure(closure) = bare(&parsed) else {
        return Err(SPECIFIER.error(&parsed, "`amp!` takes a closure", "write `amp!(|i| ..)`"));
    };
    let mut closure = closure.clone();
    let std_macros = amp_check::desugar::desugar_expression(&mut closure.body);
    KeepPrecedence.visit_expr_mut(&mut closure.body);
    let closure = &closure;
    let mistakes = match amp_check::analyze_closure(closure) {
        Ok(analysis) => return Ok(assemble(library, Kernel { closure, analysis: &analysis, std_macros }, quote!())),
        Err(mistakes) => mistakes,
    };
    let Some(body) = amp_check::mended_expression(&closure.body, &mistakes) else { return Err(mistakes) };
    let mended = ExprClosure { body: Box::new(body), ..closure.clone() };
    let analysis = amp_check::analyze_closure(&mended).map_err(|_| mistakes.clone())?;
    Ok(assemble(library, Kernel { closure: &mended, analysis: &analysis, std_macros }, mistakes.into_compile_error()))
}

fn assemble(library: Option<TokenTree>, kernel: Kernel, mistakes: TokenStream) -> TokenStream {
    let Kernel { closure, analysis, .. } = kernel;
    let quiet = tokens::quiet();
    let parameters: Vec<_> = (0..closure.inputs.len()).map(|k| private("parameter_type", k)).collect();
    let [arguments, guard, native, result, describer] =
        ["arguments", "guard", "native", "result", "describer"].map(|name| private(name, 0));
    let (captures, guard_closure, native_closure, description) =
        (kernel.captures(), kernel.guard(), kernel.native(), kernel.description());
    let chain = (0..analysis.captures.len())
        .map(|k| private("sent", k))
        .rfold(quote!(()), |rest, first| quote!((#first, #rest)));
    let (annotations, label) = (kernel.annotations(), syn::Lifetime::new("'closure", Span::mixed_site()));
    let (by_value, owned_slots) = (kernel.by_value_checks(), kernel.owned_slots());
    let made = Extent::of(closure).call("shared_by_threads", quote!(#arguments, #guard));
    let wildcards = parameters.iter().map(|_| quote!(_));
    let unpacked = (0..parameters.len()).map(syn::Index::from);
    quote!(#label: {
        #mistakes
        #quiet use #library::support::{self as __amp, probes::*};
        // Promoted, so that a closure which borrows them can outlive this block.
        #(let #parameters = &const { __amp::slot() };)*
        let #arguments = __amp::slot::<(#(#wildcards,)*), ()>();
        #quiet if false {
            #(__amp::at(*#parameters, &__amp::conjure(#arguments).#unpacked);)*
            #annotations
            // To the borrow checker this path must end here, or a `move` would seem not to happen on it.
            __amp::never();
            // Lets the type that the caller expects reach the parameters before the body is checked.
            break #label __amp::expected(#arguments);
        }
        #captures
        #by_value
        #owned_slots
        let #guard = #guard_closure;
        #quiet let #native = #native_closure;
        let #result = __amp::slot();
        #quiet if false {
            __amp::never();
            __amp::tie(#result, __amp::conjure(__amp::result_of(#arguments, &#native)));
            (&&&&&__amp::both(#result, __amp::result_of(#arguments, &#guard))).agreement();
        }
        #quiet let #describer = #description;
        // SAFETY: the guard borrows or owns all that the captures were copied from.
        unsafe { __amp::Lambda::new(#arguments, #native, #chain, #describer, #made) }
    })
}

pub fn capture_path(capture: &Capture) -> TokenStream {
    let Capture { root, fields, .. } = capture;
    quote_spanned!(root.span()=> #root #(.#fields)*)
}

struct Kernel<'a> {
    closure: &'a ExprClosure,
    analysis: &'a Analysis,
    std_macros: Vec<Ident>,
}

impl Kernel<'_> {
    /// A `move` closure holds its slots by value. Returning one with promoted references would need `'static` generics.
    fn owned_slots(&self) -> Option<TokenStream> {
        let parameters = (0..self.closure.inputs.len()).map(|k| private("parameter_type", k));
        let captures = (0..self.analysis.captures.len())
            .flat_map(|k| ["capture_type", "verdict_type"].map(|name| private(name, k)));
        let (quiet, slots) = (tokens::quiet(), parameters.chain(captures));
        self.closure.capture.map(|_| slots.map(|slot| quote!(#quiet let #slot = __amp::Owned(*#slot);)).collect())
    }

    /// Ties each parameter that has a written type to it.
    fn annotations(&self) -> TokenStream {
        let annotated = self.closure.inputs.iter().enumerate().filter_map(|(k, input)| {
            let (Pat::Type(syn::PatType { ty, .. }), slot) = (input, private("parameter_type", k)) else { return None };
            Some(quote!(let _: #ty = __amp::conjure(*#slot);))
        });
        annotated.collect()
    }

    /// Copies each capture. Its type decides how, so a variable wins over a function of its name.
    fn captures(&self) -> TokenStream {
        let (quiet, mut checked_roots) = (tokens::quiet(), Vec::new());
        let each = self.analysis.captures.iter().enumerate().map(|(k, capture)| {
            let [ty, verdict, verdict_type, sent, kept] = ["capture_type", "verdict", "verdict_type", "sent", "kept"].map(|name| private(name, k));
            let path = capture_path(capture);
            let extent = Extent::of(&path);
            let mention = extent.call("at", quote!(*#ty, &#path));
            let (classify, keep) = if let Some(arity) = capture.arity {
                let companion = companion::of(&capture.root.clone().into(), arity);
                let stand_in = companion::stand_in(arity);
                let found = extent.call("itself", quote!((&&__amp::called::<__amp::#stand_in, _, _>(#mention, #companion)).resolve_callee()));
                let callee = extent.call("callee", found);
                let probe = quote_spanned!(extent.first=> || __amp::bits(&#path));
                (quote!(let #verdict_type = &const { __amp::slot() }; let #verdict = __amp::tie(*#verdict_type, #callee);), quote!(#mention, #probe))
            } else {
                // `move` checks the whole variable, even where rustc captures one field.
                let (root, whole) = (&capture.root, self.closure.capture.is_some() && !capture.fields.is_empty());
                let check = |extent: Extent, verdict| {
                    let verdict = extent.call("itself", verdict);
                    quote_spanned!(extent.last=> #verdict.check();)
                };
                let check = if !whole {
                    check(extent, quote!(#verdict))
                } else if checked_roots.contains(&root) {
                    quote!()
                } else {
                    checked_roots.push(root);
                    check(Extent::of(root), quote!((&&&&&__amp::slot_of(&#root)).data()))
                };
                let found = extent.call("slot_of", mention.clone());
                let found = second_chance(capture, quote_spanned!(extent.last=> (&&&&&#found).data()), &mention);
                let classify = quote! {
                    let #verdict_type = &const { __amp::slot() };
                    let #verdict = __amp::tie(*#verdict_type, #found);
                    #check
                };
                (classify, mention)
            };
            let detours = detours(capture, &ty, &kept);
            let reading = is_capitalised(&capture.root).then(|| quote!(let _reading = __amp::ReadingConstant::begin();));
            quote!(#quiet let (#verdict, #sent, #kept, #ty, #verdict_type) = {
                #reading
                let #ty = &const { __amp::slot() };
                #classify
                let (#sent, #kept) = #verdict.keep(#keep);
                #detours
                (#verdict, #sent, #kept, #ty, #verdict_type)
            };)
        });
        each.collect()
    }

    fn by_value_checks(&self) -> Option<TokenStream> {
        let mut roots: Vec<(usize, &Capture)> = Vec::new();
        for (k, capture) in
            self.analysis.captures.iter().enumerate().filter(|(_, it)| it.is_moved && it.arity.is_none())
        {
            if roots.iter().all(|(_, known)| known.root != capture.root) {
                roots.push((k, capture));
            }
        }
        let checks = roots.iter().map(|(k, Capture { root, fields, .. })| {
            let own = private("capture_type", *k);
            by_value::check(
                Extent::of(root),
                &if fields.is_empty() { quote!((*#own)) } else { quote!(__amp::slot_of(&#root)) },
            )
        });
        let (quiet, rule) = (tokens::quiet(), by_value::rule(ORIGIN));
        (!roots.is_empty()).then(|| quote!(#quiet if false { #rule #(#checks)* }))
    }

    /// The closure's head, and the statements that bind its parameters. One with no written type
    /// is tied to its slot; one with a type keeps it, since its lifetimes may be higher-ranked.
    fn parameters(&self) -> (TokenStream, TokenStream) {
        let ExprClosure { inputs_begin, inputs, inputs_end, output, .. } = self.closure;
        let (heads, bindings): (Vec<_>, TokenStream) = inputs
            .iter()
            .enumerate()
            .map(|(k, input)| {
                let (name, slot) = (private("parameter", k), private("parameter_type", k));
                match input {
                    // Each copy of the closure would infer a `_` by itself.
                    Pat::Type(syn::PatType { pat, ty, .. }) if has_hole(ty) => {
                        (quote!(#name: #ty), quote!(let #pat = __amp::tie(*#slot, #name);))
                    }
                    Pat::Type(syn::PatType { pat, ty, .. }) => (quote!(#name: #ty), quote!(let #pat = #name;)),
                    _ => (quote!(#name), quote!(let #input = __amp::tie(*#slot, #name);)),
                }
            })
            .unzip();
        (quote!(#inputs_begin #(#heads),* #inputs_end #output), bindings)
    }

    fn guard(&self) -> TokenStream {
        let ((head, bindings), moves) = (self.parameters(), &self.closure.capture);
        let body = unbraced(&native::expr(&self.closure.body, self.analysis, Copy::Guard));
        // rustc would not capture a name that only a `_` pattern mentions, but it has been copied.
        let mentions = self.analysis.captures.iter().enumerate().map(|(k, capture)| {
            let (ty, path) = (private("capture_type", k), capture_path(capture));
            // A `move` closure in the body would make this one borrow the variables that hold these.
            let (verdict, quiet) = (private("verdict_type", k), tokens::quiet());
            let reborrowed = moves.is_none().then(|| quote!(#quiet let (#ty, #verdict) = (&*#ty, &*#verdict);));
            quote!(#reborrowed __amp::at(*#ty, &#path);)
        });
        let mentions: TokenStream = mentions.collect();
        // With the user's span, rustc names their variables in its errors.
        quote_spanned!(Extent::of(&self.closure.body).last=> #moves #head { #mentions #bindings #body })
    }

    fn native(&self) -> TokenStream {
        let (head, bindings) = self.parameters();
        let body = native::expr(&self.closure.body, self.analysis, Copy::Native);
        let data = self.analysis.captures.iter().enumerate().filter(|(_, capture)| capture.arity.is_none());
        let names = |name| Vec::from_iter(data.clone().map(|(k, _)| private(name, k)));
        let [kept, lent, rooms, links] = ["kept", "capture", "room", "links"].map(names);
        let [result, call, watcher] = ["result", "call", "watcher"].map(|name| private(name, 0));
        let output = if let syn::ReturnType::Type(_, ty) = &self.closure.output { quote!(: #ty) } else { quote!() };
        if kept.is_empty() {
            return quote!(__amp::itself(#[inline(always)] move #head { #bindings let #result #output = #body; #result }));
        }
        let exits = self.binders().into_iter().chain([&result]).fold(
            quote!(__amp::slot::<(), ()>()),
            |rest, exit| quote!(__amp::join_escapes((&&&__amp::escape_of(&#watcher, &#exit)).escape(), #rest)),
        );
        let parameters = Vec::from_iter((0..self.closure.inputs.len()).map(|k| private("parameter", k)));
        let (returned, moved) = (&self.closure.output, private("moved", 0));
        quote!(__amp::itself(#[inline(always)] move #head {
            let #moved = __amp::Moved((#(#parameters,)*));
            // In a debug build, a second copy would only slow the build down.
            __amp::invoke(|| {}, #(#kept.holds_arrays())||*, #[cfg_attr(not(debug_assertions), inline(always))] |#call| #returned {
                let (#(#parameters,)*) = #moved.take();
                #(let (mut #rooms, mut #links) = (__amp::room(), __amp::room());)*
                // It reads the rooms as it ends.
                let #call = #call;
                // SAFETY: the guard's borrows allow whatever the body does with each.
                #(let mut #lent = unsafe { #kept.lend(&mut #rooms, &mut #links, &#call) };)*
                #bindings
                let #result #output = #body;
                #(#kept.settle(&#lent);)*
                if false {
                    __amp::never();
                    let #watcher = __amp::NoSharedCapture;
                    #(let #watcher = #kept.note_sharing(#watcher);)*
                    #call.escapes(#exits);
                }
                #result
            })
        }))
    }

    /// The variables that the parameters declare.
    fn binders(&self) -> Vec<&Ident> {
        struct Binders<'a>(&'a Analysis, Vec<&'a Ident>);
        impl<'a> Visit<'a> for Binders<'a> {
            fn visit_pat_ident(&mut self, binder: &'a syn::PatIdent) {
                self.1.extend(self.0.binder(binder).map(|_| &binder.ident));
                visit::visit_pat_ident(self, binder);
            }
        }
        let mut binders = Binders(self.analysis, Vec::new());
        self.closure.inputs.iter().for_each(|input| binders.visit_pat(input));
        binders.1
    }

    fn description(&self) -> TokenStream {
        let mut lowering = Lowering::new(self.analysis, Author::User, Restriction::Amp, self.std_macros.clone());
        let (parameters, ties): (Vec<_>, TokenStream) = self
            .closure
            .inputs
            .iter()
            .enumerate()
            .map(|(k, input)| lowering.pattern(input).of_variable(&private("parameter", k)))
            .map(|lowered| (lowered.tree, lowered.twin))
            .unzip();
        let (output, returned) = lowering.output(&self.closure.output);
        let (Lowered { tree, twin }, hazards) = (lowering.expr(&self.closure.body), hazards::checks(self.analysis));
        let (head, bindings) = self.parameters();
        let data = self.analysis.captures.iter().enumerate().filter(|(_, capture)| capture.arity.is_none());
        let stand_ins = data.map(|(k, _)| {
            let (stand_in, verdict) = (private("capture", k), private("verdict", k));
            quote!(let mut #stand_in = #verdict.stand_in();)
        });
        let [arguments, result, results, copy] =
            ["arguments", "result", "results", "twin"].map(|name| private(name, 0));
        let span = self.closure.inputs_begin.span;
        let heading = Heading {
            name: "closure".into(),
            span,
            body: Extent::of(&self.closure.body).first,
            origin: ORIGIN.into(),
            moves: self.closure.capture.is_some(),
            transparent: false,
            receiver: quote!(()),
            output,
            opening: quote!(),
            results: Some(results.clone()),
        };
        let (preamble, start, describer) =
            (lowering.preamble(), lowering.twin_start(), lowering.describer(heading, &parameters, &tree));
        quote!({
            #preamble
            let #results = __amp::slot();
            if false {
                __amp::never();
                let #copy = #head { #start #(#stand_ins)* #bindings #hazards #ties #returned #twin };
                [#results, __amp::both(#result, __amp::result_of(#arguments, &#copy))];
            }
            #describer
        })
    }
}

/// Statements that note any `Deref` on the way to a field in the route of `kept`.
fn detours(capture: &Capture, ty: &Ident, kept: &Ident) -> Option<TokenStream> {
    let Capture { root, fields, .. } = capture;
    let found = (0..fields.len()).fold(quote!(__amp::slot::<(), ()>()), |way, len| {
        let fields = &fields[..len];
        let prefix = quote!(__amp::both(__amp::slot_of(&#root #(.#fields)*), #way));
        // Enough for a `&mut MutexGuard<Box<T>>`.
        quote!((&&(&&(&&(&&#prefix).skip_plain_pointer()).skip_plain_pointer()).skip_plain_pointer()).custom_deref())
    });
    let (way, path) = (private("way", 0), capture_path(capture));
    let lasts = is_capitalised(root).then(|| quote!(__amp::expect_static((&&*#ty).is_array_holder(), &#path, &#path);));
    (!fields.is_empty()).then(|| {
        quote! {
            #lasts
            let #way = __amp::slot();
            if false {
                __amp::never();
                [#way, #found];
            }
            let #kept = (&&__amp::both(__amp::slot_of(&#kept), #way)).apply_deref(#kept);
        }
    })
}

/// The verdict on a name that is not data, if it is a marked function or a constant slice after all.
fn second_chance(capture: &Capture, verdict: TokenStream, mention: &TokenStream) -> TokenStream {
    if is_capitalised(&capture.root) {
        return quote!((&&__amp::with_companion(#verdict, ())).reconsider().unchanged());
    }
    if !(capture.may_be_function && capture.may_be_closure) {
        return verdict;
    }
    let (companion, [name, named]) =
        (companion::of(&capture.root.clone().into(), 0), [0, 1].map(|k| private("mention", k)));
    quote!({
        let #name = __amp::slot_of(#mention);
        let #named = || (&&__amp::with_companion(#verdict, #companion)).reconsider().named(#name);
        #named().accept(#name, #named().pointer(), || #named().by_name())
    })
}

/// A body's statements without its braces, which would be linted as needless inside ours.
fn unbraced(body: &Expr) -> TokenStream {
    match body {
        Expr::Block(syn::ExprBlock { label: None, block, .. })
            if !block.stmts.iter().any(|s| matches!(s, syn::Stmt::Item(_))) =>
        {
            let statements = &block.stmts;
            quote!(#(#statements)*)
        }
        _ => quote!(#body),
    }
}

/// Whether a type has a `_` in it, and no reference, whose lifetime may be higher-ranked.
fn has_hole(ty: &syn::Type) -> bool {
    #[derive(Default)]
    struct Parts {
        hole: bool,
        borrow: bool,
    }
    impl Visit<'_> for Parts {
        fn visit_type(&mut self, ty: &syn::Type) {
            self.hole |= matches!(ty, syn::Type::Infer(_));
            self.borrow |= matches!(ty, syn::Type::Reference(_));
            visit::visit_type(self, ty);
        }
    }
    let mut parts = Parts::default();
    parts.visit_type(ty);
    parts.hole && !parts.borrow
}
