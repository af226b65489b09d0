//! Proves that two threads never use one scalar, by stating that they do as linear constraints.
//!
//! For `if (x + y) % 2 == 0 { a[[y, x]] = a[[y, x + 1]] }`, the store in one thread and the load in another give
//! `x + y = 2p`, `x' + y' = 2q`, `y = y'` and `x = x' + 1`, which no integers satisfy. A value that is not linear is one
//! more unknown. Integers wrap as on the host, as they do on a device.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap, HashSet};

use amp_syntax::tree::BinaryOp;
use amp_syntax::{MAX_RANK, Scalar};

use super::lives::lives;
use super::sites::{Fact, Pair, Site, Sites};
use super::solver::{Row, System, combine};
use crate::analysis::Axes;
use crate::analysis::overwrites::is_own;
use crate::analysis::proof::implied;
use crate::ir::{Address, Expr, Memory, Module, Op, Pointer, Root, Value, Variable, eval};

/// How many of the facts before a site are used.
const MAX_FACTS: usize = 32;
/// How many operations back a value is followed.
const MAX_DEPTH: usize = 32;
/// How much work one prover may give the solver, as the sum of each system's rows times its unknowns. That takes some tens
/// of milliseconds, or ten times as long in a debug build. What is left is checked by other means.
const FUEL: usize = 200_000;
const MAX_UNKNOWNS: usize = 64;
/// No launch that ends has a longer axis.
const MAX_SIDE: i128 = 1 << 48;
/// A term with a larger coefficient has no use, and the solver could overflow on it.
const MAX_COEFFICIENT: u128 = 1 << 40;

pub(super) struct Prover<'a> {
    module: &'a Module,
    sites: &'a Sites,
    /// The words and the domain, unless the proof is for any launch.
    launch: Option<(&'a [u64], Axes)>,
    /// The first value and the step of each variable that only counts up.
    counters: HashMap<Variable, [Value; 2]>,
    fuel: Cell<usize>,
}

