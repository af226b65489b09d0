//! Where a body's slots are declared.
//!
//! After each expression rustc scans every type that it has yet to infer. With all of a long body's slots declared at
//! its start, that time would grow with the square of its length. So a run of statements takes its own slots out of a
//! *group* just before it. A body's groups and its other slots are one tuple, which is all that its closures capture:
//!
//! ```text
//! let slots = unsafe { slots() };
//! let (group0, slot40) = { slots };     // in the twin, and again in the describer
//! let (slot0, slot1, ..) = group0;
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::tokens::{private, private_names};

/// rustc's time also grows with the square of the number of `let`s, so each declares about this many.
const SLOTS_PER_GROUP: usize = 32;

#[derive(Default)]
pub struct Slots {
    count: usize,
    /// Those that no group has taken, in order.
    loose: Vec<Ident>,
    /// Each group, and the statement that declares its members.
    groups: Vec<(Ident, TokenStream)>,
}

impl Slots {
    pub fn add(&mut self) -> Ident {
        let slot = private("slot", self.count);
        self.count += 1;
        self.loose.push(slot.clone());
        slot
    }

    pub fn mark(&self) -> usize {
        self.loose.len()
    }

    /// Groups the slots added since `mark`, if there are enough. The result must precede their uses.
    pub fn group_since(&mut self, mark: usize) -> Option<TokenStream> {
        let members = (self.loose.len() - mark >= SLOTS_PER_GROUP).then(|| self.loose.split_off(mark))?;
        let group = private("group", self.groups.len());
        let statement = quote!(let (#(#members,)*) = { #group };);
        self.groups.push((group, statement.clone()));
        Some(statement)
    }

    /// Declares the tuple of them all.
    pub fn declare(&self) -> Option<TokenStream> {
        private_names!(slots);
        // SAFETY: the patterns and the twin make it a tuple of slots.
        (self.count > 0).then(|| quote!(let #slots = unsafe { __amp::slots() };))
    }

    /// Brings the groups and the loose slots into scope.
    pub fn open(&self) -> Option<TokenStream> {
        private_names!(slots);
        let all = self.groups.iter().map(|(group, _)| group).chain(&self.loose);
        (self.count > 0).then(|| quote!(let (#(#all,)*) = { #slots };))
    }

    /// Brings every slot into scope.
    pub fn open_all(&self) -> TokenStream {
        self.open().into_iter().chain(self.groups.iter().map(|(_, statement)| statement.clone())).collect()
    }
}
