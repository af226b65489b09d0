//! `cargo amp explain`: the catalogue's pages.

use std::fmt;

use amp_check::catalogue::{ALL, Code};
use anyhow::{Context, Result};
use serde::Serialize;

use crate::Format;

pub fn run(name: Option<&str>, format: Format) -> Result<()> {
    let entry = |code: Code, explanation| Entry { code: code.to_string(), title: code.title(), explanation };
    let Some(name) = name else {
        return ALL.iter().try_for_each(|code| format.print("code", &entry(*code, None)));
    };
    let code = find(name).with_context(|| {
        let rustc = name.strip_prefix('E').is_some_and(|number| number.parse::<u16>().is_ok());
        let advice =
            if rustc { format!("try `rustc --explain {name}`") } else { "`cargo amp explain` lists them".into() };
        format!("`{name}` is not one of restrict-amp's error codes; {advice}")
    })?;
    format.print("code", &entry(code, Some(code.explanation())))
}

/// Takes `AMP0007`, `amp0007`, `AMP0007:` as copied from a message, or `7`.
fn find(name: &str) -> Option<Code> {
    let number: u16 = name.to_uppercase().trim_start_matches("AMP").trim_end_matches(':').parse().ok()?;
    Code::named(&format!("AMP{number:04}"))
}

#[derive(Serialize)]
struct Entry {
    code: String,
    title: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'static str>,
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.code, self.title)?;
        self.explanation.map_or(Ok(()), |explanation| write!(formatter, "\n\n{explanation}"))
    }
}
