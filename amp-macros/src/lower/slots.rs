//! Where a body's slots are declared.
//!
//! After each expression rustc scans every type that it has yet to infer. With all of a long body's
//! slots declared at its start, that time would grow with the square of its length. So a run of
//! statements declares its own slots just before it, tied to one *group* slot from the start.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::tokens::private;

/// rustc's time also grows with the square of the number of `let`s, so each declares about this many.
const SLOTS_PER_LET: usize = 32;

#[derive(Default)]
pub struct Slots {
    /// Those that no group has taken, in order.
    loose: Vec<Ident>,
    /// Each group's slot, and the statement that declares its members.
    groups: Vec<(Ident, TokenStream)>,
}

impl Slots {
    pub fn add(&mut self, number: usize) -> Ident {
        let slot = private("slot", number);
        self.loose.push(slot.clone());
        slot
    }

    pub fn mark(&self) -> usize {
        self.loose.len()
    }

    /// Groups the slots added since `mark`, if there are enough. The result must precede their uses.
    pub fn group_since(&mut self, mark: usize) -> Option<TokenStream> {
        let members = (self.loose.len() - mark >= SLOTS_PER_LET).then(|| self.loose.split_off(mark))?;
        let group = private("group", self.groups.len());
        let new = new_slots(&members);
        let statement = quote!(let (#(#members,)*) = __amp::tie(#group, #new););
        self.groups.push((group, statement.clone()));
        Some(statement)
    }

    /// Declares the groups and the loose slots.
    pub fn declare(&self) -> TokenStream {
        let all: Vec<_> = self.groups.iter().map(|(group, _)| group).chain(&self.loose).collect();
        let statements = all.chunks(SLOTS_PER_LET).map(|slots| {
            let new = new_slots(slots);
            quote!(let (#(#slots,)*) = #new;)
        });
        statements.collect()
    }

    /// Brings every group's members into scope.
    pub fn open_groups(&self) -> TokenStream {
        self.groups.iter().map(|(_, statement)| statement.clone()).collect()
    }
}

fn new_slots<T>(names: &[T]) -> TokenStream {
    let each = names.iter().map(|_| quote!(__amp::slot()));
    quote!((#(#each,)*))
}
