//! Which arrays of one accelerator are *poisoned*: their contents depend on a fault, so reading them is an error.
//!
//! A device reports a fault only after the launch has returned. So a launch that can fault takes one record of the
//! device's fault buffer, and what it writes depends on that record until the host has read it back and *resolved* it:
//!
//! ```text
//! launch 0 writes a, and takes record 0      a: {0}
//! launch 1 reads a and writes b              a: {0}, b: {0}
//! record 0 comes back with a fault           a and b are poisoned (with no fault, both leave the ledger)
//! ```
//!
//! A healthy array has no entry, so launches that can't fault find the ledger empty. Records are numbered without
//! end, and lie in a ring of [`RECORDS`]. They are resolved in order, by whichever reader brings them back first.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use amp_compiler::{Check, FaultRecord};
use amp_syntax::Location;

use super::call::{blame, call_site};
use super::error::{Error, Result};
use super::sync::lock;

/// How many launches that can fault may run before the host must read the fault buffer.
pub(crate) const RECORDS: usize = 1024;

/// The size of all records together.
pub(crate) const RECORD_WORDS: usize = RECORDS * FaultRecord::WORDS;

/// Beyond this many unreported faults, a repeat of one is kept only by the arrays that it poisoned.
const MAX_UNREPORTED: usize = 1024;

/// Stands in a record for a check's number, if the count of a `limited_by` was too large.
const COUNT_CHECK: usize = u32::MAX as usize;

/// Names an array. No two ever share one.
pub(crate) type ArrayId = u64;

/// What a launch or a copy does with an array.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub array: ArrayId,
    pub read: bool,
    pub written: bool,
    /// Nothing is left of the old contents.
    pub replaced: bool,
}

impl Access {
    pub fn reading(array: ArrayId) -> Self {
        Self { array, read: true, written: false, replaced: false }
    }
}

/// The ledger of all host memory. Its faults are known when their launch returns, so it has no records.
pub(crate) fn of_host() -> MutexGuard<'static, Ledger> {
    static HOST: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default);
    lock(&HOST)
}

#[derive(Default)]
pub(crate) struct Ledger {
    arrays: HashMap<ArrayId, Poison>,
    /// How many records have been resolved.
    resolved: u64,
    /// The launch that owns each unresolved record.
    pending: VecDeque<PendingLaunch>,
    unreported: Vec<Unreported>,
}

/// The fault that some data depends on, and the records that may yet turn out to hold one.
#[derive(Clone, Default)]
pub(crate) struct Poison {
    fault: Option<Error>,
    unresolved: RecordSet,
}

struct PendingLaunch {
    kernel: Location,
    call_site: Option<Location>,
    checks: &'static [Check],
    rank: usize,
    launcher: ThreadId,
    /// If one of these faulted, this launch ran on garbage, and its own fault is not worth reporting.
    inputs: RecordSet,
    /// Whether one of those launches has faulted.
    is_secondary: bool,
}

impl PendingLaunch {
    fn fault(&self, record: &FaultRecord) -> (Location, Error) {
        if record.check == COUNT_CHECK {
            let [count, bound, ..] = record.operands;
            return (self.kernel, Error::count_too_large(self.kernel, count, bound as usize));
        }
        let Check { location, message } = &self.checks[record.check];
        let thread = record.thread.map(|axis| axis as usize);
        let operands = record.operands;
        let line = blame(self.call_site, *location);
        (*location, Error::fault(line, move || message.complete(&operands), thread, self.rank))
    }
}

struct Unreported {
    fault: Error,
    /// The thread that launched it, and the failed check. Faults with one source are reported once.
    source: (ThreadId, Location),
    /// The number of its record.
    record: u64,
}

/// Unresolved records, with a bit for each index into the ring.
#[derive(Clone, Copy, Default, PartialEq)]
struct RecordSet([u32; RECORDS / 32]);

