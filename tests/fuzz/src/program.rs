//! A generated program, and its text.

use crate::form::{Form, Root};
use crate::harness::random::Random;
use crate::names::{self, Rename};
use crate::prelude;
use crate::tree::{Edit, Node};

/// In a program's text, this says that the library may refuse it.
pub const REFUSABLE: &str = "/* may be refused */";

#[derive(Clone)]
pub struct Program {
    pub form: &'static Form,
    body: Node,
    renames: Vec<Rename>,
}

impl Program {
    pub fn new(form: &'static Form, body: Node, random: &mut Random) -> Self {
        let mut program = Self { form, body, renames: Vec::new() };
        if random.percent(form.renamed) {
            program.renames = names::draw(&program.listing(), random);
        }
        program
    }

    /// Whether it is a marked function, and not host code.
    pub fn is_function(&self) -> bool {
        matches!(self.form.root, Root::Function(_))
    }

    /// Whether the prelude's items are spelt its own way, so that it can't share them.
    pub fn is_renamed(&self) -> bool {
        !self.renames.is_empty()
    }

    pub fn may_be_refused(&self) -> bool {
        self.listing().contains(REFUSABLE)
    }

    pub fn uses_f64(&self) -> bool {
        self.body.text(0).contains("f64")
    }

    /// The name of the function to call.
    pub fn entry(&self) -> String {
        names::apply(&self.renames, "program")
    }

    fn as_generated(&self) -> String {
        let head = "#[restrict(cpu, amp)]\npub fn program<L: Fn(u32)>(log: &L, a: u32, b: i32, c: u32, x: f32)";
        if self.is_function() { format!("{head} {{{}\n}}", self.body.text(0)) } else { self.body.text(0) }
    }

    /// Its own items.
    pub fn text(&self) -> String {
        let note = if self.renames.iter().any(|rename| rename.may_be_refused) { REFUSABLE } else { "" };
        names::apply(&self.renames, &self.as_generated()) + note
    }

    /// The items that it needs from the prelude.
    pub fn items(&self) -> Vec<String> {
        prelude::items_for(&self.as_generated()).into_iter().map(|item| names::apply(&self.renames, item)).collect()
    }

    /// Its own items, and then the prelude's.
    pub fn listing(&self) -> String {
        [vec![self.text()], self.items()].concat().join("\n\n")
    }

    /// What shrinking reduces.
    pub fn size(&self) -> usize {
        self.as_generated().len() + self.renames.len()
    }

    pub fn changes(&self) -> Vec<Change> {
        let restorations = self.renames.iter().map(|rename| Change::Restore(rename.from.clone()));
        self.body.edits().into_iter().map(Change::Body).chain(restorations).collect()
    }

    pub fn changed(&self, change: &Change) -> Self {
        let mut program = self.clone();
        match change {
            Change::Body(edit) => program.body = self.body.edited(*edit),
            Change::Restore(word) => program.renames.retain(|rename| rename.from != *word),
        }
        let listing = Self { renames: Vec::new(), ..program.clone() }.listing();
        program.renames.retain(|rename| names::words(&listing).any(|word| word == rename.from));
        program
    }
}

/// A step of shrinking. Other changes leave it meaningful, so they can be combined.
#[derive(Clone, PartialEq)]
pub enum Change {
    Body(Edit),
    /// Gives this word its own spelling back.
    Restore(String),
}
