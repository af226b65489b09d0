//! Finds how each value differs across the lanes of a gang, which code runs under a mask, and what to speculate on.
//!
//! ```text
//! let k = (x + 1).min(last);    affine with step 1, once a guard has seen that no lane is past `last`
//! let mut s = 0;                varying and blended, since only some lanes store to it and all read it
//! if a[k] > 0 { s = 1; }        divergent
//! ```
//!
//! A gang whose guard fails *bails out*, and its threads run again one at a time. So guards stand only where nothing
//! that has been done would be harmed by a repeat.
//!
//! `analysis::variance` proves what holds of all threads. A shape is a choice of how to hold a value: it may rest on a
//! guard, its step may be known only at run time, and it ignores the lanes that a mask has turned off.

use std::collections::HashSet;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;

use self::Shape::{Affine, Uniform, Varying};
use super::ceilings::Ceilings;
use super::declare::declared;
use super::{CodeVariant, REGION, Sharing, Sharings, Style};
use crate::ir::{Address, Expr, Label, Memory, Module, Op, Pointer, Root, Statement, Value, Variable, walk};

/// A greater step is treated as one that is known only at run time.
const MAX_STEP: u64 = 1 << 20;
/// With a smaller constant, too many gangs would be past a limit or straddle a multiple.
const MIN_PERIOD: u64 = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Uniform,
    /// Each lane is one step on from the last, with wrapping. It is an integer of 32 or 64 bits.
    Affine {
        step: Option<i64>,
        /// Whether its ceiling holds even in the lanes that are off.
        is_bounded: bool,
    },
    Varying,
}

impl Shape {
    /// The step, if it is a constant.
    pub fn step(self) -> Option<i64> {
        match self {
            Uniform => Some(0),
            Affine { step, .. } => step,
            Varying => None,
        }
    }

    fn is_bounded(self) -> bool {
        !matches!(self, Affine { is_bounded: false, .. })
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Varying, _) | (_, Varying) => Varying,
            (Uniform, Uniform) => Uniform,
            _ => Affine {
                step: self.step().filter(|_| self.step() == other.step()),
                is_bounded: self.is_bounded() && other.is_bounded(),
            },
        }
    }
}

pub(super) struct Shapes {
    pub lanes: usize,
    pub ceilings: Ceilings,
    /// `None` until that is solved.
    values: Vec<Option<Shape>>,
    variables: Vec<Option<Shape>>,
    /// The values whose shapes rest on a guard.
    pub guarded: HashSet<Value>,
    /// The variables in which a store must keep the lanes that are off.
    pub blended: HashSet<Variable>,
    /// The loops and blocks that lanes may leave at different times.
    pub divergent: HashSet<Label>,
    /// The conditions of the checks at which it is too late to bail out.
    pub late_checks: HashSet<Value>,
    /// Whether a gang may bail out though none of its threads faults.
    pub speculates: bool,
}

impl Shapes {
    pub fn find(module: &Module, sharings: &Sharings, lanes: usize, variant: CodeVariant<'_>) -> Self {
        let of_global = |expr: &Expr| match expr {
            Expr::Thread(0) | Expr::Local(0) | Expr::FlatLocal if lanes > 1 => {
                Some(Affine { step: Some(1), is_bounded: true })
            }
            _ => expr.is_global().then_some(Uniform),
        };
        let shapes = Self {
            lanes,
            ceilings: Ceilings::find(module, variant.is_wide),
            values: module.values.iter().map(|value| of_global(&value.expr)).collect(),
            variables: vec![None; module.variables.len()],
            guarded: HashSet::new(),
            blended: HashSet::new(),
            divergent: HashSet::new(),
            late_checks: HashSet::new(),
            speculates: false,
        };
        let checked = module.statements().filter_map(|statement| match statement {
            Statement::Check { condition, .. } => Some(*condition),
            _ => None,
        });
        let mut solver = Solver {
            module,
            sharings,
            shapes,
            may_guess: variant.style != Style::Lanes,
            checked: checked.collect(),
            lives: vec![Life::default(); module.variables.len()],
            edges: HashSet::new(),
            continued: HashSet::new(),
            enclosing: Vec::new(),
            entered: 0,
            can_bail: false,
            has_changed: false,
        };
        solver.solve();
        // What is left is never stored but from itself, or only at edges.
        solver.shapes.variables.iter_mut().for_each(|shape| _ = shape.get_or_insert(Uniform));
        solver.solve();
        let Solver { mut shapes, edges, .. } = solver;
        shapes.speculates = !shapes.guarded.is_empty() || edges.iter().any(|it| shapes.of_variable(*it) != Uniform);
        shapes
    }

    pub fn of(&self, value: Value) -> Shape {
        self.values[value.0].expect("every value in the code is solved")
    }

