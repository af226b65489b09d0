//! Which arrays of one accelerator depend on a fault.
//!
//! A device reports faults late, so a launch that can fault takes one record of the fault buffer,
//! and what it writes becomes *suspect* of that record. Suspicion flows from what a launch reads
//! to what it writes. Once the buffer is read, each suspect is cleared or *spoiled*. A healthy
//! array has no entry here, so launches that can't fault find the ledger empty.
//!
//! Records are numbered without end, and lie in a ring of [`RECORDS`] slots. They are settled in
//! order, by whichever reader brings them back first.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::thread::{self, ThreadId};

use amp_compiler::{Check, FaultRecord};
use amp_syntax::Location;

use super::call::CallSite;
use super::error::{Cause, Error, Result};

/// How many launches that can fault may run before the host must read the fault buffer.
pub(crate) const RECORDS: usize = 1024;

/// Beyond this many unreported faults, a repeat of one is kept only by the arrays that it spoiled.
const MAX_UNTOLD: usize = 1024;

/// What `gpu/sizer.wgsl` records in place of a check's number.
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
    pub fn of_copy(source: ArrayId, target: ArrayId, replaced: bool) -> [Self; 2] {
        [
            Self { array: source, read: true, written: false, replaced: false },
            Self { array: target, read: false, written: true, replaced },
        ]
    }
}

#[derive(Default)]
pub(crate) struct Ledger {
    taints: HashMap<ArrayId, Taint>,
    /// How many records have been settled.
    settled: u64,
    /// The launch that owns each later one.
    pending: VecDeque<Pending>,
    untold: Vec<Untold>,
}

/// The faults that some data depends on.
#[derive(Clone, Default)]
pub(crate) struct Taint {
    fault: Option<Error>,
    suspects: RecordSet,
}

struct Pending {
    kernel: Location,
    call: Option<CallSite>,
    checks: &'static [Check],
    rank: usize,
    launcher: ThreadId,
    /// If one of these faulted, this launch ran on garbage, and its own fault is only an echo.
    inputs: RecordSet,
    /// One of those has.
    is_echo: bool,
}

impl Pending {
    fn fault(&self, record: &FaultRecord) -> (Location, Error) {
        if record.check == COUNT_CHECK {
            let (kernel, [count, bound, ..]) = (self.kernel, record.operands);
            return (kernel, Cause::CountTooLarge { kernel, count, bound: bound as usize }.into());
        }
        let Check { location, message } = &self.checks[record.check];
        let thread = record.thread.map(|axis| axis as usize);
        let (blamed, operands) = (CallSite::blame(self.call, *location), record.operands);
        (*location, Error::fault(blamed, move || message.complete(&operands), thread, self.rank))
    }
}

struct Untold {
    fault: Error,
    source: (ThreadId, Location),
}

/// Unsettled records, by their slots.
#[derive(Clone, Copy, Default, PartialEq)]
struct RecordSet([u32; RECORDS / 32]);

impl RecordSet {
    fn contains(&self, slot: usize) -> bool {
        self.0[slot / 32] >> (slot % 32) & 1 != 0
    }

    fn insert(&mut self, slot: usize) {
        self.0[slot / 32] |= 1 << (slot % 32);
    }

    fn remove_all(&mut self, others: &Self) {
        self.0.iter_mut().zip(others.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }
}

fn slot(record: u64) -> usize {
    (record % RECORDS as u64) as usize
}

/// Where `records` lie in the ring, in order.
pub(crate) fn slots(records: Range<u64>) -> [Range<usize>; 2] {
    let start = slot(records.start);
    let end = start + (records.end - records.start) as usize;
    [start..end.min(RECORDS), 0..end.saturating_sub(RECORDS)]
}

impl Taint {
    /// The taint of a fault that its launch has already returned.
    pub fn reported(error: &Error) -> Self {
        Self { fault: Some(error.tell()), suspects: RecordSet::default() }
    }

    pub fn is_spoiled(&self) -> bool {
        self.fault.is_some()
    }

    /// A bit for the slot of each record that may yet spoil the data, if there are any.
    pub fn suspects(&self) -> Option<[u32; RECORDS / 32]> {
        (self.suspects != RecordSet::default()).then_some(self.suspects.0)
    }

    fn is_clean(&self) -> bool {
        self.fault.is_none() && self.suspects == RecordSet::default()
    }