impl<'a> Prover<'a> {
    pub fn new(module: &'a Module, sites: &'a Sites, launch: Option<(&'a [u64], Axes)>) -> Self {
        let counters = lives(module).into_iter().filter_map(|(variable, life)| {
            let (Some(_), &[Some(first), Some(next)]) = (life.depth(), &life.stored[..]) else { return None };
            let Expr::Op(Op::Binary(BinaryOp::Add), operands) = &module[next].expr else { return None };
            let counts =
                module[operands[0]].expr == Expr::Load(variable.into()) && module.scalar(next) == Scalar::Usize;
            counts.then_some((variable, [first, operands[1]]))
        });
        Self { module, sites, launch, counters: counters.collect(), fuel: Cell::new(FUEL) }
    }

    /// Whether `system` has no solution in which `row` is at least 0.
    fn refutes(&self, system: &System, row: Option<Row>) -> bool {
        let width = system.natural.iter().map(Vec::len).max().unwrap_or(1);
        self.fuel.set(self.fuel.get().saturating_sub(width * (system.natural.len() + system.zero.len())));
        self.fuel.get() > 0
            && System { zero: system.zero.clone(), natural: system.natural.iter().cloned().chain(row).collect() }
                .refute()
    }

    /// Whether both sites use the element at the thread's own index, which needs no solver.
    pub fn are_own(&self, pair: Pair) -> bool {
        pair.sites.iter().all(|site| is_own(self.module, self.sites.all[*site].position))
    }

    pub fn never_meet(&self, Pair { sites: [first, second], are_concurrent }: Pair) -> bool {
        if self.fuel.get() == 0 {
            return false;
        }
        let (module, sites) = (self.module, [first, second].map(|site| &self.sites.all[site]));
        // In one layout, elements are equal only if each index is.
        let by_axes = !module[sites[0].memory].is_reshaped && sites.iter().all(|site| self.address(site).is_some());
        let mut builder =
            Constraints { prover: self, system: System::default(), unknowns: 0, known: HashMap::new(), thread: 0 };
        let [ours, theirs] = [0, 1].map(|thread| builder.access(thread, sites[thread], by_axes));
        let mut system = builder.system;
        system.zero.extend(ours.scalar.iter().zip(&theirs.scalar).filter_map(|(a, b)| combine(1, a, -1, b)));

        // Threads differ in their tile, or else in their place in it. Untiled, each is a tile of its own.
        let mut differ = |a: &Row, b: &Row, matters: bool| {
            let signs = if first == second { &[1][..] } else { &[1, -1] };
            let difference = combine(1, a, -1, b).expect("indices are small");
            let is_refuted = |sign: &i128| self.refutes(&system, combine(*sign, &difference, -1, &[1]));
            let may_differ = matters && !signs.iter().all(is_refuted);
            system.zero.push(difference);
            may_differ
        };
        let is_array = matches!(sites[0].memory, Memory::Array(_));
        !(ours.tile.iter().zip(&theirs.tile).any(|(a, b)| differ(a, b, is_array))
            || ours.local.iter().zip(&theirs.local).any(|(a, b)| differ(a, b, are_concurrent)))
    }

    /// The words that a proof about these sites may read.
    pub fn words(&self, sites: &BTreeSet<usize>) -> Vec<usize> {
        let mut pending = Vec::new();
        for site in sites.iter().map(|site| &self.sites.all[*site]) {
            pending.extend([site.position, site.offset]);
            pending.extend(self.facts(site, false).into_iter().flat_map(|fact| match fact {
                Fact::Branch(condition, _) | Fact::Checked(condition) => [condition; 2],
                Fact::Counts(range) => [range.start, range.end],
            }));
        }
        let (mut seen, mut words) = (HashSet::new(), BTreeSet::new());
        while let Some(value) = pending.pop() {
            match &self.module[value].expr {
                _ if !seen.insert(value) || self.module.scalar(value).is_float() => {}
                Expr::Word(word) => _ = words.insert(*word),
                Expr::Load(Pointer { root: Root::Variable(variable), .. }) => {
                    pending.extend(self.counters.get(variable).into_iter().flatten());
                }
                Expr::Op(_, operands) => pending.extend(operands),
                _ => {}
            }
        }
        words.into_iter().collect()
    }

    fn address(&self, site: &Site) -> Option<Address<'a>> {
        if let Expr::Op(Op::Element(_), operands) = &self.module[site.position].expr {
            Some(Address::of(operands))
        } else {
            None
        }
    }

    /// The earliest first. Checks matter only where they keep the terms of a sum from running into each other,
    /// as for an index into a slice.
    fn facts(&self, site: &Site, by_axes: bool) -> Vec<Fact> {
        let needs_checks =
            !by_axes || self.module[site.memory].is_sliced || self.module.constant(site.offset).is_none();
        let is_useful = |fact: &Fact| match *fact {
            Fact::Checked(condition) => {
                needs_checks && !matches!(self.module[condition].expr, Expr::Op(Op::Fits(_), _))
            }
            _ => true,
        };
        let mut facts = Vec::from_iter(self.sites.facts(site).filter(is_useful));
        // Those that the other kind of proof would use are among these, so one list of words serves both.
        facts.retain({
            let mut counts = [0, 0];
            move |fact| {
                let count = &mut counts[usize::from(matches!(fact, Fact::Checked(_)))];
                *count += 1;
                *count <= MAX_FACTS / 2
            }
        });
        facts.reverse();
        facts
    }
}

/// A linear sum of unknowns, and its least and greatest values.
#[derive(Clone)]
struct Term {
    row: Row,
    low: i128,
    high: i128,
}

impl Term {
    fn exactly(value: i128) -> Self {
        Self { row: vec![value], low: value, high: value }
    }

