//! Shows the shaders that `AMP_DUMP` saved, and the runtime's own, to a compiler that lavapipe does not use.

mod amd;
mod listing;
mod radv;
mod shader;
mod tint;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shader::Shader;

const USAGE: &str = "usage: check-shaders tint|radv|amd [--strict] FOLDER_OR_FILE...
`tint` needs Chromium, on the path or named by CHROMIUM. The others run under `scripts/with-driver radv`.
`amd` prints statistics of RADV's code. With `--strict`, it fails on a spill or a chain of lone loads.";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// What a compiler made of a shader.
enum Outcome {
    Accepted,
    /// It is not meant for this compiler, for this reason.
    Skipped(&'static str),
    /// Each message, with its line if it has one.
    Refused(Vec<(Option<u32>, String)>),
}

struct Compiler {
    /// Gives an outcome for each shader.
    judge: fn(&[Shader]) -> Result<Vec<Outcome>>,
    /// A shader that it must refuse, or else the check is blind.
    known_bad: &'static str,
}

fn main() -> ExitCode {
    run().map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("check-shaders: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).peekable();
    let mode = arguments.next();
    let is_strict = arguments.next_if_eq("--strict").is_some();
    let paths: Vec<_> = arguments.map(PathBuf::from).collect();
    match mode.as_ref().and_then(|name| name.to_str()).filter(|_| !paths.is_empty()) {
        Some("tint") => check(&tint::TINT, &paths),
        Some("radv") => check(&radv::RADV, &paths),
        Some("amd") => amd::print_statistics(&paths, is_strict),
        _ => Err(USAGE.into()),
    }
}

fn check(compiler: &Compiler, paths: &[PathBuf]) -> Result<()> {
    let mut shaders = Vec::new();
    paths.iter().try_for_each(|path| shader::collect(path, &mut shaders))?;
    let given = shaders.len();
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../amp-runtime/src");
    shader::collect(&runtime.canonicalize()?, &mut shaders)?;
    shaders.push(Shader { path: "the known bad shader".into(), text: compiler.known_bad.into() });

    let mut outcomes = (compiler.judge)(&shaders)?;
    if !matches!(outcomes.pop(), Some(Outcome::Refused(_))) {
        return Err("a shader that is known to be bad was not refused, so the check shows nothing".into());
    }
    if outcomes[..given].iter().all(|outcome| matches!(outcome, Outcome::Skipped(_))) {
        return Err(format!("nothing was checked: of the {given} shaders there, none is for this compiler").into());
    }
    report(&shaders, &outcomes)
}

fn report(shaders: &[Shader], outcomes: &[Outcome]) -> Result<()> {
    let (mut accepted, mut skipped, mut refused) = (0, BTreeMap::new(), 0);
    for (shader, outcome) in shaders.iter().zip(outcomes) {
        match outcome {
            Outcome::Accepted => accepted += 1,
            Outcome::Skipped(reason) => *skipped.entry(reason).or_insert(0) += 1,
            Outcome::Refused(messages) => {
                refused += 1;
                for (line, message) in messages {
                    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                    println!("{}{line}: {message}", shader.path.display());
                }
            }
        }
    }
    skipped.iter().for_each(|(reason, count)| println!("{count} skipped for {reason}"));
    println!("{accepted} accepted, {refused} refused");
    if refused == 0 { Ok(()) } else { Err("some shaders were refused".into()) }
}
