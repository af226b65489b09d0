//! The copies of a body that rustc compiles as ordinary code.

use amp_check::desugar::Format;
use amp_check::spelling::{Callee, bare, is_capitalised};
use amp_check::{Analysis, Name, Restriction, Usage, Variable};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

use crate::companion;
use crate::nested::{HostClosures, LocalItems, inherit};
use crate::tokens::{Extent, private};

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

/// Whether an expression is host code, which every copy keeps as written.
fn is_host_code(expr: &Expr) -> bool {
    match expr {
        Expr::Closure(closure) => Restriction::written(&closure.attrs) == Some(Restriction::Cpu),
        _ => matches!(expr, Expr::Const(_)),
    }
}

/// The expressions of the original, in the order that the rewriter meets their copies.
struct Nodes<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Nodes<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
        if !is_host_code(expr) {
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
    /// What the code being rewritten has.
    restriction: Restriction,
    local_items: LocalItems,
    /// Whether each capture has been called yet.
    called: Vec<bool>,
}

impl<'a> Rewriter<'a> {
    fn new(nodes: Nodes<'a>, analysis: &'a Analysis, copy: Copy) -> Self {
        let restriction = if let Copy::Function(restriction) = copy { restriction } else { Restriction::Amp };
        let (originals, called) = (nodes.0.into_iter(), vec![false; analysis.captures.len()]);
        Self { originals, analysis, copy, restriction, local_items: LocalItems::default(), called }
    }

    fn capture(&self, original: &Expr) -> Option<TokenStream> {
        let Name { variable: Variable::Capture(index), usage } = self.analysis.name(original)? else { return None };
        let (capture, extent) = (&self.analysis.captures[index], Extent::of(original));
        if capture.arity.is_some() {
            return None;
        }
        if self.copy == Copy::Guard {
            return capture.may_be_closure.then(|| as_function(original, index, usage)).flatten();
        }
        let lent = private("capture", index);
        let lent = Ident::new(&lent.to_string(), lent.span().located_at(capture.root.span()));
        match usage {
            // Left as written, a constant folds; a variable is copied, which for an operand is the same.
            Usage::Operand if is_capitalised(&capture.root) && capture.fields.is_empty() => None,
            // SAFETY: the guard would not compile if this moved a variable.
            Usage::Value if is_capitalised(&capture.root) => {
                Some(quote_spanned!(Span::call_site().located_at(extent.first)=> (unsafe { (&&#lent).repeated() }.0)))
            }
            _ => Some(quote_spanned!(extent.first=> (*#lent))),
        }
    }

    /// Amp code reaches a free function through its companion, since its name may be a stub.
    fn call(&mut self, original: &Expr, call: &syn::ExprCall) -> Option<TokenStream> {
        let Expr::Call(original) = original else { return None };
        if let Some((name, format)) = Format::of_call(original) {
            let (string, arguments) = (format.string(), &call.args);
            let values = || arguments.iter().enumerate().filter(|(_, argument)| !Format::is_text(argument));
            if values().next().is_none() {
                return Some(quote_spanned!(name.span()=> ::std::#name!(#string, #arguments)));
            }
            // The arguments are the kernel's to compute, and the host's to format.
            let (names, values): (Vec<_>, Vec<_>) = values().map(|(k, value)| (private("shown", k), value)).unzip();
            let shown = arguments.iter().enumerate().map(|(k, argument)| match Format::is_text(argument) {
                true => argument.to_token_stream(),
                false => Ident::new(&format!("shown{k}"), Span::mixed_site().located_at(Extent::of(argument).last))
                    .into_token_stream(),
            });
            let (side, call) = (private("_side", 0), quote_spanned!(name.span()=> ::std::#name!(#string, #(#shown),*)));
            return Some(
                quote!((match (#(#values,)*) { (#(#names,)*) => { let #side = __amp::ExecutionSpace::host(); #call } })),
            );
        }
        let callee @ Expr::Path(path) = bare(&original.func) else { return None };
        let (extent, arguments) =
            (Extent::of(original), call.args.iter().map(ToTokens::to_token_stream).collect::<Vec<_>>());
        let receiver = match (self.analysis.name(callee).map(|name| name.variable), self.copy) {
            (Some(Variable::Local(_)), _) => return None,
            (Some(Variable::Capture(index)), _) if self.analysis.captures[index].arity.is_none() => return None,
            (None, _) if self.restriction == Restriction::Dual => return None,
            (None, _) => {
                return matches!(Callee::of(path), Callee::Function)
                    .then(|| companion::native_call(&path.path, &arguments));
            }
            (Some(Variable::Capture(index)), Copy::Native) => {
                let kept = private("kept", index);
                quote_spanned!(extent.first=> (#kept).native)
            }
            (Some(Variable::Capture(index)), _) => {
                let (verdict, ty) = (private("verdict_type", index), private("capture_type", index));
                // The first call settles a generic function's parameters for its mentions outside.
                let is_first = !std::mem::replace(&mut self.called[index], true);
                // In dead code, so that the lifetimes of a closure among them are not tied too.
                let (name, quiet) = (private("mention", 0), crate::tokens::quiet());
                let tied =
                    quote!({ let #name = &#path; #quiet if false { __amp::never(); __amp::at(*#ty, #name); } #name });
                let mention = if is_first { tied } else { quote!(&#path) };
                quote_spanned!(extent.first=> __amp::conjure(*#verdict).named(__amp::slot_of(#mention)).guard)
            }
        };
        Some(quote_spanned!(extent.last=> #receiver(#(#arguments),*)))
    }

    fn function_by_name(&self, original: &Expr) -> Option<TokenStream> {
        let Expr::Path(path) = original else { return None };
        let is_function = self.analysis.is_function(original) && self.analysis.name(original).is_none();
        (is_function && self.restriction == Restriction::Amp && matches!(Callee::of(path), Callee::Function))
            .then(|| companion::value(&path.path, "pointer"))
    }
}

/// In the guard, a capture that is an `amp!` closure must be an `impl Fn`. This leaves data as it is.
fn as_function(capture: &Expr, index: usize, usage: Usage) -> Option<TokenStream> {
    let (extent, verdict) = (Extent::of(capture), private("verdict_type", index));
    let verdict = extent.call("conjure", quote!(*#verdict));
    match usage {
        Usage::Value => Some(quote_spanned!(extent.last=> #verdict.passed(#capture.restrict_amp_pass()))),
        // As a macro's own, the `*` is not linted as needless.
        Usage::Shared => {
            Some(quote_spanned!(Span::call_site().located_at(extent.last)=> (*#verdict.viewed(&#capture))))
        }
        Usage::Operand | Usage::Other => None,
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let original = self.originals.next().expect("the copy has the original's expressions");
        if is_host_code(expr) {
            return HostClosures.visit_expr_mut(expr);
        }
        let own =
            if let Expr::Closure(closure) = expr { Restriction::take(&mut closure.attrs).ok().flatten() } else { None };
        let outer = self.restriction;
        self.restriction = own.unwrap_or(outer);
        visit_mut::visit_expr_mut(self, expr);
        self.restriction = outer;
        let replacement = if let Expr::Call(call) = &*expr {
            self.call(original, call)
        } else {
            self.capture(original).or_else(|| self.function_by_name(original))
        };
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
        inherit(item, self.restriction);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.local_items.declare(block);
        if self.copy == Copy::Native {
            block.stmts.retain(|statement| !matches!(statement, Stmt::Item(item) if self.local_items.is_outward(item)));
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}