    fn exact(&self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether its bits all lie below those of the other.
    fn fits_below(&self, other: &Self) -> bool {
        self.low >= 0
            && other.row.iter().all(|it| it % (self.high.unsigned_abs() + 1).next_power_of_two().cast_signed() == 0)
    }

    /// `self + factor * other`
    fn plus(&self, factor: i128, other: &Self) -> Option<Self> {
        let [a, b] = [other.low.checked_mul(factor)?, other.high.checked_mul(factor)?];
        let row = combine(1, &self.row, factor, &other.row)?;
        let (low, high) = (self.low.checked_add(a.min(b))?, self.high.checked_add(a.max(b))?);
        row[1..].iter().all(|it| it.unsigned_abs() < MAX_COEFFICIENT).then_some(Self { row, low, high })
    }
}

/// One thread's use of a scalar.
struct Access {
    tile: Vec<Row>,
    local: Vec<Row>,
    /// What is equal if another uses the same scalar.
    scalar: Vec<Row>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Value(usize, Value),
    Given(usize, Expr),
    /// Both threads see the same.
    Word(usize),
    Quotient(Row, i128),
}

struct Constraints<'a> {
    prover: &'a Prover<'a>,
    system: System,
    unknowns: usize,
    known: HashMap<Key, Term>,
    /// Which of the two threads is being described.
    thread: usize,
}

