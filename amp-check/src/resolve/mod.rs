//! Walks a body, and resolves its variables and labels.

mod captures;
mod globs;
mod patterns;
mod scopes;

use std::collections::HashMap;

use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprClosure, FnArg, Ident, Item, Pat, Signature, Stmt};

use self::captures::{Closure, Context, OuterUse};
use self::globs::OpenGlob;
use self::scopes::{Resolution, Scopes};
use crate::analysis::Analysis;
use crate::catalogue::{AMP_ONLY_CALL, CAPTURE_WRITE, Errors, HOST_CALL, RECURSION};
use crate::desugar::Format;
use crate::hygiene::Hygienic;
use crate::restriction::Restriction;
use crate::spelling::{Callee, is_capitalised, overloaded_names};
use crate::syntax::{bare, imported_names, is_among, is_comparison, is_compound_assignment, last_name, lone_name};

const PRELUDE_VARIANTS: [&str; 4] = ["None", "Some", "Ok", "Err"];

pub(crate) fn function(
    signature: &Signature,
    body: &Block,
    restriction: Restriction,
    is_free: bool,
) -> syn::Result<Analysis> {
    let own_name = is_free.then(|| signature.ident.clone());
    let mut resolver = Resolver { own_name, runs_on_host: restriction == Restriction::Dual, ..Resolver::default() };
    for parameter in &signature.inputs {
        match parameter {
            FnArg::Receiver(receiver) => _ = resolver.declare(&receiver.self_token.into()),
            FnArg::Typed(parameter) => resolver.visit_pat(&parameter.pat),
        }
    }
    resolver.analysis.parameters = resolver.analysis.locals.len();
    resolver.visit_block(body);
    resolver.finish(false)
}

pub(crate) fn closure(closure: &ExprClosure) -> syn::Result<Analysis> {
    let mut resolver = Resolver { has_captures: true, ..Resolver::default() };
    closure.inputs.iter().for_each(|parameter| resolver.visit_pat(parameter));
    resolver.analysis.parameters = resolver.analysis.locals.len();
    resolver.visit_expr(&closure.body);
    resolver.finish(closure.capture.is_some())
}

#[derive(Default)]
struct Resolver {
    analysis: Analysis,
    errors: Errors,
    /// The name of the free function whose body this is.
    own_name: Option<Ident>,
    /// Whether a name from outside may be a variable.
    has_captures: bool,
    /// Whether the code being visited is `cpu, amp`.
    runs_on_host: bool,
    /// The locals that hold a closure with a specifier of its own.
    marked_closures: HashMap<usize, Restriction>,
    scopes: Scopes,
    outer_uses: Vec<OuterUse>,
    open_closures: Vec<Closure>,
    globs: Vec<OpenGlob>,
    labels: Vec<Label>,
}

/// An enclosing loop or labelled block.
struct Label {
    name: Option<Hygienic>,
    number: u32,
    is_loop: bool,
}

impl Resolver {
    fn finish(mut self, moves: bool) -> syn::Result<Analysis> {
        self.settle_captures(moves);
        self.errors.finish().map(|()| self.analysis)
    }

    fn declare(&mut self, name: &Ident) -> usize {
        let local = self.analysis.locals.len();
        self.analysis.locals.push(name.clone());
        self.scopes.declare(name, Resolution::Local(local));
        local
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let (mark, globs) = (self.scopes.mark(), self.globs.len());
        inside(self);
        self.globs.truncate(globs);
        self.scopes.leave(mark);
    }

    fn declare_imports(&mut self, item: &syn::ItemUse) {
        imported_names(&item.tree).iter().for_each(|(name, _)| self.scopes.declare(name, Resolution::Item));
        self.open_globs(item);
    }

