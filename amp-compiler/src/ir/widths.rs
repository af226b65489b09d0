//! How a device gives Rust's answer for a `usize` or an `isize`, though nearly all of those have only 32 bits there.
//!
//! A value is *narrow* if it is sure to fit 32 bits, and otherwise *wide*. Wide values start at a few *sources*, and the
//! proof says at each launch which of those are in play. Mostly none is, and the shader has no wide value at all.
//!
//! ```text
//! let left = i.wrapping_sub(1);       a source, unless the proof shows that `i` is at least 1
//! if left < n { x[left] }             wide in the comparison, and narrow again under it
//! ```
//!
//! Memory has one word for each such integer. What does not fit is its [high half](amp_syntax::Scalar::high_half), which
//! lies at the same place in a second buffer. That is made when it is first needed.
//!
//! The one exception is `+`, `-`, `*` or `<<` whose result is an index. There a check that it fits keeps it narrow.
//! `passes/relax_widths.rs` finds those, `analysis/proof/sources.rs` lists the sources, and `back/wgsl/widen` does the rest.

use super::{Module, Value};

/// Whether an operation on narrow values may give a wide one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Within,
    /// Only in a launch that has other wide values, as a range's step passes 2^32 only if its end does.
    Follows,
    Leaves,
}

/// Where a wide value may come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WideSource {
    /// An operation whose [`Reach`] allows it, or a constant.
    Value(Value),
    /// An index into [`Module::words`].
    Word(usize),
    /// The tables among those words.
    Tables,
    /// An index into [`Module::buffers`].
    Buffer(usize),
}

impl Module {
    /// The sources that are in play, given the checks that a launch needs.
    pub(crate) fn sources_in<'a>(&'a self, needed: &'a [bool]) -> impl Iterator<Item = WideSource> + 'a {
        let flags = needed.iter().skip(self.checks.len());
        self.wide_sources.iter().zip(flags).filter_map(|(source, is_in_play)| is_in_play.then_some(*source))
    }

    /// Whether the launch's data has the [high half](crate::Word::high_half) of each of [`Self::words`], after them all.
    pub fn sends_high_halves(&self, needed: &[bool]) -> bool {
        self.sources_in(needed).any(|source| matches!(source, WideSource::Word(_) | WideSource::Tables))
    }

    /// Whether it is a `usize` or an `isize`, or an array of those.
    pub(crate) fn is_pointer_sized(&self, value: Value) -> bool {
        matches!(self[value].ty.base, super::Base::Scalar(scalar) if scalar.is_pointer_sized())
    }

    pub(crate) fn is_wide_constant(&self, value: Value) -> bool {
        self.is_pointer_sized(value) && self.constant(value).is_some_and(|bits| !self.scalar(value).fits_device(bits))
    }
}
