//! Which expressions are plainly computed from the thread's own index.

use syn::{Expr, Ident, Member, Pat};

use super::{Kind, Walker};
use crate::syntax::bare;

/// The part of the index that a value comes from, as the user writes it.
pub(super) type Cause = String;

/// Whether a method of numbers by this name gives a result that depends on each operand, and changes none.
pub(super) fn is_arithmetic(method: &Ident) -> bool {
    const NAMES: [&str; 9] =
        ["abs", "abs_diff", "div_ceil", "div_euclid", "is_multiple_of", "is_power_of_two", "max", "min", "rem_euclid"];
    let name = method.to_string();
    NAMES.contains(&&*name) || ["checked_", "saturating_", "wrapping_"].iter().any(|start| name.starts_with(start))
}

impl Walker<'_, '_> {
    fn own_field(&self, member: &Member) -> Option<Cause> {
        let Member::Named(name) = member else { return None };
        (name == "local" || name == "global").then(|| format!("{}.{name}", self.analysis.locals[self.thread]))
    }

    /// As [`Self::varies`], where the tiled index stands for its `global`.
    fn index_varies(&self, index: &Expr) -> Option<Cause> {
        match bare(index) {
            _ if self.is_thread(index) => Some(format!("{}.global", self.analysis.locals[self.thread])),
            Expr::Array(axes) => axes.elems.iter().find_map(|axis| self.varies(axis)),
            _ => self.varies(index),
        }
    }

    /// Why every part of a value differs between the threads of a tile, if that is plain.
    pub(super) fn varies(&self, expr: &Expr) -> Option<Cause> {
        match bare(expr) {
            Expr::Field(field) if self.is_thread(&field.base) => self.own_field(&field.member),
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. })
            | Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Let(syn::ExprLet { expr: inner, .. }) => self.varies(inner),
            Expr::Binary(binary) => self.varies(&binary.left).or_else(|| self.varies(&binary.right)),
            Expr::Index(index) => self.varies(&index.expr).or_else(|| self.index_varies(&index.index)),
            Expr::MethodCall(call) => self.call_varies(call),
            _ => match self.kind(expr)? {
                Kind::Varying(cause) => Some(cause.clone()),
                _ => None,
            },
        }
    }

    fn call_varies(&self, call: &syn::ExprMethodCall) -> Option<Cause> {
        let syn::ExprMethodCall { receiver, method, args, .. } = call;
        let is_bounds = match bare(receiver) {
            Expr::MethodCall(inner) => inner.method == "extent",
            other => matches!(other, Expr::Range(_)),
        };
        if method == "flat_local" && self.is_thread(receiver) {
            Some(format!("{}.flat_local()", self.analysis.locals[self.thread]))
        } else if method == "lane" && self.is_subgroup(receiver) {
            Some("lane()".into())
        } else if method == "contains" && is_bounds {
            args.iter().find_map(|index| self.index_varies(index))
        } else if is_arithmetic(method) {
            self.varies(receiver).or_else(|| args.iter().find_map(|operand| self.varies(operand)))
        } else {
            None
        }
    }

    /// Why the start and the end of what a `for` walks vary.
    pub(super) fn bounds(&self, items: &Expr) -> [Option<Cause>; 2] {
        match bare(items) {
            Expr::Range(range) if range.end.is_some() => [&range.start, &range.end].map(|it| self.varies(it.as_ref()?)),
            Expr::MethodCall(call) if call.method == "step_by" => self.bounds(&call.receiver),
            Expr::MethodCall(call) if call.method == "rev" => {
                let [start, end] = self.bounds(&call.receiver);
                [end, start]
            }
            _ => [None, None],
        }
    }

    /// Notes which of a pattern's names vary.
    pub(super) fn bind(&mut self, pattern: &Pat, value: &Expr) {
        let is_whole = |parts: &syn::punctuated::Punctuated<Pat, _>| !parts.iter().any(|it| matches!(it, Pat::Rest(_)));
        match (pattern, bare(value)) {
            (Pat::Type(syn::PatType { pat, .. }) | Pat::Guard(syn::PatGuard { pat, .. }), _) => self.bind(pat, value),
            (Pat::Tuple(syn::PatTuple { elems: parts, .. }), Expr::Tuple(syn::ExprTuple { elems, .. }))
            | (Pat::Slice(syn::PatSlice { elems: parts, .. }), Expr::Array(syn::ExprArray { elems, .. }))
                if is_whole(parts) =>
            {
                parts.iter().zip(elems).for_each(|(part, value)| self.bind(part, value));
            }
            (Pat::Struct(record), _) if self.is_thread(value) => {
                record.fields.iter().for_each(|field| self.mark(&field.pat, self.own_field(&field.member)));
            }
            _ => self.mark(pattern, self.varies(value)),
        }
    }

    /// Notes that all of a pattern's names vary, if there is a cause.
    pub(super) fn mark(&mut self, pattern: &Pat, cause: Option<Cause>) {
        match pattern {
            Pat::Ident(name) if let Some(local) = self.analysis.binder(name) => {
                let may_change = self.uses.replaced.contains(&local) || self.uses.receivers.contains(&local);
                if let Some(cause) = cause.filter(|_| !(name.mutability.is_some() && may_change)) {
                    self.kinds.insert(local, Kind::Varying(cause));
                }
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                elems.iter().for_each(|it| self.mark(it, cause.clone()))
            }
            _ => {}
        }
    }
}