    pub fn of_variable(&self, variable: Variable) -> Shape {
        self.variables[variable.0].expect("every variable is solved")
    }

    /// Whether an affine value is known not to wrap from its first lane to its last, signed or not.
    pub fn is_monotonic(&self, module: &Module, value: Value) -> bool {
        matches!(self.values[value.0], Some(Affine { step: Some(_), is_bounded: true }))
            && self.ceilings.of(value) >> (module.scalar(value).width() - 1) == 0
    }
}

/// A branch, a loop or a block that encloses the statement at hand.
#[derive(Clone, Copy)]
struct Construct {
    /// Differs each time that one is entered.
    id: usize,
    label: Option<Label>,
    is_loop: bool,
    is_divergent: bool,
}

/// What has happened to a variable since its declaration.
#[derive(Clone, Default)]
struct Life {
    /// How many constructs enclose that.
    depth: usize,
    /// The depth and the id of each divergent construct that has stored to it.
    stored_in: Vec<(usize, usize)>,
}

struct Solver<'a> {
    module: &'a Module,
    sharings: &'a Sharings,
    shapes: Shapes,
    may_guess: bool,
    /// The conditions of checks, which need no guess to be quick.
    checked: HashSet<Value>,
    lives: Vec<Life>,
    /// Results with a uniform store, as in `if x == 0 { last } else { x - 1 }`. If they are affine, that store bails out.
    edges: HashSet<Variable>,
    /// The divergent loops with a `continue`.
    continued: HashSet<Label>,
    enclosing: Vec<Construct>,
    entered: usize,
    can_bail: bool,
    has_changed: bool,
}

