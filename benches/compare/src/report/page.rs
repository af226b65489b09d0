//! `docs/results.md`, which has a section for each machine.

use super::machine::{CHECK_ONLY, ON_SOFTWARE};
use crate::Result;

const HEAD: &str = "\
# Results

`amp-compare --publish` writes this page, with a section for each machine. [Performance](performance.md) has the
[workloads and the method](performance.md#method), and [the commands](performance.md#running-the-benchmarks).

A ratio is amp's time over the other side's, so less is better. *Usual* is code as people usually write it. *Expert* is
the fastest of all the hand-written variants, the usual ones included.

A machine's section has times. The section on AMD's code has counts of instructions. Unless a machine's adapter is a
GPU, no GPU has confirmed any figure here.
";

/// Adds the Markdown of a run to `page`, which may be empty. It replaces the section that has the same heading.
pub fn page_with(page: &str, results: &str) -> Result<String> {
    let new = results.strip_prefix("## ").ok_or("that is not a results.md from `amp-compare --out`")?;
    if new.contains(CHECK_ONLY) {
        return Err("those times are from --quick or a debug build, and mean nothing".into());
    }
    if !page.is_empty() && page.lines().next() != HEAD.lines().next() {
        return Err("the page holds something other than results, which would be lost".into());
    }
    let mut sections: Vec<_> = page.split("\n## ").skip(1).collect();
    match sections.iter_mut().find(|old| old.lines().next() == new.lines().next()) {
        Some(old) => *old = new,
        None => sections.push(new),
    }
    sections.sort_by_key(|section| section.contains(ON_SOFTWARE));
    Ok(sections.iter().fold(HEAD.into(), |page, section| page + "\n## " + section.trim_end() + "\n"))
}
