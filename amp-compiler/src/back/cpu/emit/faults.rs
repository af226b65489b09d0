//! Checks and prints, which send their operands to the runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::lanes::{Lanes, vector_type};
use super::{Emitter, PLAIN, Register};
use crate::back::cpu::abi::{self, Header};
use crate::ir::Value;

impl Emitter<'_> {
    /// A gang that fails it bails out if it still can. The scalar code then finds the first thread that faults.
    pub(super) fn check(&mut self, check: usize, condition: Value, operands: &[Value]) {
        let can_bail = !self.shapes.late_checks.contains(&condition);
        let affine = self.affine_operand(condition).filter(|_| self.shapes.of(condition).step().is_none());
        if let (Some(affine), true, false) = (affine, can_bail, self.is_masked) {
            return self.require_at_ends(condition, affine, self.bail);
        }
        let passed = self.out.create_block();
        let failed = if can_bail { self.bail } else { self.out.create_block() };
        if let Some(affine) = affine {
            let in_doubt = self.out.create_block();
            self.require_at_ends(condition, affine, in_doubt);
            self.out.ins().jump(passed, &[]);
            self.enter_cold(in_doubt);
        }
        let failing = match self.get(condition) {
            Lanes::Uniform(holds) => {
                let failing = self.mask();
                self.out.ins().brif(holds, passed, &[], failed, &[]);
                failing
            }
            lanes => {
                let holds = self.pack(lanes, self.module.scalar(condition));
                let failing = self.mask_where(&holds, false);
                let fails = self.any(&failing);
                self.out.ins().brif(fails, failed, &[], passed, &[]);
                failing
            }
        };
        if !can_bail {
            self.enter_cold(failed);
            let lane = if failing.is_empty() { self.int(I64, 0) } else { self.first_lane(&failing) };
            self.send(operands, lane);
            self.record(check, lane);
        }
        self.enter_sealed(passed);
    }

    /// Only scalar code prints.
    pub(super) fn print(&mut self, print: usize, words: &[Value]) {
        let [lane, print, count] = [0, print, words.len()].map(|number| self.int(I64, number as i64));
        self.send(words, lane);
        let outcome = self.call_helper(abi::print as *const () as usize, &[self.scratch, print, count], I64);
        let [passed, failed] = [(); 2].map(|()| self.out.create_block());
        let has_printed = self.compare_with(IntCC::NotEqual, outcome, 0);
        self.out.ins().brif(has_printed, passed, &[], failed, &[]);
        self.enter_cold(failed);
        self.record(Header::PRINT_FAILED, lane);
        self.enter_sealed(passed);
    }

    fn first_lane(&mut self, mask: &[Register]) -> Register {
        let bits = self.bits(mask);
        let lane = self.out.ins().ctz(bits);
        self.out.ins().uextend(I64, lane)
    }

    /// Puts one lane of each operand after the header.
    fn send(&mut self, operands: &[Value], lane: Register) {
        for (at, operand) in operands.iter().enumerate() {
            let scalar = self.module.scalar(*operand);
            let own = match self.get(*operand) {
                Lanes::Uniform(register) => register,
                lanes => {
                    let (vectors, ty) = (self.pack(lanes, scalar), vector_type(scalar).lane_type());
                    self.store_vectors(&vectors, self.scratch, offset_of!(Header, spare));
                    let distance = self.times(lane, ty.bytes().into());
                    let address = self.out.ins().iadd(self.scratch, distance);
                    let lane = self.out.ins().load(ty, PLAIN, address, offset_of!(Header, spare) as i32);
                    self.of_lane(lane, scalar)
                }
            };
            let bits = self.bits_of(own);
            self.out.ins().store(PLAIN, bits, self.scratch, (size_of::<Header>() + 8 * at) as i32);
        }
    }

    fn record(&mut self, check: usize, lane: Register) {
        let check = self.int(I64, check as i64);
        self.out.ins().store(PLAIN, check, self.scratch, offset_of!(Header, check) as i32);
        self.out.ins().store(PLAIN, lane, self.scratch, offset_of!(Header, thread) as i32);
        self.out.ins().jump(self.faulted, &[]);
    }
}
