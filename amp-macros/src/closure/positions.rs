//! Gives the type `usize` to a parameter that indexes a captured array, if nothing else has given it one.
//!
//! An array of one axis takes ranges too, so until rustc knows the type of `i` it can't tell that `x[i]` is an element.
//! `amp!(|i| x[i].exp()).fast_math()` would then need a written type, since no launch is there to expect one.

use std::collections::{BTreeSet, HashMap};

use amp_check::syntax::bare;
use amp_check::{Analysis, Variable};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprClosure, Pat};

use crate::tokens::{QUIET, private_names};

/// Statements that go between the captures and the closures.
pub fn hints(closure: &ExprClosure, analysis: &Analysis) -> TokenStream {
    let untyped = closure.inputs.iter().enumerate().filter_map(|(k, input)| match input {
        Pat::Ident(name) => Some((analysis.binder(name)?, BTreeSet::from([k]))),
        _ => None,
    });
    let mut search = Search { analysis, sources: untyped.collect(), indexed: BTreeSet::new() };
    search.visit_expr(&closure.body);
    let hints = search.indexed.into_iter().map(|(capture, parameter)| {
        private_names!(capture_type; capture);
        private_names!(parameter_type; parameter);
        quote!(#QUIET (&&__amp::both(*#capture_type, *#parameter_type)).indexed_by();)
    });
    hints.collect()
}

struct Search<'a> {
    analysis: &'a Analysis,
    /// For each local, the parameters whose type it has if they are numbers.
    sources: HashMap<usize, BTreeSet<usize>>,
    /// Each capture, with a parameter that it is indexed by.
    indexed: BTreeSet<(usize, usize)>,
}

impl Search<'_> {
    fn sources_of(&self, expr: &Expr) -> BTreeSet<usize> {
        let expr = bare(expr);
        match (expr, self.analysis.name(expr).map(|name| name.variable)) {
            (_, Some(Variable::Local(local))) => self.sources.get(&local).cloned().unwrap_or_default(),
            (Expr::Binary(binary), _) => match binary.op {
                BinOp::Shl(_) | BinOp::Shr(_) => self.sources_of(&binary.left),
                BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => self.either(binary),
                BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => self.either(binary),
                _ => BTreeSet::new(),
            },
            _ => BTreeSet::new(),
        }
    }

    fn either(&self, binary: &syn::ExprBinary) -> BTreeSet<usize> {
        &self.sources_of(&binary.left) | &self.sources_of(&binary.right)
    }

    fn bind(&mut self, pattern: &Pat, value: &Expr) {
        match (pattern, bare(value)) {
            (Pat::Ident(name), _) if let Some(local) = self.analysis.binder(name) => {
                let sources = self.sources_of(value);
                self.sources.entry(local).or_default().extend(sources);
            }
            (Pat::Tuple(patterns), Expr::Tuple(values)) if patterns.elems.len() == values.elems.len() => {
                patterns.elems.iter().zip(&values.elems).for_each(|(pattern, value)| self.bind(pattern, value));
            }
            _ => {}
        }
    }
}

impl Visit<'_> for Search<'_> {
    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.bind(&local.pat, &init.expr));
        visit::visit_local(self, local);
    }

    fn visit_expr_for_loop(&mut self, looped: &syn::ExprForLoop) {
        if let Expr::Range(range) = bare(&looped.expr) {
            range.start.iter().chain(&range.end).for_each(|bound| self.bind(&looped.pat, bound));
        }
        visit::visit_expr_for_loop(self, looped);
    }

    fn visit_expr_index(&mut self, index: &syn::ExprIndex) {
        if let Some(Variable::Capture(capture)) = self.analysis.name(bare(&index.expr)).map(|name| name.variable) {
            let sources = self.sources_of(&index.index);
            self.indexed.extend(sources.into_iter().map(|parameter| (capture, parameter)));
        }
        visit::visit_expr_index(self, index);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
