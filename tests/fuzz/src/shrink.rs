//! Makes a failing program smaller. A build has a high fixed cost, so each round tries many edits at once.

use crate::batch::{self, Verdict};
use crate::rustc::Rustc;
use crate::tree::{Edit, Node};

const MAX_ROUNDS: usize = 16;
const EDITS_PER_ROUND: usize = 14;

pub fn shrink(rustc: &Rustc, mut program: Node, mut verdict: Verdict) -> (Node, Verdict) {
    let mut failed = Vec::new();
    // Edits that each kept the failure in the last round, and may do so together.
    let mut promising: Vec<Edit> = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let mut trials: Vec<(Option<Edit>, Node)> = Vec::new();
        let mut combined = program.clone();
        for &edit in &promising {
            combined = combined.edited(edit);
            trials.push((None, combined.clone()));
        }
        let edits = program.edits().into_iter().filter(|edit| !failed.contains(edit) && !promising.contains(edit));
        let mut singles: Vec<_> = edits.map(|edit| (Some(edit), program.edited(edit))).collect();
        singles.sort_by_cached_key(|trial| size(&trial.1));
        trials.extend(singles);
        trials.retain(|trial| size(&trial.1) < size(&program));
        trials.dedup_by_key(|trial| trial.1.text(0));

        let refused = batch::refused(rustc, &trials.iter().map(|trial| trial.1.clone()).collect::<Vec<_>>());
        let valid = trials.into_iter().enumerate().filter(|(index, _)| !refused.contains_key(index));
        let (edits, nodes): (Vec<_>, Vec<_>) = valid.map(|(_, t)| t).take(promising.len() + EDITS_PER_ROUND).unzip();
        if nodes.is_empty() {
            break;
        }
        promising.clear();
        let verdicts = batch::judge(rustc, &nodes, 1);
        for ((edit, node), outcome) in edits.into_iter().zip(nodes).zip(verdicts) {
            if outcome.kind() != verdict.kind() {
                failed.extend(edit);
                continue;
            }
            promising.extend(edit);
            if size(&node) < size(&program) {
                (program, verdict) = (node, outcome);
            }
        }
    }
    (program, verdict)
}

fn size(program: &Node) -> usize {
    program.text(0).len()
}
