//! One name with a body for the host and a body for kernels.
//!
//! The two become one function, which asks at run time whether it is in a kernel. So a `cpu, amp`
//! caller, at any depth, needs no second copy.

use std::collections::HashMap;

use amp_check::catalogue::{Errors, OVERLOAD};
use amp_check::{Author, Restriction};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, FnArg, Ident, ImplItem, ItemFn, Signature, TraitItem};

use super::function;
use crate::tokens::{KeepPrecedence, unwrap_blocks};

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
    let (mut hosts, mut first_of) = (HashMap::new(), HashMap::<Ident, (usize, Restriction, Signature)>::new());
    for mut member in std::mem::take(members) {
        let Some((attributes, signature, _)) = member.function() else {
            members.push(member);
            continue;
        };
        let (own, name) = (Restriction::written(attributes).unwrap_or(enclosing), signature.ident.clone());
        let is_conditional = attributes.iter().any(|attribute| attribute.path().is_ident("cfg"));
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
        let (Some((attributes, signature, body)), Some((shared, ..))) =
            (member.function(), members[*position].function())
        else {
            unreachable!("both were functions above");
        };
        shared.extend(attributes.drain(..).filter(|it| ["doc", "allow"].iter().any(|name| it.path().is_ident(name))));
        // A stand-in keeps the name callable from the host, so that its uses add no errors.
        let host = if is_alike {
            Host { signature: signature.clone(), body: body.clone() }
        } else {
            let signature =
                members[*position].function().map(|(_, signature, _)| super::sibling::with_plain_parameters(signature));
            Host {
                signature: signature.expect("it was a function above"),
                body: syn::parse_quote!({ ::core::unreachable!() }),
            }
        };
        hosts.insert(name, host);
    }
    hosts
}

/// What callers see of a signature.
fn outward(signature: &Signature) -> String {
    let plain = super::sibling::with_plain_parameters(signature);
    let types = plain.inputs.iter().map(FnArg::to_token_stream);
    let (generics, clause, output) = (&plain.generics, &plain.generics.where_clause, &plain.output);
    let predicates = clause.iter().flat_map(|clause| &clause.predicates);
    quote!(#generics #(#types,)* #output #(#predicates,)*).to_string()
}

/// `overload! { .. }`.
pub fn functions(source: TokenStream) -> TokenStream {
    let parse = |input: ParseStream| std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect();
    let mut errors = Errors::default();
    let parsed = amp_check::check_nesting(source.clone()).and_then(|()| parse.parse2(unwrap_blocks(source)));
    let mut functions: Vec<ItemFn> = errors.keep(parsed).unwrap_or_default();
    functions.iter_mut().for_each(|function| KeepPrecedence.visit_item_fn_mut(function));
    let names: Vec<_> = functions.iter().map(|function| function.sig.ident.clone()).collect();
    let hosts = take_hosts(&mut functions, Restriction::Cpu, &mut errors);
    let mut output = TokenStream::new();
    for mut function in functions {
        let (name, own) = (&function.sig.ident, errors.keep(Restriction::take(&mut function.attrs)).flatten());
        let host = hosts.get(name);
        if names.iter().filter(|other| *other == name).count() == 1 {
            errors.push(OVERLOAD.error(name, format!("`{name}` has only one body"), FIX));
        }
        // A rejected name can be called from anywhere, so that its uses add no errors.
        let restriction = if host.is_some() {
            Restriction::Amp
        } else {
            own.unwrap_or(Restriction::Cpu).union(Some(Restriction::Cpu))
        };
        output.extend(function::expand(function, restriction, host, Author::User, &mut errors));
    }
    output.extend(errors.finish().err().map(syn::Error::into_compile_error));
    output
}
