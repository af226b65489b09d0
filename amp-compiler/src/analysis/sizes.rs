//! Follows each `usize` and `isize` through variables, arrays, memory and calls, and finds those that make an index.

use amp_syntax::tree::BinaryOp;

use crate::ir::{Address, Collective, Expr, Memory, Module, Op, Range, Root, Statement, Value, Variable, walk};

/// Something that holds such integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    Value(Value),
    Variable(Variable),
    Memory(Memory),
    Tables,
}

/// Something for each [`Holder`] of a module.
pub(crate) struct PerHolder<T> {
    all: Vec<T>,
    /// Where the variables, the buffers and the tile memory start. The tables are first, and the values next.
    starts: [usize; 3],
}

impl<T: Copy> PerHolder<T> {
    pub fn new(module: &Module, each: T) -> Self {
        let variables = 1 + module.values.len();
        let buffers = variables + module.variables.len();
        let tiles = buffers + module.buffers.len();
        Self { all: vec![each; tiles + module.tile_memory.len()], starts: [variables, buffers, tiles] }
    }

    fn index(&self, holder: Holder) -> usize {
        match holder {
            Holder::Tables => 0,
            Holder::Value(value) => 1 + value.0,
            Holder::Variable(variable) => self.starts[0] + variable.0,
            Holder::Memory(Memory::Array(index)) => self.starts[1] + index,
            Holder::Memory(Memory::Tile(index)) => self.starts[2] + index,
        }
    }

    pub fn of(&self, holder: impl Into<Holder>) -> T {
        self.all[self.index(holder.into())]
    }

    /// Makes it at least `least`, and returns whether that changed it.
    pub fn raise(&mut self, holder: impl Into<Holder>, least: T) -> bool
    where
        T: Ord,
    {
        let index = self.index(holder.into());
        let old = self.all[index];
        self.all[index] = old.max(least);
        old < least
    }
}

impl From<Value> for Holder {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Root> for Holder {
    fn from(root: Root) -> Self {
        match root {
            Root::Variable(variable) => Self::Variable(variable),
            Root::Buffer(memory) => Self::Memory(memory),
            Root::Words => Self::Tables,
        }
    }
}

/// One way in which a holder gets its integers.
pub(crate) enum Step {
    /// From the first to the second, unchanged.
    Copy(Holder, Holder),
    /// The same, where both are arrays or are one variable, and so must have one width.
    Share(Holder, Holder),
    /// By its operation on scalars.
    Compute(Value),
    Count(Range),
}

/// Every step of a module, in the order of its text.
pub(crate) fn steps(module: &Module) -> Vec<Step> {
    let mut steps = Vec::new();
    // `moved` has the type of what goes from one to the other.
    let step = |moved: Value, from: Holder, to: Holder| {
        let step = if module[moved].ty.lengths.is_empty() { Step::Copy(from, to) } else { Step::Share(from, to) };
        module.is_pointer_sized(moved).then_some(step)
    };
    let copy = |(from, to): (&Value, &Value)| step(*from, (*from).into(), (*to).into());
    for statement in module.functions.iter().flat_map(|function| walk(&function.body)) {
        match statement {
            Statement::Let(value) if module.is_pointer_sized(*value) => match &module[*value].expr {
                Expr::Load(pointer) => steps.extend(step(*value, pointer.root.into(), (*value).into())),
                Expr::Op(Op::Compose | Op::Splat, parts) => {
                    steps.extend(parts.iter().filter_map(|it| copy((it, value))))
                }
                Expr::Op(Op::Extract(_), whole) => steps.extend(step(*value, whole[0].into(), (*value).into())),
                _ => steps.push(Step::Compute(*value)),
            },
            Statement::Store(pointer, value) => steps.extend(step(*value, (*value).into(), pointer.root.into())),
            Statement::Collective(_, Collective::Shuffle { value, result, .. }) => steps.extend(copy((value, result))),
            Statement::Loop(_, Some(range), _) if module.is_pointer_sized(range.counter) => {
                steps.push(Step::Count(*range))
            }
            Statement::Call { function, values, variables, results } => {
                let callee = &module.functions[*function];
                steps.extend(
                    values.iter().zip(&callee.values).chain(callee.results.iter().zip(results)).filter_map(copy),
                );
                let lent = variables.iter().zip(&callee.variables);
                steps
                    .extend(lent.map(|(ours, theirs)| Step::Share(Holder::Variable(*ours), Holder::Variable(*theirs))));
            }
            _ => {}
        }
    }
    steps
}

/// Finds each index that is checked or that names an element, and the terms and factors that it is made of.
///
/// If one of those needed more than 32 bits, so would the index, unless a difference brought it back. That does not hold
/// for what is clamped, masked or divided on its way. Half of it is still too large, so a midpoint's sum counts.
pub(crate) fn indices(module: &Module) -> PerHolder<bool> {
    let mut found = PerHolder::new(module, false);
    for statement in module.statements() {
        let indices = match statement {
            Statement::Let(value) if let Expr::Op(Op::Element(_), operands) = &module[*value].expr => {
                Address::of(operands).indices
            }
            Statement::Check { condition, operands, .. }
                if let Expr::Op(Op::Binary(BinaryOp::Lt), pair) = &module[*condition].expr
                    && operands.contains(&pair[0]) =>
            {
                &pair[..1]
            }
            _ => &[],
        };
        indices.iter().for_each(|index| _ = found.raise(*index, true));
    }
    let steps = steps(module);
    let mut follow = |step: &Step| {
        let (from, to) = match *step {
            // What another thread or launch does with it is not known here.
            Step::Copy(_, Holder::Memory(_)) => return false,
            Step::Copy(from, to) => (vec![from], to),
            Step::Share(a, b) => return found.raise(a, found.of(b)) | found.raise(b, found.of(a)),
            Step::Count(range) => (vec![range.start.into(), range.end.into()], range.counter.into()),
            Step::Compute(value) => (terms(module, value).iter().map(|term| (*term).into()).collect(), value.into()),
        };
        found.of(to) && from.into_iter().filter(|from| found.raise(*from, true)).count() > 0
    };
    while steps.iter().rev().filter(|step| follow(step)).count() > 0 {}
    found
}

fn terms(module: &Module, value: Value) -> &[Value] {
    use BinaryOp::{Add, Div, Mul, Shl, Shr, Sub};
    let Expr::Op(op, operands) = &module[value].expr else { return &[] };
    match (op, module.constant(operands[operands.len() - 1])) {
        (Op::Binary(Add | Sub | Mul), _) => operands,
        (Op::Binary(Shl) | Op::Cast, _) | (Op::Binary(Div), Some(2)) | (Op::Binary(Shr), Some(1)) => &operands[..1],
        _ => &[],
    }
}
