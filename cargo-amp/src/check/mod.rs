//! `cargo amp check`: `cargo check`, with its diagnostics passed through [`restate`].

mod call_graph;
mod cycles;
mod render;
mod restate;

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use serde::Deserialize;
use serde_json::Value;

use self::call_graph::Sources;
use crate::{Format, cargo, exit_code};

pub fn run(options: &[OsString], format: Format) -> Result<ExitCode> {
    let colour = format == Format::Human && wants_colour(options);
    let mut command = cargo();
    let messages = if colour { "json-diagnostic-rendered-ansi" } else { "json" };
    command.arg("check").arg(format!("--message-format={messages}"));
    // One pipe for both streams keeps cargo's progress and rustc's diagnostics in order.
    let (reader, writer) = io::pipe()?;
    command.env("CARGO_TERM_COLOR", if colour { "always" } else { "never" });
    let mut child =
        command.args(options).stdout(writer.try_clone()?).stderr(writer).spawn().context("can't run cargo")?;
    drop(command);

    let mut relay = Relay { format, colour, held: Vec::new(), closing: Vec::new(), shown: HashSet::new() };
    let relayed = BufReader::new(reader).split(b'\n').try_for_each(|line| relay.line(&String::from_utf8_lossy(&line?)));
    let status = child.wait()?;
    relayed.and_then(|()| relay.finish()).map(|()| exit_code(status))
}

/// By cargo's own option or variable, and else by what the standard error is.
fn wants_colour(options: &[OsString]) -> bool {
    let mut words = options.iter().filter_map(|option| option.to_str()).flat_map(|option| option.splitn(2, '='));
    let option = words.find(|word| *word == "--color").and_then(|_| words.next()).map(str::to_owned);
    match option.or_else(|| std::env::var("CARGO_TERM_COLOR").ok()).as_deref() {
        Some("always") => true,
        Some("never") => false,
        _ => AutoStream::choice(&io::stderr()) != ColorChoice::Never,
    }
}

struct Relay {
    format: Format,
    colour: bool,
    /// Messages of targets that rustc has not finished. One mistake can show as several, so they are restated together.
    held: Vec<(Value, Diagnostic)>,
    /// Cargo's last words, which must follow those messages.
    closing: Vec<String>,
    shown: HashSet<(String, Vec<Location>)>,
}

impl Relay {
    fn line(&mut self, line: &str) -> Result<()> {
        let Some(record) = serde_json::from_str::<Value>(line).ok().filter(|record| record["reason"].is_string())
        else {
            if anstream::adapter::strip_str(line).to_string().starts_with("error: could not compile") {
                self.closing.push(without_count(line).to_owned());
                return Ok(());
            }
            return Ok(writeln!(io::stderr(), "{line}")?);
        };
        match record["reason"].as_str() {
            Some("compiler-message") if let Ok(diagnostic) = Diagnostic::deserialize(&record["message"]) => {
                self.held.push((record, diagnostic));
                return Ok(());
            }
            Some("compiler-artifact") => self.release(&record)?,
            Some("build-finished") => self.release_all()?,
            _ => {}
        }
        self.print(&record)
    }

    fn finish(mut self) -> Result<()> {
        self.release_all()?;
        Ok(self.closing.iter().try_for_each(|line| writeln!(io::stderr(), "{line}"))?)
    }

    fn release_all(&mut self) -> Result<()> {
        while let Some((record, _)) = self.held.first() {
            self.release(&record.clone())?;
        }
        Ok(())
    }

    /// Prints the messages of the target that this record is about.
    fn release(&mut self, about: &Value) -> Result<()> {
        let (records, diagnostics): (Vec<_>, Vec<_>) =
            self.held.extract_if(.., |(record, _)| record["target"] == about["target"]).unzip();
        let mut sources = Sources::new(PathBuf::from(about["manifest_path"].as_str().unwrap_or_default()));
        for (position, restated) in restate::all(&diagnostics, &mut sources) {
            let mut record = records[position].clone();
            if !self.shown.insert(identity(restated.as_ref().unwrap_or(&diagnostics[position]))) {
                continue;
            }
            if let Some(mut restated) = restated {
                restated.rendered = Some(render::text(&restated, &sources, self.colour));
                record["message"] = serde_json::to_value(restated)?;
            }
            self.print(&record)?;
        }
        Ok(())
    }

    fn print(&self, record: &Value) -> Result<()> {
        Ok(match self.format {
            Format::Json => writeln!(io::stdout(), "{record}"),
            Format::Human => write!(io::stderr(), "{}", record["message"]["rendered"].as_str().unwrap_or_default()),
        }?)
    }
}

/// Cargo counts rustc's errors, which are more than we show.
fn without_count(line: &str) -> &str {
    line.split_once(" due to ").map_or(line, |(start, _)| start)
}

/// A file, and a range of its bytes.
type Location = (String, u32, u32);

/// What makes two diagnostics one: the words, the location, and the calls of the user's macros that led there.
fn identity(diagnostic: &Diagnostic) -> (String, Vec<Location>) {
    let location = |span: &DiagnosticSpan| (span.file_name.clone(), span.byte_start, span.byte_end);
    let locations = diagnostic
        .spans
        .iter()
        .filter(|span| span.is_primary)
        .flat_map(|span| [span].into_iter().chain(restate::user_macro_calls(span)).map(location));
    (diagnostic.message.clone(), locations.collect())
}
