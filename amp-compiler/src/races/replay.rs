//! Checks a scatter after it has run, with no memory for each element.
//!
//! If no thread reads what the kernel writes, it computes the same again. If each also stores a scalar at most once, there
//! was a race exactly if some thread's value is not the one that is there now. The *replay* finds such a thread, and notes
//! it in the shadow. Only then does the *accusation* run: it finds a thread that stored another value there, and faults.
//! What is there now may be neither's, since a device stores some scalars in parts.

use std::collections::BTreeSet;

use amp_syntax::tree::BinaryOp::{BitAnd, BitOr, Eq, Lt, Ne, Sub};
use amp_syntax::{AtomicOp, Scalar};

use super::report::{Access, Report};
use super::shadow::{self, Shadowing};
use super::sites::{Role, Site, Sites};
use super::{Method, Request};
use crate::ir::{
    Builder, Check, Expr, Memory, Message, Module, Op, Pointer, Root, ShadowWord, Statement, Target, Value, Wording,
};

/// Whether the kernel is such a scatter.
pub(super) fn suits(module: &Module, sites: &Sites, watched: &BTreeSet<usize>) -> bool {
    let is_stored_once = watched.iter().all(|&index| {
        let site = &sites.all[index];
        let is_other_field =
            |other: &Site| module.constant(site.offset).zip(module.constant(other.offset)).is_some_and(|(a, b)| a != b);
        let is_alone = sites.of(site.memory).all(|(other, it)| other == index || is_other_field(it));
        is_alone && !site.in_loop && !site.in_callee && !module[site.memory].element.holds_enum()
    });
    let reads_own = |statement: &Statement| match (statement, statement.pointer(module)) {
        (Statement::Atomic { .. }, _) => true,
        (Statement::Let(_), Some(&Pointer { root: Root::Buffer(memory), .. })) => module[memory].written,
        _ => false,
    };
    // A thread whose value differed for some other reason would take the note, and so hide a race.
    let may_differ = module.fast_math || module.closure_may_differ && module.target == Target::Host;
    is_stored_once && !may_differ && module.tile.is_none() && !module.statements().any(reads_own)
}

/// The replay or the accusation, as `request` says.
pub(super) fn replay(
    original: &Module,
    sites: &Sites,
    watched: &BTreeSet<usize>,
    request: &Request,
) -> Option<(Module, Shadowing)> {
    if !suits(original, sites, watched) {
        return None;
    }
    let mut module = original.clone();
    module.prints.clear();
    for buffer in &mut module.buffers {
        buffer.poisons |= std::mem::take(&mut buffer.written);
    }
    let (shadow, mut roles) = (shadow::add_to(&mut module), sites.roles());
    module.rewrite_statements(|out, statement| match (roles.next(out.module, &statement), statement) {
        (Role::Site(site), _) if watched.contains(&site) => {
            let store = Store { shadow, sites, site };
            if request.method == Method::Replay { store.compare(out) } else { store.accuse(out, request.ranks) }
        }
        (_, Statement::Print(..) | Statement::Store(Pointer { root: Root::Buffer(_), .. }, _)) => {}
        (_, statement) => out.block.push(statement),
    });
    Some((module, Shadowing::default()))
}

/// One of the kernel's stores. The note on it follows [`Shadowing::HAS_NOTE`]: the scalar, the value and the thread.
struct Store<'a> {
    shadow: Memory,
    sites: &'a Sites,
    site: usize,
}

impl Store<'_> {
    fn buffer(&self) -> usize {
        let Memory::Array(buffer) = self.sites.all[self.site].memory else { unreachable!("the kernel has no tiles") };
        buffer
    }

    /// The words that say which scalar it is, and those of its value.
    fn words(&self, out: &mut Builder) -> ([Value; 3], Vec<Value>) {
        let (site, first) = (&self.sites.all[self.site], out.shadow_word(ShadowWord::First(self.buffer())));
        let scalar =
            [out.binary(Sub, site.position, first), site.offset, out.integer(self.site as i128, Scalar::Usize)];
        (scalar.map(|part| out.cast(part, Scalar::U32)), out.words_of(site.value))
    }

    fn atomic(&self, out: &mut Builder, op: AtomicOp, word: usize, operand: Option<Value>) -> Value {
        let position = out.integer((Shadowing::HAS_NOTE + word) as i128, Scalar::Usize);
        out.atomic(op, (self.shadow, position), operand)
    }

    fn compare(&self, out: &mut Builder) {
        let site = &self.sites.all[self.site];
        let pointer = Pointer::to_scalar(site.memory, site.position, site.offset);
        let found = out.define(Expr::Load(pointer), out.module.scalar(site.value));
        let [found, stored] = [found, site.value].map(|value| out.words_of(value));
        let differs = differ(out, &found, &stored);
        out.when(differs, |out| {
            let floor = out.shadow_word(ShadowWord::Floor);
            let old = self.atomic(out, AtomicOp::Max, 0, Some(floor));
            let is_first = out.binary(Lt, old, floor);
            out.when(is_first, |out| {
                let (scalar, value) = self.words(out);
                for (word, part) in (1..).zip([&scalar[..], &value, &out.thread()].concat()) {
                    let part = out.cast(part, Scalar::U32);
                    self.atomic(out, AtomicOp::Store, word, Some(part));
                }
            });
        });
    }

    fn accuse(&self, out: &mut Builder, ranks: &[usize]) {
        let (site, (scalar, value), thread) = (&self.sites.all[self.site], self.words(out), out.thread());
        let words = 1..=scalar.len() + value.len() + thread.len();
        let note = Vec::from_iter(words.map(|word| self.atomic(out, AtomicOp::Load, word, None)));
        let (their_scalar, rest) = note.split_at(scalar.len());
        let (their_value, their_thread) = rest.split_at(value.len());

        let mut is_race = differ(out, their_value, &value);
        for (theirs, ours) in their_scalar.iter().zip(scalar) {
            let is_same = out.binary(Eq, *theirs, ours);
            is_race = out.binary(BitAnd, is_race, is_same);
        }
        let steps = (0..ranks[self.buffer()]).map(|axis| out.shadow_word(ShadowWord::Step(self.buffer(), axis)));
        let operands = [&scalar[..2], their_thread, &thread, &Vec::from_iter(steps)].concat();
        let wording = TwoStores(Report::new(out.module, self.sites, site, [site].into_iter()), thread.len());
        out.module.checks.push(Check { location: site.line, message: Message::worded(operands.len(), wording) });
        let condition = out.op(Op::Not, &[is_race], Scalar::Bool);
        out.block.push(Statement::Check { check: out.module.checks.len() - 1, condition, operands });
    }
}

fn differ(out: &mut Builder, these: &[Value], those: &[Value]) -> Value {
    these.iter().zip(those).fold(out.integer(0, Scalar::Bool), |any, (a, b)| {
        let differs = out.binary(Ne, *a, *b);
        out.binary(BitOr, any, differs)
    })
}

/// It holds the domain's rank. Its words are the position, the offset, the two threads, and the array's steps.
#[derive(Debug)]
struct TwoStores(Report, usize);

impl Wording for TwoStores {
    fn text(&self, words: &[usize]) -> String {
        let (threads, steps) = words[2..].split_at(2 * self.1);
        let accesses = [&threads[..self.1], &threads[self.1..]].map(|thread| Access::by(thread, true));
        self.0.text(words[0], words[1], steps, accesses, false)
    }
}
