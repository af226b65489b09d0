//! Calls. The twin calls each function's sibling, whose result type describes it.

use amp_check::spelling::{Callee, bare, type_name};
use amp_check::{Restriction, Variable, std_methods};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath};

use super::{Lowered, Lowering, optional};
use crate::tokens::{self, Extent, line, private, sibling_name};

/// Types whose functions get our error in place of rustc's, if rustc agrees that they are std's.
pub const HOST_TYPES: [&str; 9] = ["Vec", "String", "Box", "Rc", "Arc", "Cell", "RefCell", "HashMap", "Instant"];

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Lowered {
        let (callee, extent) = (bare(&call.func), Extent::of(call));
        if let Some(assertion) = self.assertion(call) {
            return assertion;
        }
        let ((trees, twins), line) = (self.list(&call.args), line(extent.first));
        let arguments = quote_spanned!(extent.last=> (#(#twins),*));
        let (captured, (fact, slot), sibling) = match (self.analysis.name(callee).map(|name| name.variable), callee) {
            (Some(variable @ Variable::Capture(index)), _) if self.analysis.captures[index].arity.is_some() => {
                let verdict = private("verdict", index);
                let sibling = quote_spanned!(extent.first=> (#verdict).restrict_amp #arguments);
                (Some(self.number(variable)), self.simple_fact(extent, "function"), sibling)
            }
            (None, Expr::Path(path)) => match Callee::of(path) {
                Callee::Constructor => return self.constructor(call, path, &trees, &arguments),
                Callee::Drop => return disposal(quote!(Drop), quote!(drop), path, &trees, &arguments),
                Callee::Forget => return disposal(quote!(Forget), quote!(forget), path, &trees, &arguments),
                Callee::Function => (
                    None,
                    self.simple_fact(extent, "function"),
                    tokens::call_companion(&path.path, "restrict_amp", &twins),
                ),
                Callee::Associated(parent) => (
                    None,
                    self.method_fact(Extent::of(path), parent.as_ref()),
                    associated(path, parent, &arguments, twins.len()),
                ),
            },
            _ => {
                let (Lowered { tree, twin }, consumes) = self.callee(&call.func, call.args.len());
                return Lowered {
                    tree: quote!(E::CallValue(&#tree, &[#(#trees),*], #consumes, #line)),
                    twin: quote!(#twin #arguments),
                };
            }
        };
        let captured = optional(captured.map(|number| quote!(#number)));
        Lowered {
            tree: quote!(E::Call(#fact, #captured, &[#(#trees),*], #line)),
            twin: extent.call("call", quote!(#slot, #sibling)),
        }
    }

    /// The library's `require(condition, "message")`. The rules let no string of a user's get here.
    fn assertion(&mut self, call: &ExprCall) -> Option<Lowered> {
        let message @ Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. }) = bare(call.args.get(1)?) else {
            return None;
        };
        let (Lowered { tree, twin }, line) = (self.expr(&call.args[0]), line(Extent::of(call).first));
        Some(Lowered { tree: quote!(E::Assert(&#tree, #message, #line)), twin: quote!(::core::assert!(#twin)) })
    }

    /// The fact for a function that may be a trait's. `parent` is what the call names before it.
    fn method_fact(&mut self, extent: Extent, parent: Option<&Ident>) -> (u32, Ident) {
        let parent = parent.map_or(0, |parent| tokens::fingerprint(&parent.to_string()));
        let runs_on_host = self.restriction == Restriction::Dual;
        self.fact(extent, |slot| {
            let reach = runs_on_host.then(|| on_host(extent, quote!(__amp::side(#slot))));
            quote_spanned!(extent.first=> { #reach (&&&&__amp::site::<#parent, _, _, _>(#slot)).method().fact() })
        })
    }

    fn constructor(
        &mut self,
        call: &ExprCall,
        path: &ExprPath,
        trees: &[TokenStream],
        arguments: &TokenStream,
    ) -> Lowered {
        let names = (0..trees.len()).map(|position| position.to_string());
        // The pattern fails to compile if the capitalised name is a function after all.
        let twin = quote!({ let value = #path #arguments; let #path(..) = value; value });
        let rest = optional(None);
        self.tied(call, "shape", |fact| quote!(E::Struct(#fact, &[#((#names, #trees)),*], #rest)), twin)
    }

    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Lowered {
        let (Lowered { tree, twin: receiver }, (trees, twins)) = (self.expr(&call.receiver), self.list(&call.args));
        let (method, extent, turbofish) = (&call.method, Extent::of(call), &call.turbofish);
        let name = method.unraw().to_string();
        let (place, span) = (private("receiver", 0), method.span());
        let mut probed = quote_spanned!(span=> (&&&&__amp::slot_of(#place)).shared());
        let mut passed = quote!(#place);
        if std_methods::exists(&name) {
            (probed, passed) = (quote!(&__amp::inherent_first(#probed)), quote!(&__amp::inherent_first(#passed)));
        }
        self.methods.insert(name, method.clone());
        let (fact, slot) = self.method_fact(Extent::of(method), None);
        let (marker, sibling, line) = (tokens::marker_name(method), sibling_name(method), line(method.span()));
        let taking = self.taken_receiver(&call.receiver).map(|slot| quote!(.taking(#slot)));
        let checked = quote_spanned!(span=> { let #place = &(#receiver); (*#probed).#marker() #taking.pass(#passed) });
        let found = quote_spanned!(span=> (*#checked).#sibling #turbofish);
        let sibling = quote_spanned!(extent.last=> #found(#(#twins),*));
        Lowered {
            tree: quote!(E::MethodCall(#fact, &#tree, &[#(#trees),*], #line)),
            twin: extent.call("call", quote!(#slot, #sibling)),
        }
    }
}

/// A statement that compiles only if the host may make this call.
pub(super) fn on_host(call: Extent, subject: TokenStream) -> TokenStream {
    let verdict = call.call("itself", quote!((&&&#subject).reach()));
    quote_spanned!(call.last=> #verdict.check();)
}

/// A call of `drop` or `mem::forget`. It fails to compile if the path is not std's function after all.
fn disposal(
    node: TokenStream,
    name: TokenStream,
    path: &ExprPath,
    trees: &[TokenStream],
    arguments: &TokenStream,
) -> Lowered {
    let value = trees.first().cloned().unwrap_or(quote!(E::Discard));
    let function = Extent::of(path).call("std_function", quote!(::core::mem::#name, #path));
    Lowered { tree: quote!(E::#node(&#value)), twin: quote!(#function #arguments) }
}

/// The call of the sibling of a type's or a trait's function.
fn associated(path: &ExprPath, parent: Option<Ident>, arguments: &TokenStream, arity: usize) -> TokenStream {
    let mut sibling = path.clone();
    let last = sibling.path.segments.last_mut().expect("a path has a segment");
    let function = last.ident.unraw().to_string();
    last.ident = sibling_name(&last.ident);
    let (last, parent_name) = (last.clone(), parent.as_ref().map(Ident::to_string).unwrap_or_default());
    let qualified = path.qself.as_ref().map(|qself| &*qself.ty);
    if let Some(methods) = std_methods::trait_with(&parent_name, &function) {
        let (ty, methods) = (qualified.and_then(type_name).or(parent.as_ref()), format_ident!("{methods}"));
        let subject = (methods == "OrdMethods").then(|| quote!(<#ty>));
        return quote!(<#ty as __amp::#methods #subject>::#last #arguments);
    }
    if parent_name == "Clone" || parent_name == "Default" {
        let (ty, mirror) = (qualified.map_or(quote!(_), |ty| quote!(#ty)), format_ident!("{parent_name}Mirror"));
        return quote!(<#ty as __amp::#mirror>::#last #arguments);
    }
    if !HOST_TYPES.contains(&&*parent_name) {
        return quote!(#sibling #arguments);
    }
    let (name, parameters) = (&last.ident, (0..arity).map(|_| quote!(_: impl ::core::marker::Sized)));
    quote!({
        trait RestrictAmpHostFunction: ::core::marker::Sized {
            fn #name<R>(#(#parameters),*) -> __amp::Call<R, __amp::Captured> where Self: __amp::AmpMethod { __amp::any() }
        }
        impl<T: __amp::HostType> RestrictAmpHostFunction for T {}
        #sibling #arguments
    })
}
