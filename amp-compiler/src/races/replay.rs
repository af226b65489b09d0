//! Checks a scatter after it has run, with no memory for each element.
//!
//! If no thread reads what the kernel writes, it computes the same again. If each also stores a scalar at most once, there
//! was a race exactly if some thread's value is not the one that is there now. The *replay* finds such a thread, and notes
//! it in the shadow. Only then does the *accusation* run: it finds a thread that stored another value there, and faults.
//! What is there now may be neither's, since a device stores some scalars in parts.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::tree::BinaryOp::{BitAnd, BitOr, Eq, Le, Lt, Ne, Sub};
use amp_syntax::{AtomicOp, Scalar};

use super::report::{Access, Report};
use super::shadow::{self, Shadowing};
use super::sites::{Role, Sites};
use super::{Method, Request};
use crate::ir::{
    Builder, Check, Expr, Memory, Message, Module, Op, Pointer, Root, ShadowWord, Statement, Value, Wording,
};

/// Whether the kernel is such a scatter.
pub(super) fn suits(module: &Module, sites: &Sites, watched: &BTreeSet<usize>) -> bool {
    let mut fields = HashSet::new();
    let is_stored_once = watched.iter().map(|site| &sites.all[*site]).all(|site| {
        let field = module.constant(site.offset);
        let is_alone = fields.insert((site.memory, field)) && (field.is_some() || sites.of(site.memory).count() == 1);
        is_alone && !site.in_loop && !site.in_callee && !module[site.memory].element.holds_enum()
    });
    let reads_own = |statement: &Statement| match (statement, statement.pointer(module)) {
        (Statement::Atomic { .. }, _) => true,
        (Statement::Let(_), Some(&Pointer { root: Root::Buffer(memory), .. })) => module[memory].written,
        _ => false,
    };
    // With `fast_math`, two shaders may round differently.
    is_stored_once && !module.fast_math && module.tile.is_none() && !module.statements().any(reads_own)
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
        let halves = out.module.target.bits(out.module.scalar(site.value)).div_ceil(32);
        (
            scalar.map(|part| out.cast(part, Scalar::U32)),
            (0..halves).map(|half| out.word_of(site.value, half)).collect(),
        )
    }

    fn atomic(&self, out: &mut Builder, op: AtomicOp, word: usize, operand: Option<Value>) -> Value {
        let position = out.integer((Shadowing::HAS_NOTE + word) as i128, Scalar::Usize);
        out.atomic(op, (self.shadow, position), operand)
    }

    fn compare(&self, out: &mut Builder) {
        let site = &self.sites.all[self.site];
        let pointer = Pointer::to_scalar(site.memory, site.position, site.offset);
        let found = out.define(Expr::Load(pointer), out.module.scalar(site.value));
        let differs = differ(out, found, site.value);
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

        let mut is_race = match (their_value, out.module.scalar(site.value)) {
            (&[low, high], ty) => {
                let theirs = out.join([low, high], ty);
                differ(out, theirs, site.value)
            }
            (word, Scalar::F32) => {
                let theirs = out.op(Op::FromBits, word, Scalar::F32);
                differ(out, theirs, site.value)
            }
            (word, _) => differ(out, word[0], value[0]),
        };
        for (theirs, ours) in their_scalar.iter().zip(scalar) {
            let is_same = out.binary(Eq, *theirs, ours);
            is_race = out.binary(BitAnd, is_race, is_same);
        }
        let steps = (0..ranks[self.buffer()]).map(|axis| out.shadow_word(ShadowWord::Step(self.buffer(), axis)));
        let operands = [&scalar[..1], their_thread, &thread, &Vec::from_iter(steps)].concat();
        let wording = TwoStores(Report::new(out.module, self.sites, site, [site].into_iter()), thread.len());
        out.module.checks.push(Check { location: site.line, message: Message::worded(operands.len(), wording) });
        let condition = out.op(Op::Not, &[is_race], Scalar::Bool);
        out.block.push(Statement::Check { check: out.module.checks.len() - 1, condition, operands });
    }
}

/// Whether two scalars have different bits. Two NaNs don't count, since one computation may give either.
fn differ(out: &mut Builder, a: Value, b: Value) -> Value {
    let bits = match out.module.scalar(a) {
        Scalar::F32 => Scalar::U32,
        Scalar::F64 => Scalar::U64,
        _ => return out.binary(Ne, a, b),
    };
    let infinity = if bits == Scalar::U32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
    let [a, b] = [a, b].map(|float| out.op(Op::ToBits, &[float], bits));
    let [a_is_number, b_is_number] = [a, b].map(|it| {
        let size = out.with_constant(BitAnd, it, bits.range().1 >> 1);
        out.with_constant(Le, size, infinity.into())
    });
    let (has_number, differ) = (out.binary(BitOr, a_is_number, b_is_number), out.binary(Ne, a, b));
    out.binary(BitAnd, has_number, differ)
}

/// It holds the domain's rank. Its words are the position, the two threads, and the array's steps.
#[derive(Debug)]
struct TwoStores(Report, usize);

impl Wording for TwoStores {
    fn text(&self, words: &[usize]) -> String {
        let (threads, steps) = words[1..].split_at(2 * self.1);
        let accesses = [&threads[..self.1], &threads[self.1..]].map(|thread| Access::by(thread, true));
        self.0.text(words[0], 0, steps, accesses, false)
    }
}