    fn merge(&mut self, other: &Self) {
        if self.fault.is_none() {
            self.fault.clone_from(&other.fault);
        }
        self.suspects.0.iter_mut().zip(other.suspects.0).for_each(|(ours, theirs)| *ours |= theirs);
    }
}

impl Ledger {
    /// A ledger that can fill every record without allocating.
    pub fn for_device() -> Self {
        Self { taints: HashMap::with_capacity(64), pending: VecDeque::with_capacity(RECORDS), ..Self::default() }
    }

    /// The taint of everything that `accesses` read.
    pub fn inputs(&self, accesses: impl Iterator<Item = Access>) -> Taint {
        let mut taint = Taint::default();
        if !self.taints.is_empty() {
            let inputs = accesses.filter(|access| access.read).filter_map(|access| self.taints.get(&access.array));
            inputs.for_each(|input| taint.merge(input));
        }
        taint
    }

    /// Passes `taint` on to everything that `accesses` write.
    pub fn spread(&mut self, taint: &Taint, accesses: impl Iterator<Item = Access>) {
        let clean = taint.is_clean();
        if clean && self.taints.is_empty() {
            return;
        }
        for access in accesses.filter(|access| access.written) {
            match (clean, access.replaced) {
                (true, true) => self.forget(access.array),
                (true, false) => {}
                (false, true) => _ = self.taints.insert(access.array, taint.clone()),
                (false, false) => self.taints.entry(access.array).or_default().merge(taint),
            }
        }
    }

    /// Enters work that can't fault itself.
    pub fn pass_on(&mut self, accesses: [Access; 2]) {
        self.spread(&self.inputs(accesses.into_iter()), accesses.into_iter());
    }

    /// Whether `array` is known to be spoiled, by a fault that somebody has been told of.
    pub fn is_told(&self, array: ArrayId) -> bool {
        self.taints.get(&array).and_then(|taint| taint.fault.as_ref()).is_some_and(Error::is_told)
    }

    /// The array was overwritten whole, or dropped.
    pub fn forget(&mut self, array: ArrayId) {
        if !self.taints.is_empty() {
            self.taints.remove(&array);
        }
    }

    /// The numbers of the records in use.
    pub fn unsettled(&self) -> Range<u64> {
        self.settled..self.settled + self.pending.len() as u64
    }

    pub fn has_free_record(&self) -> bool {
        self.pending.len() < RECORDS
    }

