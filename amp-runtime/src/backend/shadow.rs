//! What a launch is lent while it looks for races.

use std::any::Any;

use super::array::Array;

/// The words in which kernels record who has used each scalar. See [`amp_compiler::Shadowing`].
pub(crate) struct Shadow {
    pub array: Array,
    /// No word is this high, apart from notes.
    pub floor: u64,
    /// Owns the words if they are on the host.
    pub _host: Option<Box<dyn Any + Send>>,
}

pub(crate) struct Loan<'a> {
    pub shadow: &'a Array,
    pub floor: u32,
    /// If there is one, a device runs the launch only if this word of the shadow has reached the floor.
    pub gate: Option<usize>,
    /// What to use in place of the array at each of these offsets in the captures.
    pub copies: &'a [(usize, Array)],
}
