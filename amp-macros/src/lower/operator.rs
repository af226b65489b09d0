//! Operators. They stay operators in the twin, since rustc infers literals through them.

use amp_check::Restriction;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, UnOp};

use super::call::on_host;
use super::{Lowered, Lowering};
use crate::tokens::{Extent, line};

/// Each operator's symbol, and its name in the tree.
const OPERATORS: [(&str, &str); 16] = [
    ("+", "Add"),
    ("-", "Sub"),
    ("*", "Mul"),
    ("/", "Div"),
    ("%", "Rem"),
    ("&", "BitAnd"),
    ("|", "BitOr"),
    ("^", "BitXor"),
    ("<<", "Shl"),
    (">>", "Shr"),
    ("==", "Eq"),
    ("!=", "Ne"),
    ("<", "Lt"),
    ("<=", "Le"),
    (">", "Gt"),
    (">=", "Ge"),
];

impl Lowering<'_> {
    /// The fact for an operator of this trait.
    fn operator_fact(&mut self, operator: impl ToTokens, name: &str) -> (u32, Ident) {
        let extent = Extent::of(operator);
        let name = Ident::new(name, extent.first);
        let runs_on_host = self.restriction == Restriction::Dual;
        self.fact(extent, |slot| {
            let (operands, name) = (
                quote_spanned!(extent.first=> (&&#slot).operands()),
                quote_spanned!(extent.first=> __amp::operator::#name),
            );
            let reach = runs_on_host.then(|| on_host(extent, quote!(#operands.of(#name))));
            quote_spanned!(extent.first=> { #reach #operands.fact(#name, 0) })
        })
    }

    pub(super) fn unary(&mut self, unary: &syn::ExprUnary) -> Lowered {
        let (Lowered { tree, twin }, op, extent) = (self.expr(&unary.expr), &unary.op, Extent::of(unary));
        let name = match op {
            UnOp::Neg(_) => "Neg",
            UnOp::Not(_) => "Not",
            _ => {
                let (fact, slot) = self.simple_fact(extent, "type_of");
                let line = line(extent.first);
                let place = extent.call("at", quote!(#slot, &#op #twin));
                return Lowered { tree: quote!(E::Deref(&#tree, #fact, #line)), twin: quote!(#op #place) };
            }
        };
        let (fact, slot) = self.operator_fact(op, name);
        let (name, line, operand) =
            (format_ident!("{name}"), line(extent.first), Extent::of(&unary.expr).call("only", quote!(#slot, #twin)));
        let operand = Extent::of(&unary.expr).shielded(operand);
        Lowered { tree: quote!(E::Unary(UnaryOp::#name, &#tree, #fact, #line)), twin: quote!(#op #operand) }
    }

    pub(super) fn binary(&mut self, binary: &syn::ExprBinary) -> Lowered {
        let (trees, twins) = self.list([&*binary.left, &*binary.right]);
        let (op, left, right) = (&binary.op, &twins[0], &twins[1]);
        let symbol = op.to_token_stream().to_string();
        let named = |symbol: &str| OPERATORS.iter().find(|(candidate, _)| *candidate == symbol).map(|(_, name)| *name);
        let Some(name) = named(&symbol).or_else(|| named(symbol.strip_suffix('=')?)) else {
            let node = if matches!(op, BinOp::And(_)) { quote!(And) } else { quote!(Or) };
            return Lowered { tree: quote!(E::#node(#(&#trees),*)), twin: quote!(#left #op #right) };
        };
        // Operands that the operator borrows are tied as places, so that nothing moves.
        let (node, mirror, left_is_place, right_is_place) = match name {
            _ if named(&symbol).is_none() => (quote!(Update), format!("{name}Assign"), true, false),
            "Eq" | "Ne" => (quote!(Binary), "PartialEq".into(), true, true),
            "Lt" | "Le" | "Gt" | "Ge" => (quote!(Binary), name.into(), true, true),
            _ => (quote!(Binary), name.into(), false, false),
        };
        let (fact, slot) = self.operator_fact(op, &mirror);
        let left = operand(&binary.left, "left", left_is_place, &slot, left);
        let right = operand(&binary.right, "right", right_is_place, &slot, right);
        let (name, line) = (format_ident!("{name}"), line(Extent::of(&binary.left).first));
        Lowered { tree: quote!(E::#node(BinaryOp::#name, #(&#trees,)* #fact, #line)), twin: quote!(#left #op #right) }
    }
}

fn operand(original: &Expr, side: &str, is_place: bool, slot: &Ident, twin: &TokenStream) -> TokenStream {
    let extent = Extent::of(original);
    if !is_place {
        return extent.call(side, quote!(#slot, #twin));
    }
    let reference = extent.call(&format!("{side}_at"), quote!(#slot, &(#twin)));
    quote_spanned!(extent.first=> *#reference)
}
