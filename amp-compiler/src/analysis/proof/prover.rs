//! Evaluates a proof for one launch.

use std::ops::Range;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{MAX_RANK, Scalar};

use super::interval::Interval;
use super::{Node, Proof};
use crate::analysis::Axes;
use crate::ir::{Buffer, Module, Reach, Target, WideSource};

/// The most columns at each end of a row that may be treated unlike the rest.
const MAX_MARGIN: usize = 64;

/// The range of the threads' indices on each axis.
type Indices = [Interval; MAX_RANK];

/// Working memory for a program's launch-time proofs, and their last conclusions.
#[derive(Debug)]
pub struct Prover {
    estimates: Vec<Estimate>,
    /// Each word that the proof reads, and its last value.
    words: Vec<(usize, u64)>,
    last: Option<(Target, Axes)>,
    needed: Vec<bool>,
    /// The ranges by which `needed` was found, unless something has changed since.
    concluded: Option<Target>,
    slide_estimates: Vec<Estimate>,
    is_on: bool,
}

/// A value's range, and how it varies with the thread: it is `steps · thread + rest`.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    range: Interval,
    steps: [i128; MAX_RANK],
    rest: Interval,
}

impl From<Interval> for Estimate {
    fn from(range: Interval) -> Self {
        Self { range, steps: [0; MAX_RANK], rest: range }
    }
}

impl Prover {
    pub(crate) fn new(module: &Module, proof: &Proof, is_on: bool) -> Self {
        let words =
            proof.nodes.iter().filter_map(|node| if let Node::Word(word, _) = node { Some((*word, 0)) } else { None });
        Self {
            estimates: Vec::with_capacity(proof.nodes.len()),
            words: words.collect(),
            last: None,
            concluded: None,
            needed: vec![true; proof.conditions.len() + module.wide_sources.len()],
            slide_estimates: Vec::with_capacity(proof.slide.nodes.len()),
            is_on,
        }
    }

    /// See [`Program::needed_checks`](crate::Program::needed_checks).
    pub(crate) fn needed_checks(
        &mut self,
        (module, proof): (&Module, &Proof),
        words: &[u64],
        domain: Axes,
        has_high_halves: &dyn Fn(&Buffer) -> bool,
    ) -> &[bool] {
        let (mut has_wide_data, mut has_changed) = (false, false);
        for (needed, source) in self.needed[proof.conditions.len()..].iter_mut().zip(&module.wide_sources) {
            let is_wide = |index: usize| module.words[index].high_half(words[index]) != 0;
            let is_in_play = match *source {
                WideSource::Word(index) => is_wide(index),
                WideSource::Tables => (0..words.len()).any(|it| module.words[it].scalar == Scalar::U32 && is_wide(it)),
                WideSource::Buffer(index) => has_high_halves(&module.buffers[index]),
                WideSource::Value(_) => break,
            };
            has_wide_data |= is_in_play;
            has_changed |= std::mem::replace(needed, is_in_play) != is_in_play;
        }
        if let Some(target) = self.concluded {
            self.evaluate(proof, words, domain, target);
        }
        if self.is_on && (has_changed || self.concluded.is_none()) {
            // The ranges are those of 32 bits only if that shows that nothing needs more.
            if has_wide_data || self.conclude((module, proof), words, domain, proof.target) {
                self.conclude((module, proof), words, domain, Target::Host);
            }
        }
        &self.needed
    }

    /// Finds what is needed if a `usize` has the range that `target` gives it. Returns whether some value may be wide.
    fn conclude(&mut self, (module, proof): (&Module, &Proof), words: &[u64], domain: Axes, target: Target) -> bool {
        self.evaluate(proof, words, domain, target);
        self.concluded = Some(target);
        let may_fail = |node: usize| !self.estimates[node].range.within(Interval::exactly(1));
        let (checks, sources) = self.needed.split_at_mut(proof.conditions.len());
        for (needed, condition) in checks.iter_mut().zip(&proof.conditions) {
            *needed = condition.is_some_and(may_fail);
        }
        let mut has_wide_value = false;
        for (needed, source) in sources.iter_mut().zip(&module.wide_sources) {
            if let WideSource::Value(value) = source {
                *needed =
                    (target == Target::Host || module[*value].reach != Reach::Follows) && may_fail(proof.narrow[value]);
                has_wide_value |= *needed;
            }
        }
        has_wide_value
    }

