//! The walk through a file: its items, and the variables and restriction in force at each point.

use syn::visit::{self, Visit};
use syn::{Attribute, Block, FnArg, Generics, ReceiverKind, Signature, Stmt};

use super::captures::{Place, Step, Use};
use super::definitions::{Definitions, impl_name};
use super::modes::{Mode, Modes};
use super::report::Closure;
use super::specifier::Specifier;
use super::types::{Parameters, Ty};
use crate::source::{self, text};

/// Every closure in a file, inner ones first.
pub fn closures(file: &syn::File, path: &str) -> Vec<Closure> {
    let definitions = Definitions::of(file);
    let mut walker = Walker::new(path, &definitions, Specifier::default(), "the file".into());
    walker.visit_file(file);
    walker.found
}

pub struct Walker<'a> {
    pub path: &'a str,
    pub definitions: &'a Definitions,
    pub context: Context,
    /// Those in scope, outermost first.
    pub variables: Vec<Variable>,
    /// The uses of variables since the innermost closure began.
    pub uses: Vec<Use>,
    pub found: Vec<Closure>,
}

/// What the code at some point is inside.
#[derive(Clone, Default)]
pub struct Context {
    pub specifier: Specifier,
    pub name: String,
    pub parameters: Parameters,
    /// The generic parameters as they were written.
    pub generics: Vec<String>,
    /// The type that `return` expects.
    pub result: Ty,
}

pub struct Variable {
    pub name: String,
    pub ty: Ty,
    pub is_mutable: bool,
}

/// An expression that has been walked, but not yet read, borrowed or written.
#[derive(Clone, Default)]
pub struct Operand {
    pub ty: Ty,
    pub place: Option<Place>,
    /// Whether it lies somewhere inside `place`, as an element does, which a capture can't name.
    pub is_inside: bool,
}

impl From<Ty> for Operand {
    fn from(ty: Ty) -> Self {
        Self { ty, ..Self::default() }
    }
}

impl Operand {
    fn step(mut self, step: Step, ty: Ty) -> Self {
        if let Some(place) = self.place.as_mut().filter(|_| !self.is_inside) {
            place.push(step, ty.clone());
        }
        Self { ty, ..self }
    }

    pub fn deref(self) -> Self {
        let ty = if let Ty::Reference { target, .. } = &self.ty { (**target).clone() } else { Ty::Unknown };
        self.step(Step::Deref, ty)
    }

    /// Follows references, as a field, an index or a method does.
    pub fn peeled(self) -> Self {
        if matches!(self.ty, Ty::Reference { .. }) { self.deref().peeled() } else { self }
    }
}

impl<'a> Walker<'a> {
    fn new(path: &'a str, definitions: &'a Definitions, specifier: Specifier, name: String) -> Self {
        let context = Context { specifier, name, ..Context::default() };
        Self { path, definitions, context, variables: Vec::new(), uses: Vec::new(), found: Vec::new() }
    }

    pub fn variable(&self, name: &str) -> Option<Operand> {
        let variable = self.variables.iter().rposition(|variable| variable.name == name)?;
        let ty = self.variables[variable].ty.clone();
        let place = Place { variable, name: name.to_owned(), steps: Vec::new(), ty: ty.clone() };
        Some(Operand { ty, place: Some(place), is_inside: false })
    }

    pub fn field(&self, base: Operand, name: String) -> Operand {
        let base = base.peeled();
        let ty = self.definitions.field(&base.ty, &name).unwrap_or_default();
        base.step(Step::Field(name), ty)
    }

    /// Records a use that is certain.
    pub fn demand(&mut self, operand: &Operand, mode: Mode) {
        self.record(operand, mode.into(), None);
    }

    /// Records a use, narrowed to what the operand allows. `note` says why there are several modes.
    pub fn record(&mut self, operand: &Operand, mut modes: Modes, note: Option<String>) {
        let Some(place) = operand.place.clone() else { return };
        let is_behind = |mutability| {
            place.steps.iter().any(|(_, ty)| matches!(ty, Ty::Reference { mutable, .. } if *mutable == mutability))
        };
        let is_unseen = |ty: &Ty| matches!(ty, Ty::Unknown);
        let may_change = !is_behind(false)
            && (self.variables[place.variable].is_mutable
                || is_behind(true)
                || place.steps.iter().map(|(_, ty)| ty).chain([&place.ty]).any(is_unseen));
        let is_copy = self.definitions.is_copy(&operand.ty);
        let may_move = is_copy != Some(true) && !operand.is_inside && !is_behind(false) && !is_behind(true);

        let mut notes = Vec::from_iter(note);
        if modes.only() == Some(Mode::Value) && may_move && is_copy.is_none() {
            modes = [Mode::Reference, Mode::Value].into_iter().collect();
            notes.push(format!("the source does not show whether `{}` is `Copy`", place.text()));
        } else if !may_move {
            modes = modes.copying();
        }
        modes = modes.narrowed(|mode| may_change || mode != Mode::MutableReference);
        notes.retain(|_| modes.only().is_none());
        self.uses.push(Use { place, modes, notes });
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.variables.len();
        let result = inside(self);
        self.variables.truncate(count);
        result
    }

