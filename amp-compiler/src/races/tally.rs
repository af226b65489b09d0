//! Shows that a large scatter has no index twice, with only stores at random addresses. A load there takes longer.
//!
//! Each thread stores one element, and writes the floor in the shadow's word for it. A *sweep* then counts the words that
//! were missed. If fewer were written than there are threads, a [replay](super::replay) looks for a race.

use std::collections::BTreeSet;

use amp_syntax::tree::BinaryOp::{Add, BitAnd, Eq, Mul, Ne, Sub};
use amp_syntax::{AtomicOp, Scalar};

use super::shadow::{self, NOTES, Shadowing};
use super::sites::{Role, Sites};
use crate::ir::{Builder, Expr, Function, Label, Memory, Module, Pointer, Range, ShadowWord, Statement, Target, Value};

/// A row of a sweep's threads reads so many words. The last row's extra words count as missed.
const BLOCK: usize = 4096;

/// How many threads are in a row. A gang on the CPU then runs straight through memory.
fn row(target: Target) -> usize {
    if target == Target::Host { 8 } else { 64 }
}

impl Shadowing {
    /// The extent of the domain that sweeps so many words.
    pub fn sweep_extent(target: Target, words: usize) -> [usize; 2] {
        [words.div_ceil(BLOCK), row(target)]
    }
}

/// The array and the position, if every thread stores just one element that is watched.
fn sole_element(module: &Module, sites: &Sites, watched: &BTreeSet<usize>) -> Option<(usize, Value)> {
    let first = &sites.all[*watched.first()?];
    let Memory::Array(buffer) = first.memory else { return None };
    let is_stored =
        |it: &Statement| matches!(it, Statement::Store(pointer, _) if pointer.indices.first() == Some(&first.position));
    let is_sole = watched.iter().all(|site| sites.all[*site].position == first.position);
    (is_sole && module.kernel().body.iter().any(is_stored)).then_some((buffer, first.position))
}

fn word(out: &mut Builder, shadow: Memory, index: Value, first: usize) -> Pointer {
    Pointer::to_scalar(shadow, out.with_constant(Add, index, first as i128), out.integer(0, Scalar::Usize))
}

/// The kernel, which also marks its elements. `None` unless a replay suits it and each thread stores one.
pub(super) fn tally(original: &Module, sites: &Sites, watched: &BTreeSet<usize>) -> Option<(Module, Shadowing)> {
    let (buffer, position) =
        sole_element(original, sites, watched).filter(|_| super::replay::suits(original, sites, watched))?;
    let mut module = original.clone();
    let (shadow, mut roles) = (shadow::add_to(&mut module), sites.roles());
    (module[shadow].read, module[shadow].atomics) = (false, Vec::new());
    module.rewrite_statements(|out, statement| {
        let role = roles.next(out.module, &statement);
        out.block.push(statement);
        if matches!(role, Role::Site(site) if watched.first() == Some(&site)) {
            let (first, floor) = (out.shadow_word(ShadowWord::First(buffer)), out.shadow_word(ShadowWord::Floor));
            let index = out.binary(Sub, position, first);
            let mark = word(out, shadow, index, NOTES);
            out.block.push(Statement::Store(mark, floor));
        }
    });

    // One thread starts the count so that it reaches the floor if more words are missed than `len - threads`.
    let mut body = std::mem::take(&mut module.kernel_mut().body);
    let out = &mut Builder { module: &mut module, block: &mut body };
    let (mut is_first, mut threads) = (out.integer(1, Scalar::Bool), out.integer(1, Scalar::Usize));
    for (axis, index) in out.thread().into_iter().enumerate() {
        let (is_zero, side) = (out.with_constant(Eq, index, 0), out.side(axis));
        (is_first, threads) = (out.binary(BitAnd, is_first, is_zero), out.binary(Mul, threads, side));
    }
    out.when(is_first, |out| {
        let [floor, len] = [ShadowWord::Floor, ShadowWord::Len(buffer)].map(|word| out.shadow_word(word));
        let [threads, len] = [threads, len].map(|it| out.cast(it, Scalar::U32));
        let len = out.with_constant(Add, len, BLOCK as i128 - 1);
        let len = out.with_constant(BitAnd, len, -(BLOCK as i128));
        let (raised, len) = (out.binary(Add, floor, threads), out.with_constant(Add, len, 1));
        let (start, zero) = (out.binary(Sub, raised, len), out.integer(0, Scalar::Usize));
        let count = word(out, shadow, zero, Shadowing::HAS_REPEATS);
        out.block.push(Statement::Store(count, start));
    });
    module.kernel_mut().body = body;
    Some((module, Shadowing { strides: vec![(buffer, 1)], padding: BLOCK, ..Shadowing::default() }))
}

/// What counts the words that the tally has missed.
pub(super) fn sweep(original: &Module) -> (Module, Shadowing) {
    let mut module = Module { rank: 2, ..shadow::without_effects(original) };
    let [run, trips] = [row(module.target), BLOCK / row(module.target)].map(|it| it as i128);
    let shadow = shadow::add_to(&mut module);
    module[shadow].atomics.push(AtomicOp::Add);
    let mut body = Vec::new();
    let out = &mut Builder { module: &mut module, block: &mut body };
    let (thread, missed, zero) = (out.thread(), out.variable("missed", Scalar::U32), out.integer(0, Scalar::U32));
    out.store(missed, zero);
    let block = out.with_constant(Mul, thread[1], run * trips);
    let start = out.binary(Add, block, thread[0]);

    let [first, end] = [0, trips].map(|bound| out.integer(bound, Scalar::Usize));
    let range = Range { counter: out.module.add(Expr::Bound, Scalar::Usize), start: first, end, inclusive: false };
    let trip = out.nested(|out| {
        let step = out.with_constant(Mul, range.counter, run);
        let index = out.binary(Add, start, step);
        let (mark, floor) = (word(out, shadow, index, NOTES), out.shadow_word(ShadowWord::Floor));
        let mark = out.define(Expr::Load(mark), Scalar::U32);
        let is_missed = out.binary(Ne, mark, floor);
        let (one, before) = (out.cast(is_missed, Scalar::U32), out.load(missed));
        let after = out.binary(Add, before, one);
        out.store(missed, after);
    });
    out.block.push(Statement::Loop(Label(0), Some(range), trip));
    let missed = out.load(missed);
    let has_any = out.with_constant(Ne, missed, 0);
    out.when(has_any, |out| {
        let count = out.integer(Shadowing::HAS_REPEATS as i128, Scalar::Usize);
        out.atomic(AtomicOp::Add, (shadow, count), Some(missed));
    });
    module.functions = vec![Function { name: original.kernel().name, body, ..Function::default() }];
    (module, Shadowing::default())
}
