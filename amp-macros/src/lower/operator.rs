//! Operators. They stay operators in the twin, since rustc infers literals through them.

use amp_check::Restriction;
use amp_check::syntax::{is_comparison, is_compound_assignment};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, UnOp};

use super::call::on_host;
use super::{Lowered, Lowering};
use crate::tokens::{Spans, line};

/// The operators that have a trait, and in the same order their names in the tree.
const SYMBOLS: [&str; 16] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="];
const NAMES: [&str; 16] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Eq", "Ne", "Lt", "Le", "Gt", "Ge"];

impl Lowering<'_> {
    /// The fact for an operator of this trait.
    fn operator_fact(&mut self, operator: impl ToTokens, name: &str) -> (u32, Ident) {
        let at = Spans::of(operator);
        let name = Ident::new(name, at.first);
        let runs_on_host = self.restriction == Restriction::Dual;
        self.fact(at, |slot| {
            let operands = quote_spanned!(at.first=> (&&#slot).operands());
            let name = quote_spanned!(at.first=> __amp::operator::#name);
            let host_check = runs_on_host.then(|| on_host(at, quote!(#operands.of(#name))));
            quote_spanned!(at.first=> { #host_check #operands.fact(#name, 0) })
        })
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Lowered {
        let syn::ExprUnary { op, expr, .. } = unary;
        let Lowered { tree, twin } = self.expr(expr);
        let at = Spans::of(unary);
        let line = line(at.first);
        let name = match op {
            UnOp::Neg(_) => "Neg",
            UnOp::Not(_) => "Not",
            _ => {
                let (fact, slot) = self.simple_fact(at, "type_of");
                let place = at.call("at", quote!(#slot, &#op #twin));
                return Lowered { tree: quote!(E::Deref(&#tree, #fact, #line)), twin: quote!(#op #place) };
            }
        };
        let (fact, slot) = self.operator_fact(op, name);
        let name = format_ident!("{name}");
        let at = Spans::of(expr);
        let operand = at.shielded(at.call("only", quote!(#slot, #twin)));
        Lowered { tree: quote!(E::Unary(UnaryOp::#name, &#tree, #fact, #line)), twin: quote!(#op #operand) }
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Lowered {
        let op = binary.op;
        let Lowered { tree: first, twin: left } = self.expr(&binary.left);
        let Lowered { tree: second, twin: right } = self.expr(&binary.right);
        let is_update = is_compound_assignment(op);
        let symbol = op.to_token_stream().to_string();
        let symbol = if is_update { symbol.trim_end_matches('=') } else { &symbol };
        let Some(name) = SYMBOLS.iter().position(|known| *known == symbol).map(|index| NAMES[index]) else {
            let node = if matches!(op, BinOp::And(_)) { quote!(And) } else { quote!(Or) };
            return Lowered { tree: quote!(E::#node(&#first, &#second)), twin: quote!(#left #op #right) };
        };
        let (fact, slot) = match name {
            _ if is_update => self.operator_fact(op, &format!("{name}Assign")),
            "Eq" | "Ne" => self.operator_fact(op, "PartialEq"),
            _ => self.operator_fact(op, name),
        };
        // Operands that the operator borrows are tied as places, so that nothing moves.
        let left = operand(&binary.left, "left", is_update || is_comparison(op), &slot, &left);
        let right = operand(&binary.right, "right", is_comparison(op), &slot, &right);
        let node = if is_update { quote!(Update) } else { quote!(Binary) };
        let name = format_ident!("{name}");
        let line = line(Spans::of(&binary.left).first);
        Lowered {
            tree: quote!(E::#node(BinaryOp::#name, &#first, &#second, #fact, #line)),
            twin: quote!(#left #op #right),
        }
    }
}

fn operand(original: &Expr, side: &str, is_place: bool, slot: &Ident, twin: &TokenStream) -> TokenStream {
    let at = Spans::of(original);
    if !is_place {
        return at.call(side, quote!(#slot, #twin));
    }
    let reference = at.call(&format!("{side}_at"), quote!(#slot, &(#twin)));
    quote_spanned!(at.first=> *#reference)
}
