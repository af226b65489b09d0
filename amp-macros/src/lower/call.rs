//! Calls. The twin calls each function's sibling, whose result type describes it.

use amp_check::desugar::Format;
use amp_check::spelling::{Callee, HOST_TYPES, is_primitive};
use amp_check::syntax::{bare, is_among, last_name, parent_name, type_name};
use amp_check::{Author, Restriction, Variable, std_methods};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprCall, ExprPath, parse_quote};

use super::constructor::Fields;
use super::tree::NONE;
use super::{Lowered, Lowering, Tree, tree};
use crate::std_traits::{has_parameter, mirror_for_calls};
use crate::tokens::{self, QUIET, Spans, private_names, sibling_name};
use crate::{companion, num_traits};

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: &ExprCall) -> Lowered {
        if let Some((name, format)) = Format::of_call(call) {
            return self.format(call, name, &format);
        }
        let callee = bare(&call.func);
        let at = Spans::of(call);
        let line = self.line(at.first);
        let (trees, mut twins) = self.list(&call.args);
        let arguments = quote_spanned!(at.last=> (#(#twins),*));
        let variable = self.analysis.name(callee).map(|name| name.variable);
        let sibling = match (variable, callee) {
            (Some(Variable::Capture(index)), _) if self.analysis.captures[index].arity.is_some() => {
                private_names!(kind; index);
                quote_spanned!(at.first=> (#kind).named(__amp::slot_of(&#callee)).restrict_amp #arguments)
            }
            (None, Expr::Path(path)) => match Callee::of(path) {
                Callee::Constructor if call.args.is_empty() && num_traits::is_constant(&path.path) => {
                    associated_call(path, parent_name(&path.path).cloned(), &arguments, 0)
                }
                Callee::Constructor => return self.constructor(call, path, &trees, &arguments),
                Callee::Drop => return disposal("Drop", path, &trees, &arguments),
                Callee::Forget => return disposal("Forget", path, &trees, &arguments),
                Callee::Unreachable => return self.unreachable(path, &twins),
                Callee::Transmute => return self.transmute(path, trees, &twins),
                Callee::Constant => return self.constant(&parse_quote!(const { #call })),
                Callee::Function => companion::sibling_call(&path.path, &twins),
                Callee::Std(module, name) => {
                    if is_among(&name, &["swap", "replace", "take"]) && self.author == Author::User {
                        self.check_replaced(call, if name == "swap" { 2 } else { 1 }, &mut twins);
                    }
                    self.confirmed(path, companion::sibling_call(&std_function(path, &module, &name), &twins))
                }
                Callee::Associated(parent) => {
                    self.confirmed(path, associated_call(path, parent, &arguments, twins.len()))
                }
            },
            _ => {
                let (Lowered { tree, twin }, consumes) = self.callee(&call.func, call.args.len());
                return Lowered { tree: tree!(CallValue, tree, trees, consumes, line), twin: quote!(#twin #arguments) };
            }
        };
        let (fact, slot) = self.callee_fact(callee);
        let captured = variable.map(|variable| self.number(variable));
        Lowered { tree: tree!(Call, fact, captured, trees, line), twin: at.result(&slot, sibling) }
    }

    /// A call of `hint::unreachable_unchecked`. No sibling can return `!`, so the twin goes on to diverge by itself.
    fn unreachable(&mut self, path: &ExprPath, arguments: &[TokenStream]) -> Lowered {
        let at = Spans::of(path);
        let (fact, slot) = self.simple_fact("function");
        let sibling = companion::sibling_call(&parse_quote!(__amp::broken_promise), arguments);
        let confirmed = at.call("std_function", quote!(::core::hint::unreachable_unchecked, #path));
        let line = self.line(at.first);
        Lowered {
            tree: tree!(Call, fact, NONE, NONE, line),
            twin: quote!(({ __amp::call(#slot, &#sibling); #confirmed; loop {} })),
        }
    }

    /// A call of `mem::transmute`. rustc refuses that in generic code, so no companion can stand for it. The twin calls
    /// std's, and the fact is the library's for the same two types.
    fn transmute(&mut self, path: &ExprPath, trees: Vec<Tree>, arguments: &[TokenStream]) -> Lowered {
        let at = Spans::of(path);
        let (fact, slot) = self.checked_fact(at, "transmuted");
        let line = self.line(at.first);
        // With the path's spans, rustc reports two sizes that differ just once.
        let mut of_std = quote_spanned!(at.first=> ::core::mem::);
        of_std.extend(quote_spanned!(at.last=> transmute));
        let confirmed = at.call("std_transmute", quote!(#of_std, #path));
        private_names!(result);
        let twin = quote!(({
            #QUIET let #result = unsafe { #confirmed(#(__amp::left(#slot, #arguments)),*) };
            __amp::right(#slot, #result)
        }));
        Lowered { tree: tree!(Call, fact, NONE, trees, line), twin }
    }

    /// Checks what `mem::swap`, `replace` or `take` overwrites. Of two places, one error is enough.
    fn check_replaced(&mut self, call: &ExprCall, places: usize, twins: &mut [TokenStream]) {
        let captured = call.args.iter().take(places).position(|place| self.is_captured(place));
        let k = captured.unwrap_or(0);
        if let Some((place, twin)) = call.args.get(k).zip(twins.get_mut(k)) {
            *twin = self.replaced(place, captured.is_some(), twin.clone());
        }
    }

    fn callee_fact(&mut self, callee: &Expr) -> (u32, Ident) {
        match callee {
            Expr::Path(path) if let Callee::Associated(parent) = Callee::of(path) => {
                let name = last_name(&path.path);
                if self.author == Author::User && may_have_proxy(path, parent.as_ref()) {
                    let is_of_number = cfg!(feature = "num-traits") && parent.as_ref().is_some_and(is_primitive);
                    self.functions.insert(name.unraw().to_string(), (name.clone(), is_of_number));
                }
                self.method_fact(Spans::of(path), parent.as_ref())
            }
            _ => self.simple_fact("function"),
        }
    }

    /// The twin of a function whose path is spelt as one of std's. It compiles only if that is what the path names.
    fn confirmed(&self, path: &ExprPath, twin: TokenStream) -> TokenStream {
        let Some(last) = parent_name(&path.path).filter(|_| self.author == Author::User) else { return twin };
        let name = last_name(&path.path).unraw();
        let check = match Callee::of(path) {
            // A module may have a number's name.
            _ if path.qself.is_none() && std_methods::trait_with(&last.to_string(), &name.to_string()).is_some() => {
                let own = quote_spanned!(name.span()=> ::core::primitive::#last::#name);
                // std's module `char` has these too.
                let is_doubled = last == "char" && (name == "from_digit" || name.to_string().starts_with("from_u32"));
                let other = if is_doubled { quote!(::core::char::#name) } else { own.clone() };
                quote_spanned!(name.span()=> (&&__amp::compare(#path, #other)).sameness().or_is(#own);)
            }
            Callee::Associated(_) if mirror_for_calls(&last.to_string(), &name.to_string()).is_none() => return twin,
            _ => tokens::confirm_std_path(&tokens::parent_of(&path.path), tokens::Namespaces::Types),
        };
        quote_spanned!(Spans::of(path).last=> { #check #twin })
    }

    /// A function that is passed or bound, and not called.
    pub(super) fn function_by_name(&mut self, expr: &Expr, path: &ExprPath) -> Lowered {
        let at = Spans::of(path);
        let (fact, slot) = self.callee_fact(expr);
        let described = match Callee::of(path) {
            Callee::Associated(parent) => {
                let sibling = associated(path, parent);
                self.confirmed(path, at.call("by_path", quote!(#path, #sibling)))
            }
            Callee::Std(module, name) => {
                self.confirmed(path, companion::value(&std_function(path, &module, &name), "by_name"))
            }
            _ => companion::value(&path.path, "by_name"),
        };
        Lowered { tree: tree!(Constant, fact), twin: at.result(&slot, described) }
    }

    /// The fact for a function that may be a trait's. `parent` is what the call names before it.
    pub(super) fn method_fact(&mut self, at: Spans, parent: Option<&Ident>) -> (u32, Ident) {
        let parent = parent.map_or(0, |parent| tokens::fingerprint(&parent.to_string()));
        let caller = self.caller(at);
        let probe = |slot: &Ident| quote!(&&&&&&&(#slot, __amp::Parent::<#parent>, #caller));
        self.fact(|slot| at.method(probe(slot), "callee"))
    }

    /// A value that tells a probe whether the host may run this code too.
    pub(super) fn caller(&self, at: Spans) -> TokenStream {
        let name = if self.restriction == Restriction::Dual { "FromHost" } else { "FromKernel" };
        let name = Ident::new(name, at.first);
        quote_spanned!(at.first=> __amp::#name)
    }

    /// The items that lead each path to a proxy, if its type has no sibling of that name. With no proxy either, their
    /// bound words the error.
    pub(super) fn paths_to_proxies(&self) -> TokenStream {
        let each = self.functions.values().enumerate().map(|(k, (function, is_of_number))| {
            let (name, sibling, named) =
                (format_ident!("InAmpCode{k}"), sibling_name(function), tokens::named(function));
            let bound = if *is_of_number { quote!(AmpFunctionOfNumber) } else { quote!(AmpFunctionOf) };
            quote! {
                trait #name<P>: __amp::AmpFunctionOf<P, #named> { const #sibling: Self::Sibling = Self::SIBLING; }
                impl<T: ?::core::marker::Sized + __amp::#bound<P, #named>, P> #name<P> for T {}
            }
        });
        each.collect()
    }

    fn constructor(&mut self, call: &ExprCall, path: &ExprPath, trees: &[Tree], arguments: &TokenStream) -> Lowered {
        let names = (0..trees.len()).map(|position| position.to_string());
        let at = Spans::of(call);
        let (fact, slot) = self.checked_fact(at, "shape");
        let constructor = self.constructor_path(path, Fields::Tuple);
        let value = constructor.around(at, quote!(#path #arguments));
        // The pattern fails to compile if the capitalised name is a function after all.
        let twin = quote!(#slot, { if let #path(..) = __amp::conjure(#slot) {} #value });
        Lowered { tree: constructor.literal(fact, names, trees, None), twin: at.call("tie", twin) }
    }
}

/// The path of the library's function for one of std's.
fn std_function(path: &ExprPath, module: &Ident, name: &Ident) -> syn::Path {
    let generics = path.path.segments.last().map(|last| &last.arguments);
    parse_quote!(__amp::std_functions::#module::#name #generics)
}

/// A call of `drop` or `mem::forget`. It fails to compile if the path is not std's function after all.
fn disposal(node: &str, path: &ExprPath, trees: &[Tree], arguments: &TokenStream) -> Lowered {
    let name = format_ident!("{}", node.to_lowercase());
    let value = trees.first().cloned().unwrap_or(tree!(Tuple, NONE));
    let function = Spans::of(path).call("std_function", quote!(::core::mem::#name, #path));
    Lowered { tree: tree!(_, node, value), twin: quote!(#function #arguments) }
}

/// Whether the sibling of a type's function may be in no impl of that type.
fn may_have_proxy(path: &ExprPath, parent: Option<&Ident>) -> bool {
    let parent = parent.map(Ident::to_string).unwrap_or_default();
    let function = last_name(&path.path).unraw().to_string();
    path.qself.as_ref().is_none_or(|qself| qself.position == 0 && !matches!(*qself.ty, syn::Type::Infer(_)))
        && mirror_for_calls(&parent, &function).is_none()
        && !HOST_TYPES.contains(&&*parent)
        && std_methods::trait_with(&parent, &function).is_none()
}

/// The path of the sibling of a type's or a trait's function.
fn associated(path: &ExprPath, parent: Option<Ident>) -> TokenStream {
    let mut sibling = path.clone();
    let mut segments = sibling.path.segments.iter_mut().rev();
    let last = segments.next().expect("a path has a segment");
    let function = last.ident.unraw().to_string();
    last.ident = sibling_name(&last.ident);
    let last = last.clone();
    if let Some(mirrored) = num_traits::sibling(path, &last) {
        return mirrored;
    }
    let parent_name = parent.as_ref().map(Ident::to_string).unwrap_or_default();
    let qualified = path.qself.as_ref().map(|qself| &*qself.ty);
    if let Some(methods) = std_methods::trait_with(&parent_name, &function) {
        let ty = qualified.and_then(type_name).or(parent.as_ref());
        let name = format_ident!("{}", methods.name);
        let argument = methods.is_generic().then(|| quote!(<#ty>));
        return quote!(<#ty as __amp::#name #argument>::#last);
    }
    let Some(mirror) = mirror_for_calls(&parent_name, &function) else { return quote!(#sibling) };
    let is_generic = has_parameter(&parent_name);
    let written = segments.next().map(|parent| &parent.arguments).filter(|arguments| !arguments.is_none());
    let arguments = written.map(|it| quote!(#it)).or(is_generic.then(|| quote!(<_>)));
    let span = last.ident.span();
    let ty = qualified.map_or(quote_spanned!(span=> _), |ty| quote!(#ty));
    quote_spanned!(span=> <#ty as __amp::#mirror #arguments>::#last)
}

/// A call of that sibling. One of std's host types gets a sibling here, whose bound gives our error.
fn associated_call(path: &ExprPath, parent: Option<Ident>, arguments: &TokenStream, arity: usize) -> TokenStream {
    let is_host_type = parent.as_ref().is_some_and(|parent| is_among(parent, &HOST_TYPES));
    let sibling = associated(path, parent);
    if !is_host_type {
        return quote!(#sibling #arguments);
    }
    let name = sibling_name(last_name(&path.path));
    let parameters = (0..arity).map(|_| quote!(_: impl ::core::marker::Sized));
    quote!({
        trait RestrictAmpHostFunction: ::core::marker::Sized {
            fn #name<R>(#(#parameters),*) -> __amp::Call<R, __amp::Captured> where Self: __amp::AmpImpl { __amp::any() }
        }
        impl<T: __amp::HostType> RestrictAmpHostFunction for T {}
        #sibling #arguments
    })
}
