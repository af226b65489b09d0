//! The words that record who has used one scalar, and how a thread adds itself to them.
//!
//! The first word is the *mark*: the greatest *party* that has used the scalar, and four flags. A party is a thread or a
//! tile. The uses have a race exactly if there are `MANY` parties, one `WRITES`, and one `READS` or the values `VARY`.
//!
//! Atomics on a device order nothing but their own word, and no thread may wait for another. So each word stands alone,
//! and is changed only by `max` and `or`. A thread whose `max` drops some flags puts them back with an `or`. Whoever
//! changes the mark last therefore sees every flag.
//!
//! The other words each keep the greatest of 16 bits of the values that were stored, which shows whether those vary.

use amp_syntax::tree::BinaryOp::{Add, BitAnd, BitOr, Eq, Ge, Gt, Mul, Ne, Shl, Shr};
use amp_syntax::{AtomicOp, Scalar};

use crate::ir::{Builder, Memory, Op, Value};
use crate::races::shadow::FLAG_BITS;

pub(super) const READS: usize = 1;
pub(super) const WRITES: usize = 2;
pub(super) const VARY: usize = 4;
pub(super) const MANY: usize = 8;
const FLAGS: i128 = (1 << FLAG_BITS) - 1;

/// How many bits of a value one word compares.
pub(super) const PIECE_BITS: u32 = 16;

/// A bit for each set of flags that is a race.
const RACES: u32 = {
    let (mut races, mut flags) = (0, 0);
    while flags < 1 << FLAG_BITS {
        races |= ((flags & MANY != 0 && flags & WRITES != 0 && flags & (READS | VARY) != 0) as u32) << flags;
        flags += 1;
    }
    races
};

pub(super) fn is_race(flags: usize) -> bool {
    RACES >> (flags & FLAGS as usize) & 1 == 1
}

/// [`is_race`], in the kernel.
pub(super) fn found_race(out: &mut Builder, mark: Value) -> Value {
    let (races, flags) = (out.integer(RACES.into(), Scalar::U32), out.with_constant(BitAnd, mark, FLAGS));
    let shifted = out.binary(Shr, races, flags);
    let bit = out.with_constant(BitAnd, shifted, 1);
    out.with_constant(Ne, bit, 0)
}

pub(super) struct Record {
    pub memory: Memory,
    /// The position of the mark.
    pub start: Value,
    /// A word that is less than this is stale.
    pub floor: Value,
}

impl Record {
    /// Adds some bits to the word at `index`. Returns `flags`, with `flag` too if another thread has given other bits.
    pub fn compare(&self, out: &mut Builder, index: usize, bits: Value, flags: Value, flag: usize) -> Value {
        let place = (self.memory, out.with_constant(Add, self.start, index as i128));
        let piece = out.with_constant(BitAnd, bits, (1 << PIECE_BITS) - 1);
        let own = out.binary(Add, self.floor, piece);
        let result = out.variable("flags", Scalar::U32);
        out.store(result, flags);
        let seen = out.atomic(AtomicOp::Load, place, None);
        let is_new = out.binary(Ne, seen, own);
        // A word that has our bits may have had others, and whoever raised it from those has seen that.
        out.when(is_new, |out| {
            let old = out.atomic(AtomicOp::Max, place, Some(own));
            let old_piece = out.with_constant(BitAnd, old, (1 << PIECE_BITS) - 1);
            let (is_current, is_other) = (out.binary(Ge, old, self.floor), out.binary(Ne, old_piece, piece));
            let differs = out.binary(BitAnd, is_current, is_other);
            let flags = with_flag(out, flags, differs, flag);
            out.store(result, flags);
        });
        out.load(result)
    }

    /// Adds a party and its flags to the mark, and returns whether that is known to have other parties.
    ///
    /// `check` is given whether there is no race so far, and the mark that was found, or 0.
    pub fn mark(
        &self,
        out: &mut Builder,
        party: Value,
        flags: Value,
        check: &dyn Fn(&mut Builder, Value, Value),
    ) -> Value {
        let place = (self.memory, self.start);
        let party = out.with_constant(Shl, party, FLAG_BITS.into());
        // The flags of a mark together with ours, and the mark without the floor.
        let merge = |out: &mut Builder, word: Value, flags: Value| {
            let found = out.op(Op::SaturatingSub, &[word, self.floor], Scalar::U32);
            let (theirs, owner) = (out.with_constant(BitAnd, found, FLAGS), out.with_constant(BitAnd, found, !FLAGS));
            let (exists, differs) = (out.with_constant(Gt, found, 0), out.binary(Ne, owner, party));
            let (both, is_other) = (out.binary(BitOr, flags, theirs), out.binary(BitAnd, exists, differs));
            (with_flag(out, both, is_other, MANY), found)
        };
        let lacks = |out: &mut Builder, mark: Value, all: Value| {
            let has = out.with_constant(BitAnd, mark, FLAGS);
            out.binary(Ne, has, all)
        };
        let result = out.variable("flags", Scalar::U32);
        let settle = |out: &mut Builder, all: Value, found: Value| {
            let is_race = found_race(out, all);
            let is_free = out.op(Op::Not, &[is_race], Scalar::Bool);
            out.store(result, all);
            check(out, is_free, found);
        };

        // A load is far cheaper than a change where many threads read one scalar, and the CPU overlaps a gang's loads.
        let seen = out.atomic(AtomicOp::Load, place, None);
        let (all, found) = merge(out, seen, flags);
        out.store(result, all);
        let is_news = lacks(out, found, all);
        out.when(is_news, |out| {
            // With what the party has done before, so that a flag on another's mark always comes with `MANY`.
            let owner = out.with_constant(BitAnd, found, !FLAGS);
            let is_ours = out.binary(Eq, owner, party);
            let is_ours = out.cast(is_ours, Scalar::U32);
            let earlier = out.binary(Mul, all, is_ours);
            let flags = out.binary(BitOr, flags, earlier);
            let own = out.binary(BitOr, party, flags);
            let raised = out.binary(Add, self.floor, own);
            let old = out.atomic(AtomicOp::Max, place, Some(raised));
            let (all, found) = merge(out, old, flags);
            settle(out, all, found);
            let kept = out.op(Op::Max, &[found, own], Scalar::U32);
            let has_lost = lacks(out, kept, all);
            out.when(has_lost, |out| {
                let old = out.atomic(AtomicOp::Or, place, Some(all));
                let (all, found) = merge(out, old, all);
                settle(out, all, found);
            });
        });
        let all = out.load(result);
        let many = out.with_constant(BitAnd, all, MANY as i128);
        out.with_constant(Ne, many, 0)
    }
}

fn with_flag(out: &mut Builder, flags: Value, holds: Value, flag: usize) -> Value {
    let bit = out.cast(holds, Scalar::U32);
    let flag = out.with_constant(Mul, bit, flag as i128);
    out.binary(BitOr, flags, flag)
}
