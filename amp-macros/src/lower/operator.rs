//! Operators. They stay operators in the twin, since rustc infers literals through them.

use amp_check::syntax::{is_comparison, is_compound_assignment};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, UnOp};

use super::{Lowered, Lowering, tree};
use crate::tokens::Spans;

/// The operators that have a trait, and in the same order their names in the tree.
const SYMBOLS: [&str; 16] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="];
const NAMES: [&str; 16] =
    ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr", "Eq", "Ne", "Lt", "Le", "Gt", "Ge"];

/// The name of an operator, or of the one that a compound assignment applies.
pub(super) fn operator_name(op: BinOp) -> Option<&'static str> {
    let symbol = op.to_token_stream().to_string();
    let symbol = if is_compound_assignment(op) { symbol.trim_end_matches('=') } else { &symbol };
    SYMBOLS.iter().position(|known| *known == symbol).map(|index| NAMES[index])
}

impl Lowering<'_> {
    /// The fact for an operator of this trait, whose operands have the slot's types.
    fn operator_fact(&mut self, operator: impl ToTokens, name: &str, slot: &Ident) -> u32 {
        let at = Spans::of(operator);
        let name = Ident::new(name, at.first);
        let caller = self.caller(at);
        self.add_fact(quote_spanned!(at.first=> (&&&(#slot, __amp::operator::#name, #caller)).operator(0)))
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Lowered {
        let syn::ExprUnary { op, expr, .. } = unary;
        let Lowered { tree, twin } = self.expr(expr);
        let at = Spans::of(unary);
        let line = self.line(at.first);
        let name = match op {
            UnOp::Neg(_) => "Neg",
            UnOp::Not(_) => "Not",
            _ => {
                let (fact, slot) = self.simple_fact("type_of");
                let place = at.call("at", quote!(#slot, &#op #twin));
                return Lowered { tree: tree!(Deref, tree, fact, line), twin: quote!(#op #place) };
            }
        };
        let slot = self.slots.add();
        let fact = self.operator_fact(op, name, &slot);
        let at = Spans::of(expr);
        let operand = at.shielded(at.call("only", quote!(#slot, #twin)));
        Lowered { tree: tree!(Unary, name, tree, fact, line), twin: quote!(#op #operand) }
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Lowered {
        let op = binary.op;
        let Some(name) = operator_name(op) else {
            let [left, right] = [&binary.left, &binary.right].map(|operand| self.expr(operand));
            let node = if matches!(op, BinOp::And(_)) { "And" } else { "Or" };
            let twin = [left.twin, op.to_token_stream(), right.twin].into_iter().collect();
            return Lowered { tree: tree!(_, node, left.tree, right.tree), twin };
        };
        let is_update = is_compound_assignment(op);
        let slot = self.slots.add();
        let Lowered { tree: first, twin: left } = self.operand(&binary.left, "left", &slot);
        let Lowered { tree: second, twin: right } = self.operand(&binary.right, "right", &slot);
        let fact = self.operator_fact(op, &format!("{name}{}", if is_update { "Assign" } else { "" }), &slot);
        // Operands that the operator borrows are tied as places, so that nothing moves.
        let [left_at, right_at] = [&binary.left, &binary.right].map(Spans::of);
        let left = tied(left_at, "left", is_update || is_comparison(op), &slot, &left);
        let right = tied(right_at, "right", is_comparison(op), &slot, &right);
        let node = if is_update { "Update" } else { "Binary" };
        let line = self.line(left_at.first);
        Lowered { tree: tree!(_, node, name, first, second, fact, line), twin: quote!(#left #op #right) }
    }
}

fn tied(at: Spans, side: &str, is_place: bool, slot: &Ident, twin: &TokenStream) -> TokenStream {
    if !is_place {
        return at.call(side, quote!(#slot, #twin));
    }
    let reference = at.call(&format!("{side}_at"), quote!(#slot, &(#twin)));
    quote_spanned!(at.first=> *#reference)
}
