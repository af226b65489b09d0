//! Blocks and control flow.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Stmt};

use super::{Lowered, Lowering, optional};
use crate::nested::inherit;
use crate::tokens::{Extent, line};

impl Lowering<'_> {
    pub fn block(&mut self, block: &Block) -> Lowered {
        let (mut statements, mut twins, mut value) = (Vec::new(), Vec::new(), None);
        self.local_items.declare(block);
        for (position, statement) in block.stmts.iter().enumerate() {
            let Lowered { tree, twin } = match statement {
                Stmt::Item(item) if self.local_items.is_outward(item) => continue,
                Stmt::Item(item) => {
                    let mut item = item.clone();
                    inherit(&mut item, self.restriction);
                    twins.push(quote!(#item));
                    continue;
                }
                Stmt::Local(local) => self.declaration(local),
                // The rules let only `overload!` through.
                Stmt::Macro(functions) => {
                    twins.push(quote!(#functions));
                    continue;
                }
                Stmt::Expr(expr, semicolon) => {
                    let Lowered { tree, twin } = self.expr(expr);
                    // A block that a macro passed in ends its statement, but its twin has parentheses.
                    let added = (semicolon.is_none() && position + 1 < block.stmts.len()).then(|| quote!(;));
                    Lowered { tree, twin: quote!(#twin #semicolon #added) }
                }
            };
            let line = line(Extent::of(statement).first);
            match statement {
                Stmt::Expr(_, None) if position + 1 == block.stmts.len() => value = Some(quote!((#line, &#tree))),
                _ => statements.push(quote!((#line, #tree))),
            }
            twins.push(twin);
        }
        let value = optional(value);
        Lowered {
            tree: quote!(E::Block(&[#(#statements),*], #value)),
            twin: quote_spanned!(block.brace_token.span.join()=> { #(#twins)* }),
        }
    }

    fn declaration(&mut self, local: &syn::Local) -> Lowered {
        let syn::Local { let_token, pat, semi_token, .. } = local;
        let (trees, twins) = self.list(local.init.as_ref().map(|init| &*init.expr));
        let (Lowered { tree, twin: ties }, value) =
            (self.pattern(pat), optional(trees.first().map(|tree| quote!(&#tree))));
        Lowered { tree: quote!(E::Let(#tree, #value)), twin: quote!(#let_token #pat #(= #twins)* #semi_token #ties) }
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Lowered {
        let label = self.analysis.label(expr).unwrap_or(u32::MAX);
        match expr {
            Expr::Block(syn::ExprBlock { label: name, block, .. }) => {
                let Lowered { tree, twin } = self.block(block);
                Lowered {
                    tree: if name.is_some() { quote!(E::Labelled(#label, &#tree)) } else { tree },
                    twin: quote!(#name #twin),
                }
            }
            Expr::If(branch) => self.branch(branch),
            Expr::Loop(syn::ExprLoop { label: name, loop_token, body, .. }) => {
                let Lowered { tree, twin } = self.block(body);
                Lowered { tree: quote!(E::Loop(#label, &#tree)), twin: quote!(#name #loop_token #twin) }
            }
            Expr::While(repeat) => self.while_loop(repeat, label),
            Expr::ForLoop(repeat) => self.for_loop(repeat, label),
            Expr::Break(syn::ExprBreak { break_token, label: name, expr, .. }) => {
                let (tree, twin) = self.jump_value(expr.as_deref());
                Lowered { tree: quote!(E::Break(#label, #tree)), twin: quote!(#break_token #name #twin) }
            }
            Expr::Return(syn::ExprReturn { return_token, expr, .. }) => {
                let (tree, twin) = self.jump_value(expr.as_deref());
                Lowered { tree: quote!(E::Return(#tree)), twin: quote!(#return_token #twin) }
            }
            Expr::Continue(_) => Lowered { tree: quote!(E::Continue(#label)), twin: quote!(#expr) },
            _ => {
                let error = amp_check::catalogue::UNSUPPORTED.error(
                    expr,
                    "amp code does not support this yet",
                    "see docs/language.md",
                );
                Lowered { tree: quote!(E::Discard), twin: crate::tokens::error_expression(&error) }
            }
        }
    }

    fn jump_value(&mut self, value: Option<&Expr>) -> (TokenStream, Option<TokenStream>) {
        let (mut trees, mut twins) = self.list(value);
        (optional(trees.pop().map(|tree| quote!(&#tree))), twins.pop())
    }

    fn branch(&mut self, branch: &syn::ExprIf) -> Lowered {
        let (Lowered { tree: test, twin: test_twin }, then) =
            (self.expr(&branch.cond), self.block(&branch.then_branch));
        let (otherwise, otherwise_twin) =
            self.jump_value(branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise));
        let (if_token, else_token) = (branch.if_token, branch.else_branch.as_ref().map(|(keyword, _)| keyword));
        let Lowered { tree, twin } = then;
        Lowered {
            tree: quote!(E::If(&#test, &#tree, #otherwise)),
            twin: quote!(#if_token #test_twin #twin #else_token #otherwise_twin),
        }
    }

    fn while_loop(&mut self, repeat: &syn::ExprWhile, label: u32) -> Lowered {
        let syn::ExprWhile { label: name, while_token, cond, body, .. } = repeat;
        let (Lowered { tree: test, twin: test_twin }, Lowered { tree, twin }) = (self.expr(cond), self.block(body));
        let (line, none) = (line(while_token.span), optional(None));
        let leave = optional(Some(quote!(&E::Break(#label, #none))));
        let trip = quote!(E::Block(&[(#line, E::If(&#test, &E::Discard, #leave)), (#line, #tree)], #none));
        Lowered { tree: quote!(E::Loop(#label, &#trip)), twin: quote!(#name #while_token #test_twin #twin) }
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop, label: u32) -> Lowered {
        let syn::ExprForLoop { label: name, for_token, pat, in_token, expr, body, .. } = repeat;
        let Lowered { tree: range, twin } = self.expr(expr);
        let range_twin = self.tied(expr, "counted", |_| quote!(), twin).twin;
        let (Lowered { tree: pattern, twin: ties }, Lowered { tree, twin }) = (self.pattern(pat), self.block(body));
        Lowered {
            tree: quote!(E::For(#label, #pattern, &#range, &#tree)),
            twin: quote!(#name #for_token #pat #in_token #range_twin { #ties #twin }),
        }
    }
}
