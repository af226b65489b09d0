//! Computes each thing once.
//!
//! A load becomes the value last stored, constants fold, equal expressions merge, short loops unroll, and a check
//! that was already made is dropped. What this leaves unused is for `prune` to remove.

use std::collections::{HashMap, HashSet};

use amp_syntax::tree::BinaryOp;

use super::unroll::{Budget, Contents, allowances, unroll};
use crate::analysis::difference::{Difference, difference};
use crate::analysis::linear::Linear;
use crate::ir::eval::fold;
use crate::ir::{
    Block, Expr, Module, Op, Pointer, Root, Statement, Target, Ty, Value, Variable, changed_variables, ends_in_jump,
    inlined_size,
};

pub(crate) fn simplify(module: &mut Module) {
    simplify_within(module, &allowances(module));
}

/// Cleans up after a back end's pass. It unrolls nothing more, since the first `simplify` has spent the budget for that.
pub(crate) fn tidy(module: &mut Module) {
    simplify_within(module, &[]);
    super::prune(module);
}

/// `allowances` has what each function may gain by unrolling.
fn simplify_within(module: &mut Module, allowances: &[usize]) {
    let (mut allowances, mut sizes) = (allowances.iter().copied(), Vec::new());
    let written: HashSet<_> = module.statements().filter_map(Statement::written_root).collect();
    module.rewrite_functions(|module, function| {
        let budget = Budget { statements: allowances.next().unwrap_or(0), callees: &sizes };
        let mut simplifier = Simplifier { module, written: &written, state: State::default(), budget };
        let mut body = Block::new();
        // Even after what is unreachable, since the results are defined there.
        std::mem::take(&mut function.body).into_iter().for_each(|statement| simplifier.statement(statement, &mut body));
        function.results.iter_mut().for_each(|result| simplifier.replace(result));
        sizes.push(if module.target == Target::Device { inlined_size(&body, &sizes) } else { 1 });
        function.body = body;
    });
}

/// Whether no thread enters a block, as after the last arm of a `match`.
fn is_dead(block: &[Statement]) -> bool {
    matches!(block.iter().find(|statement| !matches!(statement, Statement::Line(_))), Some(Statement::Unreachable))
}

/// A fact that holds to the end of the block where it was learnt.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Known {
    Computed(Expr, Ty),
    Sum(Linear, Ty),
    Checked(Value),
}

#[derive(Default)]
struct State {
    replacements: HashMap<Value, Value>,
    constants: HashMap<(u64, Ty), Value>,
    known: HashMap<Known, Value>,
    /// The keys of `known`, oldest first.
    learnt: Vec<Known>,
    contents: Contents,
    /// What has been stored in each result that is yet to be loaded, unless that was more than one value.
    results: HashMap<Variable, Option<Value>>,
    /// The variable in which each array of values was last indexed.
    tables: HashMap<Value, Variable>,
    /// The values whose blocks have ended.
    ended: HashSet<Value>,
}

struct Simplifier<'a> {
    module: &'a mut Module,
    written: &'a HashSet<Root>,
    state: State,
    budget: Budget<'a>,
}

