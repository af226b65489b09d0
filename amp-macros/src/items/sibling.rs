//! A function's sibling: the same signature, but a result whose hidden type describes the body.

use amp_check::catalogue::Errors;
use amp_check::{Analysis, Author, Restriction};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, FnArg, ReceiverKind, ReturnType, Signature, parse_quote};

use super::overload::Host;
use super::{mirror, parameter_types};
use crate::lower::{Heading, Lowered, Lowering};
use crate::native::{self, Copy};
use crate::nested::HostClosures;
use crate::tokens::{self, Extent, KeepPrecedence, private};

/// A restricted function with a body.
pub struct Function<'a> {
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    /// Desugared if it is amp, and without its mistakes if it was rejected.
    body: Block,
    /// The names in it that were taken for std's macros.
    std_macros: Vec<Ident>,
    restriction: Restriction,
    author: Author,
    /// None if the body is beyond mending, or is for the host only.
    analysis: Option<Analysis>,
    /// The other half, if it is overloaded.
    host: Option<&'a Host>,
    /// The generic parameters of the impl or trait that it is in.
    outer: Vec<Ident>,
}

impl<'a> Function<'a> {
    pub fn new(
        (attributes, signature, written): (&'a [Attribute], &'a Signature, &'a Block),
        restriction: Restriction,
        (author, is_free): (Author, bool),
        errors: &mut Errors,
    ) -> Self {
        let analyze = |body: &Block| amp_check::analyze_function(signature, body, restriction, is_free, author);
        let (mut body, mut analysis, mut std_macros) = (written.clone(), None, Vec::new());
        if restriction.has_amp() {
            std_macros = amp_check::desugar::desugar_block(&mut body);
            KeepPrecedence.visit_block_mut(&mut body);
        }
        match restriction.has_amp().then(|| analyze(&body)) {
            Some(Err(mistakes)) => {
                // The analysis points into the statements, which stay put when their block moves.
                if let Some(mended) = amp_check::mended_block(&body, &mistakes)
                    && let Ok(rest) = analyze(&mended)
                {
                    (body, analysis) = (mended, Some(rest));
                } else {
                    body = written.clone();
                }
                errors.push(mistakes);
            }
            outcome => analysis = outcome.and_then(Result::ok),
        }
        Self { attributes, signature, body, std_macros, restriction, author, analysis, host: None, outer: Vec::new() }
    }

    pub fn with_host(self, host: Option<&'a Host>) -> Self {
        Self { host, ..self }
    }

    pub fn within(self, generics: &syn::Generics) -> Self {
        Self { outer: tokens::parameter_names(generics).into_iter().cloned().collect(), ..self }
    }

    /// Whether a `cpu, amp` body is barred from calling it. Ours stand for functions that the host has.
    pub fn is_amp_only(&self) -> bool {
        self.restriction == Restriction::Amp && self.host.is_none() && self.author == Author::User
    }

    pub fn method(method: &'a syn::ImplItemFn, restriction: Restriction, author: Author, errors: &mut Errors) -> Self {
        Self::new((&method.attrs, &method.sig, &method.block), restriction, (author, false), errors)
    }

    /// The function that rustc compiles.
    pub fn native(&self) -> (Signature, Block) {
        let (mut signature, body) = (self.signature.clone(), self.native_body());
        let Some(host) = self.host else {
            // The placeholder for a rejected body uses no parameters.
            let is_placeholder =
                self.native_analysis().is_none() && self.restriction == Restriction::Amp && !returns_opaque(&signature);
            return (if is_placeholder { with_plain_parameters(&signature) } else { signature }, body);
        };
        let (mut host_body, support) = (host.body.clone(), tokens::support());
        HostClosures.visit_block_mut(&mut host_body);
        let mutability = [&signature, &host.signature].iter().find_map(|half| half.receiver()?.mutability);
        let [amp_bindings, host_bindings] =
            [&signature, &host.signature].map(|half| bindings(half, &parameters(&signature)));
        signature = with_plain_parameters(&signature);
        if let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() {
            receiver.mutability = mutability;
        }
        let choice = parse_quote!({
            #![allow(unreachable_code, unused_braces)]
            if #support::in_kernel() { #amp_bindings return #body; }
            #host_bindings
            return #host_body;
        });
        (signature, Block { stmts: vec![syn::Stmt::Expr(choice, None)], ..body })
    }

    /// The library's functions never run on the host, which has std's own, so they get no native body.
    fn native_analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref().filter(|_| self.author == Author::User || returns_opaque(self.signature))
    }