    pub(crate) fn contested_buffer(&mut self, proof: &Proof, words: &[u64], domain: Axes) -> Option<usize> {
        self.evaluate(proof, words, domain, Target::Host);
        proof.written.iter().find(|(_, indices)| !self.are_apart(indices, domain)).map(|(buffer, _)| *buffer)
    }

    /// The buffers of which each thread, or each tile, uses only slices that no other has.
    pub(crate) fn lent_apart(&mut self, proof: &Proof, words: &[u64], domain: Axes) -> Vec<usize> {
        self.evaluate(proof, words, domain, Target::Host);
        let is_apart =
            |buffer: &usize| proof.written.get(buffer).is_some_and(|indices| self.are_apart(indices, domain));
        proof.lent.iter().copied().filter(is_apart).collect()
    }

    /// The words that [`Self::lent_apart`] depends on.
    pub(crate) fn lent_words(&self, proof: &Proof) -> impl Iterator<Item = usize> {
        let is_needed = proof.lent.iter().any(|buffer| proof.written.contains_key(buffer));
        self.words.iter().filter(move |_| is_needed).map(|(word, _)| *word)
    }

    /// Whether two threads that use these indices never have them all in common.
    fn are_apart(&self, indices: &[usize], domain: Axes) -> bool {
        let told_apart = |axis| self.is_on && indices.iter().any(|index| self.estimates[*index].reveals(axis, domain));
        (0..MAX_RANK).all(|axis| domain[axis] <= 1 || told_apart(axis))
    }

    pub(crate) fn interior(&mut self, proof: &Proof, words: &[u64], domain: Axes) -> Range<usize> {
        if !self.is_on {
            return 0..0;
        }
        let width = domain[0];
        let widest = MAX_MARGIN.min(domain[0] / 4);
        let mut slides = |margin: &usize| {
            let estimates = &mut self.slide_estimates;
            let mut threads = indices(domain);
            threads[0] = Interval::new(*margin as i128, (width - margin) as i128 - 1);
            estimate_all(&proof.slide.nodes, estimates, words, threads, Target::Host);
            proof.slide.demands.iter().all(|demand| {
                let reached = estimates[demand.reached].range;
                let value = estimates[demand.value].range;
                let one_value = Interval::exactly(if demand.holds { 1 } else { value.low });
                reached.within(Interval::exactly(0)) || value.within(one_value)
            })
        };
        if !slides(&widest) {
            return 0..0;
        }
        // With no edge cases it saves only the scalar end of each row, which LLVM keeps for the bounds checks.
        if slides(&0) {
            return if domain[1..].iter().any(|side| *side > 1) { 0..width } else { 0..0 };
        }
        let margin = (0..).map(|power| 1 << power).take_while(|margin| *margin < widest).find(slides).unwrap_or(widest);
        margin..width - margin
    }

    fn evaluate(&mut self, proof: &Proof, words: &[u64], domain: Axes, target: Target) {
        let mut changed = self.last.replace((target, domain)) != Some((target, domain));
        for (word, last) in &mut self.words {
            changed |= std::mem::replace(last, words[*word]) != words[*word];
        }
        if changed {
            estimate_all(&proof.nodes, &mut self.estimates, words, indices(domain), target);
            self.concluded = None;
        }
    }
}

fn indices(domain: Axes) -> Indices {
    domain.map(|len| Interval::new(0, len as i128 - 1))
}

fn estimate_all(nodes: &[Node], estimates: &mut Vec<Estimate>, words: &[u64], threads: Indices, target: Target) {
    estimates.clear();
    for node in nodes {
        estimates.push(estimate(*node, estimates, words, &threads, target));
    }
}