impl RecordSet {
    fn contains(&self, index: usize) -> bool {
        self.0[index / 32] >> (index % 32) & 1 != 0
    }

    fn insert(&mut self, index: usize) {
        self.0[index / 32] |= 1 << (index % 32);
    }

    fn remove_all(&mut self, others: &Self) {
        self.0.iter_mut().zip(others.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }
}

fn ring_index(record: u64) -> usize {
    (record % RECORDS as u64) as usize
}

/// Where `records` lie in the ring, in order.
pub(crate) fn ring_ranges(records: Range<u64>) -> [Range<usize>; 2] {
    let start = ring_index(records.start);
    let end = start + (records.end - records.start) as usize;
    [start..end.min(RECORDS), 0..end.saturating_sub(RECORDS)]
}

impl Poison {
    /// The poison of a fault that its launch has already returned.
    pub fn reported(error: &Error) -> Self {
        Self { fault: Some(error.report()), unresolved: RecordSet::default() }
    }

    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    /// A bit for each record that may yet poison the data, if there are any.
    pub fn unresolved(&self) -> Option<[u32; RECORDS / 32]> {
        (self.unresolved != RecordSet::default()).then_some(self.unresolved.0)
    }

    fn is_clean(&self) -> bool {
        self.fault.is_none() && self.unresolved == RecordSet::default()
    }

