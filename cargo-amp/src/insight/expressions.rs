//! Expressions: what each does with the variables in it, and its type where that is plain.

use amp_check::syntax::{bare, is_comparison, is_compound_assignment, member_name};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit, UnOp};

use super::modes::{Mode, Modes};
use super::types::Ty;
use super::walker::{Operand, Walker};
use crate::source::text;

impl Walker<'_> {
    /// Walks an expression that is copied or moved. `expected` tells a closure its signature.
    pub fn value(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        let operand = self.operand(expr, expected);
        match (&operand.ty, expected) {
            // Where the type is known to be a reference, a `&mut` is borrowed again and not moved.
            (Ty::Reference { mutable: true, .. }, Ty::Reference { mutable, .. }) => {
                self.demand(&operand.clone().deref(), Mode::borrow(*mutable));
            }
            (Ty::Unknown, Ty::Reference { mutable, .. }) => self.demand(&operand, Mode::borrow(*mutable)),
            (Ty::Unknown, Ty::Scalar(_)) => self.demand(&operand, Mode::Reference),
            _ => self.demand(&operand, Mode::Value),
        }
        operand.ty
    }

    pub fn used(&mut self, expr: &Expr, mode: Mode) -> Ty {
        let operand = self.operand(expr, &Ty::Unknown);
        self.demand(&operand, mode);
        operand.ty
    }

    pub fn operand(&mut self, expr: &Expr, expected: &Ty) -> Operand {
        match bare(expr) {
            Expr::Path(path) => {
                let variable = path.path.get_ident().and_then(|name| self.variable(&name.to_string()));
                variable.unwrap_or_else(|| self.constructed(&path.path).into())
            }
            Expr::Field(field) => {
                let base = self.operand(&field.base, &Ty::Unknown);
                self.field(base, member_name(&field.member))
            }
            Expr::Index(index) => self.index(index),
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => self.operand(expr, &Ty::Unknown).deref(),
            other => self.temporary(other, expected).into(),
        }
    }

    fn index(&mut self, index: &syn::ExprIndex) -> Operand {
        let base = self.operand(&index.expr, &Ty::Unknown).peeled();
        let position = self.used(&index.index, Mode::Reference);
        let is_slicing = position.name() == Some("Range");
        let ty = if is_slicing { Ty::Unknown } else { base.ty.element(&["Array", "View", "ViewMut", "Vec"]) };
        Operand { ty, place: base.place, is_inside: true }
    }

    /// An expression that is not a place.
    fn temporary(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        match expr {
            Expr::Lit(literal) => literal_type(&literal.lit),
            Expr::Reference(borrow) => {
                let operand = self.operand(&borrow.expr, expected);
                let mutable = borrow.mutability.is_some();
                self.demand(&operand, Mode::borrow(mutable));
                operand.ty.reference(mutable)
            }
            Expr::Unary(unary) => arithmetic(self.value(&unary.expr, &Ty::Unknown)),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => {
                self.used(&cast.expr, Mode::Reference);
                self.context.parameters.read(&cast.ty)
            }
            Expr::Assign(assignment) => {
                self.assign(&assignment.left);
                self.visit_expr(&assignment.right);
                Ty::unit()
            }
            Expr::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(|part| self.value(part, &Ty::Unknown)).collect()),
            Expr::Array(array) => {
                let element = array.elems.iter().map(|part| self.value(part, &Ty::Unknown)).fold(Ty::Unknown, Ty::or);
                Ty::Array(Box::new(element), Some(array.elems.len().to_string()))
            }
            Expr::Repeat(repeat) => {
                Ty::Array(Box::new(self.value(&repeat.expr, &Ty::Unknown)), Some(text(&repeat.len)))
            }
            Expr::Range(range) => {
                let ends = range.start.iter().chain(&range.end).map(|end| self.value(end, &Ty::Unknown));
                let end = ends.fold(Ty::Unknown, Ty::or);
                let is_plain = range.start.is_some() && range.end.is_some() && text(&range.limits) == "..";
                if is_plain { Ty::Named("Range".into(), vec![end]) } else { Ty::Unknown }
            }
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac, expected),
            Expr::Try(attempt) => super::calls::unwrapped(&self.value(&attempt.expr, &Ty::Unknown)),
            Expr::Closure(closure) => self.closure(closure, None, expected),
            other => self.control(other, expected),
        }
    }

    fn control(&mut self, expr: &Expr, expected: &Ty) -> Ty {
        match expr {
            Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                self.block(block, expected)
            }
            Expr::If(choice) => {
                let first = self.scoped(|this| {
                    this.value(&choice.cond, &Ty::scalar("bool"));
                    this.block(&choice.then_branch, expected)
                });
                choice.else_branch.as_ref().map_or(Ty::unit(), |(_, other)| first.or(self.value(other, expected)))
            }
            Expr::Let(test) => {
                let value = self.operand(&test.expr, &Ty::Unknown);
                self.bind(&test.pat, value);
                Ty::scalar("bool")
            }
            Expr::Match(choice) => {
                let value = self.operand(&choice.expr, &Ty::Unknown);
                let arms = choice.arms.iter().map(|arm| {
                    self.scoped(|this| {
                        this.bind(&arm.pat, value.clone());
                        this.value(&arm.body, expected)
                    })
                });
                arms.fold(Ty::Unknown, Ty::or)
            }
            Expr::ForLoop(repeat) => self.scoped(|this| {
                let item = match this.value(&repeat.expr, &Ty::Unknown) {
                    Ty::Named(name, mut ends) if name == "Range" => ends.pop().unwrap_or_default(),
                    Ty::Array(element, _) => *element,
                    _ => Ty::Unknown,
                };
                this.bind(&repeat.pat, item.into());
                this.visit_block(&repeat.body);
                Ty::unit()
            }),
            Expr::While(repeat) => self.scoped(|this| {
                this.value(&repeat.cond, &Ty::scalar("bool"));
                this.visit_block(&repeat.body);
                Ty::unit()
            }),
            Expr::Return(exit) => {
                exit.expr.iter().for_each(|value| drop(self.value(value, &self.context.result.clone())));
                Ty::Unknown
            }
            other => {
                visit::visit_expr(self, other);
                Ty::Unknown
            }
        }
    }

    fn assign(&mut self, target: &Expr) {
        match bare(target) {
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().for_each(|part| self.assign(part));
            }
            Expr::Call(call) => call.args.iter().for_each(|part| self.assign(part)),
            Expr::Struct(literal) => literal.fields.iter().for_each(|field| self.assign(&field.expr)),
            place => drop(self.used(place, Mode::MutableReference)),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Ty {
        match binary.op {
            op if is_comparison(op) || matches!(op, BinOp::And(_) | BinOp::Or(_)) => {
                self.used(&binary.left, Mode::Reference);
                self.used(&binary.right, Mode::Reference);
                Ty::scalar("bool")
            }
            op if is_compound_assignment(op) => {
                self.used(&binary.left, Mode::MutableReference);
                self.visit_expr(&binary.right);
                Ty::unit()
            }
            _ => {
                let [left, right] =
                    [&binary.left, &binary.right].map(|side| arithmetic(self.value(side, &Ty::Unknown)));
                match (&left, &right, binary.op) {
                    (Ty::Unknown, ..) | (_, Ty::Unknown, _) => Ty::Unknown,
                    (.., BinOp::Shl(_) | BinOp::Shr(_)) => left,
                    _ => left.or(right),
                }
            }
        }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Ty {
        let ty = self.constructed(&literal.path);
        for field in &literal.fields {
            self.value(&field.expr, &self.definitions.field(&ty, &member_name(&field.member)).unwrap_or_default());
        }
        let Some(base) = &literal.rest else { return ty };
        let base = self.operand(base, &Ty::Unknown);
        match self.definitions.fields(&ty) {
            Some(fields) => {
                let is_left = |name: &String| literal.fields.iter().all(|field| member_name(&field.member) != *name);
                for name in fields.into_iter().filter_map(|(name, _)| name).filter(is_left) {
                    self.demand(&self.field(base.clone(), name), Mode::Value);
                }
            }
            None => {
                let note = format!("the fields of `{}` are not defined here", text(&literal.path));
                self.record(&base, Modes::ANY, Some(note));
            }
        }
        ty
    }

    /// The type that a path makes, if it is a struct or a variant of this file.
    pub fn constructed(&self, path: &syn::Path) -> Ty {
        let prefixes = (1..=path.segments.len()).rev().take(2);
        let mut types = prefixes.map(|length| self.context.parameters.path(path.segments.iter().take(length)));
        let is_enum =
            |ty: &Ty| self.definitions.fields(ty).is_some_and(|all| all.iter().all(|(name, _)| name.is_none()));
        let found = types.next().filter(|ty| self.definitions.defines(ty)).or_else(|| types.next().filter(is_enum));
        self.definitions.completed(found.unwrap_or_default())
    }
}

/// The result of an operator on this type, if it is built in.
fn arithmetic(operand: Ty) -> Ty {
    if let scalar @ Ty::Scalar(_) = operand.peeled() { scalar.clone() } else { Ty::Unknown }
}

fn literal_type(literal: &Lit) -> Ty {
    match literal {
        Lit::Int(_) | Lit::Float(_) if !literal.suffix().is_empty() => Ty::scalar(literal.suffix()),
        Lit::Int(_) => Ty::scalar("{integer}"),
        Lit::Float(_) => Ty::scalar("{float}"),
        Lit::Bool(_) => Ty::scalar("bool"),
        Lit::Char(_) => Ty::scalar("char"),
        Lit::Byte(_) => Ty::scalar("u8"),
        Lit::Str(_) => Ty::scalar("str").reference(false),
        _ => Ty::Unknown,
    }
}
