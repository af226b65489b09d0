//! Blocks and control flow.

use amp_check::catalogue::UNSUPPORTED;
use amp_check::syntax::{bare, is_among};
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Pat, Stmt};

use super::pattern::{Matched, confirmed};
use super::tree::NONE;
use super::{Lowered, Lowering, tree};
use crate::nested::inherit;
use crate::tokens::{self, Spans, private};

impl Lowering<'_> {
    pub fn block(&mut self, block: &Block) -> Lowered {
        let mut statements = Vec::new();
        let mut twins = Vec::new();
        let mut value = None;
        self.local_items.declare(block);
        let first_slot = self.slots.mark();
        let mut run_start = 0;
        for (position, statement) in block.stmts.iter().enumerate() {
            let Lowered { tree, twin } = match statement {
                Stmt::Item(item) if self.local_items.is_outside_impl(item) => continue,
                Stmt::Item(item) => {
                    twins.push(self.item(item.clone()));
                    if let syn::Item::Use(import) = item {
                        twins.push(crate::globs::confirm(self.analysis, import));
                    }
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
            let line = self.line(Spans::of(statement).first);
            match statement {
                Stmt::Expr(_, None) if position + 1 == block.stmts.len() => value = Some(tree!(_, line, tree)),
                _ => statements.push(tree!(_, line, tree)),
            }
            twins.push(twin);
            if let Some(group) = self.slots.group_since(first_slot) {
                twins.insert(run_start, group);
                run_start = twins.len();
            }
        }
        Lowered {
            tree: tree!(Block, statements, value),
            twin: quote_spanned!(block.brace_token.span.join()=> { #(#twins)* }),
        }
    }

    /// The twin's copy of an item.
    fn item(&mut self, mut item: syn::Item) -> proc_macro2::TokenStream {
        inherit(&mut item, self.restriction);
        let syn::Item::Use(import) = &item else { return quote!(#item) };
        let is_root = |name| is_among(name, &["std", "core", "crate", "super", "self"]);
        if import.leading_colon.is_some() || matches!(&import.tree, syn::UseTree::Path(path) if is_root(&path.ident)) {
            self.imports.push(import.clone());
        }
        // An import may hide one of std's macros.
        let confirmed = tokens::confirm_std(&self.analysis.std_macros).into_iter();
        quote!(#item #(const _: () = #confirmed;)*)
    }

    fn declaration(&mut self, local: &syn::Local) -> Lowered {
        let syn::Local { let_token, pat, init, semi_token, .. } = local;
        let (value, twin) = init.as_ref().map(|init| self.expr(&init.expr)).map(|it| (it.tree, it.twin)).unzip();
        let otherwise = init.as_ref().and_then(|init| init.diverge.as_ref());
        let otherwise = otherwise.map(|(keyword, block)| (keyword, self.expr(block)));
        let matched = self.pattern(pat);
        let twin = match (init.as_ref().zip(twin), &matched.subject) {
            // The pattern is matched against what its type has coerced.
            (Some((init, twin)), Some(_)) if let Pat::Type(syn::PatType { ty, .. }) = pat => {
                let coerced = private("coerced", 0);
                Some(matched.subject(&init.expr, quote!({ let #coerced: #ty = #twin; #coerced })))
            }
            (Some((init, twin)), _) => Some(matched.subject(&init.expr, twin)),
            (None, subject) => subject.as_ref().map(|subject| quote!(*__amp::subject(#subject))),
        };
        let Matched { tree, ties, .. } = matched;
        let Some((keyword, Lowered { tree: otherwise, twin: block })) = otherwise else {
            let twin = twin.iter();
            let twin = quote!(#let_token #pat #(= #twin)* #semi_token #ties);
            return Lowered { tree: tree!(Let, tree, value), twin };
        };
        let pattern = confirmed(pat);
        Lowered {
            tree: tree!(LetElse, tree, value.unwrap_or_default(), otherwise),
            twin: quote!(#let_token #pattern = (#twin) #keyword #block #semi_token #ties),
        }
    }

    pub(super) fn control(&mut self, expr: &Expr) -> Lowered {
        let label = self.analysis.label(expr).unwrap_or(u32::MAX);
        match expr {
            Expr::Block(syn::ExprBlock { label: name, block, .. }) => {
                let Lowered { tree, twin } = self.block(block);
                let tree = if name.is_some() { tree!(Labelled, label, tree) } else { tree };
                Lowered { tree, twin: quote!(#name #twin) }
            }
            // Siblings are safe. So the twin drops the keyword, and rustc refuses whatever else needed it.
            Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.has_unsafe = true;
                self.block(block)
            }
            Expr::If(branch) => self.if_expr(branch),
            Expr::Let(test) => self.chained_let(test),
            Expr::Match(choice) => self.match_expr(choice),
            Expr::Try(attempt) => self.try_expr(attempt),
            Expr::Loop(syn::ExprLoop { label: name, loop_token, body, .. }) => {
                let Lowered { tree, twin } = self.block(body);
                Lowered { tree: tree!(Loop, label, tree), twin: quote!(#name #loop_token #twin) }
            }
            Expr::While(repeat) => self.while_loop(repeat, label),
            Expr::ForLoop(repeat) => self.for_loop(repeat, label),
            Expr::Break(syn::ExprBreak { break_token, label: name, expr, .. }) => {
                let (tree, twin) = self.optional_value(expr.as_deref());
                Lowered { tree: tree!(Break, label, tree), twin: quote!(#break_token #name #twin) }
            }
            Expr::Return(syn::ExprReturn { return_token, expr, .. }) => {
                let (tree, twin) = self.optional_value(expr.as_deref());
                Lowered { tree: tree!(Return, tree), twin: quote!(#return_token #twin) }
            }
            Expr::Continue(_) => Lowered { tree: tree!(Continue, label), twin: quote!(#expr) },
            _ => {
                let error = UNSUPPORTED.error(expr, "amp code does not support this yet", "see docs/language.md");
                Lowered { tree: tree!(Tuple, NONE), twin: tokens::error_expression(&error) }
            }
        }
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop, label: u32) -> Lowered {
        let syn::ExprForLoop { label: name, for_token, pat, in_token, expr, body, .. } = repeat;
        let Lowered { tree: items, twin } = self.expr(expr);
        // The compiler counts through a range that is written out.
        let is_counted = matches!(bare(expr), Expr::Range(syn::ExprRange { start: Some(_), end: Some(_), .. }));
        let Lowered { tree: fact, twin: items_twin } =
            self.tied(expr, if is_counted { "counted" } else { "iteration" }, |fact| tree!(_, fact), twin);
        let (pat, Lowered { tree: pattern, twin: ties }) = self.pattern(pat).in_place_of(pat, &private("item", 0));
        let Lowered { tree, twin } = self.block(body);
        Lowered {
            tree: tree!(For, label, pattern, items, fact, tree),
            twin: quote!(#name #for_token #pat #in_token #items_twin { #ties #twin }),
        }
    }
}
