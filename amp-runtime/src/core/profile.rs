//! `AMP_PROFILE`: what each kernel has cost, printed as the process exits.

use std::collections::HashMap;
use std::fmt::{self, Write as _};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use amp_syntax::Location;

use super::call::call_site;
use super::ledger::{Access, ArrayId};
use super::sync::lock;
use super::{exit, stderr};

/// `None` unless the variable asks for it.
static PROFILE: LazyLock<Option<Mutex<Profile>>> = LazyLock::new(|| {
    std::env::var_os("AMP_PROFILE").filter(|value| !value.is_empty() && value != "0")?;
    exit::print_at_exit(print);
    Some(Mutex::default())
});

pub(crate) fn is_on() -> bool {
    PROFILE.is_some()
}

fn print() {
    with(|profile| stderr::write(&profile.to_string()));
}

fn with<R>(work: impl FnOnce(&mut Profile) -> R) -> Option<R> {
    PROFILE.as_ref().map(|profile| work(&mut lock(profile)))
}

#[derive(Default)]
struct Profile {
    rows: Vec<Costs>,
    /// The time of compilations that no launch has been charged for yet.
    compiled: Vec<(Location, Duration)>,
    arrays: HashMap<ArrayId, Traffic>,
    /// All transfers, charged to a kernel or not.
    uploaded: u64,
    read_back: u64,
}

/// The launches of the kernels at one line, on one accelerator.
#[derive(Default)]
struct Costs {
    kernel: Option<Location>,
    accelerator: String,
    launches: u64,
    compiling: Duration,
    running: Duration,
    /// The launches that `running` covers.
    timed: u64,
    uploaded: u64,
    read_back: u64,
    /// What slowed some launches, and how many.
    notes: Vec<(String, u64)>,
}

/// An upload is charged to the next kernel that uses the array, and a read to the last that wrote it.
#[derive(Default)]
struct Traffic {
    uncharged: u64,
    writer: Option<Row>,
}

/// Measures only if the profile is on.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Self {
        Self(is_on().then(Instant::now))
    }

    pub fn elapsed(&self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }
}

pub(crate) fn compiled(kernel: Location, since: Stopwatch) {
    with(|profile| profile.compiled.push((kernel, since.elapsed())));
}

pub(crate) fn uploaded(array: ArrayId, bytes: u64) {
    with(|profile| {
        profile.uploaded += bytes;
        profile.arrays.entry(array).or_default().uncharged += bytes;
    });
}

pub(crate) fn read_back(array: ArrayId, bytes: u64) {
    with(|profile| {
        profile.read_back += bytes;
        if let Some(Row(writer)) = profile.arrays.get(&array).and_then(|traffic| traffic.writer) {
            profile.rows[writer].read_back += bytes;
        }
    });
}

pub(crate) fn dropped(array: ArrayId) {
    with(|profile| profile.arrays.remove(&array));
}

/// Where a kernel's costs go. `None` if the profile is off.
pub(crate) fn row(kernel: Location, accelerator: &str) -> Option<Row> {
    with(|Profile { rows, compiled, .. }| {
        let line = Some(call_site().unwrap_or(kernel));
        let known = rows.iter().position(|row| row.kernel == line && row.accelerator == accelerator);
        let index = known.unwrap_or_else(|| {
            rows.push(Costs { kernel: line, accelerator: accelerator.to_owned(), ..Costs::default() });
            rows.len() - 1
        });
        rows[index].compiling += compiled.extract_if(.., |(at, _)| *at == kernel).map(|(_, took)| took).sum();
        Row(index)
    })
}

/// Where a launch's costs go.
#[derive(Clone, Copy)]
pub(crate) struct Row(usize);

impl Row {
    pub fn launched(self) {
        with(|profile| profile.rows[self.0].launches += 1);
    }

    pub fn compiled(self, took: Duration) {
        with(|profile| profile.rows[self.0].compiling += took);
    }

    /// Adds the time of `launches` launches. That is 0 for a later dispatch of a launch that takes several.
    pub fn ran(self, launches: u64, took: Duration) {
        with(|profile| {
            profile.rows[self.0].running += took;
            profile.rows[self.0].timed += launches;
        });
    }

    /// Charges it for the transfers of a device's arrays.
    pub fn used(self, accesses: impl Iterator<Item = Access>) {
        with(|profile| {
            for access in accesses {
                let traffic = profile.arrays.entry(access.array).or_default();
                profile.rows[self.0].uploaded += std::mem::take(&mut traffic.uncharged);
                if access.written {
                    traffic.writer = Some(self);
                }
            }
        });
    }

    /// Says what became of one launch, in words that follow "3 of them".
    pub fn note(self, reason: String) {
        with(|profile| {
            let notes = &mut profile.rows[self.0].notes;
            match notes.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, launches)) => *launches += 1,
                None => notes.push((reason, 1)),
            }
        });
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|row| (&row.accelerator, std::cmp::Reverse(row.running)));
        for rows in rows.chunk_by(|a, b| a.accelerator == b.accelerator) {
            writeln!(f, "AMP_PROFILE: {}", rows[0].accelerator)?;
            write_line(f, ["launches", "compile", "device", "uploaded", "read back"], "kernel")?;
            rows.iter().try_for_each(|row| row.fmt(f))?;
        }
        writeln!(f, "AMP_PROFILE: in all, {} uploaded and {} read back", size(self.uploaded), size(self.read_back))
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let running = if self.timed == 0 { "-".to_owned() } else { format!("{:.1?}", self.running) };
        let compiling = format!("{:.1?}", self.compiling);
        let cells = [self.launches.to_string(), compiling, running, size(self.uploaded), size(self.read_back)];
        let mut kernel = self.kernel.map(|line| line.to_string()).unwrap_or_default();
        if (1..self.launches).contains(&self.timed) {
            write!(kernel, " (the device time covers {} of its launches)", self.timed)?;
        }
        write_line(f, cells, &kernel)?;
        self.notes
            .iter()
            .try_for_each(|(reason, launches)| write_line(f, [""; 5], &format!("  {launches} of them {reason}")))
    }
}

fn write_line(f: &mut fmt::Formatter<'_>, cells: [impl fmt::Display; 5], kernel: &str) -> fmt::Result {
    cells.iter().try_for_each(|cell| write!(f, "{cell:>10} "))?;
    writeln!(f, " {kernel}")
}

fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) as usize {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}iB", bytes as f64 / (1u64 << (10 * power)) as f64, ["K", "M", "G", "T"][power - 1]),
    }
}
