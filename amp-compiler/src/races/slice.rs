//! Cuts a kernel down to what computes its addresses without looking at memory.
//!
//! What depends on memory is *unknown*. The slice takes both ways at an unknown branch, and one trip of an unknown loop,
//! so it makes every access that the kernel could, if that has a known address:
//!
//! ```text
//! let j = i ^ k; if j > i && a[i] > a[j] { a.swap(i, j) }   =>   let j = i ^ k; if j > i { use a[i] and a[j] }
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp::{BitAnd, BitOr};

use super::lives::{Life, lives};
use super::sites::{Role, Roles, Sites};
use crate::ir::{
    Block, Builder, Expr, Label, Module, Op, Pointer, Range, Root, Statement, Value, ValueData, Variable, walk,
};

/// Adds what stands for a site with a known address, a barrier or a declaration. The flag says whether the kernel
/// surely runs that whenever the slice does.
pub(super) type Visit<'a> = dyn FnMut(&mut Builder, Statement, Role, bool) + 'a;

/// Slices the module, and returns the sites that it has lost. `is_unknown` names what else the slice may not read.
pub(super) fn slice(
    module: &mut Module,
    sites: &Sites,
    is_unknown: fn(&ValueData) -> bool,
    visit: &mut Visit,
) -> HashSet<usize> {
    let (values, variables, labels, path) = Default::default();
    let mut unknown = Unknown { lives: lives(module), is_unknown, values, variables, labels, path };
    let mut known = None;
    while known.replace(unknown.len()) != Some(unknown.len()) {
        unknown.spread(module, &module.kernel().body);
    }
    let mut slicer = Slicer {
        unknown,
        sites,
        roles: sites.roles(),
        lost: HashSet::new(),
        may_be: HashMap::new(),
        results: BTreeMap::new(),
        visit,
    };
    let mut kernel = module.functions.pop().expect("the kernel is the last function");
    for statement in module.statements() {
        if let Role::Site(site) = slicer.roles.next(module, statement) {
            slicer.lost.insert(site);
        }
    }
    let body = std::mem::take(&mut kernel.body);
    slicer.block(&mut Builder { module, block: &mut kernel.body }, body);
    let no = module.add(Expr::Constant(0), Scalar::Bool);
    kernel.body.splice(..0, slicer.results.values().flatten().map(|flag| Statement::Store((*flag).into(), no)));
    module.functions = vec![kernel];
    slicer.lost
}

/// Whether it is arithmetic on floats, whose last bits may depend on who does it.
pub(super) fn is_rounded(value: &ValueData) -> bool {
    matches!(value.expr, Expr::Op(..)) && value.ty.scalar().is_float()
}

/// A statement that encloses the one at hand.
#[derive(Clone, Copy)]
struct Frame {
    label: Option<Label>,
    /// Whether something unknown decides how much of it runs.
    is_unknown: bool,
}

struct Unknown {
    lives: HashMap<Variable, Life>,
    is_unknown: fn(&ValueData) -> bool,
    values: HashSet<Value>,
    variables: HashSet<Variable>,
    /// The targets of the jumps that something unknown decides.
    labels: HashSet<Label>,
    path: Vec<Frame>,
}

impl Unknown {
    fn len(&self) -> usize {
        self.values.len() + self.variables.len() + self.labels.len()
    }

    fn has(&self, module: &Module, value: Value) -> bool {
        self.values.contains(&value) || (self.is_unknown)(&module[value])
    }

    fn reads(&self, module: &Module, statement: &Statement) -> bool {
        statement.operands(module).into_iter().any(|value| self.has(module, value))
    }

    /// Whether something unknown decides if control gets here from the block at this depth.
    fn decides(&self, depth: usize) -> bool {
        self.path[depth..].iter().any(|frame| frame.is_unknown)
    }

    fn decides_jump(&self, label: Label) -> bool {
        self.decides(self.path.iter().rposition(|frame| frame.label == Some(label)).map_or(0, |at| at + 1))
    }

