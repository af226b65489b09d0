//! Writes one function as Cranelift's IR.
//!
//! | Module | Its job |
//! |---|---|
//! | `lanes` | the forms in which a gang holds a value, and masks |
//! | `instructions`, `casts`, `division` | an operation on one scalar or one vector |
//! | `operations`, `shorts` | an operation on a gang's values; one in lanes of 16 bits |
//! | `affine` | arithmetic on affine values, and guards |
//! | `variables`, `memory`, `atomics` | loads and stores |
//! | `control`, `faults` | branches, loops, regions and calls; checks |

mod affine;
mod atomics;
mod casts;
mod control;
mod division;
mod faults;
mod instructions;
mod lanes;
mod memory;
mod operations;
mod shorts;
mod variables;

use std::collections::HashMap;
use std::mem::offset_of;

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32X4, I64, I128};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, InstructionData, MemFlagsData, Opcode, Type};
use cranelift_frontend::{self as frontend, FunctionBuilder};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module as _};

use self::control::Target;
use self::lanes::{Lanes, scalar_type};
use super::abi::Header;
use super::declare::declared;
use super::{REGION, Shapes, Sharings};
use crate::ir::{Collective, Expr, Function, Module, Root, Statement, Value, Variable};

/// A scalar or a vector in Cranelift's IR.
type Register = clif::Value;

/// For memory that is valid and aligned to nothing.
const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();
/// For what a launch gives: Cranelift may load it once, wherever it likes.
const GIVEN: MemFlagsData = PLAIN.with_readonly().with_can_move();

/// Something that has room in the scratch memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tenant {
    Variable(Variable),
    TileMemory(usize),
}

/// The layout of the scratch memory, which all functions share.
pub(super) struct Scratch {
    pub bytes: usize,
    offsets: HashMap<Tenant, usize>,
}

impl Scratch {
    /// Everything starts on a cache line, and has whole ones.
    const LINE: usize = 64;

    pub fn new(operands: usize) -> Self {
        Self { bytes: (size_of::<Header>() + 8 * operands).next_multiple_of(Self::LINE), offsets: HashMap::new() }
    }

    fn offset(&mut self, tenant: Tenant, bytes: usize) -> usize {
        *self.offsets.entry(tenant).or_insert_with(|| {
            let start = self.bytes;
            self.bytes += bytes.next_multiple_of(Self::LINE);
            start
        })
    }
}

pub(super) struct Emitter<'a> {
    module: &'a Module,
    sharings: &'a Sharings,
    shapes: &'a Shapes,
    layout: &'a mut Scratch,
    jit: &'a mut JITModule,
    callees: &'a [FuncId],
    out: FunctionBuilder<'a>,
    values: HashMap<Value, Lanes>,
    /// The registers of each variable that is not in memory.
    registers: HashMap<Variable, Vec<frontend::Variable>>,
    shuffles: HashMap<[u8; 16], clif::Immediate>,
    /// The address of the scratch memory.
    scratch: Register,
    /// The first lane's column, or the tile's.
    column: Register,
    /// The first lane's index in its tile, in row-major order.
    flat_local: frontend::Variable,
    /// The lanes that are on, if `is_masked`. At least one is, except in a branch that is flattened.
    mask: Vec<frontend::Variable>,
    is_masked: bool,
    targets: Vec<Target>,
    /// Where to go when no lane is left on.
    rejoin: Option<clif::Block>,
    /// Returns at once, for the runtime to repeat the gang or the tile.
    bail: clif::Block,
    /// Returns once a fault has been recorded.
    faulted: clif::Block,
}

impl<'a> Emitter<'a> {
    pub fn new(
        module: &'a Module,
        sharings: &'a Sharings,
        shapes: &'a Shapes,
        layout: &'a mut Scratch,
        jit: &'a mut JITModule,
        callees: &'a [FuncId],
        mut out: FunctionBuilder<'a>,
    ) -> Self {
        let [entry, bail, faulted] = [(); 3].map(|()| out.create_block());
        out.append_block_params_for_function_params(entry);
        out.switch_to_block(entry);
        Self {
            module,
            sharings,
            shapes,
            layout,
            jit,
            callees,
            values: HashMap::new(),
            registers: HashMap::new(),
            shuffles: HashMap::new(),
            scratch: out.block_params(entry)[0],
            column: out.block_params(entry)[1],
            flat_local: out.declare_var(I64),
            mask: (0..shapes.lanes / 4).map(|_| out.declare_var(I32X4)).collect(),
            is_masked: false,
            targets: Vec::new(),
            rejoin: None,
            bail,
            faulted,
            out,
        }
    }

    pub fn function(mut self, function: &Function) {
        let zero = self.int(I64, 0);
        self.out.def_var(self.flat_local, zero);
        if std::ptr::eq(function, self.module.kernel()) {
            self.kernel(function);
        } else {
            self.callee(function);
        }
        self.out.seal_all_blocks();
        self.out.finalize(self.jit.target_config());
    }

