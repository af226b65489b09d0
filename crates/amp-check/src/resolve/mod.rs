//! Walks a body, and resolves its variables and labels.

mod captures;
mod scopes;

use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprClosure, FnArg, Ident, Item, Pat, Signature, Stmt, UseTree};

use self::captures::{Access, Captures};
use self::scopes::{Resolution, Scopes};
use crate::Analysis;
use crate::catalogue::{Errors, RECURSION};
use crate::hygiene::Hygienic;
use crate::spelling::{Callee, bare, lone_name};

pub(crate) fn function(signature: &Signature, body: &Block, is_free: bool) -> syn::Result<Analysis> {
    let mut resolver = Resolver { own_name: is_free.then(|| signature.ident.clone()), ..Resolver::default() };
    for parameter in &signature.inputs {
        match parameter {
            FnArg::Receiver(receiver) => {
                resolver.declare(&receiver.self_token.into(), receiver.mutability.is_some());
            }
            FnArg::Typed(parameter) => resolver.visit_pat(&parameter.pat),
        }
    }
    resolver.visit_block(body);
    resolver.finish()
}

pub(crate) fn closure(closure: &ExprClosure) -> syn::Result<Analysis> {
    let mut resolver = Resolver { has_captures: true, ..Resolver::default() };
    closure.inputs.iter().for_each(|parameter| resolver.visit_pat(parameter));
    resolver.visit_expr(&closure.body);
    resolver.finish()
}

#[derive(Default)]
struct Resolver {
    analysis: Analysis,
    errors: Errors,
    /// The name of the free function whose body this is.
    own_name: Option<Ident>,
    /// Whether a name from outside may be a variable.
    has_captures: bool,
    scopes: Scopes,
    captures: Captures,
    /// The enclosing loops and labelled blocks: name, number, and whether it is a loop.
    labels: Vec<(Option<Hygienic>, u32, bool)>,
}

impl Resolver {
    fn finish(mut self) -> syn::Result<Analysis> {
        self.captures.finish(&mut self.analysis);
        self.errors.finish().map(|()| self.analysis)
    }

    fn declare(&mut self, name: &Ident, mutable: bool) -> usize {
        let local = self.analysis.locals.len();
        self.analysis.locals.push(name.clone());
        self.scopes.declare(name, Resolution::Local(local));
        self.captures.declare(mutable);
        local
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let mark = self.scopes.mark();
        inside(self);
        self.scopes.leave(mark);
    }

