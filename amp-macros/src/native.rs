//! The copies of a body that rustc compiles as ordinary code.
//!
//! They differ from what the user wrote only in how they reach captures and amp-only functions.

use amp_check::desugar::Format;
use amp_check::spelling::{Callee, is_capitalised, is_text};
use amp_check::syntax::bare;
use amp_check::{Analysis, Name, Restriction, Usage, Variable, generated_at};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Stmt};

use crate::companion;
use crate::nested::{HostClosures, LocalItems, inherit};
use crate::positions;
use crate::tokens::{QUIET, Spans, private, private_at, private_names};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Version {
    /// A function's body.
    Function(Restriction),
    /// The closure as the user wrote it. It never runs, but holds the borrows of the captures.
    Guard,
    /// The closure that the CPU accelerator runs, on copies of the captures.
    Native,
}

pub fn block(original: &Block, analysis: &Analysis, version: Version) -> Block {
    let mut copy = original.clone();
    Rewriter::new(analysis, version, |nodes| nodes.visit_block(original)).visit_block_mut(&mut copy);
    copy
}

pub fn expr(original: &Expr, analysis: &Analysis, version: Version) -> Expr {
    let mut copy = original.clone();
    Rewriter::new(analysis, version, |nodes| nodes.visit_expr(original)).visit_expr_mut(&mut copy);
    copy
}

/// The expressions of the original, in the order that the rewriter meets their copies. The analysis knows only these.
struct Nodes<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Nodes<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
        if !Restriction::is_host_code(expr) {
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
    version: Version,
    /// That of the code being rewritten.
    restriction: Restriction,
    local_items: LocalItems,
    /// Whether each capture has been called yet.
    called: Vec<bool>,
}

