//! Runs a span as machine code, a row at a time.

use std::cell::Cell;
use std::ops::Range;

use amp_compiler::{Inputs, MachineCode, Stop, Style};
use amp_syntax::{MAX_RANK, Scalar};

use super::code::Bound;
use crate::core::{Error, Result, panics};
use crate::cpu::span::unfold;
use crate::memory::host::HostMemory;

/// A thread keeps no more scratch memory than this between spans.
const MAX_KEPT_BYTES: usize = 16 << 20;

thread_local!(static SCRATCH: Cell<Option<HostMemory>> = const { Cell::new(None) });

pub(super) fn run(bound: &Bound, style: Style, threads: Range<usize>) -> Result<()> {
    let mut failed_print = None;
    let mut printer = |print: usize, words: &[u64]| {
        let print = &bound.kernel.program.prints[print];
        // As in the closure, so that a test captures the text, and a panic is the thread's fault.
        let write = || match print.message.complete_on_host(words) {
            text if print.is_error => eprint!("{text}"),
            text => print!("{text}"),
        };
        failed_print = panics::catch(write).err();
        failed_print.is_none()
    };
    let arrays = &bound.tables.arrays;
    // SAFETY: an `Address` is a pointer.
    let arrays = unsafe { std::slice::from_raw_parts(arrays.as_ptr().cast(), arrays.len()) };
    let inputs = Inputs { words: &bound.tables.words, arrays, printer: &mut printer };
    let mut worker = Worker { bound, inputs, scratch: SCRATCH.try_with(Cell::take).ok().flatten() };
    let outcome = worker.rows(bound.usable(style), threads);
    let kept = worker.scratch.filter(|scratch| scratch.bytes() <= MAX_KEPT_BYTES);
    _ = SCRATCH.try_with(|scratch| scratch.set(kept));

    let program = &bound.kernel.program;
    outcome.map_err(|failure| match failure {
        Failure::Error(error, thread) => bound.site.fault(program.location, thread, move || error.to_string()),
        Failure::Fault(thread, Some(check), operands) => {
            let check = &program.checks[check];
            let message = check.message.clone();
            bound.site.fault(check.location, thread, move || message.complete_on_host(&operands))
        }
        Failure::Fault(thread, None, _) => {
            bound.site.fault(program.location, thread, || failed_print.map(|panic| panic.message).unwrap_or_default())
        }
    })
}

enum Failure {
    /// Some threads may have run, so it is reported as a fault of the first that could not.
    Error(Error, [usize; MAX_RANK]),
    /// The fields of [`Stop::Faulted`].
    Fault([usize; MAX_RANK], Option<usize>, Vec<u64>),
}

struct Worker<'a> {
    bound: &'a Bound<'a>,
    inputs: Inputs<'a>,
    scratch: Option<HostMemory>,
}

impl Worker<'_> {
    fn rows(&mut self, style: Style, threads: Range<usize>) -> Result<(), Failure> {
        let domain @ [width, height, _] = self.bound.site.domain;
        let [mut x, mut y, mut z] =
            if threads.start < width { [threads.start, 0, 0] } else { unfold(threads.start, domain) };
        let mut left = threads.len();
        while left > 0 {
            let len = left.min(width - x);
            self.row(style, self.bound.site.axes([x, y, z]), x..x + len)?;
            left -= len;
            (x, y, z) = if y + 1 < height { (0, y + 1, z) } else { (0, 0, z + 1) };
        }
        Ok(())
    }

    /// Scalar code runs what is left after the last whole gang, and each gang that bails out.
    fn row(
        &mut self,
        style: Style,
        row: [usize; MAX_RANK],
        Range { mut start, end }: Range<usize>,
    ) -> Result<(), Failure> {
        let code = self.code(style, row)?;
        let whole = end - ((end - start) & (code.stride - 1));
        while let Some(bailed) = self.columns(code, row, start..whole)? {
            start = bailed + code.stride;
            self.row(Style::Scalar, row, bailed..start)?;
        }
        if whole < end { self.row(Style::Scalar, row, whole..end) } else { Ok(()) }
    }

    /// Also makes room for its scratch memory.
    fn code(&mut self, style: Style, row: [usize; MAX_RANK]) -> Result<&'static MachineCode, Failure> {
        let failed = |error| Failure::Error(error, row);
        let code = self.bound.code(style).map_err(failed)?;
        if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes() < code.scratch_bytes) {
            self.scratch = None;
            self.scratch = Some(HostMemory::zeroed(Scalar::U8.as_type(), code.scratch_bytes).map_err(failed)?);
        }
        Ok(code)
    }

    /// Returns the column at which it bailed out, if it did.
    fn columns(
        &mut self,
        code: &MachineCode,
        row: [usize; MAX_RANK],
        columns: Range<usize>,
    ) -> Result<Option<usize>, Failure> {
        let Some(scratch) = self.scratch.as_ref().filter(|_| !columns.is_empty()) else { return Ok(None) };
        // SAFETY: the variant and the inputs are this launch's, and the scratch memory has only grown since `code`. The
        // closure shares a launch only if its threads are independent, and so does code that could tear an enum.
        match unsafe { code.run(&mut self.inputs, scratch.start(), row, columns) } {
            Ok(()) => Ok(None),
            Err(Stop::Bailed(column)) => Ok(Some(column)),
            Err(Stop::Faulted { thread, check, operands }) => Err(Failure::Fault(thread, check, operands)),
        }
    }
}
