//! Turns syntax trees and facts into IR, by running the kernel on symbols.
//!
//! Types flow forward from captures, literals and constants. Which closure a value holds and which
//! memory a reference names are known here, and leave no trace in the IR.

mod arithmetic;
mod atomic;
mod buffer;
mod call;
mod captures;
mod closure;
mod coercion;
mod column;
mod condition;
mod control;
mod deref;
pub(crate) mod describe;
mod expr;
mod format;
mod intrinsic;
mod iteration;
mod matching;
mod memory;
mod outline;
mod ownership;
mod pattern;
mod place;
mod reference;
mod scope;
mod slice;
mod split;
mod stored;
mod tile;
mod variant;
mod words;

use std::collections::HashMap;
use std::rc::Rc;

use amp_syntax::{Definition, Fact, Function, Identity, Kernel, Location, Scalar, TypeKey, tree};

use self::control::Target;
use self::place::{Form, Origin, Place};
use crate::analysis::tiles::Tiles;
use crate::error::CompileError;
use crate::ir::eval::fold;
use crate::ir::{self, Block, Check, Expr, Message, Module, Op, Source, Statement, Ty, Value, Word};

/// How much IR one kernel may make. Drivers take minutes over a fraction of this.
const MAX_VALUES: usize = 1_000_000;

pub(crate) fn kernel(kernel: &Kernel, function: Function) -> Result<(Module, Tiles), CompileError> {
    let instance = Instance::of_closure(function)?;
    let mut specialiser = Specialiser::new(&instance, kernel.rank, kernel.fast_math);
    specialiser.module.tile = kernel.tile;
    match specialiser.run(instance, kernel.captures).and_then(|result| specialiser.drop_value(result)) {
        Err(Stop::Error(error)) => return Err(error),
        Ok(_) | Err(Stop::Diverged) => {}
    }
    let Specialiser { mut module, tiles, block, .. } = specialiser;
    module.has_barriers = tiles.waits > 0;
    module.functions.push(ir::Function { name: "kernel", body: block, ..Default::default() });
    Ok((module, tiles))
}

/// Why an expression has no value.
enum Stop {
    /// Control never reaches its end.
    Diverged,
    Error(CompileError),
}

type Flow<T = Place> = Result<T, Stop>;

/// A function with its generic parameters filled in.
struct Instance {
    /// The address of its reflector.
    id: usize,
    definition: &'static Definition,
    facts: Vec<Fact>,
    receiver: TypeKey,
}

impl Instance {
    /// For an `amp!` closure that is compiled by itself.
    fn of_closure(function: Function) -> Result<Rc<Self>, CompileError> {
        match function {
            Function::Written { definition, facts, receiver } => {
                Ok(Rc::new(Self { id: 0, definition, facts, receiver }))
            }
            Function::Refused(location, reason) => Err(CompileError::new(location, reason)),
            Function::Intrinsic(_) | Function::HostOnly(_) => unreachable!("a closure has a body"),
        }
    }
}

/// One call in progress.
struct Frame {
    instance: Rc<Instance>,
    locals: HashMap<tree::Local, Place>,
    /// What `break` and `return` can reach, innermost last.
    targets: Vec<Target>,
    /// What is to be dropped, innermost last.
    scopes: Vec<scope::Scope>,
    /// The temporaries that a `let` keeps alive, and the scope of each.
    extended: HashMap<*const tree::Expr, usize>,
    /// What each reference leads to, if that has a `Deref` and its first value was beyond doubt.
    handles: HashMap<tree::Local, Identity>,
    checks_overflow: bool,
}

impl Frame {
    fn new(instance: Rc<Instance>, locals: HashMap<tree::Local, Place>, checks_overflow: bool) -> Self {
        let (targets, scopes, extended, handles) = Default::default();
        Self { instance, locals, targets, scopes, extended, handles, checks_overflow }
    }
}

