//! What a closure captures, and how, by rustc's rules. That decides when its captures are dropped
//! and which of them its `clone` reaches.

mod uses;

use std::collections::HashMap;

use amp_syntax::Fact;
use amp_syntax::tree::{Closure, Expr, Local, Path};

use self::uses::{Access, Use};
use super::place::{Form, FunctionId, Place};
use super::{Flow, Specialiser};

/// The struct that a closure stands for.
#[derive(PartialEq)]
pub(super) struct Plan {
    /// In the order that they are dropped.
    pub captures: Vec<Capture>,
    /// For each local that it mentions, the records that lead to its captures.
    pub outlines: Vec<(Local, Place)>,
    /// Whether a call changes what it captured.
    pub changes: bool,
    /// Whether a call moves out of it, so that it is only `FnOnce`.
    pub consumes: bool,
    /// Whether it holds something that can't be copied, as far as its own body shows.
    pub is_unique: bool,
}

#[derive(PartialEq)]
pub(super) struct Capture {
    pub local: Local,
    /// The position of each field after it.
    pub path: Vec<usize>,
    pub held: Held,
    pub is_changed: bool,
    pub clone: Option<FunctionId>,
    /// The name of each field in the path.
    pub names: Vec<String>,
    /// The name of its type, where that is known.
    pub ty: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Held {
    Shared,
    Unique,
    /// A value with nothing to drop, which rustc may have moved or only borrowed. A copy serves for both.
    Copied,
    Owned,
}

impl Specialiser {
    pub(super) fn plan(&mut self, closure: &'static Closure) -> Flow<Plan> {
        let uses = uses::of(self, &closure.body.value, closure.paths)?;
        let changes = uses.iter().any(|used| used.changes);
        let consumes = uses.iter().any(|used| used.access == Access::Move);
        let (outlines, mut captures) = (self.outlines(&uses), Vec::new());
        for used in self.captured(closure, uses)? {
            let place = self.frame.locals[&used.local].part(&used.path);
            let held = match used.access {
                // What the kernel itself captured never changes, so copying it can wait until it is read.
                _ if self.is_kernel_capture(used.local) => Held::Shared,
                Access::Move => Held::Owned,
                _ if closure.moves => Held::Owned,
                Access::Write => Held::Unique,
                Access::CopyOrMove if !place.needs_drop() => Held::Copied,
                _ => Held::Shared,
            };
            let (ty, clone) = match self.capturable(closure.paths, &used) {
                Some(Fact::Capturable { ty, clone, .. }) => (Some(*ty), clone.map(FunctionId)),
                _ => (self.inputs.capture_type(self.frame.instance.definition, used.local).map(|ty| (ty.name)()), None),
            };
            let (names, is_changed) = (self.field_names(&used), used.access >= Access::Write);
            captures.push(Capture { local: used.local, path: used.path, held, is_changed, clone, names, ty });
        }
        Ok(Plan { captures, outlines, changes, consumes, is_unique: consumes || changes && !closure.moves })
    }

    fn is_kernel_capture(&self, local: Local) -> bool {
        (local as usize) < self.frame.instance.definition.captures.len()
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
        let root = &self.frame.locals[&used.local];
        let has_destructor =
            |len: &usize| matches!(root.part(&used.path[..*len]), Place::Record(Form { drop: Some(_), .. }, _));
        let Some(len) = (0..used.path.len()).find(has_destructor) else { return Ok(()) };
        match self.is_copy(closure.paths, used) {
            Some(true) => {}
            Some(false) => used.path.truncate(len),
            // rustc would have refused to move it.
            None if used.access == Access::CopyOrMove => {}
            None => {
                return self.error(
                    "a `move` closure in a kernel can't borrow part of a struct that implements `Drop` through a \
                     pattern; write `&value.field`",
                );
            }
        }
        Ok(())
    }

    fn field_names(&self, used: &Use) -> Vec<String> {
        let name = |(depth, position): (usize, &usize)| match self.frame.locals[&used.local].part(&used.path[..depth]) {
            Place::Record(form, _) if !form.names.is_empty() => form.names[*position].to_owned(),
            _ => position.to_string(),
        };
        used.path.iter().enumerate().map(name).collect()
    }

    /// What rustc said of the place, if the closure spells it out.
    fn capturable(&self, paths: &[Path], used: &Use) -> Option<&Fact> {
        let names = self.field_names(used);
        paths.iter().find(|path| path.local == used.local && path.fields == names).map(|path| self.fact(path.fact))
    }

    /// Each capture of the kernel that `body` uses, and whether it writes to it.
    pub(super) fn uses_of_captures(&mut self, body: &'static Expr) -> HashMap<Local, bool> {
        let mut changes = HashMap::new();
        for used in uses::of(self, body, &[]).ok().into_iter().flatten() {
            *changes.entry(used.local).or_default() |= used.changes;
        }
        changes
    }

    fn is_copy(&self, paths: &[Path], used: &Use) -> Option<bool> {
        if self.is_unique(self.frame.locals[&used.local].part(&used.path)) {
            return Some(false);
        }
        self.capturable(paths, used).map(|fact| matches!(fact, Fact::Capturable { is_copy: true, .. }))
    }

    /// Whether a value is plainly not `Copy`. A twin borrows some of what its original moves or
    /// changes, so rustc may take its closures for `Copy` where the real ones are not.
    fn is_unique(&self, place: &Place) -> bool {
        place.needs_drop()
            || self.plan_of(place).is_some_and(|plan| plan.is_unique)
            || place.parts().iter().any(|part| self.is_unique(part))
    }

    fn outlines(&self, uses: &[Use]) -> Vec<(Local, Place)> {
        let mut outlines: Vec<(Local, Place)> = Vec::new();
        for used in uses {
            let known = outlines.iter().position(|(local, _)| *local == used.local).unwrap_or_else(|| {
                outlines.push((used.local, Place::UNIT));
                outlines.len() - 1
            });
            for depth in 0..=used.path.len() {
                let (path, root) = (&used.path[..depth], &self.frame.locals[&used.local]);
                let outline = outlines[known].1.part_mut(path);
                if let (Place::Record(form, parts), true) = (root.part(path), *outline == Place::UNIT) {
                    *outline = Place::Record(form.clone(), vec![Place::UNIT; parts.len()]);
                }
            }
        }
        outlines
    }
}