    /// Whether it is a loop that the slice runs once. A long loop that the kernel may skip or leave is one.
    fn collapses(&self, module: &Module, statement: &Statement) -> bool {
        let &Statement::Loop(label, range, ref body) = statement else { return false };
        let is_short = || module.is_short(range) && !walk(body).any(|inner| matches!(inner, Statement::Loop(..)));
        self.reads(module, statement) || (self.labels.contains(&label) || self.decides(0)) && !is_short()
    }

    fn frame(&self, module: &Module, statement: &Statement) -> Frame {
        let label =
            if let Statement::Block(label, _) | Statement::Loop(label, ..) = statement { Some(*label) } else { None };
        let is_left = label.is_some_and(|label| self.labels.contains(&label));
        Frame { label, is_unknown: is_left || self.reads(module, statement) || self.collapses(module, statement) }
    }

    fn spread(&mut self, module: &Module, block: &[Statement]) {
        for statement in block {
            let is_unknown = match *statement {
                Statement::Let(value) => match &module[value].expr {
                    Expr::Load(Pointer { root: Root::Buffer(_), .. }) => true,
                    Expr::Load(Pointer { root: Root::Variable(it), .. }) if self.variables.contains(it) => true,
                    _ => (self.is_unknown)(&module[value]) || self.reads(module, statement),
                },
                Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => {
                    if self.reads(module, statement) || self.decides(self.lives[&variable].depth().unwrap_or(0)) {
                        self.variables.insert(variable);
                    }
                    false
                }
                Statement::Break(label) | Statement::Continue(label) => {
                    self.labels.extend(self.decides_jump(label).then_some(label));
                    false
                }
                Statement::Loop(_, Some(range), _) => {
                    self.values.extend(self.collapses(module, statement).then_some(range.counter));
                    false
                }
                Statement::Call { ref variables, .. } => {
                    self.variables.extend(variables);
                    true
                }
                _ => true,
            };
            self.values.extend(statement.results().iter().filter(|_| is_unknown));
            for inner in statement.blocks() {
                self.path.push(self.frame(module, statement));
                self.spread(module, inner);
                self.path.pop();
            }
        }
    }
}

struct Slicer<'a, 'v> {
    unknown: Unknown,
    sites: &'a Sites,
    roles: Roles<'a>,
    lost: HashSet<usize>,
    /// Whether an unknown condition may be false, and whether it may be true, if a part of it is known.
    may_be: HashMap<Value, [Value; 2]>,
    /// The same for what has been stored in an unknown variable, such as that for `a && b`.
    results: BTreeMap<Variable, [Variable; 2]>,
    visit: &'a mut Visit<'v>,
}

impl Slicer<'_, '_> {
    fn block(&mut self, out: &mut Builder, block: Block) {
        for statement in block {
            match self.roles.next(out.module, &statement) {
                Role::Other if statement.blocks().next().is_some() => self.compound(out, statement),
                Role::Other => self.simple(out, statement),
                Role::Site(index)
                    if let site = &self.sites.all[index]
                        && [site.position, site.offset].iter().any(|it| self.unknown.has(out.module, *it)) =>
                {
                    self.lost.insert(index);
                }
                role => (self.visit)(out, statement, role, !self.unknown.decides(0)),
            }
        }
    }

    fn compound(&mut self, out: &mut Builder, mut statement: Statement) {
        let (frame, collapses) =
            (self.unknown.frame(out.module, &statement), self.unknown.collapses(out.module, &statement));
        self.unknown.path.push(frame);
        statement.blocks_mut().for_each(|inner| *inner = out.nested(|out| self.block(out, std::mem::take(inner))));
        self.unknown.path.pop();
        match statement {
            Statement::If(condition, then, otherwise) if frame.is_unknown => {
                for (may_run, branch) in self.may_be(out, condition).into_iter().zip([otherwise, then]).rev() {
                    match out.module.constant(may_run) {
                        Some(1) => out.block.extend(branch),
                        _ => out.block.push(Statement::If(may_run, branch, Block::new())),
                    }
                }
            }
            Statement::Loop(label, _, body) if collapses => {
                let [start, end] = [0, 1].map(|bound| out.integer(bound, Scalar::U32));
                let counter = out.module.add(Expr::Bound, Scalar::U32);
                out.block.push(Statement::Loop(label, Some(Range { counter, start, end, inclusive: false }), body));
            }
            _ => out.block.push(statement),
        }
    }

