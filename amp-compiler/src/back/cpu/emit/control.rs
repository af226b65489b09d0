//! Branches, loops, regions and calls.
//!
//! Where all lanes go the same way, so does the code. Otherwise it runs each way in turn under a mask, and skips a way
//! that no lane takes. A lane that jumps to a divergent label is turned off, and *parked* until the others get there.

use std::mem::{self, offset_of};

use amp_syntax::Scalar;
use amp_syntax::tree::BinaryOp;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32X4, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use cranelift_frontend as frontend;
use cranelift_module::Module as _;

use super::lanes::{Lanes, held_as};
use super::{Emitter, Register};
use crate::back::cpu::Sharing;
use crate::back::cpu::abi::Header;
use crate::back::cpu::busy::busy_threads;
use crate::back::cpu::shapes::Shape;
use crate::ir::{Expr, Label, Op, Range, Root, Statement, Value, walk};

/// A branch with no more statements than this runs even if no lane takes it, which costs less than a wrong prediction.
const MAX_FLATTENED: usize = 24;

/// A mask that lanes are added to.
type Parked = Vec<frontend::Variable>;

/// Where the jumps to an enclosing label lead: a break's first, and then a continue's.
pub(super) enum Target {
    Uniform(Label, [clif::Block; 2]),
    Divergent(Label, [Parked; 2]),
}

