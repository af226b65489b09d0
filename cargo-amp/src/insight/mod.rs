//! `cargo amp insight`: each closure as the struct that it stands for.
//!
//! It reads one file and no compiler's output, so it works on code that does not build. Where only
//! rustc could tell, it says so.

mod calls;
mod captures;
mod closure;
mod definitions;
mod expressions;
mod modes;
mod patterns;
mod report;
mod specifier;
mod types;
mod walker;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::{Format, source};

pub fn run(path: &Path, format: Format) -> Result<()> {
    let text = fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?;
    let file = source::parse(&text).map_err(|error| {
        let start = error.span().start();
        anyhow!("{}:{}:{}: {error}", path.display(), start.line, start.column + 1)
    })?;
    let mut closures = walker::closures(&file, &path.display().to_string());
    closures.sort_by_key(|closure| (closure.line, closure.column));
    if closures.is_empty() {
        eprintln!("{} has no closures", path.display());
    }
    closures.iter().try_for_each(|closure| format.print("closure", closure))
}
