//! Turns a tile into loops over its gangs, split at its barriers.
//!
//! ```text
//! v = x[t];                         region { v = x[t] }
//! while stride > 0 {                while stride > 0 {
//!     barrier;               =>
//!     s[t] += v; stride /= 2;           region { s[t] += v; stride /= 2 }
//! }                                 }
//! ```
//!
//! A *region* runs once for each gang, and no jump leaves it. What is outside them runs once for the tile. The barrier
//! rule has shown that all threads agree on the conditions there, and on each jump that skips a barrier.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use super::calls::copy;
use super::declare::{declaration, declared, variable_of};
use super::{REGION, Sharing, Sharings, UNNUMBERED};
use crate::analysis::tiles::{Uniformity, uniformity};
use crate::ir::{
    Block, Builder, Expr, Label, Module, Op, Pointer, Root, Statement, Value, ValueData, Variable, walk, walk_mut,
};

const MAX_RECOMPUTED_DEPTH: usize = 2;

/// Makes the regions, and a variable for each value that one leaves for later.
pub(super) fn split_at_barriers(module: &mut Module, sharings: &mut Sharings) {
    if module.tile.is_none() {
        return;
    }
    let uniform = uniformity(module);
    let body = std::mem::take(&mut module.kernel_mut().body);
    let mut splitter =
        Splitter { module, uniform, sharings, levels: Vec::new(), in_regions: HashSet::new(), kept: HashMap::new() };
    let mut body = splitter.block(body, None, false);
    let Splitter { uniform, kept, .. } = splitter;
    module.rewrite_block(&mut body, &mut |out, statement| {
        let results = statement.results().to_vec();
        out.block.push(statement);
        results.into_iter().for_each(|value| kept.get(&value).into_iter().for_each(|it| out.store(*it, value)));
    });
    module.kernel_mut().body = body;
    for variable in uniform.variables.into_iter().filter(|variable| module.variables[variable.0].ty.lengths.is_empty())
    {
        sharings.entry(variable).or_insert(Sharing::Tile);
    }
}

/// A block outside the regions, which encloses the statement at hand.
struct Level {
    label: Option<Label>,
    is_loop: bool,
    /// Whether any statement follows in it.
    has_rest: bool,
    /// Whether one that waits does.
    rest_waits: bool,
    /// Set in each thread that has jumped to the block's end, which the later regions then leave out.
    has_left: Option<Variable>,
}

struct Splitter<'a> {
    module: &'a mut Module,
    uniform: Uniformity,
    sharings: &'a mut Sharings,
    levels: Vec<Level>,
    /// The values that regions have defined.
    in_regions: HashSet<Value>,
    /// The variable for each of those that is used elsewhere.
    kept: HashMap<Value, Variable>,
}

