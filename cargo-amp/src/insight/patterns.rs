//! Patterns: the variables that they declare, and the parts of a place that those take.

use amp_check::spelling::is_capitalised;
use amp_check::syntax::member_name;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Local, Pat, Token};

use super::modes::Mode;
use super::types::Ty;
use super::walker::{Operand, Variable, Walker};

impl Walker<'_> {
    pub fn local(&mut self, local: &Local) {
        let written =
            if let Pat::Type(typed) = &local.pat { self.context.parameters.read(&typed.ty) } else { Ty::Unknown };
        let value = local.init.as_ref().map(|init| self.operand(&init.expr, &written)).unwrap_or_default();
        if let Some((_, otherwise)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
            self.visit_expr(otherwise);
        }
        self.bind(&local.pat, value);
    }

    pub fn bind(&mut self, pattern: &Pat, value: Operand) {
        self.bind_as(pattern, value, Mode::Value);
    }

    /// `default` is how a plain name binds: by reference once the pattern has passed through one.
    fn bind_as(&mut self, pattern: &Pat, mut value: Operand, mut default: Mode) {
        if matches!(pattern, Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_)) {
            if let Ty::Reference { mutable, .. } = value.ty {
                default = default.min(Mode::borrow(mutable));
            }
            value = value.peeled();
        }
        match pattern {
            Pat::Ident(name) if !is_capitalised(&name.ident) => self.bind_name(name, value, default),
            Pat::Type(typed) => {
                value.ty = self.context.parameters.read(&typed.ty).or(value.ty);
                self.bind_as(&typed.pat, value, default);
            }
            Pat::Paren(inner) => self.bind_as(&inner.pat, value, default),
            Pat::Reference(inner) => self.bind(&inner.pat, value.deref()),
            Pat::Guard(guarded) => {
                self.bind_as(&guarded.pat, value, default);
                self.visit_expr(&guarded.guard);
            }
            Pat::Or(cases) => cases.cases.iter().for_each(|case| self.bind_as(case, value.clone(), default)),
            Pat::Tuple(tuple) => self.bind_positions(&tuple.elems, value, default),
            Pat::TupleStruct(tuple) if self.is_struct(&tuple.path, &mut value) => {
                self.bind_positions(&tuple.elems, value, default);
            }
            Pat::Struct(record) if self.is_struct(&record.path, &mut value) => {
                for field in &record.fields {
                    self.bind_as(&field.pat, self.field(value.clone(), member_name(&field.member)), default);
                }
            }
            Pat::TupleStruct(variant) => {
                let ty = value.ty.argument_of(&["Option"]);
                self.bind_parts(variant.elems.iter(), value, ty, default);
            }
            Pat::Struct(variant) => {
                self.bind_parts(variant.fields.iter().map(|field| &*field.pat), value, Ty::Unknown, default)
            }
            Pat::Slice(slice) => {
                let element = value.ty.element(&[]);
                self.bind_parts(slice.elems.iter(), value, element, default);
            }
            Pat::Wild(_) | Pat::Rest(_) => {}
            _ => self.demand(&value, Mode::Reference),
        }
    }

    fn bind_name(&mut self, name: &syn::PatIdent, value: Operand, default: Mode) {
        let mode = match (name.by_ref, name.mutability) {
            (Some(_), Some(_)) => Mode::MutableReference,
            (Some(_), None) => Mode::Reference,
            (None, _) => default,
        };
        self.demand(&value, mode);
        let ty = match &name.subpat {
            Some((_, rest)) if matches!(**rest, Pat::Rest(_)) => Ty::Unknown,
            _ if mode == Mode::Value => value.ty.clone(),
            _ => value.ty.clone().reference(mode == Mode::MutableReference),
        };
        let is_mutable = name.mutability.is_some() && name.by_ref.is_none();
        self.variables.push(Variable { name: name.ident.to_string(), ty: ty.bounded(), is_mutable });
        name.subpat.iter().for_each(|(_, inner)| self.bind_as(inner, value.clone(), default));
    }

    /// Whether a pattern's path names a struct of this file, and not a variant. If so the value is one.
    fn is_struct(&self, path: &syn::Path, value: &mut Operand) -> bool {
        let named = self.context.parameters.path(path.segments.iter());
        let is_struct =
            self.definitions.defines(&named) && (path.segments.len() == 1 || named.name() == value.ty.name());
        if is_struct && matches!(value.ty, Ty::Unknown) && value.place.is_none() {
            value.ty = self.definitions.completed(named);
        }
        is_struct
    }

    fn bind_positions(&mut self, parts: &Punctuated<Pat, Token![,]>, value: Operand, default: Mode) {
        let rest = parts.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(parts.len());
        let count = self.definitions.fields(&value.ty).map(|fields| fields.len());
        for (position, part) in parts.iter().enumerate() {
            let field = if position <= rest {
                Some(position)
            } else {
                count.and_then(|count| (count + position).checked_sub(parts.len()))
            };
            match field {
                Some(field) => self.bind_as(part, self.field(value.clone(), field.to_string()), default),
                None => self.bind_parts([part].into_iter(), value.clone(), Ty::Unknown, default),
            }
        }
    }

    /// The parts of an enum or an array, which is captured whole, as the most demanding part needs.
    fn bind_parts<'p>(&mut self, parts: impl Iterator<Item = &'p Pat>, whole: Operand, part: Ty, default: Mode) {
        self.demand(&whole, Mode::Reference);
        let first = self.uses.len();
        let inner = Operand { ty: part, ..whole.clone() };
        parts.for_each(|pattern| self.bind_as(pattern, inner.clone(), default));
        let Some(place) = whole.place else { return };
        for used in &mut self.uses[first..] {
            used.place = place.clone();
            if self.definitions.is_copy(&whole.ty) == Some(true) {
                used.modes = used.modes.copying();
            }
        }
    }
}