struct Specialiser {
    module: Module,
    tiles: Tiles,
    /// Where statements go.
    block: Block,
    frame: Frame,
    /// The user's line that is being compiled.
    location: Location,
    /// The calls in progress, outermost first.
    stack: Vec<Rc<Instance>>,
    /// Whether a certain panic has left code that might write to an array uncompiled, as in `a[i] = todo!()`.
    skips_code: bool,
    labels: usize,
    /// How many operations that need a tile have been compiled.
    tile_operations: usize,
    /// Each `deref` that counts as called at an earlier moment, and the shared memory that it leads into.
    backdated: Vec<(Value, ir::Memory)>,
    slots: Vec<reference::Slot>,
    lates: Vec<variant::Late>,
    closures: Vec<closure::Code>,
    callees: call::Callees,
    inputs: stored::Inputs,
    splits: split::Splits,
}

impl Specialiser {
    fn new(instance: &Rc<Instance>, rank: usize, fast_math: bool) -> Self {
        let Definition { location, is_debug, checks_overflow, .. } = *instance.definition;
        Self {
            module: Module { is_debug_code: is_debug, fast_math, ..Module::new(location, rank, None) },
            tiles: Tiles::default(),
            block: Block::new(),
            frame: Frame::new(instance.clone(), HashMap::new(), checks_overflow),
            location,
            stack: Vec::new(),
            skips_code: false,
            labels: 0,
            tile_operations: 0,
            backdated: Vec::new(),
            slots: Vec::new(),
            lates: Vec::new(),
            closures: Vec::new(),
            callees: call::Callees::default(),
            inputs: stored::Inputs::default(),
            splits: split::Splits::default(),
        }
    }

    fn run(&mut self, instance: Rc<Instance>, captures: &'static amp_syntax::Type) -> Flow {
        let rank = self.module.rank;
        if rank > 3 {
            let side = |axis| Word { name: "side".into(), scalar: Scalar::Usize, source: Source::Side(axis) };
            self.module.words.extend((2..rank).map(side));
        }
        let captures = self.captured_values(instance.definition, captures, 0)?;
        let index = match self.module.tile {
            Some(tile) => Some(self.tiled_index(tile)?),
            None if rank == 0 => None,
            None => Some(self.index_from(|this, axis| this.module.add(Expr::Thread(axis), Scalar::Usize))?),
        };
        let (body, captures) = (&instance.definition.body, (0..).zip(captures).collect::<HashMap<_, _>>());
        let outcome = self.inline(instance, body, captures.clone(), Vec::from_iter(index));
        if self.skips_code || matches!(outcome, Err(Stop::Diverged)) {
            // What the kernel would have written must still report its fault.
            self.frame.locals = captures;
            let mut changed: Vec<_> =
                self.uses_of_captures(&body.value).into_iter().filter(|(_, changes)| *changes).collect();
            changed.sort_unstable();
            changed.into_iter().for_each(|(local, _)| self.spoil(&self.frame.locals[&local].clone()));
        }
        outcome
    }

    /// An index of the domain's rank, from its position on each device axis.
    fn index_from(&mut self, position: impl Fn(&mut Self, usize) -> Value) -> Flow {
        let mut axes: Vec<_> = (0..self.module.rank).rev().map(|axis| Place::Value(position(self, axis))).collect();
        if axes.len() == 1 { Ok(axes.remove(0)) } else { self.compose(axes) }
    }

