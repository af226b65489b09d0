//! Gives the type `usize` to a parameter that indexes a captured array, if nothing else has given it one.
//!
//! An array of one axis takes ranges too, so until rustc knows the type of `i` it can't tell that `x[i]` is an element.
//! `amp!(|i| x[i].exp()).fast_math()` would then need a written type, since no launch is there to expect one.
//! Where the element's type can wait, as in `amp!(|t| a[t] += 1)`, the parameter is left open: it may be a `TiledIndex`.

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
    let hints = search(closure, analysis).into_iter().map(|(capture, parameter)| {
        private_names!(parameter_type; parameter);
        hint(capture, quote!(*#parameter_type))
    });
    hints.collect()
}

/// The same for a closure inside the kernel, as statements that open its body.
pub fn inner_hints(closure: &ExprClosure, analysis: &Analysis) -> TokenStream {
    let hints = search(closure, analysis).into_iter().filter_map(|(capture, parameter)| {
        let Pat::Ident(syn::PatIdent { ident, .. }) = &closure.inputs[parameter] else { return None };
        Some(hint(capture, quote!(__amp::slot_of(&#ident))))
    });
    hints.collect()
}

fn hint(capture: usize, parameter_type: TokenStream) -> TokenStream {
    private_names!(capture_type; capture);
    quote!(#QUIET (&&__amp::both(*#capture_type, #parameter_type)).indexed_by();)
}

/// Each capture, with a parameter that it is indexed by and that needs a type.
fn search(closure: &ExprClosure, analysis: &Analysis) -> BTreeSet<(usize, usize)> {
    let untyped = closure.inputs.iter().enumerate().filter_map(|(k, input)| match input {
        Pat::Ident(name) => Some((analysis.binder(name)?, BTreeSet::from([k]))),
        _ => None,
    });
    let sources: HashMap<_, _> = untyped.collect();
    if sources.is_empty() || analysis.captures.is_empty() {
        return BTreeSet::new();
    }
    let parameters = sources.keys().copied().collect();
    let mut search =
        Search { analysis, parameters, sources, indexed: BTreeSet::new(), is_needed: false, demands: false };
    search.visit_expr(&closure.body);
    if search.is_needed { search.indexed } else { BTreeSet::new() }
}

struct Search<'a> {
    analysis: &'a Analysis,
    /// The locals that are untyped parameters.
    parameters: BTreeSet<usize>,
    /// For each local, the parameters whose type it has if they are numbers.
    sources: HashMap<usize, BTreeSet<usize>>,
    /// Each capture, with a parameter that it is indexed by.
    indexed: BTreeSet<(usize, usize)>,
    /// Whether an index is more than a parameter, or rustc may have to know an element's type.
    is_needed: bool,
    /// Whether rustc has to know the type of the expression that is being visited, or of one around it.
    demands: bool,
}

impl Search<'_> {
    fn is_parameter(&self, expr: &Expr) -> bool {
        let variable = self.analysis.name(bare(expr)).map(|name| name.variable);
        matches!(variable, Some(Variable::Local(local)) if self.parameters.contains(&local))
    }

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
    fn visit_expr(&mut self, expr: &Expr) {
        let outer = self.demands;
        self.demands |= match expr {
            Expr::MethodCall(_) | Expr::Field(_) | Expr::Unary(_) | Expr::Try(_) => true,
            Expr::Match(_) | Expr::Let(_) => true,
            Expr::Index(index) => !self.is_parameter(&index.index) || matches!(bare(&index.expr), Expr::Index(_)),
            _ => false,
        };
        // Once an element has been read, any other local may hold it.
        let is_local = matches!(self.analysis.name(expr), Some(name) if matches!(name.variable, Variable::Local(_)));
        self.is_needed |= self.demands && is_local && !self.is_parameter(expr) && !self.indexed.is_empty();
        visit::visit_expr(self, expr);
        self.demands = outer;
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.bind(&local.pat, &init.expr));
        let outer = self.demands;
        self.demands |= !matches!(local.pat, Pat::Ident(_) | Pat::Type(_) | Pat::Wild(_));
        visit::visit_local(self, local);
        self.demands = outer;
    }

    fn visit_expr_for_loop(&mut self, looped: &syn::ExprForLoop) {
        if let Expr::Range(range) = bare(&looped.expr) {
            range.start.iter().chain(&range.end).for_each(|bound| self.bind(&looped.pat, bound));
        }
        let outer = std::mem::replace(&mut self.demands, true);
        self.visit_expr(&looped.expr);
        self.demands = outer;
        self.visit_block(&looped.body);
    }

    fn visit_expr_index(&mut self, index: &syn::ExprIndex) {
        if let Some(Variable::Capture(capture)) = self.analysis.name(bare(&index.expr)).map(|name| name.variable) {
            let sources = self.sources_of(&index.index);
            self.is_needed |= self.demands && !sources.is_empty();
            self.indexed.extend(sources.into_iter().map(|parameter| (capture, parameter)));
        }
        visit::visit_expr_index(self, index);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
