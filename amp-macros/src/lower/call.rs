//! Calls. The twin calls each function's sibling, whose result type describes it.

use amp_check::desugar::Format;
use amp_check::spelling::{Callee, bare, type_name};
use amp_check::{Author, Restriction, Variable, std_methods};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, parse_quote};

use super::constructor::{Constructor, Fields};
use super::{Lowered, Lowering, optional};
use crate::companion;
use crate::items::mirror;
use crate::tokens::{self, Extent, line, private, sibling_name};

/// Types whose functions get our error in place of rustc's, if rustc agrees that they are std's.
pub const HOST_TYPES: [&str; 9] = ["Vec", "String", "Box", "Rc", "Arc", "Cell", "RefCell", "HashMap", "Instant"];

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Lowered {
        let (callee, extent) = (bare(&call.func), Extent::of(call));
        if let Some((name, format)) = Format::of_call(call) {
            return self.format(call, name, &format);
        }
        let ((trees, twins), line) = (self.list(&call.args), line(extent.first));
        let arguments = quote_spanned!(extent.last=> (#(#twins),*));
        let (captured, (fact, slot), sibling) = match (self.analysis.name(callee).map(|name| name.variable), callee) {
            (Some(variable @ Variable::Capture(index)), _) if self.analysis.captures[index].arity.is_some() => {
                let verdict = private("verdict", index);
                let sibling =
                    quote_spanned!(extent.first=> (#verdict).named(__amp::slot_of(&#callee)).restrict_amp #arguments);
                (Some(self.number(variable)), self.simple_fact(extent, "function"), sibling)
            }
            (None, Expr::Path(path)) => match Callee::of(path) {
                Callee::Constructor => return self.constructor(call, path, &trees, &arguments),
                Callee::Drop => return disposal(quote!(Drop), quote!(drop), path, &trees, &arguments),
                Callee::Forget => return disposal(quote!(Forget), quote!(forget), path, &trees, &arguments),
                Callee::Constant => return self.constant(&parse_quote!(const { #call })),
                Callee::Function => {
                    (None, self.simple_fact(extent, "function"), companion::sibling_call(&path.path, &twins))
                }
                Callee::Std(module, name) => {
                    let mut twins = twins;
                    if module == "mem" && self.author == Author::User {
                        // Of `swap`, `replace` and `take`, only the first has two places. One error is enough.
                        let place = call
                            .args
                            .iter()
                            .take(if name == "swap" { 2 } else { 1 })
                            .position(|it| self.is_captured(it));
                        let k = place.unwrap_or(0);
                        if let Some((argument, twin)) = call.args.get(k).zip(twins.get_mut(k)) {
                            *twin = self.replaced(argument, place.is_some(), twin.clone());
                        }
                    }
                    let call = companion::sibling_call(&std_function(path, &module, &name), &twins);
                    (None, self.simple_fact(extent, "function"), self.confirmed(path, call))
                }
                Callee::Associated(parent) => (
                    None,
                    self.method_fact(Extent::of(path), parent.as_ref()),
                    self.confirmed(path, associated_call(path, parent, &arguments, twins.len())),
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

    /// The twin of a function whose path is spelt as one of std's. It compiles only if that is what the path names.
    fn confirmed(&self, path: &ExprPath, twin: TokenStream) -> TokenStream {
        let (parent, name) = (tokens::parent_of(&path.path), path.path.segments.last().map(|last| last.ident.unraw()));
        let (Some(last), Some(name), Author::User) = (parent.segments.last().map(|it| &it.ident), name, self.author)
        else {
            return twin;
        };
        let check = match Callee::of(path) {
            // A module may have a number's name.
            _ if path.qself.is_none() && std_methods::trait_with(&last.to_string(), &name.to_string()).is_some() => {
                let own = quote_spanned!(name.span()=> ::core::primitive::#last::#name);
                // std's module `char` has these too.
                let is_doubled = last == "char" && (name == "from_u32" || name == "from_digit");
                let other = if is_doubled { quote!(::core::char::#name) } else { own.clone() };
                quote_spanned!(name.span()=> (&&__amp::compare(#path, #other)).sameness().or_is(#own);)
            }
            Callee::Associated(_) if mirror::for_calls(&last.to_string()).is_none() => return twin,
            _ => tokens::confirm_std_path(&parent, tokens::Namespaces::Types),
        };
        quote_spanned!(Extent::of(path).last=> { #check #twin })
    }

    /// A function that is passed or bound, and not called.
    pub(super) fn function_by_name(&mut self, path: &ExprPath) -> Lowered {
        let extent = Extent::of(path);
        let ((fact, slot), described) = match Callee::of(path) {
            Callee::Associated(parent) => {
                let (fact, sibling) = (self.method_fact(extent, parent.as_ref()), associated(path, parent));
                (fact, self.confirmed(path, extent.call("by_path", quote!(#path, #sibling))))
            }
            Callee::Std(module, name) => (
                self.simple_fact(extent, "function"),
                self.confirmed(path, companion::value(&std_function(path, &module, &name), "by_name")),
            ),
            _ => (self.simple_fact(extent, "function"), companion::value(&path.path, "by_name")),
        };
        Lowered { tree: quote!(E::Constant(#fact)), twin: extent.call("call", quote!(#slot, #described)) }
    }

    /// The fact for a function that may be a trait's. `parent` is what the call names before it.
    pub(super) fn method_fact(&mut self, extent: Extent, parent: Option<&Ident>) -> (u32, Ident) {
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
        let (extent, rest) = (Extent::of(call), optional(None));
        let ((fact, slot), Constructor { tree: name, probe }) =
            (self.simple_fact(extent, "shape"), self.constructor_path(path, Fields::Tuple));
        let value = probe.iter().fold(quote!(#path #arguments), |value, probe| probe.around(extent, value));
        // The pattern fails to compile if the capitalised name is a function after all.
        let twin = quote!(#slot, { if let #path(..) = __amp::conjure(#slot) {} #value });
        Lowered {
            tree: quote!(E::Struct(#fact, #name, &[#((#names, #trees)),*], #rest)),
            twin: extent.call("tie", twin),
        }
    }
}

/// The path of the library's function for one of std's.
fn std_function(path: &ExprPath, module: &Ident, name: &Ident) -> syn::Path {
    let generics = path.path.segments.last().map(|last| &last.arguments);
    parse_quote!(__amp::std_functions::#module::#name #generics)
}

/// A statement that compiles only if the host may make this call.
pub(super) fn on_host(call: Extent, subject: TokenStream) -> TokenStream {
    let verdict = call.call("itself", quote!((&&&#subject).host_call()));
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
    let value = trees.first().cloned().unwrap_or(quote!(E::Tuple(&[])));
    let function = Extent::of(path).call("std_function", quote!(::core::mem::#name, #path));
    Lowered { tree: quote!(E::#node(&#value)), twin: quote!(#function #arguments) }
}

/// The path of the sibling of a type's or a trait's function.
fn associated(path: &ExprPath, parent: Option<Ident>) -> TokenStream {
    let mut sibling = path.clone();
    let mut segments = sibling.path.segments.iter_mut().rev();
    let last = segments.next().expect("a path has a segment");
    let function = last.ident.unraw().to_string();
    last.ident = sibling_name(&last.ident);
    let (last, parent_name) = (last.clone(), parent.as_ref().map(Ident::to_string).unwrap_or_default());
    let (arguments, qualified) =
        (segments.next().map(|parent| parent.arguments.clone()), path.qself.as_ref().map(|qself| &*qself.ty));
    if let Some(methods) = std_methods::trait_with(&parent_name, &function) {
        let (ty, name) = (qualified.and_then(type_name).or(parent.as_ref()), format_ident!("{}", methods.name));
        let argument = methods.is_generic().then(|| quote!(<#ty>));
        return quote!(<#ty as __amp::#name #argument>::#last);
    }
    match mirror::for_calls(&parent_name) {
        Some(mirror) => {
            let is_generic = ["From", "Into", "TryFrom", "TryInto", "PartialOrd"].contains(&&*parent_name);
            let arguments =
                arguments.filter(|it| !it.is_none()).map(|it| quote!(#it)).or(is_generic.then(|| quote!(<_>)));
            let span = last.ident.span();
            let ty = qualified.map_or(quote_spanned!(span=> _), |ty| quote!(#ty));
            quote_spanned!(span=> <#ty as __amp::#mirror #arguments>::#last)
        }
        None => quote!(#sibling),
    }
}

fn associated_call(path: &ExprPath, parent: Option<Ident>, arguments: &TokenStream, arity: usize) -> TokenStream {
    let is_host_type = parent.as_ref().is_some_and(|parent| HOST_TYPES.iter().any(|name| parent == name));
    let sibling = associated(path, parent);
    let Some(last) = path.path.segments.last().filter(|_| is_host_type) else { return quote!(#sibling #arguments) };
    let (name, parameters) = (sibling_name(&last.ident), (0..arity).map(|_| quote!(_: impl ::core::marker::Sized)));
    quote!({
        trait RestrictAmpHostFunction: ::core::marker::Sized {
            fn #name<R>(#(#parameters),*) -> __amp::Call<R, __amp::Captured> where Self: __amp::AmpImpl { __amp::any() }
        }
        impl<T: __amp::HostType> RestrictAmpHostFunction for T {}
        #sibling #arguments
    })
}
