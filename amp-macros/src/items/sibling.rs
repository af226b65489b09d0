//! A marked function's two bodies: the native one, and that of its *sibling*.
//!
//! The sibling has the function's parameters and bounds, and returns a value whose type describes the function. A twin
//! calls siblings in place of functions, so rustc resolves each callee and its generic arguments. A callee with no
//! sibling is host code. Beside `fn half(&self) -> f32 { self.x * 0.5 }` there is, roughly:
//!
//! ```text
//! fn _amp_half(&self) -> Call<f32, impl Reflect> {
//!     let result = slot();   // and so for `slot0` and `slot1`
//!     twin(result, move || { never(); left(slot1, self.x) * right(slot1, tie(slot0, 0.5)) });
//!     describe(result, move || written(&TREE, [number(slot0), ..]))
//! }
//! ```
//!
//! The last closure holds only slots, so it has no size, and can be called from its type alone.

use amp_check::catalogue::Errors;
use amp_check::syntax::{attributes_named, has_attribute};
use amp_check::{Author, Checked, Restriction};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, FnArg, Signature, parse_quote};

use super::overload::Host;
use super::parameter_types;
use super::signature::{
    bindings, may_borrow, parameters, receiver_type, result_type, returns_opaque, with_plain_parameters,
};
use crate::lower::{Description, Header, Lowering};
use crate::native::{self, Version};
use crate::nested::HostClosures;
use crate::tokens::{self, QUIET, SUPPORT, private, private_names};

/// A restricted function with a body.
pub struct Function<'a> {
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    written: &'a Block,
    /// None if the body is for the host only, or has mistakes that can't be cut out.
    checked: Option<Checked<Block>>,
    restriction: Restriction,
    author: Author,
    /// The other half, if it is overloaded.
    host: Option<&'a Host>,
    /// The generic parameters of the impl or trait that it is in.
    outer: Vec<Ident>,
    is_inherent: bool,
}

impl<'a> Function<'a> {
    /// `is_free` is false for a member of an impl or a trait.
    pub fn new(
        attributes: &'a [Attribute],
        signature: &'a Signature,
        written: &'a Block,
        restriction: Restriction,
        is_free: bool,
        author: Author,
        errors: &mut Errors,
    ) -> Self {
        let check = || amp_check::check_function(signature, written, restriction, is_free, author, errors);
        let checked = restriction.has_amp().then(check).flatten();
        Self {
            attributes,
            signature,
            written,
            checked,
            restriction,
            author,
            host: None,
            outer: Vec::new(),
            is_inherent: false,
        }
    }

    pub fn method(method: &'a syn::ImplItemFn, restriction: Restriction, author: Author, errors: &mut Errors) -> Self {
        Self::new(&method.attrs, &method.sig, &method.block, restriction, false, author, errors)
    }

    pub fn with_host(self, host: Option<&'a Host>) -> Self {
        Self { host, ..self }
    }

    pub fn inherent(self) -> Self {
        Self { is_inherent: true, ..self }
    }

    pub fn within(self, generics: &syn::Generics) -> Self {
        Self { outer: tokens::parameter_names(generics).into_iter().cloned().collect(), ..self }
    }

    /// Whether a `cpu, amp` body is barred from calling it. The library's stand for functions that the host has.
    pub fn is_amp_only(&self) -> bool {
        self.restriction == Restriction::Amp && self.host.is_none() && self.author == Author::User
    }