impl Simplifier<'_> {
    fn replace(&mut self, value: &mut Value) {
        *value = self.state.replacements.get(value).copied().unwrap_or(*value);
        if let Some(bits) = self.module.constant(*value) {
            *value = *self.state.constants.entry((bits, self.module[*value].ty.clone())).or_insert(*value);
        }
    }

    fn keep_in_bounds(&mut self, pointer: &mut Pointer) {
        let Root::Variable(variable) = pointer.root else { return };
        // WGSL refuses a constant index out of bounds, even after the check that catches it.
        for (index, len) in pointer.indices.iter_mut().zip(self.module.variables[variable.0].ty.lengths.clone()) {
            if self.module.constant(*index).is_some_and(|k| k >= len as u64) {
                *index = self.module.add(Expr::Constant(0), self.module.scalar(*index));
            }
        }
    }

    /// Each use of a constant table has a variable of its own. A load goes to an earlier one that still holds the table.
    fn share_table(&mut self, pointer: &mut Pointer) {
        let (Root::Variable(variable), [_, ..]) = (&mut pointer.root, &pointer.indices[..]) else { return };
        let Some(&table) = self.state.contents.get(variable) else { return };
        if matches!(self.module[table].expr, Expr::Op(Op::Compose, _)) && !self.module.variables[variable.0].is_result {
            let earlier = self.state.tables.get(&table).filter(|it| self.state.contents.get(it) == Some(&table));
            *variable = earlier.copied().unwrap_or(*variable);
            self.state.tables.insert(table, *variable);
        }
    }

    /// Returns what was known by this key already; else records `value`.
    fn learn(&mut self, key: Known, value: Value) -> Option<Value> {
        let earlier = self.state.known.get(&key).copied();
        if earlier.is_none() {
            self.state.known.insert(key.clone(), value);
            self.state.learnt.push(key);
        }
        earlier
    }

    fn statements(&mut self, block: Block, out: &mut Block) {
        for statement in block {
            let start = out.len();
            self.statement(statement, out);
            if ends_in_jump(&out[start..]) {
                break;
            }
        }
    }

    /// Simplifies a nested block, and forgets what was learnt in it.
    fn inner(&mut self, block: &mut Block) {
        let learnt = self.state.learnt.len();
        let contents = self.state.contents.clone();
        self.statements(std::mem::take(block), block);
        for key in self.state.learnt.drain(learnt..) {
            self.state.known.remove(&key);
        }
        self.state.contents = contents;
        self.state.ended.extend(block.iter_mut().flat_map(|statement| statement.values_mut().1).map(|value| *value));
    }

    fn forget(&mut self, variables: &[Variable]) {
        for variable in variables {
            self.state.contents.remove(variable);
        }
    }

    fn statement(&mut self, mut statement: Statement, out: &mut Block) {
        statement.values_mut().0.into_iter().for_each(|value| self.replace(value));
        match &mut statement {
            Statement::Let(value) => {
                if let Some(same) = self.equivalent(*value) {
                    let name = self.module[*value].name;
                    self.module.values[same.0].name = self.module[same].name.or(name);
                    if self.module[same].expr == self.module[*value].expr {
                        self.module.values[same.0].reach = self.module[same].reach.max(self.module[*value].reach);
                    }
                    self.state.replacements.insert(*value, same);
                    return;
                }
            }
            Statement::Store(pointer, value) => {
                self.keep_in_bounds(pointer);
                match pointer.root {
                    Root::Variable(variable) if pointer.indices.is_empty() => {
                        self.state.contents.insert(variable, *value);
                        if self.module.is_scalar_result(variable) {
                            let sole = self.state.results.entry(variable).or_insert(Some(*value));
                            *sole = sole.filter(|sole| sole == value);
                        }
                    }
                    Root::Variable(variable) => self.forget(&[variable]),
                    _ => {}
                }
            }
            Statement::Check { condition, .. } => {
                let always_holds = self.module.constant(*condition) == Some(1);
                if always_holds || self.learn(Known::Checked(*condition), *condition).is_some() {
                    return;
                }
            }
            Statement::If(condition, then, otherwise) => {
                let known = self.module.constant(*condition).map(|bits| bits == 1);
                if let Some(holds) = known.or(is_dead(otherwise).then_some(true)).or(is_dead(then).then_some(false)) {
                    return self.statements(std::mem::take(if holds { then } else { otherwise }), out);
                }
                self.inner(then);
                self.inner(otherwise);
                for branch in [then, otherwise].into_iter().filter(|branch| !ends_in_jump(branch)) {
                    self.forget(&changed_variables(branch));
                }
            }
            Statement::Block(_, body) => {
                self.inner(body);
                self.forget(&changed_variables(body));
            }
            Statement::Loop(_, range, body) => {
                let before = self.state.contents.clone();
                self.forget(&changed_variables(body));
                self.inner(body);
                self.state.ended.extend(range.map(|range| range.counter));
                if let Some(trips) = unroll(self.module, &statement, &before, &mut self.budget) {
                    self.state.contents = before;
                    return self.statements(trips, out);
                }
            }
            Statement::Call { variables, .. } => self.forget(variables),
            _ => {}
        }
        out.push(statement);
    }

    /// Updates a value's operands, and returns an earlier value that equals it, if any.
    fn equivalent(&mut self, value: Value) -> Option<Value> {
        let mut expr = self.module[value].expr.clone();
        let ty = self.module[value].ty.clone();
        expr.operands_mut().iter_mut().for_each(|operand| self.replace(operand));
        if let Expr::Load(pointer) = &mut expr {
            self.keep_in_bounds(pointer);
            self.share_table(pointer);
        }
        self.module.values[value.0].expr = expr.clone();
        match &expr {
            Expr::Load(Pointer { root: Root::Variable(variable), indices }) => self.contents(*variable, indices, value),
            Expr::Load(pointer) if self.written.contains(&pointer.root) => None,
            Expr::Op(..) if let Some(sum) = self.sum(value) => self.equal_sum(sum, value),
            Expr::Op(op, operands) if let Some(folded) = fold(self.module, *op, operands, &ty) => Some(folded),
            Expr::Op(Op::Binary(BinaryOp::Sub), operands)
                if let Some(difference) = difference(self.module, operands[0], operands[1]) =>
            {
                Some(match difference {
                    Difference::Constant(bits) => self.module.add(Expr::Constant(bits.into()), ty),
                    Difference::Value(part) => part,
                })
            }
            _ => self.learn(Known::Computed(expr, ty), value),
        }
    }

    /// On a device, `(x + 1) + 1` and `x + 2` are one value.
    fn sum(&self, value: Value) -> Option<Linear> {
        let is_wrapping = self.module.is_packed && Linear::suits(self.module, value);
        is_wrapping.then(|| Linear::of(self.module, value)).filter(|sum| !sum.terms.contains_key(&value))
    }

    fn equal_sum(&mut self, sum: Linear, value: Value) -> Option<Value> {
        let scalar = self.module.scalar(value);
        match (sum.terms.first_key_value(), sum.terms.len(), sum.constant) {
            (None, _, bits) => {
                let number = if scalar.is_signed() { bits.cast_signed().into() } else { bits.into() };
                Some(self.module.add(Expr::Constant(scalar.wrap(number)), scalar))
            }
            (Some((&term, 1)), 1, 0) if self.module.scalar(term) == scalar => Some(term),
            _ => self.learn(Known::Sum(sum, scalar.into()), value),
        }
    }

    fn contents(&mut self, variable: Variable, indices: &[Value], load: Value) -> Option<Value> {
        let sole = self.state.results.remove(&variable).flatten().filter(|sole| !self.state.ended.contains(sole));
        let Some(whole) = self.state.contents.get(&variable).copied().or(sole) else {
            if indices.is_empty() {
                self.state.contents.insert(variable, load);
            }
            return None;
        };
        indices.iter().try_fold(whole, |array, index| {
            let k = self.module.constant(*index)?;
            let ty = self.module[array].ty.element(1);
            fold(self.module, Op::Extract(k as usize), &[array], &ty)
        })
    }
}