impl<'a> Rewriter<'a> {
    fn new(analysis: &'a Analysis, version: Version, collect: impl FnOnce(&mut Nodes<'a>)) -> Self {
        let mut nodes = Nodes(Vec::new());
        collect(&mut nodes);
        let restriction = if let Version::Function(restriction) = version { restriction } else { Restriction::Amp };
        let originals = nodes.0.into_iter();
        let called = vec![false; analysis.captures.len()];
        Self { originals, analysis, version, restriction, local_items: LocalItems::default(), called }
    }

    fn capture(&self, original: &Expr) -> Option<TokenStream> {
        let Name { variable: Variable::Capture(index), usage } = self.analysis.name(original)? else { return None };
        let capture = &self.analysis.captures[index];
        if capture.arity.is_some() {
            return None;
        }
        if self.version == Version::Guard {
            return capture.may_be_closure.then(|| as_function(original, index, usage)).flatten();
        }
        let lent = private_at("capture", index, capture.root.span());
        let at = Spans::of(original);
        match usage {
            // Left as written, a constant folds; a variable is copied, which for an operand is the same.
            Usage::Operand if is_capitalised(&capture.root) && capture.fields.is_empty() => None,
            // SAFETY: the guard would not compile if this moved a variable.
            Usage::Value if is_capitalised(&capture.root) => {
                Some(quote_spanned!(generated_at(at.first)=> (unsafe { (&&#lent).repeated() }.0)))
            }
            _ => Some(quote_spanned!(at.first=> (*#lent))),
        }
    }

    /// Amp code reaches a free function through its companion, since its name may be a stub.
    fn call(&mut self, original: &Expr, call: &syn::ExprCall) -> Option<TokenStream> {
        let Expr::Call(original) = original else { return None };
        if let Some((name, format)) = Format::of_call(original) {
            return Some(format_call(name, &format, call));
        }
        let callee @ Expr::Path(path) = bare(&original.func) else { return None };
        let at = Spans::of(original);
        let arguments: Vec<_> = call.args.iter().map(ToTokens::to_token_stream).collect();
        let receiver = match (self.analysis.name(callee).map(|name| name.variable), self.version) {
            (Some(Variable::Local(_)), _) => return None,
            (Some(Variable::Capture(index)), _) if self.analysis.captures[index].arity.is_none() => return None,
            (None, _) if self.restriction == Restriction::Dual => return None,
            (None, _) => {
                return matches!(Callee::of(path), Callee::Function)
                    .then(|| companion::native_call(&path.path, &arguments));
            }
            (Some(Variable::Capture(index)), Version::Native) => {
                let kept = private("kept", index);
                quote_spanned!(at.first=> (#kept).native)
            }
            (Some(Variable::Capture(index)), _) => {
                private_names!(kind_type, capture_type; index);
                private_names!(mention);
                // The first call settles a generic function's parameters for its mentions outside. It does so in dead
                // code, so that the lifetimes of a closure among them are not tied too.
                let callee = if std::mem::replace(&mut self.called[index], true) {
                    quote!(&#path)
                } else {
                    quote!({ let #mention = &#path; #QUIET if false { __amp::never(); __amp::at(*#capture_type, #mention); } #mention })
                };
                quote_spanned!(at.first=> __amp::conjure(*#kind_type).named(__amp::slot_of(#callee)).guard)
            }
        };
        Some(quote_spanned!(at.last=> #receiver(#(#arguments),*)))
    }

    fn function_by_name(&self, original: &Expr) -> Option<TokenStream> {
        let Expr::Path(path) = original else { return None };
        let is_function = self.analysis.is_function(original) && self.analysis.name(original).is_none();
        (is_function && self.restriction == Restriction::Amp && matches!(Callee::of(path), Callee::Function))
            .then(|| companion::value(&path.path, "pointer"))
    }
}

/// A desugared `panic!` or `print!` as the real one. Its arguments are evaluated as amp code, and formatted as host code.
fn format_call(name: &Ident, format: &Format, call: &syn::ExprCall) -> TokenStream {
    let string = format.string();
    let arguments = &call.args;
    let values = arguments.iter().enumerate().filter(|(_, argument)| !is_text(argument));
    let (names, values): (Vec<_>, Vec<_>) = values.map(|(k, value)| (private("shown", k), value)).unzip();
    if arguments.is_empty() && string.contains(['{', '}']) {
        // Before edition 2021, a lone string in `panic!` is not a format.
        let text = string.replace("{{", "{").replace("}}", "}");
        return quote_spanned!(name.span()=> ::std::#name!("{}", #text));
    }
    if values.is_empty() {
        return quote_spanned!(name.span()=> ::std::#name!(#string, #arguments));
    }
    let shown = arguments.iter().enumerate().map(|(k, argument)| match is_text(argument) {
        true => argument.to_token_stream(),
        false => private_at("shown", k, Spans::of(argument).last).into_token_stream(),
    });
    let call = quote_spanned!(name.span()=> ::std::#name!(#string, #(#shown),*));
    private_names!(_side);
    quote!((match (#(#values,)*) { (#(#names,)*) => { let #_side = __amp::ExecutionSpace::host(); #call } }))
}

/// In the guard, a capture that is an `amp!` closure must be an `impl Fn`. This leaves data as it is.
fn as_function(capture: &Expr, index: usize, usage: Usage) -> Option<TokenStream> {
    private_names!(kind_type; index);
    let at = Spans::of(capture);
    let kind = at.call("conjure", quote!(*#kind_type));
    match usage {
        Usage::Value => Some(quote_spanned!(at.last=> #kind.passed(#capture.restrict_amp_pass()))),
        Usage::Shared => Some(quote_spanned!(generated_at(at.last)=> (*#kind.viewed(&#capture)))),
        Usage::Operand | Usage::Other => None,
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let original = self.originals.next().expect("the copy has the original's expressions");
        if Restriction::is_host_code(expr) {
            return HostClosures.visit_expr_mut(expr);
        }
        let own =
            if let Expr::Closure(closure) = expr { Restriction::take(&mut closure.attrs).ok().flatten() } else { None };
        let outer = self.restriction;
        self.restriction = own.unwrap_or(outer);
        visit_mut::visit_expr_mut(self, expr);
        self.restriction = outer;
        if let (Expr::Closure(original), Expr::Closure(syn::ExprClosure { body, .. })) = (original, &mut *expr) {
            let hints = positions::inner_hints(original, self.analysis);
            if !hints.is_empty() {
                **body = Expr::Verbatim(quote!({ #hints #body }));
            }
        }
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
        if self.version == Version::Native {
            block
                .stmts
                .retain(|statement| !matches!(statement, Stmt::Item(item) if self.local_items.is_outside_impl(item)));
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
}