impl Emitter<'_> {
    pub(super) fn branch(&mut self, condition: Value, then: &[Statement], otherwise: &[Statement]) {
        let holds = match self.get(condition) {
            Lanes::Uniform(holds) => holds,
            lanes => return self.divergent_branch(lanes, then, otherwise),
        };
        let [yes, no, next] = [(); 3].map(|()| self.out.create_block());
        self.out.ins().brif(holds, yes, &[], no, &[]);
        for (block, body) in [(yes, then), (no, otherwise)] {
            self.enter_sealed(block);
            self.statements(body);
            self.out.ins().jump(next, &[]);
        }
        self.enter_sealed(next);
    }

    fn divergent_branch(&mut self, condition: Lanes, then: &[Statement], otherwise: &[Statement]) {
        let holds = self.pack(condition, Scalar::Bool);
        let ways = [(then, self.mask_where(&holds, true)), (otherwise, self.mask_where(&holds, false))];
        self.diverge(&[then, otherwise], |this, arrived| {
            for (body, mask) in ways {
                this.set_mask(&mask);
                if let Some((last, rest)) = body.split_last().filter(|_| this.can_flatten(body)) {
                    this.statements(rest);
                    match *last {
                        Statement::Break(label) => this.park_for(label, false),
                        Statement::Continue(label) => this.park_for(label, true),
                        _ => {
                            this.statements(std::slice::from_ref(last));
                            this.park(arrived);
                        }
                    }
                    continue;
                }
                this.until_none_is_on(|this, rejoin| {
                    if !body.is_empty() {
                        let is_taken = this.any(&mask);
                        this.require(is_taken, rejoin);
                    }
                    this.statements(body);
                    this.park(arrived);
                });
            }
        });
    }

    /// Whether a branch is short, harmless with no lane on, and has a jump only at its end.
    fn can_flatten(&self, body: &[Statement]) -> bool {
        let ends_in_jump = body.last().is_some_and(|last| last.jump_target().is_some());
        let statements = walk(&body[..body.len() - usize::from(ends_in_jump)]);
        let mut work = statements.filter(|statement| !matches!(statement, Statement::Line(_))).enumerate();
        work.all(|(count, statement)| count < MAX_FLATTENED && self.is_harmless(statement))
    }

    fn is_harmless(&self, statement: &Statement) -> bool {
        match (statement, statement.pointer(self.module)) {
            (Statement::Let(_) | Statement::Store(..), Some(pointer))
                if let Root::Variable(variable) = pointer.root =>
            {
                // A store to an affine variable may be an edge, which bails out.
                let is_plain = !matches!(self.shapes.of_variable(variable), Shape::Affine { .. })
                    && self.sharings.get(&variable) != Some(&Sharing::Tile);
                pointer.indices.is_empty() && (is_plain || matches!(statement, Statement::Let(_)))
            }
            (Statement::Let(value), None) => {
                let is_slow = matches!(self.module[*value].expr, Expr::Op(Op::Approximate(_), _));
                !is_slow && !self.shapes.guarded.contains(value)
            }
            (Statement::If(..), _) => true,
            _ => false,
        }
    }

    /// Runs a construct with these `blocks` under a mask. `body` parks the lanes that reach its end in the mask that it
    /// is given, which has no registers if they all will.
    fn diverge(&mut self, blocks: &[&[Statement]], body: impl FnOnce(&mut Self, &Parked)) {
        let mut labels = blocks.iter().flat_map(|block| walk(block)).filter_map(Statement::jump_target);
        let loses_lanes = labels.any(|label| self.target(label).is_some());
        let (entered, arrived) = (self.mask(), if loses_lanes { self.no_lanes() } else { Parked::new() });
        self.set_mask(&entered);
        let was_masked = mem::replace(&mut self.is_masked, true);
        body(self, &arrived);
        if loses_lanes {
            self.resume(&arrived, self.rejoin.expect("a masked jump is within a divergent label"));
        } else {
            self.set_mask(&entered);
        }
        self.is_masked = was_masked;
    }

    /// Runs `body`, which skips to its end if no lane is left on.
    fn until_none_is_on(&mut self, body: impl FnOnce(&mut Self, clif::Block)) {
        let rejoin = self.out.create_block();
        let outer = self.rejoin.replace(rejoin);
        body(self, rejoin);
        self.rejoin = outer;
        self.fall_into(rejoin);
    }

    fn no_lanes(&mut self) -> Parked {
        let none = self.zero(I32X4);
        let declare = |_| {
            let variable = self.out.declare_var(I32X4);
            self.out.def_var(variable, none);
            variable
        };
        (0..self.shapes.lanes / 4).map(declare).collect()
    }

    /// Adds the lanes that are on to `parked`.
    fn park(&mut self, parked: &Parked) {
        for (variable, on) in parked.iter().zip(self.mask()) {
            let earlier = self.out.use_var(*variable);
            let all = if self.known(earlier) == Some(0) { on } else { self.out.ins().bor(earlier, on) };
            self.out.def_var(*variable, all);
        }
    }

    /// Turns on just the lanes that are parked, or goes to `otherwise` if there are none.
    fn resume(&mut self, parked: &Parked, otherwise: clif::Block) {
        let mask = Vec::from_iter(parked.iter().map(|variable| self.out.use_var(*variable)));
        self.set_mask(&mask);
        let is_any_on = self.any(&mask);
        self.require(is_any_on, otherwise);
    }

    /// `None` unless the label encloses the statement at hand.
    fn target(&self, label: Label) -> Option<&Target> {
        self.targets.iter().find(|(Target::Uniform(own, _) | Target::Divergent(own, _))| *own == label)
    }

    fn park_for(&mut self, label: Label, continues: bool) {
        let Some(Target::Divergent(_, parked)) = self.target(label) else { unreachable!("only some lanes jump") };
        self.park(&parked[usize::from(continues)].clone());
    }

    pub(super) fn jump(&mut self, label: Label, continues: bool) {
        if let Some(&Target::Uniform(_, blocks)) = self.target(label) {
            return self.leave(blocks[usize::from(continues)]);
        }
        self.park_for(label, continues);
        self.leave(self.rejoin.expect("a masked jump is within a divergent label"));
    }

    fn with_target(&mut self, target: Target, body: &[Statement]) {
        self.targets.push(target);
        self.statements(body);
        self.targets.pop();
    }

    pub(super) fn block(&mut self, label: Label, body: &[Statement]) {
        if !self.shapes.divergent.contains(&label) {
            let end = self.out.create_block();
            self.with_target(Target::Uniform(label, [end; 2]), body);
            return self.fall_into(end);
        }
        self.diverge(&[body], |this, arrived| {
            this.until_none_is_on(|this, _| {
                this.with_target(Target::Divergent(label, [arrived.clone(), Parked::new()]), body);
                this.park(arrived);
            });
        });
    }

    pub(super) fn repeat(&mut self, label: Label, range: Option<Range>, body: &[Statement]) {
        if self.shapes.divergent.contains(&label) {
            self.diverge(&[body], |this, arrived| this.trips(label, range, body, Some(arrived)));
        } else {
            self.trips(label, range, body, None);
        }
    }

    /// A divergent loop parks the lanes that have finished in `arrived`. A range is tested first, and after each trip.
    fn trips(&mut self, label: Label, range: Option<Range>, body: &[Statement], arrived: Option<&Parked>) {
        let [trip, end] = [(); 2].map(|()| self.out.create_block());
        let mut carried = Vec::new();
        if let Some(range) = range {
            let start = match self.get(range.start) {
                lanes @ (Lanes::Uniform(_) | Lanes::Affine { .. }) => lanes,
                lanes => Lanes::Vectors(self.pack(lanes, self.counted_as(range))),
            };
            self.go_on_if(&start, if range.inclusive { BinaryOp::Le } else { BinaryOp::Lt }, range, arrived, end);
            let mut counter = start;
            carried.extend(moving(&mut counter).iter_mut().map(|register| {
                clif::BlockArg::from(mem::replace(register, self.out.append_block_param(trip, self.ty(*register))))
            }));
            self.values.insert(range.counter, counter);
        }
        self.out.ins().jump(trip, &carried);
        self.out.switch_to_block(trip);
        match arrived {
            None => {
                let next = self.out.create_block();
                self.with_target(Target::Uniform(label, [end, next]), body);
                self.fall_into(next);
            }
            Some(arrived) if walk(body).any(|it| matches!(it, Statement::Continue(to) if *to == label)) => {
                let continued = self.no_lanes();
                self.until_none_is_on(|this, _| {
                    this.with_target(Target::Divergent(label, [arrived.clone(), continued.clone()]), body);
                    this.park(&continued);
                });
                self.resume(&continued, end);
            }
            Some(arrived) => {
                let outer = self.rejoin.replace(end);
                self.with_target(Target::Divergent(label, [arrived.clone(), Parked::new()]), body);
                self.rejoin = outer;
            }
        }
        carried.clear();
        if let Some(range) = range {
            let counter = self.get(range.counter);
            let mut next = counter.clone();
            moving(&mut next).iter_mut().for_each(|register| *register = self.plus(*register, 1));
            // An inclusive range may end at the greatest integer.
            self.go_on_if(if range.inclusive { &counter } else { &next }, BinaryOp::Lt, range, arrived, end);
            carried.extend(moving(&mut next).iter().map(|register| clif::BlockArg::from(*register)));
        }
        self.out.ins().jump(trip, &carried);
        self.out.seal_block(trip);
        self.enter_sealed(end);
    }

    /// The type in whose lanes a range's counter and bounds are compared.
    fn counted_as(&self, range: Range) -> Scalar {
        let highest = self.shapes.ceilings.of(range.start).max(self.shapes.ceilings.of(range.end));
        held_as(self.module.scalar(range.counter), highest)
    }

    /// Compares a counter with the range's end. The lanes in which that is false leave the loop.
    fn go_on_if(&mut self, counter: &Lanes, op: BinaryOp, range: Range, arrived: Option<&Parked>, end: clif::Block) {
        let (op, bound) = (Op::Binary(op), self.get(range.end));
        if let (Lanes::Uniform(counter), Lanes::Uniform(bound)) = (counter, &bound) {
            let holds = self.instruction(op, &[*counter, *bound], self.module.scalar(range.counter));
            let [next, last] = [(); 2].map(|()| self.out.create_block());
            self.out.ins().brif(holds, next, &[], last, &[]);
            self.enter_sealed(last);
            arrived.into_iter().for_each(|arrived| self.park(arrived));
            self.out.ins().jump(end, &[]);
            return self.enter_sealed(next);
        }
        let scalar = self.counted_as(range);
        let pairs = self.pack(counter.clone(), scalar).into_iter().zip(self.pack(bound, scalar));
        let holds =
            Lanes::Vectors(pairs.map(|(counter, bound)| self.instruction(op, &[counter, bound], scalar)).collect());
        let holds = self.pack(holds, Scalar::Bool);
        let [staying, leaving] = [true, false].map(|wanted| self.mask_where(&holds, wanted));
        self.set_mask(&leaving);
        self.park(arrived.expect("the loop is divergent"));
        self.set_mask(&staying);
        let is_any_on = self.any(&staying);
        self.require(is_any_on, end);
    }

    pub(super) fn region(&mut self, body: &[Statement]) {
        let (threads, lanes) = (self.module.tile.into_iter().flatten().product(), self.shapes.lanes);
        let done = self.out.create_block();
        self.count(threads, lanes, |this, first| {
            this.out.def_var(this.flat_local, first);
            this.statements(body);
            if let Some((op, bound)) = busy_threads(this.module, this.sharings, body) {
                let operands = [this.plus(first, lanes as i64), this.lane(bound, 0)];
                let is_next_busy = this.instruction(Op::Binary(op), &operands, Scalar::Usize);
                this.require(is_next_busy, done);
            }
        });
        self.fall_into(done);
        let none = self.int(I64, 0);
        self.out.def_var(self.flat_local, none);
    }

    /// Runs `body` for each multiple of `step` below `end`, which is one too.
    pub(super) fn count(&mut self, end: usize, step: usize, body: impl FnOnce(&mut Self, Register)) {
        if end == 0 {
            return;
        }
        let [trip, done] = [(); 2].map(|()| self.out.create_block());
        let zero = self.int(I64, 0);
        self.out.ins().jump(trip, &[zero.into()]);
        self.out.switch_to_block(trip);
        let counter = self.out.append_block_param(trip, I64);
        body(self, counter);
        let next = self.plus(counter, step as i64);
        let is_last = self.compare_with(IntCC::Equal, next, end as i64);
        self.out.ins().brif(is_last, done, &[], trip, &[next.into()]);
        self.out.seal_block(trip);
        self.enter_sealed(done);
    }

    pub(super) fn call(&mut self, function: usize) {
        let mask = self.mask();
        self.store_vectors(&mask, self.scratch, offset_of!(Header, mask));
        let callee = self.jit.declare_func_in_func(self.callees[function], self.out.func);
        let call = self.out.ins().call(callee, &[self.scratch; 3]);
        let has_passed = self.compare_with(IntCC::Equal, self.out.inst_results(call)[0], 0);
        self.require(has_passed, self.faulted);
    }
}

/// The registers of a counter that grow by one on each trip.
fn moving(counter: &mut Lanes) -> &mut [Register] {
    match counter {
        Lanes::Uniform(first) | Lanes::Affine { first, .. } => std::slice::from_mut(first),
        Lanes::Vectors(registers) | Lanes::Scalars(registers) => registers,
    }
}