    fn error<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Error(CompileError::new(self.location, message)))
    }

    /// For a shape that rustc's checks should have ruled out.
    fn unexpected<T>(&self, what: &str) -> Flow<T> {
        Err(Stop::Error(CompileError::bug(self.location, format_args!("the compiler expected {what} here"))))
    }

    fn check_size(&self) -> Flow<()> {
        if self.module.values.len() > MAX_VALUES {
            return self.error(format!(
                "this kernel needs more than {MAX_VALUES} operations; move repeated code from closures into functions"
            ));
        }
        Ok(())
    }

    /// Moves to a line of the current function. A transparent one stays on its caller's line.
    fn at(&mut self, line: tree::Line) {
        let definition = self.frame.instance.definition;
        if !definition.transparent {
            self.location = Location { line, ..definition.location };
        }
    }

    fn fact(&self, id: tree::FactId) -> &Fact {
        &self.frame.instance.facts[id as usize]
    }

    fn answer(&self, id: tree::FactId) -> bool {
        matches!(self.fact(id), Fact::Answer(true))
    }

    fn local_name(&self, local: tree::Local) -> &'static str {
        self.frame.instance.definition.locals[local as usize]
    }

    /// Runs `fill` with its statements going to a block of their own.
    fn nested<T>(&mut self, fill: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Block, Option<T>)> {
        let outer = std::mem::take(&mut self.block);
        self.splits.nesting += 1;
        let outcome = fill(self);
        self.splits.nesting -= 1;
        let inner = std::mem::replace(&mut self.block, outer);
        match outcome {
            Ok(value) => Ok((inner, Some(value))),
            Err(Stop::Diverged) => Ok((inner, None)),
            Err(error) => Err(error),
        }
    }

    fn emit(&mut self, expr: Expr, ty: impl Into<Ty>) -> Value {
        let value = self.module.add(expr, ty);
        self.block.push(Statement::Let(value));
        value
    }

    fn op(&mut self, op: Op, operands: &[Value], ty: impl Into<Ty>) -> Value {
        let ty = ty.into();
        fold(&mut self.module, op, operands, &ty).unwrap_or_else(|| self.emit(Expr::Op(op, operands.to_vec()), ty))
    }

    /// A binary operation with no checks.
    fn raw(&mut self, op: tree::BinaryOp, a: Value, b: Value) -> Value {
        let result = if op.compares() { Scalar::Bool } else { self.scalar_of(a) };
        self.op(Op::Binary(op), &[a, b], result)
    }

    fn not(&mut self, condition: Value) -> Value {
        self.op(Op::Not, &[condition], Scalar::Bool)
    }

    fn integer(&mut self, value: i128, scalar: Scalar) -> Value {
        self.module.add(Expr::Constant(scalar.wrap(value)), scalar)
    }

    fn scalar_of(&self, value: Value) -> Scalar {
        self.module.scalar(value)
    }

    /// Faults on the current line unless `condition` holds.
    fn require(&mut self, condition: Value, message: &'static str) {
        self.require_showing(condition, message.into(), &[]);
    }

    /// As [`Self::require`], with the words that complete the message.
    fn require_showing(&mut self, condition: Value, message: Message, operands: &[Value]) {
        if self.module.constant(condition) == Some(1) {
            return;
        }
        let check = self.module.checks.len();
        self.module.checks.push(Check { location: self.location, message });
        self.block.push(Statement::Check { check, condition, operands: operands.to_vec() });
    }

    fn unreachable<T>(&mut self) -> Flow<T> {
        self.block.push(Statement::Unreachable);
        Err(Stop::Diverged)
    }

    /// A constant that rustc computed, or a function. Each mention of a constant is a new value to drop.
    fn constant(&mut self, expr: &'static tree::Expr, fact: tree::FactId) -> Flow {
        let place = match *self.fact(fact) {
            Fact::Callee(function) => return Ok(self.function_value(function)),
            Fact::Constructor(shape, name) => return Ok(self.constructor_value(Form::of(shape), name)),
            Fact::Unit(shape, name) => self.construct(Form::of(shape), name, |this, fields| match fields {
                [] => Ok(Vec::new()),
                _ => this.error("a kernel can't read this constant; bound its generic types by `amp::Element`"),
            })?,
            _ => self.constant_place(fact)?,
        };
        if !place.needs_drop() {
            return Ok(place);
        }
        self.load(&place).and_then(|value| self.temporary(expr, value))
    }

    fn constant_place(&mut self, fact: tree::FactId) -> Flow {
        let instance = self.frame.instance.clone();
        let Fact::Constant(constant) = &instance.facts[fact as usize] else {
            return self.error("a kernel can't read this constant; bound its generic type by `amp::Element`");
        };
        let table = self.inputs.constant_table(&constant.scalars);
        self.stored(Origin::Constant { table, byte: 0 }, constant.ty)
    }

    fn is_scalar_constant(&self, fact: tree::FactId) -> bool {
        matches!(self.fact(fact), Fact::Constant(constant) if matches!(constant.ty.kind, amp_syntax::Kind::Scalar(_)))
    }

    fn constant_bits(&self, fact: tree::FactId) -> Flow<u64> {
        match self.fact(fact) {
            Fact::Constant(constant) if let [(_, _, bits)] = constant.scalars[..] => Ok(bits),
            _ => self.unexpected("a number"),
        }
    }
}