    /// Loops over the columns. See [`Entry`](super::abi::Entry).
    fn kernel(&mut self, kernel: &Function) {
        let end = self.out.block_params(self.out.current_block().expect("this is the entry"))[2];
        let [next, done] = [(); 2].map(|()| self.out.create_block());
        self.out.ins().jump(next, &[self.column.into()]);
        self.out.switch_to_block(next);
        self.column = self.out.append_block_param(next, I64);
        self.statements(&kernel.body);
        let column = self.plus(self.column, if self.module.tile.is_some() { 1 } else { self.shapes.lanes as i64 });
        let is_last = self.out.ins().icmp(IntCC::Equal, column, end);
        self.out.ins().brif(is_last, done, &[], next, &[column.into()]);
        self.out.switch_to_block(done);
        self.out.ins().return_(&[end]);

        self.enter_cold(self.faulted);
        let lane = self.out.ins().load(I64, PLAIN, self.scratch, offset_of!(Header, thread) as i32);
        let first = self.out.use_var(self.flat_local);
        let thread = self.out.ins().iadd(first, lane);
        self.out.ins().store(PLAIN, thread, self.scratch, offset_of!(Header, thread) as i32);
        self.out.ins().jump(self.bail, &[]);
        self.enter_cold(self.bail);
        self.out.ins().return_(&[self.column]);
    }

    fn callee(&mut self, function: &Function) {
        let mask = self.load_vectors(I32X4, self.mask.len(), self.scratch, offset_of!(Header, mask));
        self.set_mask(&mask);
        self.is_masked = self.shapes.lanes > 1;
        self.statements(&function.body);
        let passed = self.int(I64, 0);
        self.out.ins().return_(&[passed]);
        self.enter_cold(self.faulted);
        let failed = self.int(I64, 1);
        self.out.ins().return_(&[failed]);
    }

    fn statements(&mut self, block: &[Statement]) {
        for statement in block {
            match *statement {
                _ if let Some(variable) = declared(self.module, statement) => self.declare(variable),
                Statement::Let(value) => {
                    let lanes = match self.module[value].expr {
                        Expr::Load(ref from) if let Root::Variable(it) = from.root => {
                            self.load_variable(it, &from.indices)
                        }
                        Expr::Load(ref from) => self.load(from, self.module.scalar(value)),
                        Expr::Op(op, ref operands) => self.operation(value, op, operands),
                        _ => unreachable!("the validator has seen it"),
                    };
                    self.anchor(&lanes, self.module.scalar(value));
                    self.values.insert(value, lanes);
                }
                Statement::Store(ref to, value) => match to.root {
                    Root::Variable(variable) => self.store_variable(variable, &to.indices, value),
                    _ => self.store(to, value),
                },
                Statement::Atomic { op, ref pointer, ref operands, result } => {
                    let lanes = self.atomic(op, pointer, operands, self.module.scalar(result));
                    self.values.insert(result, lanes);
                }
                Statement::Check { check, condition, ref operands } => self.check(check, condition, operands),
                Statement::Print(print, ref words) => self.print(print, words),
                Statement::If(condition, ref then, ref otherwise) => self.branch(condition, then, otherwise),
                Statement::Block(REGION, ref body) => self.region(body),
                Statement::Block(label, ref body) => self.block(label, body),
                Statement::Loop(label, range, ref body) => self.repeat(label, range, body),
                Statement::Break(label) => self.jump(label, false),
                Statement::Continue(label) => self.jump(label, true),
                Statement::Call { function, .. } => self.call(function),
                Statement::Collective(_, Collective::Declare { memory, .. }) => self.zero_tile_memory(memory),
                Statement::Collective(_, Collective::Shuffle { .. } | Collective::Ballot { .. }) => {
                    unreachable!("the host has no subgroups")
                }
                Statement::Collective(_, Collective::Barrier { .. }) | Statement::Line(_) | Statement::Unreachable => {}
            }
        }
    }

    /// Has a value computed here. Cranelift leaves loads in place, but puts arithmetic off until a store or a branch needs
    /// it. An unrolled sum would then load all its terms first, and spill them.
    ///
    /// It also leaves in place an instruction with two results, and later drops it if nothing uses them. Conditions
    /// and indices are not anchored, since often only cold code needs them whole.
    fn anchor(&mut self, lanes: &Lanes, scalar: Scalar) {
        match *lanes {
            _ if scalar == Scalar::Bool => {}
            Lanes::Vectors(ref vectors) => vectors.iter().for_each(|vector| {
                let bits = self.bitcast(*vector, I128);
                self.out.ins().isplit(bits);
            }),
            Lanes::Uniform(register) if !scalar.is_pointer_sized() => {
                let bits = self.bits_of(register);
                self.out.ins().isplit(bits);
            }
            _ => {}
        }
    }