    fn merge(&mut self, other: &Self) {
        if self.fault.is_none() {
            self.fault.clone_from(&other.fault);
        }
        self.unresolved.0.iter_mut().zip(other.unresolved.0).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

impl Ledger {
    /// A ledger that can fill every record without allocating.
    pub fn for_device() -> Self {
        Self { arrays: HashMap::with_capacity(64), pending: VecDeque::with_capacity(RECORDS), ..Self::default() }
    }

    /// The poison of everything that `accesses` read.
    pub fn inputs(&self, accesses: impl Iterator<Item = Access>) -> Poison {
        let mut poison = Poison::default();
        if !self.arrays.is_empty() {
            let inputs = accesses.filter(|access| access.read).filter_map(|access| self.arrays.get(&access.array));
            inputs.for_each(|input| poison.merge(input));
        }
        poison
    }

    /// Passes `poison` on to everything that `accesses` write.
    pub fn propagate(&mut self, poison: &Poison, accesses: impl Iterator<Item = Access>) {
        let clean = poison.is_clean();
        if clean && self.arrays.is_empty() {
            return;
        }
        for access in accesses.filter(|access| access.written) {
            match (clean, access.replaced) {
                (true, true) => self.forget(access.array),
                (true, false) => {}
                (false, true) => _ = self.arrays.insert(access.array, poison.clone()),
                (false, false) => self.arrays.entry(access.array).or_default().merge(poison),
            }
        }
    }

    /// Makes a fault that has been reported the poison of everything that `accesses` write, whatever they had.
    pub fn poison(&mut self, fault: &Error, accesses: impl Iterator<Item = Access>) {
        self.propagate(&Poison::reported(fault), accesses.map(|access| Access { replaced: true, ..access }));
    }

    /// Enters a copy, which can't fault itself.
    pub fn propagate_copy(&mut self, source: ArrayId, target: ArrayId, replaced: bool) {
        let poison = self.inputs(std::iter::once(Access::reading(source)));
        self.propagate(&poison, std::iter::once(Access { array: target, read: false, written: true, replaced }));
    }

    /// Whether `array` is known to be poisoned, by a fault that has been reported.
    pub fn is_reported(&self, array: ArrayId) -> bool {
        self.arrays.get(&array).and_then(|poison| poison.fault.as_ref()).is_some_and(Error::is_reported)
    }

    /// The array was overwritten whole, or dropped.
    pub fn forget(&mut self, array: ArrayId) {
        if !self.arrays.is_empty() {
            self.arrays.remove(&array);
        }
    }

    /// The numbers of the records in use.
    pub fn unresolved(&self) -> Range<u64> {
        self.resolved..self.resolved + self.pending.len() as u64
    }

    pub fn has_free_record(&self) -> bool {
        self.pending.len() < RECORDS
    }

    /// Gives the next record to a launch whose inputs have `poison`, and adds it to that. Returns its index into the ring.
    ///
    /// If one of the launches in `repeated` has a fault, this one's is the same.
    pub fn claim_record(
        &mut self,
        kernel: Location,
        checks: &'static [Check],
        rank: usize,
        poison: &mut Poison,
        repeated: &Poison,
    ) -> usize {
        let index = ring_index(self.unresolved().end);
        let mut inputs = repeated.clone();
        inputs.merge(poison);
        self.pending.push_back(PendingLaunch {
            kernel,
            call_site: call_site(),
            checks,
            rank,
            launcher: thread::current().id(),
            inputs: inputs.unresolved,
            is_secondary: false,
        });
        poison.unresolved.insert(index);
        index
    }

    /// Frees `records`, which are numbered from `first`, and poisons or clears the arrays that depend on them.
    ///
    /// No earlier record is unresolved. `wipe` is given the index into the ring of each that holds a fault.
    pub fn resolve(&mut self, first: u64, records: &[u32], mut wipe: impl FnMut(usize)) {
        let mut faults = Vec::<(usize, Error)>::new();
        let mut freed = RecordSet::default();
        for words in records.as_chunks().0.iter().skip((self.resolved - first) as usize) {
            let index = ring_index(self.resolved);
            let launch = self.pending.pop_front().expect("each record has a launch");
            self.resolved += 1;
            freed.insert(index);
            let Some(record) = FaultRecord::parse(words) else { continue };
            wipe(index);
            if launch.is_secondary {
                continue;
            }
            self.pending.iter_mut().for_each(|later| later.is_secondary |= later.inputs.contains(index));
            let (location, fault) = launch.fault(&record);
            let source = (launch.launcher, location);
            self.unreported.retain(|unreported| !unreported.fault.is_reported());
            if self.unreported.len() < MAX_UNREPORTED
                || self.unreported.iter().all(|unreported| unreported.source != source)
            {
                self.unreported.push(Unreported { fault: fault.clone(), source, record: self.resolved - 1 });
            }
            faults.push((index, fault));
        }
        if freed == RecordSet::default() {
            return;
        }
        self.pending.iter_mut().for_each(|later| later.inputs.remove_all(&freed));
        self.arrays.retain(|_, poison| {
            let first = || faults.iter().find(|(index, _)| poison.unresolved.contains(*index));
            poison.fault = poison.fault.take().or_else(|| first().map(|(_, fault)| fault.clone()));
            poison.unresolved.remove_all(&freed);
            !poison.is_clean()
        });
    }

    /// Reports the fault that has poisoned `array`, if one is known to have.
    pub fn check(&self, array: ArrayId) -> Result<()> {
        self.arrays.get(&array).and_then(|poison| poison.fault.as_ref()).map_or(Ok(()), |fault| Err(fault.report()))
    }

    /// The faults that may be unreported, earliest first.
    pub fn unreported(&self) -> Vec<Error> {
        self.unreported.iter().map(|unreported| unreported.fault.clone()).collect()
    }

    /// Reports `caller`'s earliest fault that is still unreported, of those whose records come before `end`.
    pub fn report_next(&mut self, caller: ThreadId, end: u64) -> Result<()> {
        self.unreported.retain(|unreported| !unreported.fault.is_reported());
        let Some(first) = self.unreported.iter().find(|it| it.source.0 == caller && it.record < end) else {
            return Ok(());
        };
        let source = first.source;
        let repeats = self.unreported.extract_if(.., |it| it.source == source && it.record < end);
        let repeats: Vec<_> = repeats.map(|it| it.fault.report()).collect();
        Err(repeats[0].clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FINE: [u32; FaultRecord::WORDS] = [0; _];
    const FAULT: [u32; FaultRecord::WORDS] = {
        let mut record = FINE;
        (record[0], record[2], record[3]) = (1, 2, 1);
        record
    };

    /// Enters a launch at `line` that reads `from` and writes `to`; line 0 can't fault.
    fn launch(ledger: &mut Ledger, line: u32, from: ArrayId, to: ArrayId, replaced: bool) {
        let accesses = [
            Access { array: from, read: true, written: false, replaced: false },
            Access { array: to, read: false, written: true, replaced },
        ];
        let mut poison = ledger.inputs(accesses.into_iter());
        if line != 0 {
            let location = Location { file: "k.rs", line, in_library: false };
            let check = Check { location, message: "bad 7".into() };
            ledger.claim_record(location, vec![check].leak(), 2, &mut poison, &Poison::default());
        }
        ledger.propagate(&poison, accesses.into_iter());
    }

    fn unreported(ledger: &mut Ledger) -> Result<()> {
        ledger.report_next(thread::current().id(), ledger.unresolved().end)
    }

    #[test]
    fn readers_may_overlap_and_arrive_in_any_order_as_the_ring_wraps() {
        let mut ledger = Ledger { resolved: RECORDS as u64 - 1, ..Ledger::default() };
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 11, 1, 2, false);
        launch(&mut ledger, 12, 0, 3, false);
        let all = ledger.unresolved();
        let mut wiped = Vec::new();
        assert_eq!(ring_ranges(all.clone()), [RECORDS - 1..RECORDS, 0..2]);
        for count in [1, 3, 2] {
            ledger.resolve(all.start, [FAULT, FAULT, FINE][..count].as_flattened(), |index| wiped.push(index));
            assert!(ledger.arrays.contains_key(&3) == (count == 1));
        }
        assert!(wiped == [RECORDS - 1, 0] && ledger.unresolved().is_empty());
        assert!(ledger.check(2).unwrap_err().to_string().starts_with("k.rs:10:"));
        assert!(unreported(&mut ledger).is_ok(), "the second fault is secondary");
    }

    #[test]
    fn a_fault_reaches_only_what_depends_on_it() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 0, 1, 5, true);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 0, 1, 2, true);
        launch(&mut ledger, 11, 0, 3, false);
        ledger.propagate_copy(2, 4, true);
        ledger.resolve(0, [FAULT, FINE].as_flattened(), drop);
        let poisoned: Vec<_> = (0..6).filter(|&array| ledger.check(array).is_err()).collect();
        assert_eq!(poisoned, [1, 2, 4]);
        assert_eq!(ledger.check(4).unwrap_err().to_string(), "k.rs:10: bad 7 (in thread [1, 2])");
        assert!(unreported(&mut ledger).is_ok());
    }

    #[test]
    fn only_a_whole_overwrite_clears_poison() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        ledger.resolve(0, &FAULT, drop);
        launch(&mut ledger, 0, 0, 1, false);
        assert!(ledger.check(1).is_err());
        launch(&mut ledger, 11, 0, 1, true);
        ledger.resolve(1, &FINE, drop);
        assert!(ledger.check(1).is_ok() && ledger.arrays.is_empty());
    }

    #[test]
    fn a_wait_reports_each_cause_to_its_launcher_once() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 11, 1, 2, false);
        launch(&mut ledger, 12, 0, 3, false);
        ledger.resolve(0, [FAULT; 4].as_flattened(), drop);
        thread::scope(|scope| assert!(scope.spawn(|| unreported(&mut ledger)).join().unwrap().is_ok()));
        assert!(unreported(&mut ledger).unwrap_err().to_string().starts_with("k.rs:10:"));
        assert!(unreported(&mut ledger).unwrap_err().to_string().starts_with("k.rs:12:"));
        assert!(unreported(&mut ledger).is_ok());
        assert!(ledger.check(1).is_err());
    }
}
