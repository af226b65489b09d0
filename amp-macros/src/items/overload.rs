//! One name with a body for the host and a body for kernels.
//!
//! The two become one function, which asks at run time whether it is in a kernel. So a `cpu, amp`
//! caller, at any depth, needs no second copy.

use std::collections::HashMap;

use amp_check::catalogue::{Errors, OVERLOAD};
use amp_check::input::{self, KeepPrecedence};
use amp_check::syntax::{has_attribute, parse_all};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Ident, ImplItem, ItemFn, Signature, TraitItem};

use super::function;
use super::signature::with_plain_parameters;

const FIX: &str = "write exactly two: one `#[restrict(cpu)]` and one `#[restrict(amp)]`";

/// The `cpu` half of a pair.
pub struct Host {
    pub signature: Signature,
    pub body: Block,
}

/// Something that may be a function with a body.
pub trait Member {
    fn function(&mut self) -> Option<(&mut Vec<Attribute>, &Signature, &Block)>;
}

impl Member for ItemFn {
    fn function(&mut self) -> Option<(&mut Vec<Attribute>, &Signature, &Block)> {
        Some((&mut self.attrs, &self.sig, &self.block))
    }
}

impl Member for ImplItem {
    fn function(&mut self) -> Option<(&mut Vec<Attribute>, &Signature, &Block)> {
        if let Self::Fn(method) = self { Some((&mut method.attrs, &method.sig, &method.block)) } else { None }
    }
}

impl Member for TraitItem {
    fn function(&mut self) -> Option<(&mut Vec<Attribute>, &Signature, &Block)> {
        let Self::Fn(method) = self else { return None };
        Some((&mut method.attrs, &method.sig, method.default.as_ref()?))
    }
}

/// Removes the `cpu` half of each pair, and returns those by name. Of functions that share a name
/// and are no pair, the first stays.
pub fn take_hosts(members: &mut Vec<impl Member>, enclosing: Restriction, errors: &mut Errors) -> HashMap<Ident, Host> {
    let mut hosts = HashMap::new();
    let mut first_of = HashMap::<Ident, (usize, Restriction, Signature)>::new();
    for mut member in std::mem::take(members) {
        let Some((attributes, signature, _)) = member.function() else {
            members.push(member);
            continue;
        };
        let own = Restriction::written(attributes).unwrap_or(enclosing);
        let name = signature.ident.clone();
        let is_conditional = has_attribute(attributes, "cfg");
        let earlier = first_of.get(&name).filter(|(_, earlier, _)| !is_conditional || *earlier != own);
        let Some((position, earlier, earlier_signature)) = earlier else {
            first_of.insert(name, (members.len(), own, signature.clone()));
            members.push(member);
            continue;
        };
        if hosts.contains_key(&name) || own == *earlier || [own, *earlier].contains(&Restriction::Dual) {
            errors.push(OVERLOAD.error(&name, format!("two bodies of `{name}` may run in the same place"), FIX));
            continue;
        }
        let is_alike = outward(signature) == outward(earlier_signature);
        if !is_alike {
            let problem = format!("the two bodies of `{name}` have different signatures");
            errors.push(OVERLOAD.error(&name, problem, "spell their types and generic parameters alike"));
        }
        if own == Restriction::Amp {
            std::mem::swap(&mut member, &mut members[*position]);
        }
        let (attributes, signature, body) = member.function().expect("it was a function above");
        let (shared, amp_signature, _) = members[*position].function().expect("it was a function above");
        shared.extend(attributes.drain(..).filter(|it| ["doc", "allow"].iter().any(|name| it.path().is_ident(name))));
        // A stand-in keeps the name callable from the host, so that its uses add no errors.
        let signature = if is_alike { signature.clone() } else { with_plain_parameters(amp_signature) };
        let body = if is_alike { body.clone() } else { syn::parse_quote!({ ::core::unreachable!() }) };
        hosts.insert(name, Host { signature, body });
    }
    hosts
}

/// What callers see of a signature.
fn outward(signature: &Signature) -> String {
    let Signature { generics, inputs, output, .. } = with_plain_parameters(signature);
    let inputs = inputs.iter();
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#generics #(#inputs,)* #output #(#predicates,)*).to_string()
}

/// `overload! { .. }`.
pub fn functions(source: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut functions: Vec<ItemFn> = errors.keep(input::parse(parse_all, source)).unwrap_or_default();
    functions.iter_mut().for_each(|function| KeepPrecedence.visit_item_fn_mut(function));
    let names: Vec<_> = functions.iter().map(|function| function.sig.ident.clone()).collect();
    let hosts = take_hosts(&mut functions, Restriction::Cpu, &mut errors);
    let mut output = TokenStream::new();
    for mut function in functions {
        let own = errors.keep(Restriction::take(&mut function.attrs)).flatten();
        let name = &function.sig.ident;
        let host = hosts.get(name);
        if names.iter().filter(|other| *other == name).count() == 1 {
            errors.push(OVERLOAD.error(name, format!("`{name}` has only one body"), FIX));
        }
        // A rejected name can be called from anywhere, so that its uses add no errors.
        let restriction = if host.is_some() { Restriction::Amp } else { Restriction::Cpu.union(own) };
        output.extend(function::expand(function, restriction, host, Author::User, &mut errors));
    }
    output.extend(errors.into_tokens());
    output
}
