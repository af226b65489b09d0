use syn::visit::{self, Visit};

use super::leave_on_host;
use crate::Restriction;

/// The names of the functions and structs that end up as host code.
#[derive(Default)]
struct Hosts(Vec<String>, bool);

fn is_host(attributes: &[syn::Attribute]) -> bool {
    Restriction::written(attributes) == Some(Restriction::Cpu)
}

impl Hosts {
    fn note(&mut self, attributes: &[syn::Attribute], name: &syn::Ident) {
        self.0.extend((self.1 || is_host(attributes)).then(|| name.to_string()));
    }
}

impl Visit<'_> for Hosts {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.note(&item.attrs, &item.sig.ident);
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.note(&item.attrs, &item.ident);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.1 = is_host(&item.attrs);
        visit::visit_item_impl(self, item);
        self.1 = false;
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.note(&item.attrs, &item.sig.ident);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        self.note(&item.attrs, &item.sig.ident);
    }
}

#[track_caller]
fn check(source: &str, expected: &str) -> Vec<String> {
    let mut file = syn::parse_file(source).unwrap();
    let mut reasons = Vec::new();
    let mut explain = |_: &syn::ItemFn, reason: &str| {
        reasons.push(reason.to_string());
        Default::default()
    };
    leave_on_host(&mut file.items, Some(&syn::parse_quote!(m)), Restriction::Dual, |name| name == "Add", &mut explain);
    let mut hosts = Hosts::default();
    hosts.visit_file(&file);
    assert_eq!(hosts.0.join(" "), expected);
    reasons
}

#[test]
fn what_shows_host_code_stays_on_the_host() {
    let source = r#"use core::fmt; use std::collections::HashMap as Map;
        fn a() -> Vec<u8> {} fn b(_: &dyn T) {} fn c() { write!(f, ""); } fn d(_: *const u8) {} fn e() { "x"; }
        fn f(_: &mut fmt::Formatter) {} fn g() { Map::new(); } fn h(x: u8) { x.to_string(); } #[test] fn i() {}
        static mut S: u8 = 0; const NAME: &str = ""; fn j() { NAME; } fn k() { fn inner() { String::new(); } }
        fn fine<T: fmt::Debug>(x: Box) { println!("{x}"); const { "x".len() }; core::time::Duration::MAX; }"#;
    check(source, "a b c d e f g h i j k");
}

#[test]
fn so_does_what_needs_it() {
    let source = "struct Heap(Vec<u8>); struct Outer(Heap); struct Plain(u8); fn a(_: Outer) {} fn b() { a(x) }
        mod inner { use super::*; pub fn c() { b() } fn hidden(b: u8) { b; } } fn d() { crate::m::inner::c() }
        impl Heap { const N: u8 = 1; fn e(&self) {} fn helper() {} } fn fine() { Heap::helper() + Heap::N; }";
    let reasons = check(source, "Heap Outer a b c d e");
    assert_eq!(reasons[3], "needs `c`, and so `Heap`, which uses `Vec`");
}

#[test]
fn recursion_is_seen_through_functions_and_methods() {
    let source = "fn a() { b() } fn b() { a() } fn c() { a() } struct S; impl S { fn d(&self) { self.d() } fn abs(self) { self.0.abs() } }
        trait T { fn abs(self); } impl T for S { fn abs(self) { self.abs() } } impl T for f32 { fn abs(self) { self.abs() } }";
    check(source, "a b c d");
}

#[test]
fn an_impl_is_split_unless_its_trait_promises_the_method() {
    let source =
        "struct S; impl S { fn a(&self) -> String {} fn b(&self) { self.a() } fn fine(&self) {} } fn c(s: S) { s.b() }
        trait T { fn name(&self) -> &str; fn size(&self); } impl T for S { fn name(&self) -> &str {} fn size(&self) {} }
        trait U { fn one(); fn two(); } impl U for S { fn one() { vec![]; } fn two() {} }
        impl rand::Rng for S { fn next(&self) {} fn fill(&self, _: &dyn T) {} } impl Hash for S { fn hash() {} }
        #[restrict(amp)] impl S { fn mistake(&self) -> String {} }";
    check(source, "a b c name name one two fill hash");
}
