//! Emits IR at the user's current line, with checks and errors that name that line. It knows nothing of Rust's values.

pub mod arithmetic;
mod branch;
pub mod scalar;

use amp_syntax::tree::BinaryOp;
use amp_syntax::{Location, Scalar};

pub use self::branch::Emitter;
use crate::error::{Code, CompileError};
use crate::ir::{
    self, Block, Check, Expr, Label, Message, Module, Op, Pointer, Root, Statement, Target, Ty, Value, Variable,
};

/// How much IR one kernel may make. Drivers take minutes over a fraction of this.
const MAX_VALUES: usize = 1_000_000;

/// Why an expression has no value.
pub enum Stop {
    /// Control never reaches its end.
    Diverged,
    Error(CompileError),
}

pub type Flow<T> = Result<T, Stop>;

#[derive(Default)]
pub struct Builder {
    /// For declaring things, and for values that need no statement.
    pub module: Module,
    /// The statements of the innermost block so far.
    pub block: Block,
    /// The user's current line.
    pub location: Location,
    labels: usize,
    /// How many branches and loops enclose `block`.
    depth: usize,
    /// That number, where each variable was made.
    variable_depths: Vec<usize>,
}

impl Builder {
    pub fn new(module: Module) -> Self {
        Self { location: module.location, module, ..Self::default() }
    }

    /// The module, with the statements so far as its kernel.
    pub fn finish(mut self) -> Module {
        self.module.functions.push(ir::Function { name: "kernel", body: self.block, ..Default::default() });
        self.module
    }

    /// The builder that the passes use too.
    pub fn plain(&mut self) -> ir::Builder<'_> {
        ir::Builder { module: &mut self.module, block: &mut self.block }
    }

    pub fn is_tiled(&self) -> bool {
        self.module.tile.is_some()
    }

    pub fn is_for_host(&self) -> bool {
        self.module.target == Target::Host
    }

    /// Whether the target gives the type fewer bits than Rust does, where it can.
    pub fn narrows(&self, scalar: Scalar) -> bool {
        scalar.widened() != scalar && !self.is_for_host()
    }

    /// How many values have been made.
    pub fn size(&self) -> usize {
        self.module.values.len()
    }

    pub fn check_size(&self) -> Flow<()> {
        if self.size() > MAX_VALUES {
            return self.error(format!(
                "this kernel needs more than {MAX_VALUES} operations; move repeated code from closures into functions"
            ));
        }
        Ok(())
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Error(CompileError::new(self.location, message)))
    }

    /// An error that the catalogue explains.
    pub fn refuse<T>(&self, code: Code, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Error(CompileError::coded(code, self.location, message)))
    }

    /// For a shape that rustc's checks should have ruled out.
    pub fn unexpected<T>(&self, what: &str) -> Flow<T> {
        Err(Stop::Error(CompileError::bug(self.location, format_args!("the compiler expected {what} here"))))
    }

    pub fn ty(&self, value: Value) -> &Ty {
        &self.module[value].ty
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.module.scalar(value)
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        self.module.constant(value)
    }

    pub fn integer(&mut self, value: i128, scalar: Scalar) -> Value {
        self.plain().integer(value, scalar)
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        self.integer(value.into(), Scalar::Bool)
    }

    pub fn index(&mut self, value: usize) -> Value {
        self.integer(value as i128, Scalar::Usize)
    }

    /// An operation with no checks, folded if its operands allow. So are the next four.
    pub fn op(&mut self, op: Op, operands: &[Value], ty: impl Into<Ty>) -> Value {
        self.plain().op(op, operands, ty)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.plain().binary(op, a, b)
    }

    pub fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i128) -> Value {
        self.plain().with_constant(op, value, constant)
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.op(Op::Not, &[condition], Scalar::Bool)
    }

    pub fn cast(&mut self, value: Value, to: Scalar) -> Value {
        self.op(Op::Cast, &[value], to)
    }

    pub fn variable(&mut self, ty: Ty, name: &'static str) -> Variable {
        self.variable_depths.push(self.depth);
        self.plain().variable(name, ty)
    }

    pub fn variable_ty(&self, variable: Variable) -> &Ty {
        &self.module.variables[variable.0].ty
    }

    /// Whether no branch or loop has been entered since the variable was made.
    pub fn is_at_depth_of(&self, variable: Variable) -> bool {
        self.variable_depths[variable.0] == self.depth
    }

    pub fn load(&mut self, variable: Variable, indices: &[Value]) -> Value {
        let ty = self.variable_ty(variable).element(indices.len());
        self.plain().define(Expr::Load(Pointer { root: Root::Variable(variable), indices: indices.to_vec() }), ty)
    }

    pub fn store(&mut self, variable: Variable, indices: &[Value], value: Value) {
        self.push(Statement::Store(Pointer { root: Root::Variable(variable), indices: indices.to_vec() }, value));
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement);
    }

    /// Notes that the variables used since this index in [`Self::block`] only carry a result out of a branch.
    pub fn mark_results(&mut self, start: usize) {
        for statement in &self.block[start..] {
            if let Some(&Pointer { root: Root::Variable(variable), .. }) = statement.pointer(&self.module) {
                self.module.variables[variable.0].is_result = true;
            }
        }
    }

    /// Faults on the current line unless `condition` holds.
    pub fn require(&mut self, condition: Value, message: &'static str) {
        self.require_showing(condition, message.into(), &[]);
    }

    /// As [`Self::require`], with the words that complete the message.
    pub fn require_showing(&mut self, condition: Value, message: Message, operands: &[Value]) {
        if self.constant(condition) != Some(1) {
            self.push(Statement::Check { check: self.module.checks.len(), condition, operands: operands.to_vec() });
            self.module.checks.push(Check { location: self.location, message });
        }
    }

    pub fn unreachable<T>(&mut self) -> Flow<T> {
        self.push(Statement::Unreachable);
        Err(Stop::Diverged)
    }
}
