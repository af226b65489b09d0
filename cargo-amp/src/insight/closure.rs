//! One closure: walks its body, works out its captures, and reports it.

use syn::spanned::Spanned;
use syn::{ExprClosure, Pat, ReturnType};

use super::captures::{Capturer, Use};
use super::definitions::all;
use super::modes::{Mode, Modes};
use super::report::{Closure, Field, Member, Parameter};
use super::specifier::Specifier;
use super::types::{Callable, Ty};
use super::walker::{Operand, Walker};
use crate::source::text;

impl Walker<'_> {
    /// `wrapper` is the specifier of an `amp!` around it.
    pub fn closure(&mut self, closure: &ExprClosure, wrapper: Option<Specifier>, expected: &Ty) -> Ty {
        let start = closure.capture.map_or(closure.inputs_begin.span(), |keyword| keyword.span()).start();
        let line = start.line;
        let column = start.column + 1;
        let name = format!("Closure_{line}_{column}");
        let capturer = Capturer { moves: closure.capture.is_some(), keeps_borrowed_fields: wrapper.is_some() };
        let call = wrapper.unwrap_or_else(|| self.context.specifier.enter(&closure.attrs, &format!("`{name}`")));

        let outer = self.context.clone();
        let outer_uses = std::mem::take(&mut self.uses);
        self.context.specifier = call.clone();
        self.context.name = format!("`{name}`");
        let (parameters, result) = self.scoped(|this| this.body(closure, expected.callable()));
        self.context = outer;
        let mut uses = std::mem::replace(&mut self.uses, outer_uses);
        uses.retain(|used| used.place.variable < self.variables.len());

        // What the closure is passed as rules out the uses that would not compile.
        let limit = expected.callable().map_or(Mode::Value, |callable| callable.receiver.most());
        uses.iter_mut().for_each(|used| used.modes = used.modes.narrowed(|mode| mode <= limit));
        let kind = uses.iter().map(|used| used.modes).fold(Mode::Reference.into(), Modes::join);
        let mut notes: Vec<_> =
            uses.iter().filter(|used| used.modes.most() > kind.least()).flat_map(|used| used.notes.clone()).collect();
        let captures = capturer.captures(uses, self.definitions);
        notes.extend(captures.iter().flat_map(|capture| capture.notes.clone()));
        notes.sort();
        notes.dedup();

        let fields: Vec<_> = captures.iter().map(Field::of).collect();
        let is_copy = all(fields.iter().map(|field| self.definitions.is_copy(&field.ty)));
        let types = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let callable = Callable { receiver: kind, parameters: types, result: result.clone() };
        let members = self.context.specifier.of_members(&call);
        let has_clone = !fields.iter().any(|field| self.definitions.lacks_clone(&field.ty));
        self.found.push(Closure {
            name: name.clone(),
            file: self.path.to_owned(),
            line,
            column,
            parent: self.context.name.clone(),
            generics: self.context.generics.clone(),
            kind,
            parameters,
            result,
            call,
            clone: has_clone.then(|| self.member(&members, &fields, "clone")),
            drop: self.member(&members, &fields, "drop"),
            constructor: members,
            fields,
            notes,
        });

        // Making the closure uses the places that it captures, which a closure around it must then capture.
        for Use { place, modes, notes } in captures {
            let operand = Operand { ty: place.ty.clone(), place: Some(place), is_inside: false };
            self.record(&operand, modes, notes.into_iter().next());
        }
        Ty::Opaque { name, is_copy, call: Some(Box::new(callable)) }
    }

    /// Walks the body, and returns the signature.
    fn body(&mut self, closure: &ExprClosure, expected: Option<&Callable>) -> (Vec<Parameter>, Ty) {
        let parameters = closure.inputs.iter().enumerate().map(|(position, input)| {
            let (pattern, written) = match input {
                Pat::Type(typed) => (&*typed.pat, self.context.parameters.read(&typed.ty)),
                pattern => (pattern, Ty::Unknown),
            };
            let ty = written.or(expected.and_then(|call| call.parameters.get(position)).cloned().unwrap_or_default());
            self.bind(pattern, ty.clone().into());
            Parameter { pattern: text(pattern), ty }
        });
        let parameters = parameters.collect();
        let result = match &closure.output {
            ReturnType::Type(_, ty) => self.context.parameters.read(ty),
            ReturnType::Default => expected.map(|call| call.result.clone()).unwrap_or_default(),
        };
        self.context.result = result.clone();
        (parameters, result.clone().or(self.value(&closure.body, &result)))
    }

    fn member(&self, specifier: &Specifier, fields: &[Field], method: &str) -> Member {
        let held = fields.iter().map(|field| field.ty.clone()).collect();
        Member { specifier: specifier.clone(), runs: self.definitions.reached(held, method) }
    }
}
