//! `cargo amp`: clearer errors, and a look at what closures and kernels become. See `docs/cargo-amp.md`.

mod check;
mod explain;
mod insight;
mod mark;
mod source;
mod wgsl;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, thread};

use anyhow::Result;
use clap::{Parser, Subcommand, ValueEnum};
use serde::Serialize;

/// Parsing recurses, and this is room for the deepest source that [`source::parse`] lets through.
const STACK_BYTES: usize = 512 << 20;

/// Tools for code that uses restrict-amp
#[derive(Parser)]
#[command(name = "cargo-amp", bin_name = "cargo amp", version)]
struct Arguments {
    /// How to print the results
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Run `cargo check`, and restate the errors that rustc words for us
    Check {
        /// Options for `cargo check`
        #[arg(value_name = "CARGO_OPTIONS")]
        options: Vec<OsString>,
    },
    /// Explain an error code, or list them all
    Explain {
        /// Such as AMP0007
        code: Option<String>,
    },
    /// Show each closure in a file as the struct that it stands for
    Insight {
        /// A file of Rust
        file: PathBuf,
    },
    /// Mark a module that has its own files, or a copy of a dependency
    Mark {
        /// The module's first file, or the dependency's name
        #[arg(value_name = "FILE_OR_CRATE")]
        target: String,
    },
    /// Run a target, and show the WGSL of the kernels that it launches
    Wgsl {
        /// Options for `cargo run`, or for `cargo test` if they include --test, --tests or --lib
        #[arg(value_name = "CARGO_OPTIONS")]
        options: Vec<OsString>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Text for people
    Human,
    /// One object a line, each with a `reason`
    Json,
}

impl Format {
    /// Prints one result.
    fn print(self, reason: &str, result: &(impl Serialize + std::fmt::Display)) -> Result<()> {
        #[derive(Serialize)]
        struct Record<'a, T> {
            reason: &'a str,
            #[serde(flatten)]
            result: T,
        }
        let text = match self {
            Self::Human => result.to_string(),
            Self::Json => serde_json::to_string(&Record { reason, result })?,
        };
        Ok(writeln!(io::stdout(), "{text}")?)
    }
}

fn main() -> ExitCode {
    let Arguments { message_format: format, task } = Arguments::parse_from(reorder(env::args_os().collect()));
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match task {
        Task::Check { options } => check::run(&options, format),
        Task::Explain { code } => explain::run(code.as_deref(), format).map(|()| ExitCode::SUCCESS),
        Task::Insight { file } => insight::run(&file, format).map(|()| ExitCode::SUCCESS),
        Task::Mark { target } => mark::run(&target, format),
        Task::Wgsl { options } => wgsl::run(&options, format),
    });
    let outcome = worker.map_err(Into::into).and_then(|worker| worker.join().unwrap_or(Ok(ExitCode::FAILURE)));
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` has seen enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        if format == Format::Json {
            let _ =
                writeln!(io::stdout(), "{}", serde_json::json!({ "reason": "error", "message": format!("{error:#}") }));
        }
        ExitCode::FAILURE
    })
}

/// Drops the `amp` that cargo passes first, and moves our option ahead of those that go on to cargo.
/// Those get a `--` before them, so that clap keeps a `--` among them.
fn reorder(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_some_and(|first| first == "amp") {
        arguments.remove(1);
    }
    let mut arguments = arguments.into_iter();
    let mut ours = Vec::from_iter(arguments.next());
    let mut rest = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--message-format") => ours.extend([argument].into_iter().chain(arguments.next())),
            Some(text) if text.starts_with("--message-format=") => ours.push(argument),
            Some("--") => rest.extend([argument].into_iter().chain(arguments.by_ref())),
            _ => rest.push(argument),
        }
    }
    if let [task, next, ..] = &rest[..]
        && (task == "check" || task == "wgsl")
        && (next != "--help" && next != "-h")
    {
        rest.insert(1, "--".into());
    }
    [ours, rest].concat()
}

/// The cargo that started us, or else the one on the path.
fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