impl Constraints<'_> {
    fn access(&mut self, thread: usize, site: &Site, by_axes: bool) -> Access {
        let (prover, module) = (self.prover, self.prover.module);
        self.thread = thread;
        let tile = (0..module.rank).map(|axis| self.given(Expr::Tile(axis)).row).collect();
        let local = (0..module.tile.map_or(0, |_| module.rank)).map(|axis| self.given(Expr::Local(axis)).row).collect();
        prover.facts(site, by_axes).into_iter().for_each(|fact| self.assume(fact));
        let indices =
            prover.address(site).filter(|_| by_axes).map_or(std::slice::from_ref(&site.position), |it| it.indices);
        // A pair of constant offsets stands for several fields, and they are equal anyway.
        let scalar = [site.offset].iter().chain(indices).map_while(|value| Some(self.term(*value, 0)?.row)).collect();
        Access { tile, local, scalar }
    }

    fn assume(&mut self, fact: Fact) {
        let (condition, holds) = match fact {
            Fact::Branch(condition, holds) => (condition, holds),
            Fact::Checked(condition) => (condition, true),
            Fact::Counts(range) => {
                let (Some(start), Some(end)) = (self.term(range.start, 0), self.term(range.end, 0)) else { return };
                let Some(counter) = self.unknown(start.low, end.high) else { return };
                self.compare(&start, BinaryOp::Le, &counter);
                self.compare(&counter, if range.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, &end);
                return drop(self.known.insert(Key::Value(self.thread, range.counter), counter));
            }
        };
        if let Expr::Word(_) = self.prover.module[condition].expr
            && let Some(flag) = self.term(condition, 0)
        {
            self.compare(&flag, BinaryOp::Eq, &Term::exactly(holds.into()));
        }
        for (op, a, b) in implied(self.prover.module, condition, holds) {
            if let (Op::Binary(op), Some(a), Some(b)) = (op, self.term(a, 0), self.term(b, 0)) {
                self.compare(&a, op, &b);
            }
        }
    }

    fn compare(&mut self, a: &Term, op: BinaryOp, b: &Term) {
        let Some(difference) = a.plus(-1, b) else { return };
        let (sign, least) = match op {
            BinaryOp::Eq => return self.system.zero.push(difference.row),
            BinaryOp::Gt => (1, 1),
            BinaryOp::Ge => (1, 0),
            BinaryOp::Lt => (-1, 1),
            BinaryOp::Le => (-1, 0),
            _ if difference.low == 0 => (1, 1),
            _ if difference.high == 0 => (-1, 1),
            _ => return,
        };
        self.system.natural.extend(combine(sign, &difference.row, -least, &[1]));
    }

    fn unknown(&mut self, low: i128, high: i128) -> Option<Term> {
        (self.unknowns < MAX_UNKNOWNS).then(|| self.new_unknown(low, high))
    }

    fn new_unknown(&mut self, low: i128, high: i128) -> Term {
        if low == high {
            return Term::exactly(low);
        }
        self.unknowns += 1;
        let row = Vec::from_iter((0..=self.unknowns).map(|at| (at == self.unknowns).into()));
        self.system.natural.extend([combine(1, &row, -low, &[1]), combine(-1, &row, high, &[1])].into_iter().flatten());
        Term { row, low, high }
    }

    fn any(&mut self, scalar: Scalar) -> Option<Term> {
        self.unknown(scalar.range().0, scalar.range().1)
    }

    fn remember(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Option<Term>) -> Option<Term> {
        if let Some(known) = self.known.get(&key) {
            return Some(known.clone());
        }
        make(self).inspect(|term| _ = self.known.insert(key, term.clone()))
    }

    /// One of the thread's indices.
    fn given(&mut self, expr: Expr) -> Term {
        let Prover { module, launch, .. } = self.prover;
        let [x, y, z] = module.tile.unwrap_or([1; 3]).map(|side| side as i128);
        let sides: [_; MAX_RANK] = [x, y, z, 1, 1, 1];
        let term = self.remember(Key::Given(self.thread, expr.clone()), |this| match expr {
            Expr::Tile(axis) => Some(this.new_unknown(0, launch.map_or(MAX_SIDE, |(_, axes)| axes[axis] as i128) - 1)),
            Expr::Local(axis) => Some(this.new_unknown(0, sides[axis] - 1)),
            Expr::Thread(axis) => this.given(Expr::Local(axis)).plus(sides[axis], &this.given(Expr::Tile(axis))),
            _ => this
                .given(Expr::Local(0))
                .plus(x, &this.given(Expr::Local(1)))?
                .plus(x * y, &this.given(Expr::Local(2))),
        });
        term.expect("a tile is small")
    }

    /// `None` for a float, or if there are too many unknowns.
    fn term(&mut self, value: Value, depth: usize) -> Option<Term> {
        let Prover { module, launch, counters, .. } = self.prover;
        let scalar = module.scalar(value);
        if scalar.is_float() || !module[value].ty.lengths.is_empty() {
            return None;
        }
        match (&module[value].expr, launch) {
            (Expr::Constant(bits), _) => Some(Term::exactly(scalar.integer(*bits))),
            (Expr::Word(word), Some((words, _))) => Some(Term::exactly(scalar.integer(words[*word]))),
            (Expr::Word(word), None) => self.remember(Key::Word(*word), |this| this.any(scalar)),
            (expr @ (Expr::Thread(_) | Expr::Tile(_) | Expr::Local(_) | Expr::FlatLocal), _) => {
                Some(self.given(expr.clone()))
            }
            (expr, _) => self.remember(Key::Value(self.thread, value), |this| {
                let linear = match expr {
                    _ if depth == MAX_DEPTH => None,
                    Expr::Op(op, operands) => this.operation(*op, operands, scalar, depth + 1),
                    Expr::Load(Pointer { root: Root::Variable(variable), .. }) => {
                        counters.get(variable).and_then(|counter| this.counter(*counter, depth + 1))
                    }
                    _ => None,
                };
                linear.or_else(|| this.any(scalar))
            }),
        }
    }

    /// With so small a start and a step, it would take billions of trips to wrap.
    fn counter(&mut self, [first, step]: [Value; 2], depth: usize) -> Option<Term> {
        let step = self.term(step, depth)?.exact().filter(|step| (1..1 << 32).contains(step))?;
        let first = self.term(first, depth).filter(|first| first.high < 1 << 62)?;
        first.plus(step, &self.unknown(0, (1 << 63) / step)?)
    }

    fn operation(&mut self, op: Op, operands: &[Value], result: Scalar, depth: usize) -> Option<Term> {
        use BinaryOp::{Add, BitAnd, BitOr, Div, Ge, Le, Mul, Rem, Shl, Shr, Sub};
        let module = self.prover.module;
        if let Op::Element(_) = op {
            let address = Address::of(operands);
            let mut position = self.term(address.indices[0], depth)?;
            for (side, index) in address.steps() {
                position = self.term(index, depth)?.plus(self.term(side, depth)?.exact()?, &position)?;
            }
            return position.plus(1, &self.term(address.base, depth)?);
        }
        let terms = operands.iter().map(|operand| self.term(*operand, depth)).collect::<Option<Vec<_>>>()?;
        let (a, b) = (&terms[0], &terms[terms.len() - 1]);
        let zero = Term::exactly(0);
        let exact = match (op, a.exact(), b.exact()) {
            // A device's check says nothing of the host.
            (Op::Fits(_), ..) => return None,
            (_, Some(a), Some(b)) => {
                let scalars = [module.scalar(operands[0]), module.scalar(operands[terms.len() - 1]), result];
                Term::exactly(result.integer(eval::apply(op, [scalars[0].wrap(a), scalars[1].wrap(b), 0], scalars)))
            }
            (Op::Cast, ..) => a.clone(),
            (Op::Neg, ..) => zero.plus(-1, a)?,
            (Op::Binary(Add), ..) => a.plus(1, b)?,
            (Op::Binary(Sub), ..) => a.plus(-1, b)?,
            (Op::Binary(Mul), _, Some(factor)) => zero.plus(factor, a)?,
            (Op::Binary(Mul), Some(factor), _) => zero.plus(factor, b)?,
            (Op::Binary(Shl), _, Some(count @ 0..64)) => zero.plus(1 << count, a)?,
            (Op::Binary(Shr), _, Some(count @ 0..64)) => self.divide(a, 1 << count)?.0,
            (Op::Binary(Div), _, Some(by @ 1..)) if a.low >= 0 => self.divide(a, by)?.0,
            (Op::Binary(Rem), _, Some(by @ 1..)) if a.low >= 0 => self.divide(a, by)?.1,
            (Op::Binary(BitAnd), _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => self.divide(a, mask + 1)?.1,
            (Op::AndNot, _, Some(mask @ 0..)) if (mask + 1).count_ones() == 1 => {
                zero.plus(mask + 1, &self.divide(a, mask + 1)?.0)?
            }
            (Op::Binary(BitOr), ..) if a.fits_below(b) || b.fits_below(a) => a.plus(1, b)?,
            (Op::Min | Op::Max | Op::SaturatingSub, ..) => {
                let [a, b] = if op == Op::SaturatingSub { [a.plus(-1, b)?, zero] } else { [a.clone(), b.clone()] };
                let (order, pick): (_, fn(i128, i128) -> i128) =
                    if op == Op::Min { (Le, i128::min) } else { (Ge, i128::max) };
                let picked = self.unknown(pick(a.low, b.low), pick(a.high, b.high))?;
                [a, b].iter().for_each(|operand| self.compare(&picked, order, operand));
                picked
            }
            _ => return None,
        };
        self.unwrapped(exact, result)
    }

    /// The quotient, rounded down, and the remainder.
    fn divide(&mut self, a: &Term, by: i128) -> Option<(Term, Term)> {
        let key = Key::Quotient(a.row.clone(), by);
        let quotient = self.remember(key, |this| this.unknown(a.low.div_euclid(by), a.high.div_euclid(by)))?;
        let remainder = a.plus(-by, &quotient)?;
        self.compare(&remainder, BinaryOp::Ge, &Term::exactly(0));
        self.compare(&remainder, BinaryOp::Lt, &Term::exactly(by));
        Some((quotient, Term { low: remainder.low.max(0), high: remainder.high.min(by - 1), ..remainder }))
    }

    /// The term, if what is known so far keeps it within its type.
    fn unwrapped(&self, term: Term, scalar: Scalar) -> Option<Term> {
        let (low, high) = scalar.range();
        let never =
            |sign: i128, bound: i128| self.prover.refutes(&self.system, combine(sign, &term.row, -sign * bound, &[1]));
        let fits = (term.low >= low || never(-1, low - 1)) && (term.high <= high || never(1, high + 1));
        fits.then(|| Term { low: term.low.max(low), high: term.high.min(high), ..term })
    }
}
