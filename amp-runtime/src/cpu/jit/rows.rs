//! Runs a span as machine code, a row at a time.

use std::cell::Cell;
use std::ops::Range;

use amp_compiler::{Inputs, MachineCode, Stop, Style};
use amp_syntax::{MAX_RANK, Scalar};

use super::code::Bound;
use crate::core::{Error, Result};
use crate::cpu::site::printer;
use crate::cpu::span::unfold;
use crate::memory::host::HostMemory;

/// A thread keeps no more scratch memory than this between spans.
const MAX_KEPT_BYTES: usize = 16 << 20;

/// How many short rows run a column at a time. Their elements stay in the cache from one column to the next.
const BAND: usize = 128;
/// The most columns that are given to scalar code, after gangs have bailed out again and again.
const MAX_SKIPPED: usize = 256;

thread_local!(static SCRATCH: Cell<Option<HostMemory>> = const { Cell::new(None) });

pub(super) fn run(bound: &Bound, style: Style, threads: Range<usize>) -> Result<()> {
    let mut failed_print = None;
    let mut printer = printer(bound.kernel.program, &mut failed_print);
    let arrays = &bound.tables.arrays;
    // SAFETY: an `Address` is a pointer.
    let arrays = unsafe { std::slice::from_raw_parts(arrays.as_ptr().cast(), arrays.len()) };
    let inputs = Inputs { words: &bound.tables.words, arrays, printer: &mut printer };
    let mut worker = Worker { bound, inputs, scalar: None, scratch: SCRATCH.try_with(Cell::take).ok().flatten() };
    let outcome = worker.span(bound.usable(style), threads);
    let kept = worker.scratch.filter(|scratch| scratch.bytes() <= MAX_KEPT_BYTES);
    _ = SCRATCH.try_with(|scratch| scratch.set(kept));

    drop(printer);
    let program = bound.kernel.program;
    outcome.map_err(|failure| match failure.cause {
        Cause::Error(error) => bound.site.fault(program.location, failure.thread, move || error.to_string()),
        Cause::Fault(check, operands) => bound.site.stopped(program, failure.thread, check, operands, failed_print),
    })
}

/// A thread's index on each device axis.
type Index = [usize; MAX_RANK];

struct Failure {
    thread: Index,
    cause: Cause,
}

enum Cause {
    /// Some threads may have run, so it is reported as a fault of the first that could not.
    Error(Error),
    /// As in [`Stop::Faulted`].
    Fault(Option<usize>, Vec<u64>),
}

struct Worker<'a> {
    bound: &'a Bound<'a>,
    inputs: Inputs<'a>,
    scratch: Option<HostMemory>,
    scalar: Option<&'static MachineCode>,
}

impl Worker<'_> {
    fn span(&mut self, style: Style, threads: Range<usize>) -> Result<(), Box<Failure>> {
        let site = self.bound.site;
        let [width, height, _] = site.domain;
        let [mut x, mut y, mut z] =
            if threads.start < width { [threads.start, 0, 0] } else { unfold(threads.start, site.domain) };
        let code = self.code(style, site.axes([x, y, z]))?;
        let mut left = threads.len();
        while left > 0 {
            let row = site.axes([x, y, z]);
            let whole_rows =
                if style == Style::Transposed && x == 0 { (left / width).min(height - y).min(BAND) } else { 0 };
            let gangs_of_rows = whole_rows & !(code.stride - 1);
            let (rows, len) = if gangs_of_rows > 0 { (gangs_of_rows, width) } else { (1, left.min(width - x)) };
            match style {
                Style::Transposed if gangs_of_rows > 0 => {
                    (0..width).try_for_each(|x| self.column(code, row, x, y..y + rows))?
                }
                Style::Transposed => self.scalar(row, x..x + len)?,
                _ => self.row(code, row, x..x + len)?,
            }
            left -= rows * len;
            (x, y, z) = if y + rows < height { (0, y + rows, z) } else { (0, 0, z + 1) };
        }
        Ok(())
    }

    /// Scalar code runs what is left after the last whole gang, and each gang that bails out.
    #[inline]
    fn row(
        &mut self,
        code: &MachineCode,
        row: Index,
        Range { mut start, end }: Range<usize>,
    ) -> Result<(), Box<Failure>> {
        let whole = end - ((end - start) & (code.stride - 1));
        let mut skipped = 0;
        while let Some(bailed) = self.call(code, row, start..whole)? {
            // Where every gang bails out, the scalar code takes more and more at a time.
            skipped = if bailed == start { (2 * skipped).clamp(code.stride, MAX_SKIPPED) } else { code.stride };
            start = whole.min(bailed + skipped);
            self.scalar(row, bailed..start)?;
        }
        if whole < end { self.scalar(row, whole..end) } else { Ok(()) }
    }

    /// Runs a whole number of gangs down one column. `plane` has the indices after the second.
    fn column(
        &mut self,
        code: &MachineCode,
        mut plane: Index,
        x: usize,
        mut rows: Range<usize>,
    ) -> Result<(), Box<Failure>> {
        let exchange = |mut failure: Box<Failure>| {
            failure.thread.swap(0, 1);
            failure
        };
        loop {
            plane[1] = x;
            let Some(bailed) = self.call(code, plane, rows.clone()).map_err(exchange)? else { return Ok(()) };
            rows.start = bailed + code.stride;
            for y in bailed..rows.start {
                plane[1] = y;
                self.scalar(plane, x..x + 1)?;
            }
        }
    }

    fn scalar(&mut self, row: Index, columns: Range<usize>) -> Result<(), Box<Failure>> {
        let code = self.scalar.map_or_else(|| self.code(Style::Scalar, row), Ok)?;
        self.scalar = Some(code);
        self.call(code, row, columns).map(drop)
    }

    /// Also makes room for its scratch memory. `thread` is the first that needs it.
    fn code(&mut self, style: Style, thread: Index) -> Result<&'static MachineCode, Box<Failure>> {
        let failed = |error| Box::new(Failure { thread, cause: Cause::Error(error) });
        let code = self.bound.code(style).map_err(failed)?;
        if self.scratch.as_ref().is_none_or(|scratch| scratch.bytes() < code.scratch_bytes) {
            self.scratch = None;
            self.scratch = Some(HostMemory::zeroed(Scalar::U8.as_type(), code.scratch_bytes).map_err(failed)?);
        }
        Ok(code)
    }

    /// Returns the column at which it bailed out, if it did.
    #[inline(always)]
    fn call(&mut self, code: &MachineCode, row: Index, columns: Range<usize>) -> Result<Option<usize>, Box<Failure>> {
        let Some(scratch) = self.scratch.as_ref().filter(|_| !columns.is_empty()) else { return Ok(None) };
        // SAFETY: the variant and the inputs are this launch's, and the scratch memory has only grown since `code`. Threads
        // that might race are on one thread if the closure may run some of them, or if they could tear an enum.
        match unsafe { code.run(&mut self.inputs, scratch.start(), row, columns) } {
            Ok(()) => Ok(None),
            Err(Stop::Bailed(column)) => Ok(Some(column)),
            Err(Stop::Faulted { thread, check, operands }) => {
                Err(Box::new(Failure { thread, cause: Cause::Fault(check, operands) }))
            }
        }
    }
}