    pub fn block(&mut self, block: &Block, expected: &Ty) -> Ty {
        self.scoped(|this| {
            let mut ty = Ty::unit();
            for (position, statement) in block.stmts.iter().enumerate() {
                let expected = if position + 1 == block.stmts.len() { expected } else { &Ty::Unknown };
                ty = this.statement(statement, expected);
            }
            ty
        })
    }

    fn statement(&mut self, statement: &Stmt, expected: &Ty) -> Ty {
        match statement {
            Stmt::Expr(expr, None) => return self.value(expr, expected),
            Stmt::Expr(expr @ (syn::Expr::Return(_) | syn::Expr::Break(_) | syn::Expr::Continue(_)), _) => {
                return self.value(expr, &Ty::Unknown);
            }
            Stmt::Macro(call) if call.semi_token.is_none() => return self.macro_call(&call.mac, expected),
            Stmt::Expr(expr, _) => self.visit_expr(expr),
            Stmt::Macro(call) => self.visit_macro(&call.mac),
            Stmt::Local(local) => self.local(local),
            Stmt::Item(item) => self.visit_item(item),
        }
        Ty::unit()
    }

    fn within(&mut self, attributes: &[Attribute], name: String, generics: &Generics, inside: impl FnOnce(&mut Self)) {
        let outer = self.context.clone();
        self.context.specifier = outer.specifier.enter(attributes, &name);
        self.context.parameters = outer.parameters.with(generics);
        self.context.generics.extend(generics.params.iter().map(text));
        // Lifetimes come first in a list of parameters.
        self.context.generics.sort_by_key(|parameter| !parameter.starts_with('\''));
        self.context.name = name;
        inside(self);
        self.context = outer;
    }

    fn function(&mut self, attributes: &[Attribute], signature: &Signature, body: &Block) {
        self.within(attributes, format!("`fn {}`", signature.ident), &signature.generics, |this| {
            this.context.result = this.context.parameters.result(&signature.output);
            this.scoped(|this| {
                signature.inputs.iter().for_each(|input| this.parameter(input));
                this.block(body, &this.context.result.clone());
            });
        });
    }

    fn parameter(&mut self, input: &FnArg) {
        let parameters = &self.context.parameters;
        match input {
            FnArg::Typed(typed) => self.bind(&typed.pat, parameters.read(&typed.ty).into()),
            FnArg::Receiver(receiver) => {
                let own = parameters.0.get("Self").cloned().unwrap_or_default();
                let ty = match &receiver.kind {
                    ReceiverKind::Reference(_, _, mutability) => own.reference(mutability.is_some()),
                    ReceiverKind::Typed(_, ty) => parameters.read(ty),
                    _ => own,
                };
                self.variables.push(Variable { name: "self".into(), ty, is_mutable: receiver.mutability.is_some() });
            }
        }
    }
}

impl Visit<'_> for Walker<'_> {
    /// An item inherits the restriction around it, but no variables or generic parameters.
    fn visit_item(&mut self, item: &syn::Item) {
        let Context { specifier, name, .. } = self.context.clone();
        let mut inner = Walker::new(self.path, self.definitions, specifier, name);
        visit::visit_item(&mut inner, item);
        self.found.append(&mut inner.found);
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let name = format!("`mod {}`", item.ident);
        self.within(&item.attrs, name, &Generics::default(), |this| visit::visit_item_mod(this, item));
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        self.within(&item.attrs, impl_name(item), &item.generics, |this| {
            let own = this.context.parameters.read(&item.self_ty);
            this.context.parameters.0.insert("Self".into(), own);
            item.items.iter().for_each(|member| this.visit_impl_item(member));
        });
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        self.within(&item.attrs, format!("`trait {}`", item.ident), &item.generics, |this| {
            let own = Ty::Opaque { name: "Self".into(), is_copy: None, call: None };
            this.context.parameters.0.insert("Self".into(), own);
            this.context.generics.push(format!("Self: {}", item.ident));
            item.items.iter().for_each(|member| this.visit_trait_item(member));
        });
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        self.function(&item.attrs, &item.sig, &item.block);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.function(&method.attrs, &method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        method.default.iter().for_each(|body| self.function(&method.attrs, &method.sig, body));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        // A definition's body is a template, not code.
        if item.ident.is_none() {
            self.visit_macro(&item.mac);
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        match source::overloads(call) {
            Some(functions) => functions.into_iter().for_each(|function| self.visit_item(&syn::Item::Fn(function))),
            None => drop(self.macro_call(call, &Ty::Unknown)),
        }
    }

    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.value(expr, &Ty::Unknown);
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block, &Ty::Unknown);
    }

    fn visit_attribute(&mut self, _: &Attribute) {}
}
