//! Makes a macro's input safe to parse, and to emit again.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr};

use crate::catalogue::TOO_DEEP;
use crate::hygiene::generated_at;

/// How deep brackets may nest. Deeper ones could overflow the parser's stack.
const MAX_BRACKET_DEPTH: usize = 100;
/// How many tokens a chain of operators may have. A longer one could overflow before its depth is measured.
const MAX_CHAIN_TOKENS: usize = 6000;

/// Parses a macro's input. Apply [`KeepPrecedence`] to the result.
pub fn parse<P: Parser>(parser: P, tokens: TokenStream) -> syn::Result<P::Output> {
    check_nesting(tokens.clone())?;
    parser.parse2(unwrap_blocks(tokens))
}

/// Refuses tokens that nest too deep to parse.
pub fn check_nesting(tokens: TokenStream) -> syn::Result<()> {
    // For each bracket: its tokens, and the lengths of the chains around it and in it.
    let mut open = vec![(tokens.into_iter().peekable(), 0, 0)];
    while let Some((tokens, outer, own)) = open.last_mut() {
        let Some(token) = tokens.next() else {
            open.pop();
            continue;
        };
        let length = *outer + *own + 1;
        let ends_chain = match (&token, tokens.peek()) {
            (TokenTree::Punct(mark), _) => matches!(mark.as_char(), ';' | ',' | '#'),
            (TokenTree::Group(block), Some(TokenTree::Ident(next))) => {
                block.delimiter() == Delimiter::Brace && next != "else" && next != "as"
            }
            (TokenTree::Group(_), Some(TokenTree::Group(next))) => {
                matches!(next.delimiter(), Delimiter::Brace | Delimiter::None)
            }
            _ => false,
        };
        *own = if ends_chain { 0 } else { *own + 1 };
        match token {
            _ if length > MAX_CHAIN_TOKENS => {
                let problem = format!("this chain of operators has more than {MAX_CHAIN_TOKENS} tokens");
                return Err(TOO_DEEP.error(token, problem, "split it with `let`"));
            }
            TokenTree::Group(group) if open.len() > MAX_BRACKET_DEPTH => {
                let problem = format!("brackets nest more than {MAX_BRACKET_DEPTH} deep here");
                return Err(TOO_DEEP.error(group, problem, "move the inner part to a function"));
            }
            TokenTree::Group(group) => open.push((group.stream().into_iter().peekable(), length, 0)),
            _ => {}
        }
    }
    Ok(())
}

/// Unwraps each `$block` of a `macro_rules!` that another statement follows, where syn would want a `;`, and each
/// `$stmt` that is a `let`, which syn would take for an expression.
pub fn unwrap_blocks(tokens: TokenStream) -> TokenStream {
    unwrapped(tokens, &mut false).into_iter().collect()
}

/// A group with nothing to unwrap is kept, since a copy loses the spacing that `stringify!` shows.
fn unwrapped(tokens: TokenStream, has_invisible: &mut bool) -> Vec<TokenTree> {
    let mut output = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = &token else {
            output.push(token);
            continue;
        };
        let is_invisible = group.delimiter() == Delimiter::None;
        let mut is_touched = is_invisible;
        let mut inside = unwrapped(group.stream(), &mut is_touched);
        *has_invisible |= is_touched;
        let starts_statement = match tokens.peek() {
            Some(TokenTree::Ident(next)) => next != "as",
            Some(TokenTree::Group(next)) => matches!(next.delimiter(), Delimiter::Brace | Delimiter::None),
            _ => false,
        };
        if !is_touched {
            output.push(token);
        } else if is_invisible
            && starts_statement
            && let [TokenTree::Group(block)] = &mut inside[..]
            && block.delimiter() == Delimiter::Brace
        {
            block.set_span(generated_at(block.span()));
            output.extend(inside);
        } else if is_invisible && matches!(inside.first(), Some(TokenTree::Ident(it)) if it == "let") {
            let ends = |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == ';');
            inside.pop_if(|last| ends(last));
            tokens.next_if(ends);
            output.extend(inside.into_iter().chain(quote!(;)));
        } else {
            let mut rebuilt = Group::new(group.delimiter(), inside.into_iter().collect());
            rebuilt.set_span(group.span());
            output.push(rebuilt.into());
        }
    }
    output
}

/// Puts parentheses round each `$expr` of a `macro_rules!` that an operator could split: rustc
/// ignores the invisible ones in a procedural macro's output.
pub struct KeepPrecedence;

impl VisitMut for KeepPrecedence {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Binary(syn::ExprBinary { left, op: BinOp::Lt(_) | BinOp::Shl(_), .. }) = expr {
            end_cast(left);
        }
        if let Expr::Group(group) = expr
            && let Expr::Assign(_)
            | Expr::Binary(_)
            | Expr::Break(_)
            | Expr::Cast(_)
            | Expr::Closure(_)
            | Expr::Range(_)
            | Expr::Reference(_)
            | Expr::Return(_)
            | Expr::Unary(_) = *group.expr
        {
            let span = group.group_token.span;
            *expr = parenthesised(
                std::mem::replace(&mut group.expr, Expr::PLACEHOLDER),
                std::mem::take(&mut group.attrs),
                span,
            );
        }
    }
}

/// In `x as $t << 1`, the `<<` would start the type's arguments.
fn end_cast(operand: &mut Expr) {
    match operand {
        Expr::Binary(binary) => end_cast(&mut binary.right),
        Expr::Cast(cast) if matches!(*cast.ty, syn::Type::Group(_)) => {
            let span = cast.as_token.span;
            *operand = parenthesised(std::mem::replace(operand, Expr::PLACEHOLDER), Vec::new(), span);
        }
        _ => {}
    }
}

/// Parentheses of ours, which no lint finds needless.
pub(crate) fn parenthesised(expr: Expr, attrs: Vec<syn::Attribute>, at: Span) -> Expr {
    Expr::Paren(syn::ExprParen { attrs, paren_token: syn::token::Paren(generated_at(at)), expr: Box::new(expr) })
}

#[cfg(test)]
mod tests {
    fn refusal(source: &str) -> Option<String> {
        super::check_nesting(source.parse().unwrap()).err().map(|error| error.to_string())
    }

    #[test]
    fn a_chain_too_long_to_parse_is_refused() {
        for link in ["x + ", "x.abs().", "if a { b } else ", "{ x } + "] {
            assert!(refusal(&format!("{}x", link.repeat(10_000))).unwrap().starts_with("AMP0012"), "{link}");
            assert_eq!(refusal(&format!("{}x", link.repeat(400))), None, "{link}");
        }
    }

    #[test]
    fn a_long_list_is_not_a_chain() {
        for item in ["x += 1; ", "x + 1, ", "if a { b } ", "{ b } ", "fn f() {} ", "#[inline] fn f() {} "] {
            assert_eq!(refusal(&item.repeat(10_000)), None, "{item}");
        }
    }
}
