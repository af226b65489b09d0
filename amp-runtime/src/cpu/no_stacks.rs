//! Stands in for `stacks.rs` on a target that can't switch stacks, such as Windows on ARM.

use std::cell::Cell;

pub(crate) enum Yielder {}

impl Yielder {
    pub fn suspend(&self, (): ()) {
        match *self {}
    }
}

pub(crate) struct Stacks;

impl Stacks {
    pub fn take(_: usize) -> Self {
        unreachable!("a launch with barriers is refused before it starts")
    }

    pub fn take_turns(&mut self, _: impl Fn(usize, &Yielder), _: &Cell<[usize; 3]>) {}
}
