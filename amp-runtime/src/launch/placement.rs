//! Where a launch runs, and how much of its domain a count on the accelerator leaves.

use std::sync::Mutex;

use amp_syntax::Scalar;

use super::Launch;
use crate::accelerator::Accelerator;
use crate::backend::region::Region;
use crate::core::completion::block;
use crate::core::error::{Cause, Error, Result};
use crate::core::ledger::{Ledger, Taint};
use crate::core::sync::lock;
use crate::memory::storage::Storage;

/// What a launch is asked beyond its kernel and the lengths of its domain.
#[derive(Clone, Copy, Default)]
pub struct Placement<'a> {
    /// Where it must run.
    pub accelerator: Option<&'a Accelerator>,
    /// An array of `u32` whose one element is the real length of the first axis.
    pub count: Option<&'a Storage>,
}

impl<'k> Launch<'k> {
    /// The accelerator that was asked for, or that its arrays or its count are on. They must agree.
    pub(crate) fn accelerator<'a>(&'a self, wanted: Option<&'a Accelerator>) -> Result<Option<&'a Accelerator>> {
        let (kernel, of_arrays) = (self.kernel.program.location, self.accelerator_of_arrays()?);
        if let Some(len) = self.count().map(Storage::len).filter(|len| *len != 1) {
            return Err(Cause::CountLength { kernel, len }.into());
        }
        let of_count = self.count().and_then(Storage::accelerator);
        let Some(chosen) = wanted.or(of_arrays).or(of_count) else { return Ok(None) };
        let misplaced = |what: String, home: &Accelerator| {
            Err(Cause::Misplaced { kernel, what, accelerators: [home, chosen].map(|each| each.name().to_owned()) }
                .into())
        };
        match [of_arrays, of_count].map(|home| home.filter(|home| *home != chosen)) {
            [Some(home), _] => {
                let array = self.captured().find(|each| each.storage.accelerator().is_some());
                misplaced(format!("`{}`", array.expect("one of them has this home").buffer.name), home)
            }
            [_, Some(home)] => misplaced("the domain's count".into(), home),
            [None, None] => Ok(Some(chosen)),
        }
    }

    /// The length of the first axis, which a count may not exceed.
    pub(crate) fn bound(&self) -> usize {
        self.sides[self.kernel.rank - 1]
    }

    /// The device's axis that counts through the first, and how many of its steps one step of the first takes.
    pub(crate) fn counted_axis(&self) -> (usize, usize) {
        let last = self.kernel.rank - 1;
        (last.min(2), self.sides[last.min(2)..last].iter().product())
    }

    /// With no threads there is no dispatch to check a count, so this waits for it.
    pub(crate) fn run_empty(&self) -> Result<()> {
        self.count().map_or(Ok(()), |count| self.within_bound(read(count)?).map(drop))
    }

    /// For the CPU accelerator: the launch as its count leaves it, or `None` if no thread is to run.
    ///
    /// A fault in the count, or a count that is too large, spoils what the kernel would have written.
    pub(crate) fn counted_on_host(&self, count: &Storage, ledger: &Mutex<Ledger>) -> Result<Option<Self>> {
        let spoil = |error: &Error| lock(ledger).spread(&Taint::reported(error), self.accesses());
        let len = read(count).and_then(|len| self.within_bound(len)).inspect_err(spoil)?;
        let (mut counted, (axis, scale)) = (*self, self.counted_axis());
        // A tile runs whole, and the bound is a multiple of it.
        let len = len.next_multiple_of(self.kernel.program.tile.map_or(1, |tile| tile[axis]));
        counted.sides[self.kernel.rank - 1] = len;
        counted.domain[axis] = len * scale;
        counted.threads = counted.domain.iter().product();
        Ok((len > 0).then_some(counted))
    }

    fn within_bound(&self, count: u32) -> Result<usize> {
        let (kernel, bound) = (self.kernel.program.location, self.bound());
        if count as usize <= bound {
            Ok(count as usize)
        } else {
            Err(Cause::CountTooLarge { kernel, count, bound }.into())
        }
    }
}

fn read(count: &Storage) -> Result<u32> {
    let mut value = 0u32;
    // SAFETY: a count is one `u32`, which the launch has borrowed.
    block(unsafe { count.part(Region::run(Scalar::U32.as_type(), 0..1)).read(&raw mut value) })?;
    Ok(value)
}
