//! Runs a batch's executable, and reads an outcome for each program from what it prints.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::batch::Outcome;

/// The time that a whole run may take.
#[derive(Clone, Copy)]
pub struct Limit {
    pub start: Instant,
    pub length: Duration,
}

impl Limit {
    fn is_reached(self) -> bool {
        self.start.elapsed() >= self.length
    }

    /// The seconds that one program may take. A hang must be found while there is time to report it.
    fn patience(self) -> u64 {
        (self.length.as_secs() / 3).clamp(20, 120)
    }
}

/// How a process ended, and what it printed.
struct Ending {
    /// `None` if the limit stopped it.
    status: Option<String>,
    stdout: String,
    stderr: String,
}

/// Runs the programs with the launch-time proofs, and those that agree again without.
/// Those that the limit cuts short get no outcome.
pub fn both_ways(executable: &Path, numbers: &[usize], limit: Option<Limit>) -> BTreeMap<usize, Outcome> {
    let mut outcomes = run(executable, numbers, &[("AMP_PROOFS", "1")], limit);
    let agreed: Vec<_> = outcomes.extract_if(.., |_, it| matches!(it, Outcome::Same { .. })).map(|it| it.0).collect();
    for (number, mut outcome) in run(executable, &agreed, &[("AMP_PROOFS", "0")], limit) {
        if let Outcome::Differs { details, .. } = &mut outcome {
            details.push_str("\nonly with AMP_PROOFS=0");
        }
        outcomes.insert(number, outcome);
    }
    outcomes
}

/// After a crash it starts again with the programs that are left.
fn run(
    executable: &Path,
    numbers: &[usize],
    settings: &[(&str, &str)],
    limit: Option<Limit>,
) -> BTreeMap<usize, Outcome> {
    let mut outcomes = BTreeMap::new();
    while outcomes.len() < numbers.len() && !limit.is_some_and(Limit::is_reached) {
        let left: Vec<_> = numbers.iter().copied().filter(|number| !outcomes.contains_key(number)).collect();
        let mut command = Command::new(executable);
        command.args(left.iter().map(usize::to_string));
        // No shader is seen twice, so caching them only costs time and disk.
        command.env("MESA_SHADER_CACHE_DISABLE", "true").envs(settings.iter().copied());
        command.envs(limit.map(|limit| ("AMP_FUZZ_PATIENCE", limit.patience().to_string())));
        let unstarted = |reason: &str| {
            let outcome = Outcome::differs("start error: the batch did not start", reason);
            left.iter().map(|&number| (number, outcome.clone())).collect()
        };
        outcomes.append(&mut match finish(&mut command, limit) {
            Ok(Ending { status: Some(status), stdout, stderr }) if !stdout.contains("start ") => {
                unstarted(&format!("{status}\t{stderr}"))
            }
            Ok(ending) => ending.stdout.lines().filter_map(|line| read_event(line, &ending)).collect(),
            Err(error) => unstarted(&error.to_string()),
        });
    }
    outcomes
}

fn finish(command: &mut Command, limit: Option<Limit>) -> io::Result<Ending> {
    fn read(mut pipe: impl Read + Send + 'static) -> thread::JoinHandle<String> {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            _ = pipe.read_to_end(&mut bytes);
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }

    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let readers = [read(child.stdout.take().expect("a pipe")), read(child.stderr.take().expect("a pipe"))];
    let status = loop {
        match child.try_wait()? {
            Some(status) => break Some(status.to_string()),
            None if limit.is_some_and(Limit::is_reached) => break child.kill().and(child.wait()).map(|_| None)?,
            None => thread::sleep(Duration::from_millis(10)),
        }
    };
    let [stdout, stderr] = readers.map(|reader| reader.join().expect("reading doesn't panic"));
    Ok(Ending { status, stdout, stderr })
}

fn read_event(line: &str, ending: &Ending) -> Option<(usize, Outcome)> {
    let mut words = line.splitn(3, ' ');
    let (event, number, rest) = (words.next()?, words.next()?.parse().ok()?, words.next().unwrap_or(""));
    let outcome = match (event, rest.split_once(if event == "same" { ' ' } else { '\t' })) {
        // The program's next line replaces this, if there is one.
        ("start", _) => Outcome::differs("crash", &format!("{}\t{}", ending.status.as_ref()?, ending.stderr)),
        ("same", Some((a, b))) => Outcome::Same { returned: a.parse().ok()?, runs: b.parse().ok()? },
        ("refused", _) => Outcome::Refused,
        ("differs", Some((kind, details))) => Outcome::differs(kind, details),
        _ => return None,
    };
    Some((number, outcome))
}