    fn native_body(&self) -> Block {
        let Some(analysis) = self.native_analysis() else {
            // A rejected amp-only body may call stubs, which would add errors.
            if self.restriction == Restriction::Amp {
                return self.placeholder();
            }
            let mut body = self.body.clone();
            HostClosures.visit_block_mut(&mut body);
            return body;
        };
        let mut body = native::block(&self.body, analysis, Copy::Function(self.restriction));
        let (support, quiet) = (tokens::support(), tokens::quiet());
        body.stmts.insert(0, parse_quote!(#quiet use #support as __amp;));
        body
    }

    /// A body that does nothing but give the function its result type.
    fn placeholder(&self) -> Block {
        let mut body =
            if returns_opaque(self.signature) { self.body.clone() } else { parse_quote!({ ::core::unreachable!() }) };
        HostClosures.visit_block_mut(&mut body);
        body
    }

    /// The sibling's body. Its result's hidden type holds the slots, and through them the callees'
    /// hidden types, so rustc rejects a cycle of calls.
    /// `opening` runs first when the function is described.
    pub fn description(&self, opening: TokenStream) -> TokenStream {
        let (result, (preamble, twin, describer)) = (private("result", 0), self.parts(opening));
        let receiver = self.signature.receiver().filter(|_| self.analysis.is_some()).map(|receiver| {
            let (keyword, name) = (receiver.self_token, private("parameter", 0));
            quote!(let mut #name = #keyword;)
        });
        with_result(quote! {
            #preamble
            __amp::twin(#result, move || { __amp::never(); #receiver #twin });
            __amp::describe(#result, #describer)
        })
    }

    /// The sibling's body in a trait. A cycle through generic code shows only once that is
    /// instantiated, and rustc would then overflow with no line to point at. So this hidden type
    /// holds only the signature's types, and the compiler reports the cycle.
    pub fn description_in_trait(&self) -> TokenStream {
        if self.analysis.is_none() {
            return self.description(quote!());
        }
        let (result, returned, (preamble, twin, describer)) =
            (private("result", 0), private("result", 1), self.parts(quote!()));
        let names = parameters(self.signature);
        let slots: Vec<_> = (0..names.len()).map(|k| private("parameter_type", k)).collect();
        let values = self.signature.inputs.iter().zip(&names).map(|(input, name)| match input {
            FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
            FnArg::Typed(_) => name.to_token_stream(),
        });
        with_result(quote! {
            let #returned = __amp::slot();
            #(let #slots = __amp::slot();)*
            if false {
                __amp::never();
                __amp::tie(#returned, __amp::conjure(#result));
                #(__amp::at(#slots, &#values);)*
            }
            __amp::describe(#result, move || {
                #preamble
                if false {
                    __amp::never();
                    __amp::twin(#returned, move || { __amp::never(); #(let mut #names = __amp::conjure(#slots);)* #twin });
                }
                (#describer)()
            })
        })
    }

    /// The slots, the twin, and the closure that describes the function.
    fn parts(&self, opening: TokenStream) -> (TokenStream, TokenStream, TokenStream) {
        match (&self.analysis, self.intrinsic()) {
            (_, Some(intrinsic)) => {
                (quote!(), quote!(__amp::any()), quote!(|| __amp::Function::Intrinsic(__amp::Intrinsic::#intrinsic)))
            }
            (Some(analysis), _) => self.lower(analysis, opening),
            (None, _) => {
                let (name, bindings, body) = (
                    self.signature.ident.to_string(),
                    bindings(self.signature, &parameters(self.signature)),
                    self.placeholder(),
                );
                (quote!(), quote!({ __amp::never(); #bindings #body }), quote!(|| __amp::Function::HostOnly(#name)))
            }
        }
    }

    fn intrinsic(&self) -> Option<&TokenStream> {
        let attribute = self.attributes.iter().find(|attribute| attribute.path().is_ident("intrinsic"))?;
        (self.author == Author::Library).then_some(&attribute.meta.require_list().ok()?.tokens)
    }

    fn lower(&self, analysis: &Analysis, opening: TokenStream) -> (TokenStream, TokenStream, TokenStream) {
        let mut lowering = Lowering::new(analysis, self.author, self.restriction, self.std_macros.clone());
        let parameters =
            self.signature.inputs.iter().zip(parameters(self.signature)).map(|(input, name)| match input {
                FnArg::Receiver(receiver) => lowering.receiver(receiver),
                FnArg::Typed(typed) => lowering.typed_pattern(&typed.pat, &typed.ty).of_variable(&name),
            });
        let (parameters, ties): (Vec<_>, TokenStream) = parameters.map(|lowered| (lowered.tree, lowered.twin)).unzip();
        let written = if self.author == Author::User { &self.signature.output } else { &syn::ReturnType::Default };
        let (output, returned) = lowering.output(written);
        let (Lowered { tree, twin }, hazards) = (lowering.block(&self.body), crate::hazards::checks(analysis));
        let receiver = match self.signature.receiver().map(|receiver| &receiver.kind) {
            None => quote!(()),
            Some(ReceiverKind::Reference(_, _, mutability)) => quote!(&#mutability Self),
            Some(ReceiverKind::Typed(_, ty)) => quote!(#ty),
            Some(_) => quote!(Self),
        };
        let transparent = self.author == Author::Library
            || self.attributes.iter().any(|attribute| attribute.path().is_ident("track_caller"));
        let heading = Heading {
            name: self.signature.ident.to_string(),
            span: self.signature.ident.span(),
            body: self.body.brace_token.span.join(),
            origin: format!(
                "inherits restrict({}) from `{}`",
                self.restriction.to_token_stream(),
                self.signature.ident
            ),
            moves: false,
            transparent,
            receiver,
            output,
            opening,
            results: None,
        };
        let checks = (self.author == Author::User).then(|| parameter_types::checks(self.signature, &self.outer));
        let (start, bindings) = (lowering.twin_start(), bindings(self.signature, &self::parameters(self.signature)));
        (
            lowering.preamble(),
            quote!({ #start #checks #bindings #hazards #ties #returned #twin }),
            lowering.describer(heading, &parameters, &tree),
        )
    }
}

/// A plain name for each parameter. It has the pattern's span, so that rustc words an error about an
/// argument alike for every copy of the function, and shows it once.
pub fn parameters(signature: &Signature) -> Vec<Ident> {
    let name = |(k, input): (usize, &FnArg)| match input {
        FnArg::Receiver(_) => private("parameter", 0),
        FnArg::Typed(typed) => format_ident!("_restrict_amp_parameter{k}", span = Extent::of(&typed.pat).first),
    };
    signature.inputs.iter().enumerate().map(name).collect()
}

/// Binds the patterns of a signature to these names.
fn bindings(signature: &Signature, names: &[Ident]) -> TokenStream {
    let typed = signature.inputs.iter().zip(names).filter_map(|(input, name)| {
        let FnArg::Typed(syn::PatType { pat, .. }) = input else { return None };
        Some(quote!(let #pat = #name;))
    });
    typed.collect()
}

/// A sibling's body, in which a slot stands for the function's result type.
fn with_result(statements: TokenStream) -> TokenStream {
    let (support, result) = (tokens::support(), private("result", 0));
    quote!({
        use #support::{self as __amp, probes::*};
        let #result = __amp::slot();
        if false {
            // Lets a returned closure learn its signature from the function's.
            return __amp::expected_call(#result);
        }
        #statements
    })
}

/// The signature with plain, private names for its parameters.
pub fn with_plain_parameters(signature: &Signature) -> Signature {
    let mut plain = signature.clone();
    (plain.constness, plain.asyncness, plain.abi, plain.safety) = (None, None, None, syn::Safety::Default);
    for (input, name) in plain.inputs.iter_mut().zip(parameters(signature)) {
        match input {
            FnArg::Receiver(receiver) => receiver.mutability = None,
            FnArg::Typed(typed) => typed.pat = parse_quote!(#name),
        }
    }
    plain
}

/// The sibling's signature. `outer` lists the enclosing item's types, `vouch` says who vouches that
/// nothing hides the function, and `side` where it may be called from.
///
/// A slot may hold a reference to a generic type. The lifetime `'amp` gives that a region to live in.
pub fn signature(
    original: &Signature,
    outer: &[TokenStream],
    vouch: Option<&TokenStream>,
    side: Option<&TokenStream>,
) -> Signature {
    let (mut sibling, support) = (with_plain_parameters(original), tokens::support());
    sibling.ident = tokens::sibling_name(&original.ident);
    mirror::add_to_signature(&mut sibling);
    let own = original.generics.type_params().map(|parameter| parameter.ident.to_token_stream());
    let outliving: Vec<_> = own.chain(outer.iter().cloned()).collect();
    sibling.generics.params.insert(0, parse_quote!('amp));
    sibling.generics.make_where_clause().predicates.push(parse_quote!('amp: 'amp));
    sibling
        .generics
        .make_where_clause()
        .predicates
        .extend(outliving.iter().map(|ty| -> syn::WherePredicate { parse_quote!(#ty: 'amp) }));
    for input in &mut sibling.inputs {
        syn::visit_mut::visit_fn_arg_mut(&mut OutliveAmp, input);
    }
    OutliveAmp.visit_return_type_mut(&mut sibling.output);
    let (result, vouched, side) = (result_type(&sibling), quote!(#support::HidingChecked), side.iter());
    let vouch = vouch.unwrap_or(&vouched);
    // Our own span, for edition 2024's captures; the function's place, for an error about recursion.
    let description =
        quote_spanned!(Span::call_site().located_at(original.ident.span())=> impl #support::Reflect + 'amp);
    sibling.output = parse_quote!(-> #support::Call<#result, #description, #vouch #(, #side)*>);
    sibling
}

/// The type that says where a function may be called from.
pub fn side(is_amp_only: bool) -> TokenStream {
    let support = tokens::support();
    if is_amp_only { quote!(#support::AmpOnly) } else { quote!(#support::Anywhere) }
}

struct OutliveAmp;

impl VisitMut for OutliveAmp {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        syn::visit_mut::visit_type_mut(self, ty);
        if let syn::Type::ImplTrait(opaque) = ty {
            // No twin is borrow-checked, so none needs another lifetime than `'amp`.
            let bounds = opaque.bounds.iter().filter_map(|bound| match bound {
                // Else a `+` after `Fn() -> &T` would be ambiguous.
                syn::TypeParamBound::Trait(bound) if bound.paren_token.is_none() => Some(quote!((#bound))),
                syn::TypeParamBound::Trait(bound) => Some(quote!(#bound)),
                _ => None,
            });
            let amp = quote_spanned!(Span::call_site().located_at(opaque.impl_token.span)=> impl 'amp);
            *ty = parse_quote!((#amp #(+ #bounds)*));
        }
    }
}

/// The method that shows a twin that the sibling exists. It takes `&self` in place of `&mut self`,
/// which leaves that to the twin's last resort. `owner` is the type that has it, unless it mirrors a trait of std.
pub fn marker(signature: &Signature, owner: Option<TokenStream>) -> Option<Signature> {
    let (name, support) = (tokens::marker_name(&signature.ident), tokens::support());
    let (receiver, taken, form) = match &signature.receiver()?.kind {
        ReceiverKind::Value => (quote!(self), quote!(Self), quote!(ByValue)),
        ReceiverKind::Reference(_, _, Some(_)) => (quote!(&self), quote!(()), quote!(ByMut)),
        _ => (quote!(&self), quote!(()), quote!(ByRef)),
    };
    let form = owner.map_or(quote!(#support::OfStdTrait), |owner| quote!(#support::#form<#owner>));
    Some(parse_quote!(fn #name(#receiver) -> #support::Found<#taken, #form>))
}

pub fn result_type(signature: &Signature) -> TokenStream {
    if let ReturnType::Type(_, ty) = &signature.output { quote!(#ty) } else { quote!(()) }
}

pub fn returns_opaque(signature: &Signature) -> bool {
    let mut finder = OpaqueFinder(false);
    finder.visit_return_type(&signature.output);
    finder.0
}

/// Whether the function has type or constant parameters, named or not.
pub fn is_generic(signature: &Signature) -> bool {
    let mut finder = OpaqueFinder(!tokens::parameter_names(&signature.generics).is_empty());
    signature.inputs.iter().for_each(|input| finder.visit_fn_arg(input));
    finder.0
}

struct OpaqueFinder(bool);

impl Visit<'_> for OpaqueFinder {
    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.0 = true;
    }
}