    /// A value's lanes. One with no statement is computed afresh, and Cranelift merges the copies.
    fn get(&mut self, value: Value) -> Lanes {
        let scalar = self.module.scalar(value);
        let first = match self.module[value].expr {
            Expr::Constant(bits) => self.constant(bits, scalar),
            Expr::Word(word) => {
                let words = self.given(offset_of!(Header, words));
                let bits = self.out.ins().load(I64, GIVEN, words, 8 * word as i32);
                self.of_bits(bits, scalar)
            }
            Expr::Thread(axis) if let Some(tile) = self.module.tile => {
                let (tile_index, local) = (self.index(axis), self.local(axis));
                let origin = self.times(tile_index, tile[axis] as i64);
                self.out.ins().iadd(origin, local)
            }
            Expr::Thread(axis) | Expr::Tile(axis) => self.index(axis),
            Expr::Local(axis) => self.local(axis),
            Expr::FlatLocal => self.out.use_var(self.flat_local),
            _ => return self.values[&value].clone(),
        };
        match self.shapes.of(value).step() {
            Some(0) => Lanes::Uniform(first),
            _ => Lanes::Affine { first, step: self.int(I64, 1), known: Some(1) },
        }
    }

    fn index(&mut self, axis: usize) -> Register {
        if axis == 0 { self.column } else { self.given(offset_of!(Header, row) + 8 * axis) }
    }

    fn local(&mut self, axis: usize) -> Register {
        let tile = self.module.tile.expect("only a tile has local indices");
        let flat = self.out.use_var(self.flat_local);
        let [inner, side] = [tile[..axis].iter().product(), tile[axis]].map(|len| self.int(I64, len as i64));
        let outer = self.divide(BinaryOp::Div, flat, inner, Scalar::Usize);
        if axis + 1 == self.module.rank { outer } else { self.divide(BinaryOp::Rem, outer, side, Scalar::Usize) }
    }

    /// A field of the header that does not change while the code runs.
    fn given(&mut self, offset: usize) -> Register {
        self.out.ins().load(I64, GIVEN, self.scratch, offset as i32)
    }

    fn constant(&mut self, bits: u64, scalar: Scalar) -> Register {
        match scalar {
            Scalar::F32 => self.out.ins().f32const(clif::immediates::Ieee32::with_bits(bits as u32)),
            Scalar::F64 => self.out.ins().f64const(clif::immediates::Ieee64::with_bits(bits)),
            _ => self.int(scalar_type(scalar), scalar.integer(bits) as i64),
        }
    }

    /// An integer, or a vector of it.
    fn int(&mut self, ty: Type, value: i64) -> Register {
        let scalar = self.out.ins().iconst(ty.lane_type(), value & (u64::MAX >> (64 - ty.lane_bits())) as i64);
        if ty.is_vector() { self.out.ins().splat(ty, scalar) } else { scalar }
    }

    /// The bits of an integer that [`Self::int`] made.
    fn known(&self, register: Register) -> Option<i64> {
        let dfg = &self.out.func.dfg;
        match dfg.insts[dfg.value_def(register).inst()?] {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            InstructionData::Unary { opcode: Opcode::Splat, arg } => self.known(arg),
            _ => None,
        }
    }

    fn ty(&self, register: Register) -> Type {
        self.out.func.dfg.value_type(register)
    }

    fn plus(&mut self, register: Register, constant: i64) -> Register {
        let constant = self.int(self.ty(register), constant);
        self.out.ins().iadd(register, constant)
    }

    fn times(&mut self, register: Register, constant: i64) -> Register {
        let constant = self.int(self.ty(register), constant);
        self.out.ins().imul(register, constant)
    }

    /// Calls the C function at `address`.
    fn call_helper(&mut self, address: usize, arguments: &[Register], result: Type) -> Register {
        let mut signature = self.jit.make_signature();
        signature.params.extend(arguments.iter().map(|argument| AbiParam::new(self.ty(*argument))));
        signature.returns.push(AbiParam::new(result));
        let (signature, callee) = (self.out.import_signature(signature), self.int(I64, address as i64));
        let call = self.out.ins().call_indirect(signature, callee, arguments);
        self.out.inst_results(call)[0]
    }

    /// Goes on if the condition is not zero, and otherwise to `otherwise`.
    fn require(&mut self, condition: Register, otherwise: clif::Block) {
        let next = self.out.create_block();
        self.out.ins().brif(condition, next, &[], otherwise, &[]);
        self.enter_sealed(next);
    }

    /// Jumps. What follows is unreachable, and Cranelift removes it.
    fn leave(&mut self, to: clif::Block) {
        self.out.ins().jump(to, &[]);
        let dead = self.out.create_block();
        self.enter_sealed(dead);
    }

    /// Falls through to a block that has all its other predecessors already.
    fn fall_into(&mut self, block: clif::Block) {
        self.out.ins().jump(block, &[]);
        self.enter_sealed(block);
    }

    fn enter_sealed(&mut self, block: clif::Block) {
        self.out.switch_to_block(block);
        self.out.seal_block(block);
    }

    fn enter_cold(&mut self, block: clif::Block) {
        self.out.set_cold_block(block);
        self.enter_sealed(block);
    }
}
