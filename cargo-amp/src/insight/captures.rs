//! rustc's rules for what a closure captures, from the places that its body uses.
//!
//! These are the rules of editions 2021 and 2024, from the Reference's chapter on closure types.

use super::definitions::Definitions;
use super::modes::{Mode, Modes};
use super::types::Ty;

/// A variable, followed by fields and dereferences.
#[derive(Clone)]
pub struct Place {
    /// An index into the stack of variables.
    pub variable: usize,
    pub name: String,
    /// Each step, and the type that it is taken from.
    pub steps: Vec<(Step, Ty)>,
    pub ty: Ty,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Step {
    Field(String),
    Deref,
}

impl Place {
    pub fn push(&mut self, step: Step, ty: Ty) {
        self.steps.push((step, std::mem::replace(&mut self.ty, ty)));
    }

    fn truncate(&mut self, length: Option<usize>) {
        if let Some((_, ty)) = length.and_then(|length| self.steps.drain(length..).next()) {
            self.ty = ty;
        }
    }

    fn contains(&self, other: &Self) -> bool {
        self.variable == other.variable
            && self.steps.len() <= other.steps.len()
            && self.steps.iter().zip(&other.steps).all(|((own, _), (others, _))| own == others)
    }

    /// The variable's name, and the fields'.
    pub fn names(&self) -> Vec<&str> {
        let fields =
            self.steps.iter().filter_map(|(step, _)| if let Step::Field(name) = step { Some(&**name) } else { None });
        [&*self.name].into_iter().chain(fields).collect()
    }

    /// As one would write it, leaving out the dereferences that a field implies.
    pub fn text(&self) -> String {
        let stars = self.steps.iter().rev().take_while(|(step, _)| *step == Step::Deref).count();
        "*".repeat(stars) + &self.names().join(".")
    }
}

/// One use of a place, or the capture that serves several.
#[derive(Clone)]
pub struct Use {
    pub place: Place,
    pub modes: Modes,
    /// Why there are several modes, or the place may be a shorter one.
    pub notes: Vec<String>,
}

/// What a closure is, for the purpose of capturing.
#[derive(Clone, Copy)]
pub struct Capturer {
    pub moves: bool,
    /// `amp!` sends a device only the fields that it uses, where rustc keeps a reference to them all.
    pub keeps_borrowed_fields: bool,
}

impl Capturer {
    /// The fewest captures that serve all the uses, in order of first use.
    pub fn captures(self, uses: Vec<Use>, definitions: &Definitions) -> Vec<Use> {
        let mut captures: Vec<Use> = Vec::new();
        for used in uses {
            let mut new = self.shorten(used, definitions);
            let overlaps = |known: &Use, place: &Place| known.place.contains(place) || place.contains(&known.place);
            let place = new.place.clone();
            let position = captures.iter().position(|known| overlaps(known, &place));
            for known in captures.extract_if(.., |known| overlaps(known, &place)) {
                new.modes = new.modes.join(known.modes);
                new.notes.extend(known.notes);
                if known.place.contains(&new.place) {
                    new.place = known.place;
                }
            }
            captures.insert(position.unwrap_or(captures.len()), new);
        }
        for capture in &mut captures {
            if capture.modes.only().is_some() {
                capture.notes.clear();
            }
            capture.notes.extend(unseen_type(&capture.place, definitions));
            capture.notes.sort();
            capture.notes.dedup();
        }
        captures
    }

    /// Cuts a use's path to what can be captured.
    fn shorten(self, mut used: Use, definitions: &Definitions) -> Use {
        let place = &mut used.place;
        if self.moves {
            used.modes = Mode::Value.into();
        }
        if used.modes.least() == Mode::Value {
            // Nothing moves out from behind a reference, or out of a type that has a `Drop`.
            place.truncate(place.steps.iter().position(|(step, _)| *step == Step::Deref));
            if definitions.is_copy(&place.ty) == Some(false) {
                place.truncate(place.steps.iter().position(|(_, ty)| !definitions.written(ty, "drop").is_empty()));
            }
        } else if !self.keeps_borrowed_fields {
            let last = place.steps.iter().rposition(|(step, _)| *step == Step::Deref);
            let shared = last.filter(|last| matches!(place.steps[*last].1, Ty::Reference { mutable: false, .. }));
            place.truncate(shared.map(|last| last + 1));
        }
        used
    }
}

/// Says so if the path goes through a type that could make rustc capture a shorter one.
fn unseen_type(place: &Place, definitions: &Definitions) -> Option<String> {
    let is_unseen = |(step, ty): &(Step, Ty)| match step {
        Step::Field(name) => definitions.field(ty, name).is_none(),
        Step::Deref => !matches!(ty, Ty::Reference { .. }),
    };
    let has_drop = |(_, ty): &(Step, Ty)| !definitions.written(ty, "drop").is_empty();
    let mut prefix = place.clone();
    let path = place.text();
    if let Some(unseen) = place.steps.iter().position(is_unseen) {
        prefix.truncate(Some(unseen));
        let prefix = prefix.text();
        return Some(format!(
            "the type of `{prefix}` is not defined here: if it is a pointer or has a `Drop`, all of `{prefix}` may be captured"
        ));
    }
    let dropped = place.steps.iter().position(has_drop).filter(|_| definitions.is_copy(&place.ty).is_none())?;
    prefix.truncate(Some(dropped));
    Some(format!("`{}` has a `Drop`, so it is captured whole if `{path}` is moved and is not `Copy`", prefix.text()))
}