fn estimate(node: Node, earlier: &[Estimate], words: &[u64], threads: &Indices, target: Target) -> Estimate {
    let range = |node: usize| earlier[node].range;
    match node {
        Node::Constant(value) => Interval::exactly(value).into(),
        Node::Word(word, scalar) => Interval::exactly(scalar.integer(words[word])).into(),
        Node::Thread(axis) => Estimate {
            range: threads[axis],
            steps: std::array::from_fn(|k| (k == axis).into()),
            rest: Interval::exactly(0),
        },
        Node::Any(scalar) => target.interval(scalar).into(),
        Node::Binary(op, a, b, scalar) => target.wrap(earlier[a].apply(op, earlier[b]), scalar),
        Node::Fits(op, a, b, scalar) => {
            let fits = range(a).apply(op, range(b)).within(Target::Device.interval(scalar));
            Interval::new(fits.into(), 1).into()
        }
        Node::Cast(a, scalar) => target.wrap(earlier[a], scalar),
        Node::Min(a, b) => range(a).corners(range(b), i128::min).into(),
        Node::Max(a, b) => range(a).corners(range(b), i128::max).into(),
        Node::SaturatingSub(a, b) => range(a).corners(range(b), |a, b| (a - b).max(0)).into(),
        Node::Either(a, b) => earlier[a].union(earlier[b]),
        Node::OrAny(a, scalar) if range(a).is_empty() => target.interval(scalar).into(),
        Node::OrAny(a, _) => earlier[a],
        Node::Given(a, op, b) => earlier[a].narrowed(range(a).given(op, range(b))),
    }
}

impl Target {
    fn interval(self, scalar: Scalar) -> Interval {
        let (low, high) = self.range(scalar);
        Interval::new(low, high)
    }

    /// An exact result, as its type holds it.
    fn wrap(self, exact: Estimate, scalar: Scalar) -> Estimate {
        let all = self.interval(scalar);
        let unfaulted = exact.range.intersection(all);
        match (self, scalar) {
            _ if exact.range.within(all) => exact,
            (Self::Device, Scalar::Usize | Scalar::Isize) if !unfaulted.is_empty() => unfaulted.into(),
            _ => all.into(),
        }
    }
}

impl Estimate {
    fn apply(self, op: BinaryOp, other: Self) -> Self {
        let range = self.range.apply(op, other.range);
        let steps =
            |step: &dyn Fn(usize) -> Option<i128>| Some([step(0)?, step(1)?, step(2)?, step(3)?, step(4)?, step(5)?]);
        let scaled = |by: i128, of: Self| {
            (steps(&|k| of.steps[k].checked_mul(by)), of.rest.apply(BinaryOp::Mul, Interval::exactly(by)))
        };
        let (steps, rest) = match (op, self.range.exact(), other.range.exact()) {
            (BinaryOp::Add, ..) => (steps(&|k| Some(self.steps[k] + other.steps[k])), self.rest.apply(op, other.rest)),
            (BinaryOp::Sub, ..) => (steps(&|k| Some(self.steps[k] - other.steps[k])), self.rest.apply(op, other.rest)),
            (BinaryOp::Mul, _, Some(by)) => scaled(by, self),
            (BinaryOp::Mul, Some(by), _) => scaled(by, other),
            (BinaryOp::Shl, _, Some(count @ 0..64)) => scaled(1 << count, self),
            _ => (None, range),
        };
        // Terms this large have no use, and the next operation could overflow on them.
        let modest = |term: &i128| term.unsigned_abs() < 1 << 48;
        match steps.filter(|steps| steps.iter().chain([&rest.low, &rest.high]).all(modest)) {
            Some(steps) => Self { range, steps, rest }.narrowed(range),
            None => range.into(),
        }
    }

    fn narrowed(self, range: Interval) -> Self {
        if self.steps == [0; MAX_RANK] { range.into() } else { Self { range, ..self } }
    }

    fn union(self, other: Self) -> Self {
        let range = self.range.union(other.range);
        match (self.range.is_empty(), other.range.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ if self.steps == other.steps => Self { range, steps: self.steps, rest: self.rest.union(other.rest) },
            _ => range.into(),
        }
    }

    /// Whether two threads with this value in common must have the same index on `axis`.
    ///
    /// They must if the steps are like the digits of a number: each outweighs all that is smaller.
    fn reveals(self, axis: usize, domain: Axes) -> bool {
        let mut terms: [_; MAX_RANK] = std::array::from_fn(|k| (self.steps[k].abs(), domain[k] as i128 - 1));
        terms.sort_unstable();
        let mut smaller = self.rest.high - self.rest.low;
        let mut varying = terms.into_iter().filter(|(step, last)| *step != 0 && *last > 0);
        let are_digits = varying.all(|(step, last)| {
            let outweighs = step > smaller;
            smaller += step * last;
            outweighs
        });
        self.range.is_empty() || self.steps[axis] != 0 && are_digits
    }
}

#[cfg(test)]
mod tests;
