//! What a closure captures, and how, by rustc's rules. That decides when its captures are dropped
//! and which of them its `clone` reaches.

mod uses;

use std::collections::BTreeMap;

use amp_syntax::tree::{Closure, Local, Path};
use amp_syntax::{Fact, Type};

use self::uses::{Access, Use};
use super::frame::Locals;
use super::function::{Callees, Instance};
use super::values::{Capture, Environment, Flow, Form, Held, Place, Values};

/// What the analysis reads. It changes nothing, and emits no IR.
pub struct Analysis<'a> {
    /// The function that the closure is written in.
    pub function: &'a Instance,
    pub locals: &'a Locals,
    pub values: &'a Values,
    pub callees: &'a Callees,
}

impl Analysis<'_> {
    pub fn environment(&self, closure: &'static Closure) -> Flow<Environment> {
        let uses = uses::of(self, &closure.body.value, closure.paths)?;
        let changes = uses.iter().any(|used| used.changes);
        let consumes = uses.iter().any(|used| used.access == Access::Move);
        let skeletons = self.skeletons(&uses);
        let mut captures = Vec::new();
        for used in self.captured(closure, uses)? {
            let place = self.locals[&used.local].part(&used.path);
            let held = match used.access {
                // What the kernel itself captured never changes, so copying it can wait until it is read.
                _ if self.function.is_capture(used.local) => Held::Shared,
                Access::Move => Held::Owned,
                _ if closure.moves => Held::Owned,
                Access::Write => Held::Unique,
                Access::CopyOrMove if !place.needs_drop() => Held::Copied,
                _ => Held::Shared,
            };
            let (ty, clone) = match self.capturable(closure.paths, &used) {
                Some(Fact::Capturable { ty, clone, .. }) => (Some(*ty), *clone),
                _ => (self.capture_type(used.local).map(|ty| (ty.name)()), None),
            };
            let names = self.field_names(&used);
            let is_changed = used.access >= Access::Write;
            captures.push(Capture { local: used.local, path: used.path, held, is_changed, clone, names, ty });
        }
        Ok(Environment { captures, skeletons, changes, consumes, is_unique: consumes || changes && !closure.moves })
    }

    fn capture_type(&self, local: Local) -> Option<&'static Type> {
        self.values.inputs.capture_type(self.function.definition, local)
    }

    /// The fewest places that cover all the uses: variables by first use, and fields in declaration order.
    fn captured(&self, closure: &Closure, uses: Vec<Use>) -> Flow<Vec<Use>> {
        let mut merged: Vec<Use> = Vec::new();
        let mut locals = Vec::new();
        for mut used in uses.into_iter().filter(|used| used.access > Access::Mention) {
            if closure.moves {
                self.widen_to_destructor(closure, &mut used)?;
            }
            if !locals.contains(&used.local) {
                locals.push(used.local);
            }
            let overlapping: Vec<_> = merged.extract_if(.., |known| known.overlaps(&used)).collect();
            merged.push(overlapping.into_iter().fold(used, Use::merge));
        }
        merged.sort_by_key(|used| (locals.iter().position(|local| *local == used.local), used.path.clone()));
        Ok(merged)
    }

    /// Nothing can be moved out of a struct that implements `Drop`, so `move` takes all of it.
    fn widen_to_destructor(&self, closure: &Closure, used: &mut Use) -> Flow<()> {
        let root = &self.locals[&used.local];
        let has_destructor =
            |len: &usize| matches!(root.part(&used.path[..*len]), Place::Record(Form { drop: Some(_), .. }, _));
        let Some(len) = (0..used.path.len()).find(has_destructor) else { return Ok(()) };
        match self.is_copy(closure.paths, used) {
            Some(true) => {}
            Some(false) => used.path.truncate(len),
            // rustc would have refused to move it.
            None if used.access == Access::CopyOrMove => {}
            None => {
                return self.values.ir.error(
                    "a `move` closure in a kernel can't borrow part of a struct that implements `Drop` through a \
                     pattern; write `&value.field`",
                );
            }
        }
        Ok(())
    }

    fn field_names(&self, used: &Use) -> Vec<String> {
        let name = |(depth, position): (usize, &usize)| match self.locals[&used.local].part(&used.path[..depth]) {
            Place::Record(form, _) if !form.names.is_empty() => form.names[*position].to_owned(),
            _ => position.to_string(),
        };
        used.path.iter().enumerate().map(name).collect()
    }

    /// What rustc said of the place, if the closure spells it out.
    fn capturable(&self, paths: &[Path], used: &Use) -> Option<&Fact> {
        let names = self.field_names(used);
        let path = paths.iter().find(|path| path.local == used.local && path.fields == names)?;
        Some(self.function.fact(path.fact))
    }

    /// For an `amp!` closure: each capture that it uses, and whether it writes to it.
    pub fn kernel_uses(&self) -> BTreeMap<Local, bool> {
        let mut changes = BTreeMap::new();
        for used in uses::of(self, &self.function.definition.body.value, &[]).unwrap_or_default() {
            *changes.entry(used.local).or_default() |= used.changes;
        }
        changes
    }

    fn is_copy(&self, paths: &[Path], used: &Use) -> Option<bool> {
        if is_unique(self.locals[&used.local].part(&used.path)) {
            return Some(false);
        }
        self.capturable(paths, used).map(|fact| matches!(fact, Fact::Capturable { is_copy: true, .. }))
    }

    /// See [`Environment::skeletons`].
    fn skeletons(&self, uses: &[Use]) -> Locals {
        let mut skeletons = Locals::new();
        for used in uses {
            let root = skeletons.entry(used.local).or_insert(Place::UNIT);
            for depth in 0..=used.path.len() {
                let path = &used.path[..depth];
                let skeleton = root.part_mut(path);
                if let Place::Record(form, parts) = self.locals[&used.local].part(path)
                    && *skeleton == Place::UNIT
                {
                    *skeleton = Place::Record(form.clone(), vec![Place::UNIT; parts.len()]);
                }
            }
        }
        skeletons
    }
}

/// Whether a value is plainly not `Copy`. A twin borrows some of what its original moves or
/// changes, so rustc may take its closures for `Copy` where the real ones are not.
fn is_unique(place: &Place) -> bool {
    place.needs_drop() || place.environment().is_some_and(|it| it.is_unique) || place.parts().iter().any(is_unique)
}