    /// An expression that may be a variable followed by fields.
    fn place(&mut self, expr: &Expr, context: Context) {
        let mut chain = vec![bare(expr)];
        while let Some(Expr::Field(field)) = chain.last() {
            chain.push(bare(&field.base));
        }
        chain.reverse();
        if matches!(context, Context::Passed | Context::Value)
            && matches!(chain[..], [Expr::Path(path)] if !is_capitalised(last_name(&path.path)))
        {
            self.analysis.functions.insert(chain[0]);
        }
        let Some(name) = lone_name(chain[0]) else { return self.compound(chain[0]) };
        match self.scopes.resolve(name, &mut self.analysis.ambiguities) {
            None if is_among(name, &PRELUDE_VARIANTS) || self.scopes.has_variants() && is_capitalised(name) => {}
            Some(Resolution::Local(local)) => {
                self.use_local(local, name, &chain, context);
                if matches!(context, Context::Call(_)) {
                    self.check_call(local, name);
                }
            }
            None if self.has_captures && context == Context::Assign => {
                let fix = "every thread shares the captures: write to an element of an `Array`, or to a `let mut` copy";
                let problem = format!("a kernel can't assign to the captured `{name}`");
                self.errors.push(CAPTURE_WRITE.error(expr, problem, fix));
            }
            None if self.has_captures => self.use_outer(name, &chain, context),
            None if matches!(context, Context::Call(_)) && self.own_name.as_ref() == Some(name) => {
                let problem = format!("`{name}` calls itself, and amp code can't recurse");
                self.errors.push(RECURSION.error(name, problem, "write a loop"));
            }
            _ => {}
        }
    }

    fn check_call(&mut self, local: usize, name: &Ident) {
        let (code, problem) = match self.marked_closures.get(&local) {
            Some(Restriction::Cpu) => (HOST_CALL, "is restrict(cpu), so amp code can't call it"),
            Some(Restriction::Amp) if self.runs_on_host => {
                (AMP_ONLY_CALL, "is restrict(amp), so code that can run on the host can't call it")
            }
            _ => return,
        };
        let fix = "remove its `#[restrict]`, so that it inherits the restriction";
        self.errors.push(code.error(name, format!("the closure `{name}` {problem}"), fix));
    }

    fn compound(&mut self, expr: &Expr) {
        match expr {
            Expr::Index(index) => {
                self.place(&index.expr, Context::Other);
                self.place(&index.index, Context::Operand);
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => self.place(expr, Context::Other),
            Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
                self.place(expr, Context::Operand)
            }
            Expr::Reference(borrow) => {
                self.place(&borrow.expr, if borrow.mutability.is_some() { Context::Other } else { Context::Shared })
            }
            Expr::Assign(assignment) => {
                self.visit_expr(&assignment.right);
                self.place(&assignment.left, Context::Assign);
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                let context = if is_comparison(*op) { Context::Other } else { Context::Operand };
                self.place(left, if is_compound_assignment(*op) { Context::Other } else { context });
                self.place(right, context);
            }
            Expr::Range(range) => {
                range.start.iter().chain(&range.end).for_each(|end| self.place(end, Context::Operand))
            }
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Struct(literal) => {
                literal.fields.iter().for_each(|field| self.place(&field.expr, Context::Passed));
                literal.rest.iter().for_each(|rest| self.place(rest, Context::Other));
            }
            Expr::Call(call) if Format::of_call(call).is_some() => call.args.iter().for_each(|it| self.visit_expr(it)),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => {
                self.place(&call.receiver, Context::Receiver);
                call.args.iter().for_each(|argument| self.place(argument, Context::Passed));
            }
            Expr::Closure(closure) => self.nested_closure(expr, closure),
            Expr::Const(_) | Expr::Path(_) => {}
            _ => self.control(expr),
        }
    }

    fn call(&mut self, call: &syn::ExprCall) {
        match bare(&call.func) {
            callee @ Expr::Path(path) => {
                let is_local = lone_name(callee).is_some_and(|name| self.scopes.has_local(name));
                if is_local || matches!(Callee::of(path), Callee::Function) {
                    self.place(callee, Context::Call(call.args.len()));
                }
            }
            callee => self.place(callee, Context::Callee),
        }
        call.args.iter().for_each(|argument| self.place(argument, Context::Passed));
    }

    fn nested_closure(&mut self, expr: &Expr, closure: &ExprClosure) {
        let runs_on_host = match Restriction::written(&closure.attrs) {
            Some(Restriction::Cpu) => return,
            Some(own) => own == Restriction::Dual,
            None => self.runs_on_host,
        };
        let outer_labels = std::mem::take(&mut self.labels);
        let outer_runs_on_host = std::mem::replace(&mut self.runs_on_host, runs_on_host);
        self.capturing(expr, closure.capture.is_some(), |this| {
            closure.inputs.iter().for_each(|parameter| this.visit_pat(parameter));
            this.visit_expr(&closure.body);
        });
        self.labels = outer_labels;
        self.runs_on_host = outer_runs_on_host;
    }