    /// The function that rustc compiles.
    pub fn native(&self) -> (Signature, Block) {
        let mut plain = Signature { safety: self.signature.safety.clone(), ..with_plain_parameters(self.signature) };
        let is_opaque = returns_opaque(self.signature);
        let (signature, body) = match &self.checked {
            Some(Checked { body, analysis }) if self.author == Author::User || is_opaque => {
                let mut body = native::block(body, analysis, Version::Function(self.restriction));
                body.stmts.insert(0, parse_quote!(#QUIET use #SUPPORT as __amp;));
                (self.signature, body)
            }
            // The host has std's own in place of the library's, and a rejected body may call stubs, which would add errors.
            _ if self.restriction == Restriction::Amp && !is_opaque => (&plain, self.placeholder()),
            _ => (self.signature, as_host_code(self.written)),
        };
        let Some(host) = self.host else { return (signature.clone(), body) };

        let halves = [self.signature, &host.signature];
        if let Some(FnArg::Receiver(receiver)) = plain.inputs.first_mut() {
            receiver.mutability = halves.iter().find_map(|half| half.receiver()?.mutability);
        }
        let [amp_bindings, host_bindings] = halves.map(|half| bindings(half, &parameters(self.signature)));
        let host_body = as_host_code(&host.body);
        let choice = parse_quote!({
            #![allow(unreachable_code, unused_braces)]
            if #SUPPORT::in_kernel() { #amp_bindings return #body; }
            #host_bindings
            return #host_body;
        });
        (plain, Block { stmts: vec![syn::Stmt::Expr(choice, None)], ..body })
    }

    /// A body that does nothing but give the function its result type.
    fn placeholder(&self) -> Block {
        if returns_opaque(self.signature) {
            as_host_code(self.written)
        } else {
            parse_quote!({ ::core::unreachable!() })
        }
    }

    /// The sibling's body. `opening` runs first when the function is described.
    ///
    /// The hidden type of its result holds the slots, and through them the callees' hidden types. So recursion makes a
    /// type that contains itself, which rustc rejects.
    pub fn description(&self, opening: TokenStream) -> TokenStream {
        private_names!(result, parameter);
        let Description { slots, twin, describer } = self.describe(opening);
        let receiver = self.signature.receiver().filter(|_| self.checked.is_some());
        let receiver = receiver.map(|syn::Receiver { self_token, .. }| quote!(let mut #parameter = #self_token;));
        let twin = quote!({ __amp::never(); #receiver #twin });
        if !may_borrow(self.signature) {
            let output = result_type(self.signature);
            return quote!({
                use #SUPPORT::{self as __amp, probes::*};
                #slots
                let _ = move || -> #output #twin;
                __amp::describe(__amp::slot(), #describer)
            });
        }
        with_result(quote! {
            #slots
            __amp::twin(#result, move || #twin);
            __amp::describe(#result, #describer)
        })
    }

    /// The sibling's body in a trait or an impl of one.
    ///
    /// Recursion through generic code shows only once that is instantiated, and rustc would then overflow with no line
    /// to point at. So here the hidden type holds only the signature's types, and our compiler reports the cycle.
    pub fn description_in_trait(&self) -> TokenStream {
        if self.checked.is_none() {
            return self.description(quote!());
        }
        let [result, returned] = [0, 1].map(|k| private("result", k));
        let Description { slots, twin, describer } = self.describe(quote!());
        let names = parameters(self.signature);
        let types: Vec<_> = (0..names.len()).map(|k| private("parameter_type", k)).collect();
        let values = self.signature.inputs.iter().zip(&names).map(|(input, name)| match input {
            FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
            FnArg::Typed(_) => name.to_token_stream(),
        });
        with_result(quote! {
            let #returned = __amp::slot();
            #(let #types = __amp::slot();)*
            if false {
                __amp::never();
                __amp::tie(#returned, __amp::conjure(#result));
                #(__amp::at(#types, &#values);)*
            }
            __amp::describe(#result, move || {
                #slots
                if false {
                    __amp::never();
                    __amp::twin(#returned, move || { __amp::never(); #(let mut #names = __amp::conjure(#types);)* #twin });
                }
                __amp::describer(#describer)()
            })
        })
    }

    fn describe(&self, opening: TokenStream) -> Description {
        let bindings = bindings(self.signature, &parameters(self.signature));
        let intrinsic = attributes_named(self.attributes, "intrinsic").find_map(|it| it.meta.require_list().ok());
        if let Some(syn::MetaList { tokens, .. }) = intrinsic.filter(|_| self.author == Author::Library) {
            let describer = quote!(|| __amp::Function::Intrinsic(__amp::Intrinsic::#tokens));
            return Description { slots: quote!(), twin: quote!(__amp::any()), describer };
        }
        let Some(checked) = &self.checked else {
            let name = self.signature.ident.to_string();
            let body = self.placeholder();
            let describer = quote!(|| __amp::Function::HostOnly(#name));
            return Description { slots: quote!(), twin: quote!({ __amp::never(); #bindings #body }), describer };
        };
        let checks = (self.author == Author::User).then(|| parameter_types::checks(self.signature, &self.outer));
        self.lower(checked, quote!(#checks #bindings), opening)
    }

    fn lower(&self, checked: &Checked<Block>, prologue: TokenStream, opening: TokenStream) -> Description {
        let Checked { body, analysis } = checked;
        let Signature { ident: name, inputs, output, .. } = self.signature;
        let mut lowering = Lowering::new(analysis, self.author, self.restriction);
        let parameters = inputs.iter().zip(parameters(self.signature)).map(|(input, name)| match input {
            FnArg::Receiver(receiver) => lowering.receiver(receiver),
            FnArg::Typed(typed) => lowering.typed_pattern(&typed.pat, &typed.ty).of_variable(&name),
        });
        let parameters = parameters.collect();
        let output = if self.author == Author::User { output } else { &syn::ReturnType::Default };
        let code = lowering.body(parameters, output, |lowering| lowering.block(body));
        let receiver = self.signature.receiver().map_or(quote!(()), receiver_type);
        let header = Header {
            name: name.clone(),
            edition: body.brace_token.span.join(),
            origin: format!("inherits restrict({}) from `{name}`", self.restriction.list()),
            moves: false,
            transparent: self.author == Author::Library || has_attribute(self.attributes, "track_caller"),
            is_inherent: self.is_inherent,
            receiver,
            opening,
            results: None,
        };
        lowering.finish(header, prologue, code)
    }
}

fn as_host_code(body: &Block) -> Block {
    let mut body = body.clone();
    HostClosures.visit_block_mut(&mut body);
    body
}

/// A sibling's body, in which a slot stands for the function's result type.
fn with_result(statements: TokenStream) -> TokenStream {
    private_names!(result);
    quote!({
        use #SUPPORT::{self as __amp, probes::*};
        let #result = __amp::slot();
        if false {
            // Lets a returned closure learn its signature from the function's.
            return __amp::expected_call(#result);
        }
        #statements
    })
}