    /// Gives the next record to a launch whose inputs have `taint`, and adds it to that taint. Returns its slot.
    pub fn claim_record(
        &mut self,
        (kernel, checks): (Location, &'static [Check]),
        rank: usize,
        taint: &mut Taint,
    ) -> usize {
        let (slot, launcher) = (slot(self.unsettled().end), thread::current().id());
        let call = CallSite::current();
        self.pending.push_back(Pending {
            kernel,
            call,
            checks,
            rank,
            launcher,
            inputs: taint.suspects,
            is_echo: false,
        });
        taint.suspects.insert(slot);
        slot
    }

    /// Clears or spoils the suspects of `records`, which are numbered from `first`, and frees those.
    ///
    /// No earlier record is unsettled. `wipe` is given each freed slot that is not all zeros.
    pub fn settle(&mut self, first: u64, records: &[u32], mut wipe: impl FnMut(usize)) {
        let (mut faults, mut freed) = (Vec::<(usize, Error)>::new(), RecordSet::default());
        for words in records.as_chunks().0.iter().skip((self.settled - first) as usize) {
            let (slot, launch) = (slot(self.settled), self.pending.pop_front().expect("each record has a launch"));
            self.settled += 1;
            freed.insert(slot);
            let Some(record) = FaultRecord::parse(words) else { continue };
            wipe(slot);
            if launch.is_echo {
                continue;
            }
            self.pending.iter_mut().for_each(|later| later.is_echo |= later.inputs.contains(slot));
            let (location, fault) = launch.fault(&record);
            let source = (launch.launcher, location);
            self.untold.retain(|untold| !untold.fault.is_told());
            if self.untold.len() < MAX_UNTOLD || self.untold.iter().all(|untold| untold.source != source) {
                self.untold.push(Untold { fault: fault.clone(), source });
            }
            faults.push((slot, fault));
        }
        if freed == RecordSet::default() {
            return;
        }
        self.pending.iter_mut().for_each(|later| later.inputs.remove_all(&freed));
        self.taints.retain(|_, taint| {
            let first =
                || faults.iter().find(|(slot, _)| taint.suspects.contains(*slot)).map(|(_, fault)| fault.clone());
            taint.fault = taint.fault.take().or_else(first);
            taint.suspects.remove_all(&freed);
            !taint.is_clean()
        });
    }

    /// Reports the fault that has spoiled `array`, if one is known to have.
    pub fn check(&self, array: ArrayId) -> Result<()> {
        self.taints.get(&array).and_then(|taint| taint.fault.as_ref()).map_or(Ok(()), |fault| Err(fault.tell()))
    }

    /// The faults that nobody may have been told of, earliest first.
    pub fn untold(&self) -> Vec<Error> {
        self.untold.iter().map(|untold| untold.fault.clone()).collect()
    }

    /// Reports `caller`'s earliest fault that nobody has been told of.
    pub fn report_untold(&mut self, caller: ThreadId) -> Result<()> {
        self.untold.retain(|untold| !untold.fault.is_told());
        let Some(first) = self.untold.iter().find(|untold| untold.source.0 == caller) else { return Ok(()) };
        let source = first.source;
        let repeats: Vec<_> = self.untold.extract_if(.., |it| it.source == source).map(|it| it.fault.tell()).collect();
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
        let mut taint = ledger.inputs(accesses.into_iter());
        if line != 0 {
            let location = Location { file: "k.rs", line, in_library: false };
            let check = Check { location, message: "bad 7".into() };
            ledger.claim_record((location, vec![check].leak()), 2, &mut taint);
        }
        ledger.spread(&taint, accesses.into_iter());
    }

    fn untold(ledger: &mut Ledger) -> Result<()> {
        ledger.report_untold(thread::current().id())
    }

    #[test]
    fn readers_may_overlap_and_arrive_in_any_order_as_the_ring_wraps() {
        let mut ledger = Ledger { settled: RECORDS as u64 - 1, ..Ledger::default() };
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 11, 1, 2, false);
        launch(&mut ledger, 12, 0, 3, false);
        let (all, mut wiped) = (ledger.unsettled(), Vec::new());
        assert_eq!(slots(all.clone()), [RECORDS - 1..RECORDS, 0..2]);
        for count in [1, 3, 2] {
            ledger.settle(all.start, [FAULT, FAULT, FINE][..count].as_flattened(), |slot| wiped.push(slot));
            assert!(ledger.taints.contains_key(&3) == (count == 1));
        }
        assert!(wiped == [RECORDS - 1, 0] && ledger.unsettled().is_empty());
        assert!(ledger.check(2).unwrap_err().to_string().starts_with("k.rs:10:"));
        assert!(untold(&mut ledger).is_ok(), "the second fault is an echo");
    }

    #[test]
    fn a_fault_reaches_only_what_depends_on_it() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 0, 1, 5, true);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 0, 1, 2, true);
        launch(&mut ledger, 11, 0, 3, false);
        ledger.pass_on(Access::of_copy(2, 4, true));
        ledger.settle(0, [FAULT, FINE].as_flattened(), drop);
        let spoiled: Vec<_> = (0..6).filter(|&array| ledger.check(array).is_err()).collect();
        assert_eq!(spoiled, [1, 2, 4]);
        assert_eq!(ledger.check(4).unwrap_err().to_string(), "k.rs:10: bad 7 (in thread [1, 2])");
        assert!(untold(&mut ledger).is_ok());
    }

    #[test]
    fn only_a_whole_overwrite_heals() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        ledger.settle(0, &FAULT, drop);
        launch(&mut ledger, 0, 0, 1, false);
        assert!(ledger.check(1).is_err());
        launch(&mut ledger, 11, 0, 1, true);
        ledger.settle(1, &FINE, drop);
        assert!(ledger.check(1).is_ok() && ledger.taints.is_empty());
    }

    #[test]
    fn a_wait_tells_the_launcher_of_each_cause_once() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 11, 1, 2, false);
        launch(&mut ledger, 12, 0, 3, false);
        ledger.settle(0, [FAULT; 4].as_flattened(), drop);
        thread::scope(|scope| assert!(scope.spawn(|| untold(&mut ledger)).join().unwrap().is_ok()));
        assert!(untold(&mut ledger).unwrap_err().to_string().starts_with("k.rs:10:"));
        assert!(untold(&mut ledger).unwrap_err().to_string().starts_with("k.rs:12:"));
        assert!(untold(&mut ledger).is_ok());
        assert!(ledger.check(1).is_err());
    }
}