impl Solver<'_> {
    /// Variables only ever rise, so this ends.
    fn solve(&mut self) {
        self.has_changed = true;
        while std::mem::take(&mut self.has_changed) {
            self.shapes.guarded.clear();
            for function in &self.module.functions {
                self.can_bail = self.shapes.lanes > 1 && std::ptr::eq(function, self.module.kernel());
                self.block(&function.body);
            }
        }
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            // An earlier trip or gang has run all of the body.
            if let Statement::Loop(_, _, body) | Statement::Block(REGION, body) = statement {
                self.can_bail = self.can_bail && !walk(body).any(|inner| is_unrepeatable(self.module, inner));
            }
            self.can_bail = self.can_bail && !is_unrepeatable(self.module, statement);
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let differs = |this: &Self, value: Value| this.shapes.values[value.0].is_some_and(|shape| shape != Uniform);
        match *statement {
            _ if let Some(variable) = declared(self.module, statement) => {
                self.lives[variable.0] = Life { depth: self.enclosing.len(), stored_in: Vec::new() };
            }
            Statement::Let(value) => self.shapes.values[value.0] = self.computed(value),
            Statement::Store(Pointer { root: Root::Variable(variable), ref indices }, value) => {
                let is_scattered = indices.iter().any(|index| differs(self, *index));
                let shape = if indices.is_empty() || !differs(self, value) {
                    self.shapes.values[value.0]
                } else {
                    Some(Varying)
                };
                self.store(variable, if is_scattered { Some(Varying) } else { shape });
            }
            Statement::Atomic { result, .. } => {
                self.shapes.values[result.0] = Some(if self.shapes.lanes > 1 { Varying } else { Uniform });
            }
            Statement::Check { condition, .. } if !self.can_bail => _ = self.shapes.late_checks.insert(condition),
            Statement::If(condition, ref then, ref otherwise) => {
                for branch in [then, otherwise] {
                    self.inner(branch, None, false, differs(self, condition));
                }
            }
            Statement::Block(label, ref body) => self.inner(body, Some(label), false, false),
            Statement::Loop(label, range, ref body) => {
                if let Some(range) = range {
                    self.shapes.values[range.counter.0] = self.shapes.values[range.start.0].map(|start| match start {
                        // A lane that has finished goes on counting.
                        Affine { step, .. } => Affine { step, is_bounded: false },
                        _ => start,
                    });
                    if differs(self, range.start) || differs(self, range.end) {
                        self.has_changed |= self.shapes.divergent.insert(label);
                    }
                }
                self.inner(body, Some(label), true, false);
            }
            Statement::Break(label) | Statement::Continue(label) => {
                let depth = self.enclosing.iter().rposition(|it| it.label == Some(label)).expect("a jump has a target");
                let left = &self.enclosing[depth..];
                if left.iter().any(|construct| construct.is_divergent) {
                    let labels = left.iter().filter_map(|construct| construct.label);
                    labels.for_each(|label| self.has_changed |= self.shapes.divergent.insert(label));
                    self.has_changed |= matches!(statement, Statement::Continue(_)) && self.continued.insert(label);
                }
            }
            _ => {}
        }
    }

    fn inner(&mut self, block: &[Statement], label: Option<Label>, is_loop: bool, is_divergent: bool) {
        let is_divergent = is_divergent || label.is_some_and(|label| self.shapes.divergent.contains(&label));
        self.entered += 1;
        self.enclosing.push(Construct { id: self.entered, label, is_loop, is_divergent });
        self.block(block);
        self.enclosing.pop();
    }

    fn store(&mut self, variable: Variable, shape: Option<Shape>) {
        let is_array = !self.module.variables[variable.0].ty.lengths.is_empty();
        match self.sharings.get(&variable) {
            Some(Sharing::Tile) => return self.raise(variable, Uniform),
            // An array is not copied into each region, so a mask may cover a store to it.
            Some(Sharing::Regions) if is_array => {
                if self.enclosing.iter().any(|construct| construct.is_divergent) {
                    self.blend(variable);
                }
            }
            Some(_) => {}
            None => self.note_mask(variable),
        }
        let is_result = self.module.is_scalar_result(variable);
        match shape {
            Some(Uniform) if is_result && self.may_guess && self.can_bail => {
                self.has_changed |= self.edges.insert(variable);
            }
            Some(shape) => self.raise(variable, shape),
            None => {}
        }
    }

    /// A store needs a blend if a lane that is off may read the variable later: on another trip, or further on.
    fn note_mask(&mut self, variable: Variable) {
        let life = &mut self.lives[variable.0];
        let (mut is_in_loop, mut comes_back) = (false, false);
        let mut innermost = None;
        for (depth, construct) in self.enclosing.iter().enumerate().skip(life.depth) {
            if construct.is_divergent {
                comes_back |= is_in_loop || construct.label.is_some_and(|label| self.continued.contains(&label));
                innermost = Some((depth, construct.id));
            }
            is_in_loop |= construct.is_loop;
        }
        life.stored_in.extend(innermost.filter(|it| life.stored_in.last() != Some(it)));
        if comes_back {
            self.blend(variable);
        }
    }

    fn blend(&mut self, variable: Variable) {
        self.has_changed |= self.shapes.blended.insert(variable);
        self.raise(variable, Varying);
    }

    fn raise(&mut self, variable: Variable, shape: Shape) {
        let known = &mut self.shapes.variables[variable.0];
        let raised = Some(known.map_or(shape, |known| known.join(shape)));
        self.has_changed |= std::mem::replace(known, raised) != raised;
    }

    fn load(&mut self, variable: Variable) -> Option<Shape> {
        let is_open = |&(depth, id): &(usize, usize)| self.enclosing.get(depth).is_some_and(|it| it.id == id);
        if !self.lives[variable.0].stored_in.iter().all(is_open) {
            self.blend(variable);
        }
        self.shapes.variables[variable.0].or(self.edges.contains(&variable).then_some(Uniform))
    }

    fn computed(&mut self, value: Value) -> Option<Shape> {
        let module = self.module;
        let expr = &module[value].expr;
        let shapes: Vec<_> = expr.operands().iter().map(|it| self.shapes.values[it.0]).collect::<Option<_>>()?;
        let are_uniform = shapes.iter().all(|shape| *shape == Uniform);
        match *expr {
            Expr::Load(Pointer { root: Root::Variable(variable), .. }) => {
                self.load(variable).map(|shape| if are_uniform { shape } else { Varying })
            }
            _ if are_uniform => Some(Uniform),
            Expr::Op(Op::Fits(op), ref it) if self.shapes.ceilings.exact(module, op, it[0], it[1]).is_some() => {
                Some(Uniform)
            }
            Expr::Op(op, ref operands) if !shapes.contains(&Varying) => {
                let is_bounded = shapes.iter().all(|shape| shape.is_bounded());
                let affine = |step: Option<i64>| Affine {
                    step: step.filter(|step| (1..=MAX_STEP).contains(&step.unsigned_abs())),
                    is_bounded,
                };
                match op {
                    Op::Binary(BinaryOp::Div) if self.splits_tile(operands) => return Some(Uniform),
                    Op::Binary(BinaryOp::Rem) if self.splits_tile(operands) => return Some(shapes[0]),
                    _ => {}
                }
                if let Some(step) = self.linear(value, op, operands, &shapes) {
                    return Some(affine(step));
                }
                let step = self.guess(value, op, operands, &shapes).filter(|_| self.may_guess && self.can_bail);
                self.shapes.guarded.extend(step.map(|_| value));
                Some(step.map_or(Varying, |step| if step == 0 { Uniform } else { affine(Some(step)) }))
            }
            _ => Some(Varying),
        }
    }

    /// Whether they are an index in a tiled kernel, and a multiple of the lanes. Each gang there starts at such a multiple.
    fn splits_tile(&self, operands: &[Value]) -> bool {
        let is_index = matches!(self.module[operands[0]].expr, Expr::Thread(0) | Expr::Local(0) | Expr::FlatLocal);
        let is_multiple =
            self.module.constant(operands[1]).is_some_and(|it| it > 0 && it % self.shapes.lanes as u64 == 0);
        self.module.tile.is_some() && is_index && is_multiple
    }

    /// If the result is surely affine, its step.
    fn linear(&self, value: Value, op: Op, operands: &[Value], shapes: &[Shape]) -> Option<Option<i64>> {
        let module = self.module;
        let step = |k: usize| shapes[k].step();
        let constant = |k: usize| i64::try_from(module.scalar(operands[k]).integer(module.constant(operands[k])?)).ok();
        let product = |a: Option<i64>, b: Option<i64>| a?.checked_mul(b?);
        let sum = |a: Option<i64>, b: Option<i64>| Some(a? + b?);
        Some(match op {
            _ if !can_be_affine(module.scalar(value)) => return None,
            Op::Binary(BinaryOp::Add) => sum(step(0), step(1)),
            Op::Binary(BinaryOp::Sub) => sum(step(0), product(step(1), Some(-1))),
            Op::Neg => product(step(0), Some(-1)),
            Op::Binary(BinaryOp::Mul) if shapes[0] == Uniform => product(step(1), constant(0)),
            Op::Binary(BinaryOp::Mul) if shapes[1] == Uniform => product(step(0), constant(1)),
            Op::Binary(BinaryOp::Shl) if shapes[1] == Uniform => {
                product(step(0), constant(1).filter(|count| *count < 32).map(|count| 1 << count))
            }
            Op::Cast if module.scalar(value).size() <= module.scalar(operands[0]).size() => step(0),
            Op::Cast if self.shapes.is_monotonic(module, operands[0]) => step(0),
            Op::Element(_) => {
                let rank = Address::of(operands).indices.len();
                let are_uniform = |shapes: &[Shape]| shapes.iter().all(|shape| *shape == Uniform);
                are_uniform(&shapes[rank + 1..]).then_some(())?;
                sum(step(rank - 1), step(rank)).filter(|_| are_uniform(&shapes[..rank - 1]))
            }
            _ => return None,
        })
    }

    /// The step that the result has in most gangs. `emit/affine.rs` has the guard for each case.
    fn guess(&self, value: Value, op: Op, operands: &[Value], shapes: &[Shape]) -> Option<i64> {
        let (step, is_first) = match *shapes {
            [Affine { step, .. }] | [Affine { step, .. }, Uniform] => (step?, true),
            [Uniform, Affine { step, .. }] => (step?, false),
            _ => return None,
        };
        let constant = self.module.constant(operands[usize::from(is_first) % operands.len()]);
        let is_long = constant.is_none_or(|constant| constant >= MIN_PERIOD);
        let rises_to_period = is_first && step > 0 && is_long;
        // What depends only on a thread's place in its tile would fail in every tile.
        let is_local =
            self.module.tile.is_some() && self.shapes.ceilings.of(operands[usize::from(!is_first)]) < MAX_STEP;
        match op {
            _ if is_local => None,
            Op::Cast if can_be_affine(self.module.scalar(value)) => Some(step),
            Op::Max => Some(step),
            Op::Min if is_long => Some(step),
            Op::SaturatingSub => Some(if is_first { step } else { -step }),
            // A whole tile bails out at once, and these fail too often for that.
            _ if self.module.tile.is_some() => None,
            Op::Binary(op) if op.compares() && !self.checked.contains(&value) => Some(0),
            Op::Binary(BinaryOp::Rem) if rises_to_period => Some(step),
            Op::Binary(BinaryOp::Div) if rises_to_period => Some(0),
            Op::Binary(BinaryOp::Shr) if is_first && constant.is_none_or(|count| 1 << count.min(63) >= MIN_PERIOD) => {
                Some(0)
            }
            Op::Binary(BinaryOp::BitOr | BinaryOp::BitXor) if step > 0 && constant.is_none() => Some(step),
            Op::Binary(BinaryOp::BitAnd) if step > 0 && is_long => Some(step),
            _ => None,
        }
    }
}

fn can_be_affine(scalar: Scalar) -> bool {
    !scalar.is_float() && scalar.size() >= 4
}

/// Whether running the statement itself twice could change the launch's results.
fn is_unrepeatable(module: &Module, statement: &Statement) -> bool {
    match (statement, statement.written_root()) {
        (_, Some(Root::Buffer(memory @ Memory::Array(_)))) => module[memory].read,
        (Statement::Call { .. }, _) => module.buffers.iter().any(|buffer| buffer.read && buffer.written),
        _ => matches!(statement, Statement::Print(..)),
    }
}
