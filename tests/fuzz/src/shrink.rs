//! Makes a failing program smaller. A build has a high fixed cost, so each round tries many edits at once.

use crate::batch::{self, Outcome};
use crate::program::{Change, Program};
use crate::rustc::Rustc;

const MAX_ROUNDS: usize = 16;
const EDITS_PER_ROUND: usize = 14;

pub fn shrink(rustc: &Rustc, mut program: Program, mut outcome: Outcome) -> (Program, Outcome) {
    let mut failed = Vec::new();
    // Edits that each kept the failure in the last round, and may do so together.
    let mut promising: Vec<Change> = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let mut trials: Vec<(Option<Change>, Program)> = Vec::new();
        let mut combined = program.clone();
        for edit in &promising {
            combined = combined.changed(edit);
            trials.push((None, combined.clone()));
        }
        let edits = program.changes().into_iter().filter(|edit| !failed.contains(edit) && !promising.contains(edit));
        let mut singles: Vec<_> = edits.map(|edit| (Some(edit.clone()), program.changed(&edit))).collect();
        singles.sort_by_cached_key(|trial| trial.1.size());
        trials.extend(singles);
        trials.retain(|trial| trial.1.size() < program.size());
        trials.dedup_by_key(|trial| trial.1.listing());

        let refused = batch::refused(rustc, &trials.iter().map(|trial| trial.1.clone()).collect::<Vec<_>>());
        let valid = trials.into_iter().enumerate().filter(|(index, _)| !refused.contains_key(index));
        let (edits, programs): (Vec<_>, Vec<_>) = valid.map(|(_, t)| t).take(promising.len() + EDITS_PER_ROUND).unzip();
        if programs.is_empty() {
            break;
        }
        promising.clear();
        let outcomes = batch::judge(rustc, &programs, 1);
        for ((edit, trial), found) in edits.into_iter().zip(programs).zip(outcomes) {
            if found.kind() != outcome.kind() {
                failed.extend(edit);
                continue;
            }
            promising.extend(edit);
            if trial.size() < program.size() {
                (program, outcome) = (trial, found);
            }
        }
    }
    (program, outcome)
}