    fn declare_imports(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.declare_imports(&path.tree),
            UseTree::Name(syn::UseName { ident: name }) | UseTree::Rename(syn::UseRename { rename: name, .. }) => {
                self.scopes.declare(name, Resolution::Item);
            }
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.declare_imports(tree)),
            UseTree::Glob(_) => {}
        }
    }

    /// An expression that may be a variable followed by fields.
    fn place(&mut self, expr: &Expr, access: Access) {
        let mut chain = vec![bare(expr)];
        while let Some(Expr::Field(field)) = chain.last() {
            chain.push(bare(&field.base));
        }
        chain.reverse();
        let Some(name) = lone_name(chain[0]) else { return self.compound(chain[0], access) };
        match self.scopes.resolve(name, &mut self.analysis.doubts) {
            Some(Resolution::Local(local)) => {
                self.errors.keep(self.captures.use_local(local, name, &chain, access, &mut self.analysis));
            }
            None if self.has_captures => self.captures.use_outer(name, &chain, access),
            None if matches!(access, Access::Call(_)) && self.own_name.as_ref() == Some(name) => {
                self.errors.push(RECURSION.error(
                    name,
                    format!("`{name}` calls itself, and amp code can't recurse"),
                    "write a loop",
                ));
            }
            _ => {}
        }
    }

    fn compound(&mut self, expr: &Expr, access: Access) {
        let inside = if access.may_change() { Access::Through } else { Access::Borrow };
        match expr {
            Expr::Index(index) => {
                self.place(&index.expr, inside);
                self.place(&index.index, Access::Operand);
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => self.place(expr, inside),
            Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
                self.place(expr, Access::Operand)
            }
            Expr::Reference(borrow) => {
                self.place(&borrow.expr, if borrow.mutability.is_some() { Access::Change } else { Access::Borrow })
            }
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })
                if access == Access::Assign =>
            {
                elems.iter().for_each(|target| self.place(target, access));
            }
            Expr::Assign(assignment) => {
                self.visit_expr(&assignment.right);
                self.place(&assignment.left, Access::Assign);
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Range(range) => range.start.iter().chain(&range.end).for_each(|end| self.place(end, Access::Operand)),
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => {
                self.place(&call.receiver, Access::Receiver);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Closure(closure) => self.nested_closure(expr, closure),
            Expr::Const(_) | Expr::Path(_) => {}
            _ => self.control(expr),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) {
        let (left, right) = match binary.op {
            BinOp::Eq(_) | BinOp::Ne(_) => (Access::Borrow, Access::Borrow),
            BinOp::AddAssign(_)
            | BinOp::SubAssign(_)
            | BinOp::MulAssign(_)
            | BinOp::DivAssign(_)
            | BinOp::RemAssign(_)
            | BinOp::BitAndAssign(_)
            | BinOp::BitOrAssign(_)
            | BinOp::BitXorAssign(_)
            | BinOp::ShlAssign(_)
            | BinOp::ShrAssign(_) => (Access::Change, Access::Operand),
            _ => (Access::Operand, Access::Operand),
        };
        self.place(&binary.left, left);
        self.place(&binary.right, right);
    }

    fn call(&mut self, call: &syn::ExprCall) {
        match bare(&call.func) {
            callee @ Expr::Path(path) => {
                let is_local = lone_name(callee).is_some_and(|name| self.scopes.has_local(name));
                if is_local || matches!(Callee::of(path), Callee::Function) {
                    self.place(callee, Access::Call(call.args.len()));
                }
            }
            callee => self.place(callee, Access::Receiver),
        }
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn nested_closure(&mut self, expr: &Expr, closure: &ExprClosure) {
        let labels = std::mem::take(&mut self.labels);
        self.captures.open(expr, closure.capture.is_some());
        self.scoped(|this| {
            closure.inputs.iter().for_each(|parameter| this.visit_pat(parameter));
            this.visit_expr(&closure.body);
        });
        self.captures.close();
        self.labels = labels;
    }

    fn control(&mut self, expr: &Expr) {
        match expr {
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
        self.labels.push((name, number, !matches!(expr, Expr::Block(_))));
        self.scoped(inside);
        self.labels.pop();
    }

    fn target(&self, name: Option<Hygienic>) -> Option<u32> {
        let innermost = |test: &dyn Fn(Option<&Hygienic>, bool) -> bool| {
            self.labels.iter().rfind(|(label, _, is_loop)| test(label.as_ref(), *is_loop)).map(|(_, number, _)| *number)
        };
        let Some(name) = name else { return innermost(&|_, is_loop| is_loop) };
        innermost(&|label, _| label == Some(&name))
            .or_else(|| innermost(&|label, _| label.is_some_and(|label| label.text == name.text)))
    }
}

impl Visit<'_> for Resolver {
    fn visit_expr(&mut self, expr: &Expr) {
        self.place(expr, Access::Value);
    }

    fn visit_block(&mut self, block: &Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Item(Item::Const(item)) => this.scopes.declare(&item.ident, Resolution::Item),
                    Stmt::Item(Item::Fn(item)) => this.scopes.declare(&item.sig.ident, Resolution::Item),
                    Stmt::Item(Item::Struct(item)) => this.scopes.declare(&item.ident, Resolution::Item),
                    Stmt::Item(Item::Use(item)) => this.declare_imports(&item.tree),
                    _ => {}
                }
            }
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let value = local.init.as_ref().map(|init| bare(&init.expr));
        if let Some(value) = value {
            self.place(value, if borrows_mutably(&local.pat) { Access::Change } else { Access::Value });
        }
        if matches!(value, Some(Expr::Closure(_))) {
            self.captures.name_last_closure(self.analysis.locals.len());
        }
        self.visit_pat(&local.pat);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        let local = self.declare(&pattern.ident, pattern.mutability.is_some() && pattern.by_ref.is_none());
        self.analysis.binders.insert(pattern, local);
    }

    // Expressions in these are constants, which rustc evaluates.
    fn visit_item(&mut self, _: &Item) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_path(&mut self, _: &syn::Path) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}

fn borrows_mutably(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0 |= pattern.by_ref.is_some() && pattern.mutability.is_some();
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    finder.0
}
