//! Which arrays of one accelerator depend on a fault.
//!
//! A device reports faults late, so a launch that can fault takes one record of the fault buffer,
//! and what it writes becomes *suspect* of that record. Suspicion flows from what a launch reads
//! to what it writes. Once the buffer is read, each suspect is cleared or *spoiled*. A healthy
//! array has no entry here, so launches that can't fault find the ledger empty.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, ThreadId};

use amp_compiler::{Check, FaultRecord};
use amp_syntax::Location;

use crate::{Error, Result};

/// How many launches that can fault may run before the host must read the fault buffer.
pub(crate) const RECORDS: usize = 1024;

/// Beyond this many unreported faults, a repeat of one is kept only by the arrays that it spoiled.
const MAX_UNTOLD: usize = 1024;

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

#[derive(Default)]
pub(crate) struct Ledger {
    taints: HashMap<ArrayId, Taint>,
    /// The launch that owns each record in use.
    pending: Vec<Pending>,
    untold: Vec<Untold>,
}

/// The faults that some data depends on.
#[derive(Clone, Default)]
pub(crate) struct Taint {
    fault: Option<Arc<Fault>>,
    suspects: RecordSet,
}

struct Fault {
    error: Error,
    told: AtomicBool,
}

struct Pending {
    checks: &'static [Check],
    rank: usize,
    launcher: ThreadId,
    /// If one of these faulted, this launch ran on garbage, and its own fault is only an echo.
    inputs: RecordSet,
}

struct Untold {
    fault: Arc<Fault>,
    source: (ThreadId, Location),
}

#[derive(Clone, Copy, Default, PartialEq)]
struct RecordSet([u64; RECORDS / 64]);

impl RecordSet {
    fn contains(&self, record: usize) -> bool {
        self.0[record / 64] >> (record % 64) & 1 != 0
    }
}

impl Taint {
    /// The taint of a fault that its launch has already returned.
    pub fn reported(error: Error) -> Self {
        Self { fault: Some(Arc::new(Fault { error, told: AtomicBool::new(true) })), suspects: RecordSet::default() }
    }

    pub fn is_spoiled(&self) -> bool {
        self.fault.is_some()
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
        Self { taints: HashMap::with_capacity(64), pending: Vec::with_capacity(RECORDS), untold: Vec::new() }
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

    /// `copy` now holds exactly what `original` holds.
    pub fn copy(&mut self, original: ArrayId, copy: ArrayId) {
        match self.taints.get(&original) {
            Some(taint) => _ = self.taints.insert(copy, taint.clone()),
            None => self.forget(copy),
        }
    }

    /// The array was overwritten whole, or dropped.
    pub fn forget(&mut self, array: ArrayId) {
        if !self.taints.is_empty() {
            self.taints.remove(&array);
        }
    }

    pub fn records_in_use(&self) -> usize {
        self.pending.len()
    }

    /// Gives the next record to a launch whose inputs have `taint`, and adds it to that taint.
    pub fn claim_record(&mut self, checks: &'static [Check], rank: usize, taint: &mut Taint) -> u32 {
        let record = self.pending.len();
        self.pending.push(Pending { checks, rank, launcher: thread::current().id(), inputs: taint.suspects });
        taint.suspects.0[record / 64] |= 1 << (record % 64);
        record as u32
    }

    /// Clears or spoils every suspect, given the records in use, and frees those.
    pub fn settle(&mut self, records: &[u32]) {
        let mut faults: Vec<(usize, Arc<Fault>)> = Vec::new();
        for (number, (words, launch)) in records.as_chunks().0.iter().zip(self.pending.drain(..)).enumerate() {
            let Some(record) = FaultRecord::parse(words) else { continue };
            if faults.iter().any(|(earlier, _)| launch.inputs.contains(*earlier)) {
                continue;
            }
            let check = &launch.checks[record.check];
            let (Location { file, line }, thread) = (check.location, record.thread.map(|axis| axis as usize));
            let error = Error::fault(file, line, check.message.complete(&record.operands), thread, launch.rank);
            let fault = Arc::new(Fault { error, told: AtomicBool::new(false) });

            let source = (launch.launcher, check.location);
            self.untold.retain(|untold| !untold.fault.told.load(Relaxed));
            if self.untold.len() < MAX_UNTOLD || self.untold.iter().all(|untold| untold.source != source) {
                self.untold.push(Untold { fault: fault.clone(), source });
            }
            faults.push((number, fault));
        }
        self.taints.retain(|_, taint| {
            let suspects = std::mem::take(&mut taint.suspects);
            let first = || faults.iter().find(|(number, _)| suspects.contains(*number)).map(|(_, fault)| fault.clone());
            taint.fault = taint.fault.take().or_else(first);
            taint.fault.is_some()
        });
    }

    /// Reports the fault that has spoiled `array`, if one is known to have.
    pub fn check(&self, array: ArrayId) -> Result<()> {
        let Some(fault) = self.taints.get(&array).and_then(|taint| taint.fault.as_ref()) else { return Ok(()) };
        fault.told.store(true, Relaxed);
        Err(fault.error.clone())
    }

    /// Reports the calling thread's earliest fault that nobody has been told of.
    pub fn report_untold(&mut self) -> Result<()> {
        self.untold.retain(|untold| !untold.fault.told.load(Relaxed));
        let caller = thread::current().id();
        let Some(first) = self.untold.iter().find(|untold| untold.source.0 == caller) else { return Ok(()) };
        let (error, source) = (first.fault.error.clone(), first.source);
        self.untold.retain(|untold| untold.source != source);
        Err(error)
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
            let location = Location { file: "k.rs", line };
            let check = Check { location, message: "bad 7".into() };
            ledger.claim_record(vec![check].leak(), 2, &mut taint);
        }
        ledger.spread(&taint, accesses.into_iter());
    }

    #[test]
    fn a_fault_reaches_only_what_depends_on_it() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 0, 1, 5, true);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 0, 1, 2, true);
        launch(&mut ledger, 11, 0, 3, false);
        ledger.copy(2, 4);
        ledger.settle([FAULT, FINE].as_flattened());
        let spoiled: Vec<_> = (0..6).filter(|&array| ledger.check(array).is_err()).collect();
        assert_eq!(spoiled, [1, 2, 4]);
        assert_eq!(ledger.check(4).unwrap_err().to_string(), "k.rs:10: bad 7 (in thread [1, 2])");
        assert!(ledger.report_untold().is_ok());
    }

    #[test]
    fn only_a_whole_overwrite_heals() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        ledger.settle(&FAULT);
        launch(&mut ledger, 0, 0, 1, false);
        assert!(ledger.check(1).is_err());
        launch(&mut ledger, 11, 0, 1, true);
        ledger.settle(&FINE);
        assert!(ledger.check(1).is_ok() && ledger.taints.is_empty());
    }

    #[test]
    fn a_wait_tells_the_launcher_of_each_cause_once() {
        let mut ledger = Ledger::default();
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 10, 0, 1, false);
        launch(&mut ledger, 11, 1, 2, false);
        launch(&mut ledger, 12, 0, 3, false);
        ledger.settle([FAULT; 4].as_flattened());
        thread::scope(|scope| assert!(scope.spawn(|| ledger.report_untold()).join().unwrap().is_ok()));
        assert!(ledger.report_untold().unwrap_err().to_string().starts_with("k.rs:10:"));
        assert!(ledger.report_untold().unwrap_err().to_string().starts_with("k.rs:12:"));
        assert!(ledger.report_untold().is_ok());
        assert!(ledger.check(1).is_err());
    }
}