impl Splitter<'_> {
    fn block(&mut self, block: Block, label: Option<Label>, is_loop: bool) -> Block {
        let depth = self.levels.len();
        self.levels.push(Level { label, is_loop, has_rest: true, rest_waits: true, has_left: None });
        let waits: Vec<_> = block.iter().map(Statement::waits).collect();
        let (len, last_wait) = (block.len(), waits.iter().rposition(|waits| *waits));
        let (mut out, mut region) = (Block::new(), Block::new());
        for (at, mut statement) in block.into_iter().enumerate() {
            let stays_outside = waits[at] || region.is_empty() && self.can_run_once(&statement);
            if !stays_outside {
                region.push(statement);
                continue;
            }
            (self.levels[depth].has_rest, self.levels[depth].rest_waits) = (true, true);
            self.region(std::mem::take(&mut region), &mut out);
            if waits[at] {
                (self.levels[depth].has_rest, self.levels[depth].rest_waits) = (at + 1 < len, Some(at) < last_wait);
                self.outside(&mut statement, &mut out);
            }
            out.push(statement);
        }
        (self.levels[depth].has_rest, self.levels[depth].rest_waits) = (false, false);
        self.region(region, &mut out);
        if let Some(flag) = self.levels.pop().and_then(|level| level.has_left) {
            let no = self.module.add(Expr::Constant(0), Scalar::Bool);
            out.insert(0, Statement::Block(REGION, vec![Statement::Store(flag.into(), no)]));
        }
        out
    }

    /// Splits the blocks of a statement that waits.
    fn outside(&mut self, statement: &mut Statement, out: &mut Block) {
        for value in statement.values_mut().0 {
            if self.in_regions.contains(value) {
                self.uniform.values.insert(*value);
                *value = self.reload(*value, out);
            }
        }
        let (label, is_loop) = match statement {
            Statement::Block(label, _) => (Some(*label), false),
            Statement::Loop(label, ..) => (Some(*label), true),
            _ => (None, false),
        };
        statement.blocks_mut().for_each(|inner| *inner = self.block(std::mem::take(inner), label, is_loop));
    }

    /// Whether the statement does the same in every thread, and needs nothing from a region.
    fn can_run_once(&self, statement: &Statement) -> bool {
        let is_shared = |pointer: &Pointer| {
            matches!(pointer.root, Root::Variable(variable) if self.uniform.variables.contains(&variable)
                && self.module.variables[variable.0].ty.lengths.is_empty() && !self.sharings.contains_key(&variable))
        };
        let is_at_hand = |value: &Value| self.uniform.values.contains(value) && !self.in_regions.contains(value);
        self.levels.iter().all(|level| level.has_left.is_none())
            && walk(std::slice::from_ref(statement)).all(|statement| {
                use Statement::{Break, Continue, If, Let, Line, Store};
                matches!(statement, Line(_) | Let(_) | Store(..) | If(..) | Break(_) | Continue(_))
                    && statement.pointer(self.module).is_none_or(is_shared)
                    && statement.operands(self.module).iter().all(is_at_hand)
            })
    }

    /// Whether a value of some region is a short sum of indices, which is better computed again than kept.
    fn is_cheap(&self, value: Value, depth: usize) -> bool {
        let Expr::Op(op, operands) = &self.module[value].expr else { return false };
        let is_at_hand =
            |operand: &Value| !self.in_regions.contains(operand) || depth > 0 && self.is_cheap(*operand, depth - 1);
        let is_quick = !matches!(op, Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Approximate(_));
        is_quick && !self.module.scalar(operands[0]).is_float() && operands.iter().all(is_at_hand)
    }

    fn compute_again(&mut self, value: Value, block: &mut Block) -> Value {
        let ValueData { mut expr, ty, .. } = self.module[value].clone();
        for operand in expr.operands_mut() {
            if self.in_regions.contains(operand) {
                *operand = self.compute_again(*operand, block);
            }
        }
        Builder { module: self.module, block }.define(expr, ty)
    }

    fn reload(&mut self, value: Value, block: &mut Block) -> Value {
        let mut out = Builder { module: self.module, block };
        let variable = *self.kept.entry(value).or_insert_with(|| out.variable("kept", out.module[value].ty.clone()));
        if self.uniform.values.contains(&value) {
            self.sharings.insert(variable, Sharing::Tile);
        }
        out.load(variable)
    }

    fn region(&mut self, mut body: Block, out: &mut Block) {
        if body.is_empty() {
            return;
        }
        let mut region = Block::new();
        self.reload_operands(&mut body, &mut region);
        self.in_regions.extend(region.iter().chain(&body).flat_map(Statement::results));
        let flags: Vec<_> = self.levels.iter().filter_map(|level| level.has_left).collect();
        let exits = self.redirect_jumps(&mut body);
        let mut guarded = Statement::Block(UNNUMBERED, body);
        let mut builder = Builder { module: self.module, block: &mut region };
        for flag in flags {
            let has_left = builder.load(flag);
            guarded = Statement::If(builder.op(Op::Not, &[has_left], Scalar::Bool), vec![guarded], Block::new());
        }
        region.push(guarded);

        let mut out = Builder { module: self.module, block: out };
        let no = out.integer(0, Scalar::Bool);
        exits.iter().for_each(|(flag, _)| out.store(*flag, no));
        out.block.push(Statement::Block(REGION, region));
        for (flag, jump) in exits {
            let is_taken = out.load(flag);
            out.block.push(Statement::If(is_taken, vec![jump], Block::new()));
        }
    }

    /// Has `start` load each value of an earlier region that `body` uses.
    fn reload_operands(&mut self, body: &mut Block, start: &mut Block) {
        let used = walk(body).flat_map(|statement| statement.operands(self.module));
        let earlier: BTreeSet<_> = used.filter(|value| self.in_regions.contains(value)).collect();
        let again = |value| match self.is_cheap(value, MAX_RECOMPUTED_DEPTH) {
            true => (value, self.compute_again(value, start)),
            false => (value, self.reload(value, start)),
        };
        let reloaded: HashMap<_, _> = earlier.into_iter().map(again).collect();
        let update = |value: &mut Value| *value = reloaded.get(value).copied().unwrap_or(*value);
        walk_mut(body, &mut |statement| match statement {
            Statement::Let(value) => self.module.values[value.0].expr.operands_mut().iter_mut().for_each(update),
            _ => statement.values_mut().0.into_iter().for_each(update),
        });
    }

    /// Makes each jump out of the region set a flag and end it. Returns those that the whole tile must then take.
    fn redirect_jumps(&mut self, body: &mut Block) -> Vec<(Variable, Statement)> {
        let Self { module, levels, sharings, .. } = self;
        let mut exits = Vec::new();
        module.rewrite_block(body, &mut |out, statement| {
            let target = statement.jump_target();
            let Some(depth) = levels.iter().rposition(|level| target.is_some() && level.label == target) else {
                return out.block.push(statement);
            };
            // Every loop out here waits, so a thread that leaves one skips the barriers of later trips.
            let loops_left = &levels[depth + usize::from(matches!(statement, Statement::Continue(_)))..];
            let skips_wait = levels[depth..].iter().any(|it| it.rest_waits) || loops_left.iter().any(|it| it.is_loop);
            let yes = out.integer(1, Scalar::Bool);
            if skips_wait {
                let flag = out.variable("exits", Scalar::Bool);
                sharings.insert(flag, Sharing::Tile);
                out.store(flag, yes);
                exits.push((flag, statement));
            } else if levels[depth..].iter().any(|level| level.has_rest) {
                let flag = *levels[depth].has_left.get_or_insert_with(|| out.variable("has_left", Scalar::Bool));
                out.store(flag, yes);
            }
            out.block.push(Statement::Break(UNNUMBERED));
        });
        exits
    }
}

