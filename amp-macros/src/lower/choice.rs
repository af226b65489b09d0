//! `if`, `while`, `match` and `?`.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Pat};

use super::pattern::{Matched, confirmed};
use super::{Lowered, Lowering, optional, unzip};
use crate::tokens::{Extent, line, private};

impl Lowering<'_> {
    /// `let pattern = value` in a condition, and the statements that must follow it.
    fn test(&mut self, test: &syn::ExprLet) -> (Lowered, TokenStream) {
        let syn::ExprLet { let_token, pat, eq_token, expr, .. } = test;
        let (Lowered { tree: value, twin }, matched) = (self.expr(expr), self.pattern(pat));
        let (pattern, twin, Matched { tree, ties, .. }) = (confirmed(pat), matched.subject(expr, twin), matched);
        (Lowered { tree: quote!(E::Is(#tree, &#value)), twin: quote!(#let_token #pattern #eq_token #twin) }, ties)
    }

    /// A `let` in a chain of conditions.
    pub(super) fn link(&mut self, test: &syn::ExprLet) -> Lowered {
        let (Lowered { tree, twin }, ties) = self.test(test);
        Lowered { tree, twin: if ties.is_empty() { twin } else { quote!(#twin && { #ties true }) } }
    }

    /// A condition and its block. Edition 2021 has no chains, so the ties of a lone `let` go in the block.
    fn guarded(&mut self, condition: &Expr, body: &Block) -> ([TokenStream; 2], TokenStream) {
        let (test, ties) =
            if let Expr::Let(test) = condition { self.test(test) } else { (self.expr(condition), quote!()) };
        let (Lowered { tree, twin }, condition) = (self.block(body), test.twin);
        let twin = if ties.is_empty() { twin } else { quote_spanned!(body.brace_token.span.join()=> { #ties #twin }) };
        ([test.tree, tree], quote!(#condition #twin))
    }

    pub(super) fn branch(&mut self, branch: &syn::ExprIf) -> Lowered {
        let (trees, twin) = self.guarded(&branch.cond, &branch.then_branch);
        let (else_token, otherwise) = branch.else_branch.as_ref().map(|(keyword, value)| (keyword, &**value)).unzip();
        let ((otherwise, otherwise_twin), if_token) = (self.optional_value(otherwise), branch.if_token);
        Lowered {
            tree: quote!(E::If(#(&#trees,)* #otherwise)),
            twin: quote!(#if_token #twin #else_token #otherwise_twin),
        }
    }

    pub(super) fn while_loop(&mut self, repeat: &syn::ExprWhile, label: u32) -> Lowered {
        let syn::ExprWhile { label: name, while_token, cond, body, .. } = repeat;
        let (trees, twin) = self.guarded(cond, body);
        Lowered { tree: quote!(E::While(#label, #(&#trees),*)), twin: quote!(#name #while_token #twin) }
    }

    pub(super) fn choice(&mut self, choice: &syn::ExprMatch) -> Lowered {
        let (Lowered { tree, twin }, keyword) = (self.expr(&choice.expr), choice.match_token);
        let (mut subjects, value) = (Vec::new(), private("matched", 0));
        let (trees, twins) = unzip(choice.arms.iter().map(|arm| self.arm(arm, &mut subjects)));
        // First, so that the other arms know the type.
        let first = (!subjects.is_empty())
            .then(|| quote!(ref #value if { #(__amp::at(#subjects, #value);)* false } => loop {},));
        let arms = quote_spanned!(choice.brace_token.span.join()=> { #first #(#twins)* _ => loop {} });
        Lowered { tree: quote!(E::Match(&#tree, &[#(#trees),*])), twin: quote!(#keyword (#twin) #arms) }
    }

    fn arm(&mut self, arm: &syn::Arm, subjects: &mut Vec<Ident>) -> Lowered {
        let (pattern, guard) =
            if let Pat::Guard(it) = &arm.pat { (&*it.pat, Some(&*it.guard)) } else { (&arm.pat, None) };
        let (Matched { tree, ties, subject }, line) = (self.pattern(pattern), line(Extent::of(&arm.body).first));
        subjects.extend(subject);
        let ((guard, guard_twin), Lowered { tree: body, twin }) = (self.optional_value(guard), self.expr(&arm.body));
        let (pattern, guard_twin) = (confirmed(pattern), guard_twin.iter());
        let twin = quote_spanned!(Extent::of(&arm.body).last=> { #ties (#twin) });
        Lowered {
            tree: quote!(Arm { line: #line, pattern: #tree, guard: #guard, body: #body }),
            twin: quote!(#pattern #(if #guard_twin)* => #twin),
        }
    }

    pub(super) fn attempt(&mut self, attempt: &syn::ExprTry) -> Lowered {
        let (Lowered { tree, twin }, mark) = (self.expr(&attempt.expr), attempt.question_token);
        let ((fact, slot), line) = (self.simple_fact(Extent::of(mark), "failure"), line(mark.span));
        let operand = quote!(#slot, { if false { return __amp::conjure_right(#slot); } (#twin) });
        let operand = Extent::of(&attempt.expr).call("left", operand);
        Lowered { tree: quote!(E::Try(&#tree, #fact, #line)), twin: quote!(#operand #mark) }
    }

    pub(super) fn optional_value(&mut self, value: Option<&Expr>) -> (TokenStream, Option<TokenStream>) {
        let (mut trees, mut twins) = self.list(value);
        (optional(trees.pop().map(|tree| quote!(&#tree))), twins.pop())
    }
}