    fn may_be(&self, out: &mut Builder, condition: Value) -> [Value; 2] {
        match self.may_be.get(&condition) {
            Some(bounds) => *bounds,
            None if self.unknown.has(out.module, condition) => [out.integer(1, Scalar::Bool); 2],
            None => [out.op(Op::Not, &[condition], Scalar::Bool), condition],
        }
    }

    /// Keeps what is known of a condition whose statement is left out.
    fn bound(&mut self, out: &mut Builder, statement: &Statement) {
        let (Statement::Let(value) | Statement::Store(_, value)) = *statement else { return };
        if out.module[value].ty != Scalar::Bool.into() {
            return;
        }
        let bounds = match (statement, statement.pointer(out.module).map(|it| it.root), out.module[value].expr.clone())
        {
            (Statement::Store(..), Some(Root::Variable(result)), _) => {
                let flags = *self
                    .results
                    .entry(result)
                    .or_insert_with(|| [(); 2].map(|()| out.variable("may_be", Scalar::Bool)));
                for (flag, now) in flags.into_iter().zip(self.may_be(out, value)) {
                    let before = out.load(flag);
                    let either = out.binary(BitOr, before, now);
                    out.store(flag, either);
                }
                return;
            }
            (Statement::Let(_), Some(Root::Variable(result)), _) if self.sites.joins.contains(&value) => {
                self.results[&result].map(|flag| {
                    let (bound, no) = (out.load(flag), out.integer(0, Scalar::Bool));
                    out.store(flag, no);
                    bound
                })
            }
            (Statement::Let(_), _, Expr::Op(Op::Not, inner)) => {
                let [no, yes] = self.may_be(out, inner[0]);
                [yes, no]
            }
            (Statement::Let(_), _, Expr::Op(Op::Binary(op @ (BitAnd | BitOr)), pair)) => {
                let ([a, b], dual) =
                    ([0, 1].map(|at| self.may_be(out, pair[at])), if op == BitAnd { BitOr } else { BitAnd });
                [out.binary(dual, a[0], b[0]), out.binary(op, a[1], b[1])]
            }
            _ => return,
        };
        self.may_be.insert(value, bounds);
    }

    fn simple(&mut self, out: &mut Builder, mut statement: Statement) {
        let unknown = &self.unknown;
        let stays = match statement {
            Statement::Let(value) => !unknown.has(out.module, value),
            Statement::Store(Pointer { root: Root::Variable(variable), .. }, _) => {
                !unknown.variables.contains(&variable)
            }
            Statement::Check { .. } => !unknown.reads(out.module, &statement),
            Statement::Break(label) | Statement::Continue(label) => !unknown.decides_jump(label),
            _ => false,
        };
        if !stays {
            return self.bound(out, &statement);
        }
        // What kept an index within its table may have been unknown.
        if let Some(mut pointer) = statement.pointer(out.module).cloned() {
            let ends = match (pointer.root, &statement) {
                (Root::Variable(variable), _) => out.module.variables[variable.0].ty.lengths.clone(),
                (_, &Statement::Let(value)) => {
                    let size = out.module.scalar(value).device_size();
                    vec![(4 * out.module.words.len()).saturating_sub(size) + 1]
                }
                _ => Vec::new(),
            };
            for (index, end) in pointer.indices.iter_mut().zip(ends) {
                let last = out.integer(end as i128 - 1, Scalar::Usize);
                *index = out.op(Op::Min, &[*index, last], Scalar::Usize);
            }
            match &mut statement {
                Statement::Store(old, _) => *old = pointer,
                statement => out.module.values[statement.results()[0].0].expr = Expr::Load(pointer),
            }
        }
        out.block.push(statement);
    }
}