    fn control(&mut self, expr: &Expr) {
        match expr {
            Expr::Let(test) => {
                self.place(&test.expr, Context::Other);
                self.pattern(&test.pat, true);
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr(&branch.cond);
                    this.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::Match(choice) => {
                self.place(&choice.expr, Context::Other);
                for arm in &choice.arms {
                    self.scoped(|this| {
                        this.pattern(&arm.pat, true);
                        this.visit_expr(&arm.body);
                    });
                }
            }
            Expr::Loop(repeat) => self.labelled(expr, &repeat.label, |this| this.visit_block(&repeat.body)),
            Expr::While(repeat) => self.labelled(expr, &repeat.label, |this| visit::visit_expr_while(this, repeat)),
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.labelled(expr, &repeat.label, |this| {
                    this.visit_pat(&repeat.pat);
                    this.visit_block(&repeat.body);
                });
            }
            Expr::Block(block) if block.label.is_some() => {
                self.labelled(expr, &block.label, |this| this.visit_block(&block.block))
            }
            Expr::Break(syn::ExprBreak { label, .. }) | Expr::Continue(syn::ExprContinue { label, .. }) => {
                let target = self.target(label.as_ref().map(|label| Hygienic::of(&label.ident)));
                self.analysis.labels.extend(target.map(|target| (std::ptr::from_ref(expr), target)));
                visit::visit_expr(self, expr);
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn labelled(&mut self, expr: &Expr, label: &Option<syn::Label>, inside: impl FnOnce(&mut Self)) {
        let number = self.analysis.labels.len() as u32;
        self.analysis.labels.insert(expr, number);
        let name = label.as_ref().map(|label| Hygienic::of(&label.name.ident));
        self.labels.push(Label { name, number, is_loop: !matches!(expr, Expr::Block(_)) });
        self.scoped(inside);
        self.labels.pop();
    }

    fn target(&self, name: Option<Hygienic>) -> Option<u32> {
        let innermost = |test: &dyn Fn(&Label) -> bool| self.labels.iter().rfind(|it| test(it)).map(|it| it.number);
        let Some(name) = name else { return innermost(&|label| label.is_loop) };
        innermost(&|label| label.name.as_ref() == Some(&name))
            .or_else(|| innermost(&|label| label.name.as_ref().is_some_and(|own| own.text == name.text)))
    }
}

impl Visit<'_> for Resolver {
    fn visit_expr(&mut self, expr: &Expr) {
        self.place(expr, Context::Value);
    }

    fn visit_block(&mut self, block: &Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Item(Item::Const(item)) => this.scopes.declare(&item.ident, Resolution::Item),
                    Stmt::Item(Item::Static(item)) => this.scopes.declare(&item.ident, Resolution::Item),
                    Stmt::Item(Item::Fn(item)) => this.scopes.declare(&item.sig.ident, Resolution::Item),
                    Stmt::Item(Item::Struct(item)) => this.scopes.declare(&item.ident, Resolution::Item),
                    Stmt::Item(Item::Use(item)) => this.declare_imports(item),
                    Stmt::Macro(call) if let Some(names) = overloaded_names(&call.mac) => {
                        names.iter().for_each(|name| this.scopes.declare(name, Resolution::Item));
                    }
                    _ => {}
                }
            }
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let value = local.init.as_ref().map(|init| bare(&init.expr));
        let is_whole = binds_whole(&local.pat);
        if let Some(value) = value {
            self.place(value, if is_whole { Context::Passed } else { Context::Other });
        }
        if is_whole && let Some(Expr::Closure(closure)) = value {
            self.marked_closures
                .extend(Restriction::written(&closure.attrs).map(|own| (self.analysis.locals.len(), own)));
        }
        let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
        otherwise.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
        self.pattern(&local.pat, otherwise.is_some());
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.pattern(pattern, false);
    }

    // Expressions in these are constants, which rustc evaluates.
    fn visit_item(&mut self, _: &Item) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

/// Whether a pattern is one name, which takes the value.
fn binds_whole(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => binds_whole(pat),
        _ => matches!(pattern, Pat::Ident(binder) if binder.by_ref.is_none()),
    }
}
