//! The copies of a body that rustc compiles as ordinary code.

use amp_check::spelling::{Callee, bare, is_capitalised};
use amp_check::{Analysis, Name, Restriction, Variable};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, parse_quote};

use crate::tokens::{self, Extent, private};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copy {
    /// A function's body.
    Function(Restriction),
    /// The closure as the user wrote it. It never runs, but holds the borrows of the captures.
    Guard,
    /// The closure that the CPU accelerator runs, on copies of the captures.
    Native,
}

pub fn block(body: &Block, analysis: &Analysis, copy: Copy) -> Block {
    let (mut nodes, mut body_copy) = (Nodes(Vec::new()), body.clone());
    nodes.visit_block(body);
    Rewriter::new(nodes, analysis, copy).visit_block_mut(&mut body_copy);
    body_copy
}

pub fn expr(body: &Expr, analysis: &Analysis, copy: Copy) -> Expr {
    let (mut nodes, mut body_copy) = (Nodes(Vec::new()), body.clone());
    nodes.visit_expr(body);
    Rewriter::new(nodes, analysis, copy).visit_expr_mut(&mut body_copy);
    body_copy
}

/// Marks an item with its own restriction if it has one, and else with the enclosing one.
pub fn inherit(item: &mut Item, enclosing: Restriction) {
    let attributes = match item {
        Item::Fn(item) => &mut item.attrs,
        Item::Struct(item) => &mut item.attrs,
        Item::Enum(item) => &mut item.attrs,
        Item::Impl(item) => &mut item.attrs,
        Item::Trait(item) => &mut item.attrs,
        Item::Mod(item) if item.content.is_some() => &mut item.attrs,
        _ => return,
    };
    let mut others = attributes.clone();
    // A malformed specifier stays, and reports itself.
    if let Ok(own) = Restriction::take(&mut others) {
        let (library, restriction) = (tokens::library_path(), own.unwrap_or(enclosing));
        others.insert(0, parse_quote!(#[#library::restrict(#restriction)]));
        *attributes = others;
    }
}

/// The expressions of the original, in the order that the rewriter meets their copies.
struct Nodes<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Nodes<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
        if !matches!(expr, Expr::Const(_)) {
            visit::visit_expr(self, expr);
        }
    }

    fn visit_expr_repeat(&mut self, repeat: &'a syn::ExprRepeat) {
        self.visit_expr(&repeat.expr);
    }

    fn visit_item(&mut self, _: &Item) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
}

struct Rewriter<'a> {
    originals: std::vec::IntoIter<&'a Expr>,
    analysis: &'a Analysis,
    copy: Copy,
    /// Whether each capture has been called yet.
    called: Vec<bool>,
}

impl<'a> Rewriter<'a> {
    fn new(nodes: Nodes<'a>, analysis: &'a Analysis, copy: Copy) -> Self {
        Self { originals: nodes.0.into_iter(), analysis, copy, called: vec![false; analysis.captures.len()] }
    }

    fn capture(&self, original: &Expr) -> Option<TokenStream> {
        let Name { variable: Variable::Capture(index), is_operand } = self.analysis.name(original)? else {
            return None;
        };
        let capture = &self.analysis.captures[index];
        // Left as written, a constant folds; a variable is copied, which for an operand is the same.
        let is_left = capture.arity.is_some() || is_operand && is_capitalised(&capture.root);
        let lent = private("capture", index);
        let lent = syn::Ident::new(&lent.to_string(), lent.span().located_at(capture.root.span()));
        (self.copy == Copy::Native && !is_left).then(|| quote_spanned!(Extent::of(original).first=> (*#lent)))
    }

    /// Amp code reaches a free function through its companion, since its name may be a stub.
    fn call(&mut self, original: &Expr, call: &syn::ExprCall) -> Option<TokenStream> {
        let Expr::Call(original) = original else { return None };
        let callee @ Expr::Path(path) = bare(&original.func) else { return None };
        let (extent, arguments) =
            (Extent::of(original), call.args.iter().map(ToTokens::to_token_stream).collect::<Vec<_>>());
        let (receiver, first) = match (self.analysis.name(callee).map(|name| name.variable), self.copy) {
            (_, Copy::Function(Restriction::Dual)) | (Some(Variable::Local(_)), _) => return None,
            (None, _) => {
                return matches!(Callee::of(path), Callee::Function)
                    .then(|| tokens::call_companion(&path.path, "native", &arguments));
            }
            (Some(Variable::Capture(index)), Copy::Native) => {
                let kept = private("kept", index);
                (quote_spanned!(extent.first=> (#kept).native), None)
            }
            (Some(Variable::Capture(index)), _) => {
                let (verdict, ty) = (private("verdict_type", index), private("capture_type", index));
                // The first call settles a generic function's parameters for its mentions outside.
                let is_first = !std::mem::replace(&mut self.called[index], true);
                let mention = if is_first { quote!(__amp::at(*#ty, &#path)) } else { quote!(&#path) };
                (
                    quote_spanned!(extent.first=> __amp::conjure(*#verdict).guard),
                    Some(quote!(__amp::slot_of(#mention),)),
                )
            }
        };
        Some(quote_spanned!(extent.last=> #receiver(#first #(#arguments),*)))
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let original = self.originals.next().expect("the copy has the original's expressions");
        if !matches!(expr, Expr::Const(_)) {
            visit_mut::visit_expr_mut(self, expr);
        }
        let replacement =
            if let Expr::Call(call) = &*expr { self.call(original, call) } else { self.capture(original) };
        if let Some(replacement) = replacement {
            *expr = Expr::Verbatim(replacement);
        }
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        visit_mut::visit_field_value_mut(self, field);
        if matches!(field.expr, Expr::Verbatim(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        inherit(item, if let Copy::Function(restriction) = self.copy { restriction } else { Restriction::Amp });
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}