/// Keeps each variable that is declared outside the regions from one to the next.
///
/// A region works on its own copy of a scalar, which can stay in registers. If the whole tile shares the variable, each
/// gang starts from the value that it had before the region.
pub(super) fn carry(module: &mut Module, sharings: &mut Sharings) {
    if module.tile.is_none() {
        return;
    }
    let mut body = std::mem::take(&mut module.kernel_mut().body);
    let mut outer = HashSet::new();
    find_declared(module, &body, &mut outer);
    sharings.retain(|variable, sharing| *sharing == Sharing::Calls || outer.contains(variable));
    outer.iter().for_each(|variable| _ = sharings.entry(*variable).or_insert(Sharing::Regions));
    module.rewrite_block(&mut body, &mut |out, mut statement| {
        if let Statement::Block(REGION, region) = &mut statement {
            carry_through(out, region, sharings);
        }
        out.block.push(statement);
    });
    module.kernel_mut().body = body;
}

fn find_declared(module: &Module, block: &[Statement], found: &mut HashSet<Variable>) {
    for statement in block.iter().filter(|statement| !matches!(statement, Statement::Block(REGION, _))) {
        found.extend(declared(module, statement));
        statement.blocks().for_each(|inner| find_declared(module, inner, found));
    }
}

fn carry_through(before: &mut Builder, region: &mut Block, sharings: &Sharings) {
    // Whether the region loads each scalar, and whether it stores it.
    let mut uses: BTreeMap<Variable, [bool; 2]> = BTreeMap::new();
    for statement in walk(region) {
        let variable =
            variable_of(before.module, statement).filter(|it| before.module.variables[it.0].ty.lengths.is_empty());
        variable
            .into_iter()
            .for_each(|it| uses.entry(it).or_default()[usize::from(statement.written_root().is_some())] = true);
    }
    let (mut start, mut end, mut copies) = (Block::new(), Block::new(), HashMap::new());
    for (variable, [loads, stores]) in uses {
        match sharings.get(&variable) {
            Some(Sharing::Tile) if loads && stores => {
                start.push(Statement::Store(variable.into(), before.load(variable)))
            }
            Some(Sharing::Regions) => {
                let own = before.variable("own", before.module.variables[variable.0].ty.clone());
                start.push(declaration(before.module, own));
                copy(&mut Builder { module: before.module, block: &mut start }, variable, own);
                if stores {
                    copy(&mut Builder { module: before.module, block: &mut end }, own, variable);
                }
                copies.insert(variable, own);
            }
            _ => {}
        }
    }
    walk_mut(region, &mut |statement| {
        let pointer = match statement {
            Statement::Store(pointer, _) => pointer,
            Statement::Let(value) if let Expr::Load(pointer) = &mut before.module.values[value.0].expr => pointer,
            _ => return,
        };
        if let Root::Variable(variable) = &mut pointer.root {
            *variable = copies.get(variable).copied().unwrap_or(*variable);
        }
    });
    region.splice(..0, start);
    region.extend(end);
}
