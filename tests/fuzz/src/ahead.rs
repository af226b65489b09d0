//! A folder of programs that were compiled ahead, so that a machine with no rustc can judge them.
//!
//! Beside each executable is a `.txt` file of the same name. It has a record for each program: a line with its number,
//! seed, form and mode, then its listing, then a form feed.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, fs, io};

use crate::execute::{self, Limit};
use crate::form::Form;
use crate::jobs;
use crate::program::Program;
use crate::rustc::Mode;
use crate::summary::Summary;

/// Enough to be worth opening a device for, and few enough to keep every job busy.
const PROGRAMS_PER_PROCESS: usize = 10;
const END_OF_RECORD: &str = "\n\x0c\n";

/// A folder that is being filled.
pub struct Folder<'a>(&'a Path);

struct Record {
    number: usize,
    seed: u64,
    form: &'static Form,
    mode: String,
    listing: String,
}

impl<'a> Folder<'a> {
    pub fn create(path: &'a Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        if fs::read_dir(path)?.next().is_some() { Err(io::ErrorKind::DirectoryNotEmpty.into()) } else { Ok(Self(path)) }
    }

    /// Keeps an executable, which holds the programs that have these numbers and seeds.
    pub fn add(&self, executable: &Path, mode: Mode, programs: &[(usize, u64, &Program)]) -> io::Result<()> {
        let record = |(number, seed, program): &(usize, u64, &Program)| {
            format!("{number} {seed} {} {mode}\n{}{END_OF_RECORD}", program.form.name, program.listing())
        };
        let index = self.0.join(format!("from-{}.txt", programs[0].1));
        fs::copy(executable, index.with_extension(env::consts::EXE_EXTENSION))?;
        fs::write(index, programs.iter().map(record).collect::<String>())
    }
}

/// Judges what [`Campaign::compile_into`](crate::Campaign::compile_into) left in a folder, for no longer than the limit.
/// Prints each finding as it is made.
pub fn run_folder(folder: &Path, jobs: usize, limit: Option<Duration>) -> io::Result<Summary> {
    let limit = limit.map(|length| Limit { start: Instant::now(), length });
    let batches = read(folder)?;
    let mut shares: Vec<_> = batches
        .iter()
        .flat_map(|(executable, records)| records.chunks(PROGRAMS_PER_PROCESS).map(move |share| (executable, share)))
        .collect();
    // By seed, so that a short run still meets each edition and profile.
    shares.sort_by_key(|(_, share)| share[0].seed);
    let summary = Mutex::new(Summary::default());
    jobs::for_each(jobs, shares.into_iter(), |(executable, share)| {
        let outcomes = execute::both_ways(executable, &share.iter().map(|it| it.number).collect::<Vec<_>>(), limit);
        let mut summary = summary.lock().unwrap();
        for Record { number, seed, form, mode, listing } in share {
            match outcomes.get(number) {
                Some(outcome) if summary.add(*seed, form, outcome).is_some() => {
                    outcome.print(*seed, form.name, mode, listing)
                }
                Some(_) => {}
                None => summary.unjudged += 1,
            }
        }
    });
    Ok(summary.into_inner().unwrap())
}

/// Each executable, and its records.
fn read(folder: &Path) -> io::Result<Vec<(PathBuf, Vec<Record>)>> {
    let mut batches = Vec::new();
    for entry in fs::read_dir(folder)? {
        let index = entry?.path();
        if index.extension().is_some_and(|extension| extension == "txt") {
            let records: Option<_> = fs::read_to_string(&index)?.split_terminator(END_OF_RECORD).map(parse).collect();
            let records = records.ok_or_else(|| io::Error::other(format!("{} is damaged", index.display())))?;
            batches.push((index.with_extension(env::consts::EXE_EXTENSION), records));
        }
    }
    if batches.is_empty() { Err(io::Error::other("it holds no compiled programs")) } else { Ok(batches) }
}

fn parse(record: &str) -> Option<Record> {
    let (head, listing) = record.split_once('\n')?;
    let mut words = head.splitn(4, ' ');
    Some(Record {
        number: words.next()?.parse().ok()?,
        seed: words.next()?.parse().ok()?,
        form: Form::named(words.next()?)?,
        mode: words.next()?.into(),
        listing: listing.into(),
    })
}
