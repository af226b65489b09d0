//! The functions of a source file and the calls in them, for errors where rustc names too little.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use amp_check::Restriction;
use amp_check::spelling::Callee;
use amp_check::syntax::{bare, lone_name};
use cargo_metadata::diagnostic::DiagnosticSpan;
use proc_macro2::LineColumn;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Item};

use crate::source::{self, last_name};

/// The files of one package, read when first needed.
pub struct Sources {
    manifest: PathBuf,
    graphs: HashMap<String, Rc<CallGraph>>,
}

impl Sources {
    pub fn new(manifest: PathBuf) -> Self {
        Self { manifest, graphs: HashMap::new() }
    }

    /// rustc's paths start at the workspace's root, which is the package's folder or one above it.
    pub fn text(&self, file: &str) -> Option<String> {
        self.manifest.ancestors().skip(1).find_map(|root| std::fs::read_to_string(root.join(file)).ok())
    }

    pub fn graph(&mut self, file: &str) -> Option<Rc<CallGraph>> {
        if !self.graphs.contains_key(file) {
            let text = self.text(file)?;
            let syntax = source::parse(&text).ok()?;
            let mut graph = CallGraph { file: file.to_owned(), text, ..CallGraph::default() };
            graph.visit_file(&syntax);
            self.graphs.insert(file.to_owned(), Rc::new(graph));
        }
        self.graphs.get(file).cloned()
    }
}

#[derive(Default)]
pub struct CallGraph {
    pub file: String,
    text: String,
    pub functions: Vec<Function>,
    pub calls: Vec<Call>,
    scope: Scope,
}

/// What the walk is inside.
#[derive(Clone, Default)]
struct Scope {
    function: Option<usize>,
    owner: Option<String>,
    in_amp_code: bool,
    /// The lines of the attributes, and of the calls of macros, around it.
    marks: Vec<Range<usize>>,
}

pub struct Function {
    pub name: String,
    pub at: Name,
    /// The type or trait that it belongs to.
    pub owner: Option<String>,
    marks: Vec<Range<usize>>,
}

pub struct Call {
    pub caller: Option<usize>,
    pub name: String,
    pub at: Name,
    /// The type or trait that the callee belongs to, if the call says: by naming it, `Self` or `self`.
    pub parent: Option<String>,
    pub parent_at: Option<Name>,
    pub is_method: bool,
    pub in_amp_code: bool,
}

/// Where a name stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(LineColumn, LineColumn);

impl Name {
    fn of(name: &impl Spanned) -> Self {
        Self(name.span().start(), name.span().end())
    }

    pub fn ends_like(self, span: &DiagnosticSpan) -> bool {
        (self.1.line, self.1.column + 1) == (span.line_end, span.column_end)
    }
}

impl Function {
    /// Whether the span is an attribute on this function or on an item around it.
    pub fn is_marked_by(&self, span: &DiagnosticSpan) -> bool {
        self.marks.iter().any(|lines| lines.contains(&span.line_start))
    }

    pub fn path(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.name.clone(), |owner| format!("{owner}::{}", self.name))
    }
}

impl CallGraph {
    /// A name's location in rustc's form. Cargo's types can't be built, so `model` is copied.
    pub fn span(&self, Name(start, end): Name, model: &DiagnosticSpan) -> DiagnosticSpan {
        let before: usize = self.text.split_inclusive('\n').take(start.line - 1).map(str::len).sum();
        let line = self.text[before..].lines().next().unwrap_or_default();
        let byte = |column| (before + line.chars().take(column).map(char::len_utf8).sum::<usize>()) as u32;
        let mut span = model.clone();
        span.file_name = self.file.clone();
        span.expansion = None;
        [span.byte_start, span.byte_end] = [start.column, end.column].map(byte);
        [span.line_start, span.line_end] = [start.line; 2];
        [span.column_start, span.column_end] = [start.column + 1, end.column + 1];
        span.text.truncate(1);
        for shown in &mut span.text {
            shown.text = line.to_owned();
            [shown.highlight_start, shown.highlight_end] = [span.column_start, span.column_end];
        }
        span
    }

    fn within(&mut self, attributes: &[Attribute], inside: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        if let Some(restriction) = Restriction::written(attributes) {
            self.scope.in_amp_code = restriction.has_amp();
        }
        self.scope.marks.extend(attributes.iter().map(lines));
        inside(self);
        self.scope = outer;
    }

    fn function(&mut self, attributes: &[Attribute], name: &syn::Ident, owner: Option<String>, body: &syn::Block) {
        self.within(attributes, |this| {
            this.scope.function = Some(this.functions.len());
            let marks = this.scope.marks.clone();
            this.functions.push(Function { name: name.to_string(), at: Name::of(name), owner, marks });
            this.visit_block(body);
        });
    }

    fn call(&mut self, name: &syn::Ident, parent: Option<String>, parent_at: Option<Name>, is_method: bool) {
        let Scope { function: caller, in_amp_code, .. } = self.scope;
        let at = Name::of(name);
        self.calls.push(Call { caller, name: name.to_string(), at, parent, parent_at, is_method, in_amp_code });
    }
}

fn lines(syntax: &impl Spanned) -> Range<usize> {
    syntax.span().start().line..syntax.span().end().line + 1
}

impl Visit<'_> for CallGraph {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, owner) = match item {
            Item::Mod(item) => (&item.attrs, None),
            Item::Impl(item) => (&item.attrs, Some(source::owner(item))),
            Item::Trait(item) => (&item.attrs, Some(item.ident.to_string())),
            _ => return visit::visit_item(self, item),
        };
        self.within(attributes, |this| {
            this.scope.owner = owner;
            visit::visit_item(this, item);
        });
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig.ident, None, &item.block);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.function(&method.attrs, &method.sig.ident, self.scope.owner.clone(), &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        if let Some(body) = &method.default {
            self.function(&method.attrs, &method.sig.ident, self.scope.owner.clone(), body);
        }
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Expr::Path(callee) = bare(&call.func)
            && let Some(last) = callee.path.segments.last()
        {
            match Callee::of(callee) {
                Callee::Associated(parent) => {
                    let name = parent.as_ref().and_then(|name| {
                        if name == "Self" { self.scope.owner.clone() } else { Some(name.to_string()) }
                    });
                    self.call(&last.ident, name, callee.path.segments.iter().nth_back(1).map(Name::of), true);
                }
                _ => self.call(&last.ident, None, None, false),
            }
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let on_self = lone_name(bare(&call.receiver)).is_some_and(|name| name == "self");
        self.call(&call.method, self.scope.owner.clone().filter(|_| on_self), None, true);
        visit::visit_expr_method_call(self, call);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.within(&[], |this| {
            this.scope.in_amp_code |= last_name(&call.path) == "amp";
            this.scope.marks.push(lines(&call.path));
            source::overloads(call).iter().flatten().for_each(|function| this.visit_item_fn(function));
            source::arguments(call).iter().flatten().for_each(|argument| this.visit_expr(argument));
        });
    }
}
