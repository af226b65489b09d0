//! `if`, `while`, `match` and `?`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Pat};

use super::pattern::{Matched, confirmed};
use super::{Lowered, Lowering, Tree, tree, unzip};
use crate::tokens::{Spans, private_names};

impl Lowering<'_> {
    /// `let pattern = value` in a condition, and the statements that must follow it.
    fn let_condition(&mut self, test: &syn::ExprLet) -> (Lowered, TokenStream) {
        let syn::ExprLet { let_token, pat, eq_token, expr, .. } = test;
        let Lowered { tree: value, twin } = self.expr(expr);
        let matched = self.pattern(pat);
        let twin = matched.subject(expr, twin);
        let Matched { tree, ties, .. } = matched;
        let pattern = confirmed(pat);
        (Lowered { tree: tree!(Is, tree, value), twin: quote!(#let_token #pattern #eq_token #twin) }, ties)
    }

    /// A `let` in a chain of conditions.
    pub(super) fn chained_let(&mut self, test: &syn::ExprLet) -> Lowered {
        let (Lowered { tree, twin }, ties) = self.let_condition(test);
        Lowered { tree, twin: if ties.is_empty() { twin } else { quote!(#twin && { #ties true }) } }
    }

    /// A condition and its block. Edition 2021 has no chains, so the ties of a lone `let` go in the block.
    fn conditional(&mut self, condition: &Expr, body: &Block) -> Lowered {
        let (Lowered { tree: test, twin: condition }, ties) =
            if let Expr::Let(test) = condition { self.let_condition(test) } else { (self.expr(condition), quote!()) };
        let Lowered { tree, twin } = self.block(body);
        let twin = if ties.is_empty() { twin } else { quote_spanned!(body.brace_token.span.join()=> { #ties #twin }) };
        Lowered { tree: tree!(_, test, tree), twin: quote!(#condition #twin) }
    }

    pub(super) fn if_expr(&mut self, expr: &syn::ExprIf) -> Lowered {
        let syn::ExprIf { if_token, cond, then_branch, else_branch, .. } = expr;
        let Lowered { tree, twin } = self.conditional(cond, then_branch);
        let (else_token, otherwise) = else_branch.as_ref().map(|(keyword, value)| (keyword, &**value)).unzip();
        let (otherwise, else_twin) = self.optional_value(otherwise);
        Lowered { tree: tree!(If, tree, otherwise), twin: quote!(#if_token #twin #else_token #else_twin) }
    }

    pub(super) fn while_loop(&mut self, expr: &syn::ExprWhile, label: u32) -> Lowered {
        let syn::ExprWhile { label: name, while_token, cond, body, .. } = expr;
        let Lowered { tree, twin } = self.conditional(cond, body);
        Lowered { tree: tree!(While, label, tree), twin: quote!(#name #while_token #twin) }
    }

    pub(super) fn match_expr(&mut self, choice: &syn::ExprMatch) -> Lowered {
        private_names!(matched);
        let syn::ExprMatch { match_token, expr, brace_token, arms, .. } = choice;
        let Lowered { tree, twin } = self.expr(expr);
        let mut subjects = Vec::new();
        let (trees, twins) = unzip(arms.iter().map(|arm| self.arm(arm, &mut subjects)));
        // This arm fills the slots for the type of what is matched. It comes first, so that the others know it.
        let first = (!subjects.is_empty())
            .then(|| quote!(ref #matched if { #(__amp::at(#subjects, #matched);)* false } => loop {},));
        let arms = quote_spanned!(brace_token.span.join()=> { #first #(#twins)* _ => loop {} });
        Lowered { tree: tree!(Match, tree, trees), twin: quote!(#match_token (#twin) #arms) }
    }

    fn arm(&mut self, arm: &syn::Arm, subjects: &mut Vec<Ident>) -> Lowered {
        let (pattern, guard) =
            if let Pat::Guard(it) = &arm.pat { (&*it.pat, Some(&*it.guard)) } else { (&arm.pat, None) };
        let Matched { tree, ties, subject } = self.pattern(pattern);
        subjects.extend(subject);
        let (guard, guard_twin) = self.optional_value(guard);
        let guard_twin = guard_twin.iter();
        let Lowered { tree: body, twin } = self.expr(&arm.body);
        let line = self.line(Spans::of(&arm.body).first);
        let pattern = confirmed(pattern);
        let twin = quote_spanned!(Spans::of(&arm.body).last=> { #ties (#twin) });
        Lowered { tree: tree!(_, line, tree, guard, body), twin: quote!(#pattern #(if #guard_twin)* => #twin) }
    }

    pub(super) fn try_expr(&mut self, syn::ExprTry { expr, question_token: mark, .. }: &syn::ExprTry) -> Lowered {
        let Lowered { tree, twin } = self.expr(expr);
        let (fact, slot) = self.checked_fact(Spans::of(mark), "failure");
        let line = self.line(mark.span);
        let operand = quote!(#slot, { if false { return __amp::conjure_right(#slot); } (#twin) });
        let operand = Spans::of(expr).call("left", operand);
        Lowered { tree: tree!(Try, tree, fact, line), twin: quote!(#operand #mark) }
    }

    /// The tree of an optional child, and its twin.
    pub(super) fn optional_value(&mut self, value: Option<&Expr>) -> (Option<Tree>, Option<TokenStream>) {
        let (mut trees, mut twins) = self.list(value);
        (trees.pop(), twins.pop())
    }
}
