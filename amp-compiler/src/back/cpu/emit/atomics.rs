//! Atomic operations, which run a lane at a time.

use amp_syntax::tree::BinaryOp::{Add, BitAnd, BitOr, BitXor, Sub};
use amp_syntax::{AtomicOp, Scalar};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, I32};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder};

use super::lanes::{Lanes, scalar_type};
use super::{Emitter, PLAIN, Register};
use crate::ir::{Memory, Op, Pointer, Root, Value};

impl Emitter<'_> {
    pub(super) fn atomic(&mut self, op: AtomicOp, pointer: &Pointer, operands: &[Value], scalar: Scalar) -> Lanes {
        let place = self.place(pointer);
        self.each_lane_on(scalar_type(scalar), |this, lane| {
            let address = this.address(place, lane);
            let words = Vec::from_iter(operands.iter().map(|operand| {
                let own = this.lane(*operand, lane);
                this.bitcast(own, I32)
            }));
            // One thread of the host runs a whole tile.
            let old = match pointer.root {
                Root::Buffer(Memory::Tile(_)) => this.update(op, address, &words, scalar),
                _ => this.update_atomically(op, address, &words, scalar),
            };
            this.bitcast(old, scalar_type(scalar))
        })
    }

    fn update(&mut self, op: AtomicOp, address: Register, words: &[Register], scalar: Scalar) -> Register {
        let old = self.out.ins().load(I32, PLAIN, address, 0);
        let new = self.updated(op, old, words, scalar);
        self.out.ins().store(PLAIN, new, address, 0);
        old
    }

    fn update_atomically(&mut self, op: AtomicOp, address: Register, words: &[Register], scalar: Scalar) -> Register {
        let instruction = match op {
            AtomicOp::Load => return self.out.ins().atomic_load(I32, PLAIN, address),
            // An aligned store is a relaxed one, and Cranelift's own has a fence.
            AtomicOp::Store => {
                self.out.ins().store(PLAIN, words[0], address, 0);
                return words[0];
            }
            AtomicOp::CompareExchange => return self.out.ins().atomic_cas(PLAIN, address, words[0], words[1]),
            AtomicOp::Swap => AtomicRmwOp::Xchg,
            AtomicOp::Add if !scalar.is_float() => AtomicRmwOp::Add,
            AtomicOp::Sub if !scalar.is_float() => AtomicRmwOp::Sub,
            AtomicOp::And => AtomicRmwOp::And,
            AtomicOp::Or => AtomicRmwOp::Or,
            AtomicOp::Xor => AtomicRmwOp::Xor,
            _ => return self.retry(op, address, words, scalar),
        };
        self.out.ins().atomic_rmw(I32, PLAIN, instruction, address, words[0])
    }

    /// A loop of compare and swap, which writes nothing if nothing would change.
    fn retry(&mut self, op: AtomicOp, address: Register, words: &[Register], scalar: Scalar) -> Register {
        let [again, done] = [(); 2].map(|()| self.out.create_block());
        let first = self.out.ins().atomic_load(I32, PLAIN, address);
        self.out.ins().jump(again, &[first.into()]);
        self.out.switch_to_block(again);
        let old = self.out.append_block_param(again, I32);
        let new = self.updated(op, old, words, scalar);
        let changes = self.out.ins().icmp(IntCC::NotEqual, old, new);
        self.require(changes, done);
        let found = self.out.ins().atomic_cas(PLAIN, address, old, new);
        let has_swapped = self.out.ins().icmp(IntCC::Equal, found, old);
        self.out.ins().brif(has_swapped, done, &[], again, &[found.into()]);
        self.out.seal_block(again);
        self.enter_sealed(done);
        old
    }

    /// The word that an atomic operation leaves.
    fn updated(&mut self, op: AtomicOp, old: Register, words: &[Register], scalar: Scalar) -> Register {
        let op = match op {
            AtomicOp::Load => return old,
            AtomicOp::Store | AtomicOp::Swap => return words[0],
            AtomicOp::CompareExchange => {
                let matches = self.out.ins().icmp(IntCC::Equal, old, words[0]);
                return self.out.ins().select(matches, words[1], old);
            }
            AtomicOp::Add => Op::Binary(Add),
            AtomicOp::Sub => Op::Binary(Sub),
            AtomicOp::And => Op::Binary(BitAnd),
            AtomicOp::Or => Op::Binary(BitOr),
            AtomicOp::Xor => Op::Binary(BitXor),
            AtomicOp::Min => Op::Min,
            AtomicOp::Max => Op::Max,
        };
        let operands = [old, words[0]].map(|word| self.bitcast(word, if scalar.is_float() { F32 } else { I32 }));
        let new = self.instruction(op, &operands, scalar);
        self.bitcast(new, I32)
    }
}
