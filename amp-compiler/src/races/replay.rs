//! Checks a scatter after it has run, with no memory for each element.
//!
//! If no thread reads what the kernel writes, it computes the same again. If each also stores a scalar at most once, there
//! was a race exactly if some thread's value is not the one that is there now. The first round finds such a thread, and
//! notes it in the shadow. Only then has the second anything to do: it finds a thread that stored another value
//! there, and faults. What is there now may be neither's, since a device stores some scalars in parts.

use std::collections::{BTreeSet, HashSet};

use amp_syntax::tree::BinaryOp::{BitAnd, BitOr, Eq, Ge, Le, Lt, Ne, Sub};
use amp_syntax::{AtomicOp, Scalar};

use super::Request;
use super::report::{Access, Report};
use super::shadow::{self, Shadowing};
use super::sites::{Role, Sites};
use crate::ir::{Builder, Check, Expr, Memory, Message, Module, Op, Pointer, ShadowWord, Statement, Value, Wording};

/// `None` unless the kernel is such a scatter.
pub(super) fn replay(
    original: &Module,
    sites: &Sites,
    watched: &BTreeSet<usize>,
    request: &Request,
) -> Option<(Module, Shadowing)> {
    let mut fields = HashSet::new();
    let is_stored_once = watched.iter().map(|site| &sites.all[*site]).all(|site| {
        let field = original.constant(site.offset);
        let is_alone = fields.insert((site.memory, field)) && (field.is_some() || sites.of(site.memory).count() == 1);
        is_alone && !site.in_loop && !site.in_callee && !original[site.memory].element.holds_enum()
    });
    // With `fast_math`, two shaders may round differently.
    let is_repeatable = !original.fast_math && original.tile.is_none() && sites.all.iter().all(|site| site.writes);
    if !is_stored_once || !is_repeatable || original.buffers.iter().any(|buffer| buffer.is_atomic()) {
        return None;
    }
    let mut module = original.clone();
    module.prints.clear();
    for buffer in &mut module.buffers {
        buffer.poisons |= std::mem::take(&mut buffer.written);
    }
    let (shadow, mut roles) = (shadow::add_to(&mut module), sites.roles());
    module.rewrite_statements(|out, statement| match (roles.next(out.module, &statement), statement) {
        (Role::Site(site), _) if watched.contains(&site) => compare(out, shadow, sites, site, request),
        (Role::Site(_), _) | (_, Statement::Print(..)) => {}
        (_, statement) => out.block.push(statement),
    });

    let mut body = Vec::new();
    let mut work = std::mem::take(&mut module.kernel_mut().body);
    let out = &mut Builder { module: &mut module, block: &mut body };
    let (has_work, is_first) = (out.variable("has_work", Scalar::Bool), is_first_round(out));
    out.store(has_work, is_first);
    let is_second = out.op(Op::Not, &[is_first], Scalar::Bool);
    out.when(is_second, |out| {
        let (first, floor) = (out.integer(0, Scalar::Usize), out.shadow_word(ShadowWord::Floor));
        let claim = out.atomic(AtomicOp::Load, (shadow, first), None);
        let is_noted = out.binary(Ge, claim, floor);
        out.store(has_work, is_noted);
    });
    let has_work = out.load(has_work);
    out.when(has_work, |out| out.block.append(&mut work));
    module.kernel_mut().body = body;
    Some((module, Shadowing::default()))
}

fn is_first_round(out: &mut Builder) -> Value {
    let round = out.shadow_word(ShadowWord::Round);
    out.with_constant(Eq, round, 0)
}

/// What stands for a store. The shadow's first word is a claim, and the note follows: the scalar, its value, and the thread.
fn compare(out: &mut Builder, shadow: Memory, sites: &Sites, index: usize, request: &Request) {
    let site = &sites.all[index];
    let Memory::Array(buffer) = site.memory else { unreachable!("the kernel has no tiles") };
    let (ty, halves) =
        (out.module.scalar(site.value), if out.module.target.bits(out.module.scalar(site.value)) > 32 { 2 } else { 1 });
    let scalar = |out: &mut Builder| {
        let first = out.shadow_word(ShadowWord::First(buffer));
        let parts = [out.binary(Sub, site.position, first), site.offset, out.integer(index as i128, Scalar::Usize)];
        parts.map(|part| out.cast(part, Scalar::U32))
    };
    let at = |out: &mut Builder, word: usize| (shadow, out.integer(word as i128, Scalar::Usize));

    let is_first = is_first_round(out);
    let first = out.nested(|out| {
        let found = out.define(Expr::Load(Pointer::to_scalar(site.memory, site.position, site.offset)), ty);
        let differs = differ(out, found, site.value);
        out.when(differs, |out| {
            let (claim, floor) = (at(out, 0), out.shadow_word(ShadowWord::Floor));
            let old = out.atomic(AtomicOp::Max, claim, Some(floor));
            let is_ours = out.binary(Lt, old, floor);
            out.when(is_ours, |out| {
                let value = Vec::from_iter((0..halves).map(|half| out.word_of(site.value, half)));
                for (word, value) in (1..).zip([&scalar(out)[..], &value, &out.thread()].concat()) {
                    let (place, value) = (at(out, word), out.cast(value, Scalar::U32));
                    out.atomic(AtomicOp::Store, place, Some(value));
                }
            });
        });
    });
    let second = out.nested(|out| {
        let (scalar, thread) = (scalar(out), out.thread());
        let mut noted = Vec::from_iter((1..=scalar.len() + halves + thread.len()).map(|word| {
            let place = at(out, word);
            out.atomic(AtomicOp::Load, place, None)
        }));
        let value = match Vec::from_iter(noted.drain(scalar.len()..scalar.len() + halves))[..] {
            [low, high] => out.join([low, high], ty),
            ref word => out.op(
                if ty == Scalar::F32 { Op::FromBits } else { Op::Cast },
                word,
                if ty == Scalar::Bool { Scalar::U32 } else { ty },
            ),
        };
        let own = out.cast(site.value, out.module.scalar(value));
        let mut is_race = differ(out, value, own);
        for (noted, own) in noted.drain(..scalar.len()).zip(scalar) {
            let is_same = out.binary(Eq, noted, own);
            is_race = out.binary(BitAnd, is_race, is_same);
        }
        let steps =
            Vec::from_iter((0..request.ranks[buffer]).map(|axis| out.shadow_word(ShadowWord::Step(buffer, axis))));
        let operands = [&scalar[..1], &noted, &thread, &steps].concat();
        let wording = TwoStores(Report::new(out.module, sites, site, [site].into_iter()), thread.len());
        out.module.checks.push(Check { location: site.line, message: Message::worded(operands.len(), wording) });
        let condition = out.op(Op::Not, &[is_race], Scalar::Bool);
        out.block.push(Statement::Check { check: out.module.checks.len() - 1, condition, operands });
    });
    out.block.push(Statement::If(is_first, first, second));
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
