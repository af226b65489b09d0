//! The forms in which a gang holds a value, the conversions between them, and masks.
//!
//! An integer of under 32 bits is held in 32, extended as its type is. A `bool` is a byte by itself, and in a vector
//! 32 equal bits. A vector holds a 64-bit integer in 32 bits if its ceiling allows.

use amp_syntax::Scalar;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I8, I8X16, I16, I16X8, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Type};

use super::{Emitter, Register};
use crate::ir::Value;

#[derive(Clone)]
pub(super) enum Lanes {
    Uniform(Register),
    Affine {
        first: Register,
        step: Register,
        /// The step, if it is a constant.
        known: Option<i64>,
    },
    Vectors(Vec<Register>),
    /// A scalar for each lane. Addresses are computed in this form.
    Scalars(Vec<Register>),
}

pub(super) fn scalar_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Bool => I8,
        Scalar::F32 => F32,
        Scalar::F64 => F64,
        _ if scalar.size() == 8 => I64,
        _ => I32,
    }
}

pub(super) fn vector_type(scalar: Scalar) -> Type {
    let lane = if scalar == Scalar::Bool { I32 } else { scalar_type(scalar) };
    lane.by(16 / lane.bytes()).expect("a vector has 16 bytes")
}

/// The type in whose lanes to hold a scalar that has this ceiling.
pub(super) fn held_as(scalar: Scalar, ceiling: u64) -> Scalar {
    if scalar_type(scalar) == I64 && ceiling <= u32::MAX.into() { Scalar::U32 } else { scalar }
}

impl Emitter<'_> {
    /// How many vectors of this type a gang's value takes.
    pub(super) fn vector_count(&self, ty: Type) -> usize {
        self.shapes.lanes / ty.lane_count() as usize
    }

    /// A value in the lanes of `scalar`, which is its own type or holds its low 32 bits.
    pub(super) fn vectors(&mut self, value: Value, scalar: Scalar) -> Vec<Register> {
        let lanes = self.get(value);
        self.pack(lanes, scalar)
    }

    pub(super) fn pack(&mut self, lanes: Lanes, scalar: Scalar) -> Vec<Register> {
        let ty = vector_type(scalar);
        match lanes {
            Lanes::Uniform(register) => {
                let lane = self.as_lane(register, ty);
                vec![self.out.ins().splat(ty, lane); self.vector_count(ty)]
            }
            Lanes::Affine { first, step, known } => {
                let first = self.pack(Lanes::Uniform(first), scalar)[0];
                let lanes = 0..self.shapes.lanes as i64;
                let distances = match known {
                    Some(step) => self.constant_vectors(ty, lanes.map(|lane| lane * step)),
                    None => {
                        let distances = lanes.map(|lane| self.times(step, lane)).collect();
                        self.pack(Lanes::Scalars(distances), scalar)
                    }
                };
                distances.into_iter().map(|distance| self.out.ins().iadd(first, distance)).collect()
            }
            Lanes::Scalars(scalars) => Vec::from_iter(scalars.chunks(ty.lane_count() as usize).map(|scalars| {
                let first = self.as_lane(scalars[0], ty);
                let first = self.out.ins().scalar_to_vector(ty, first);
                (1..).zip(&scalars[1..]).fold(first, |vector, (at, scalar)| {
                    let lane = self.as_lane(*scalar, ty);
                    self.out.ins().insertlane(vector, lane, at)
                })
            })),
            Lanes::Vectors(vectors) => match (self.ty(vectors[0]), ty) {
                (I16X8, _) => {
                    let words = self.widen(&vectors, false);
                    self.pack(Lanes::Vectors(words), scalar)
                }
                (I32X4, I64X2) => self.widen(&vectors, false),
                (I64X2, I32X4) => self.low_halves(&vectors),
                _ => vectors,
            },
        }
    }

    /// A scalar as a lane of a vector has it.
    pub(super) fn as_lane(&mut self, scalar: Register, vector: Type) -> Register {
        match (self.ty(scalar), vector) {
            (I8, _) => self.out.ins().bmask(I32, scalar),
            (I64, I32X4) => self.out.ins().ireduce(I32, scalar),
            _ => scalar,
        }
    }

    /// Undoes [`Self::as_lane`].
    pub(super) fn of_lane(&mut self, lane: Register, scalar: Scalar) -> Register {
        match (self.ty(lane), scalar_type(scalar)) {
            (I32, I8) => self.compare_with(IntCC::NotEqual, lane, 0),
            (I16, wide) | (I32, wide @ I64) => self.out.ins().uextend(wide, lane),
            _ => lane,
        }
    }

    /// One lane of a value.
    pub(super) fn lane(&mut self, value: Value, lane: usize) -> Register {
        let lanes = self.get(value);
        self.extract(&lanes, lane, self.module.scalar(value))
    }

    pub(super) fn extract(&mut self, lanes: &Lanes, lane: usize, scalar: Scalar) -> Register {
        match *lanes {
            Lanes::Uniform(register) => register,
            Lanes::Affine { first, step, .. } => {
                let distance = self.times(step, lane as i64);
                self.out.ins().iadd(first, distance)
            }
            Lanes::Scalars(ref scalars) => scalars[lane],
            Lanes::Vectors(ref vectors) => {
                let count = self.ty(vectors[0]).lane_count() as usize;
                let lane = self.out.ins().extractlane(vectors[lane / count], (lane % count) as u8);
                self.of_lane(lane, scalar)
            }
        }
    }

    pub(super) fn constant_vectors(&mut self, ty: Type, lanes: impl Iterator<Item = i64>) -> Vec<Register> {
        let bytes =
            Vec::from_iter(lanes.flat_map(|lane| lane.to_le_bytes().into_iter().take(ty.lane_bits() as usize / 8)));
        let vector = |bytes: &[u8]| {
            let constant = self.out.func.dfg.constants.insert(bytes.into());
            self.out.ins().vconst(ty, constant)
        };
        bytes.chunks(16).map(vector).collect()
    }

    pub(super) fn widen(&mut self, vectors: &[Register], is_signed: bool) -> Vec<Register> {
        let halves = |&vector: &Register| match is_signed {
            true => [self.out.ins().swiden_low(vector), self.out.ins().swiden_high(vector)],
            false => [self.out.ins().uwiden_low(vector), self.out.ins().uwiden_high(vector)],
        };
        vectors.iter().flat_map(halves).collect()
    }

    /// The low 32 bits of each lane of 64.
    pub(super) fn low_halves(&mut self, vectors: &[Register]) -> Vec<Register> {
        vectors.chunks(2).map(|pair| self.shuffle(pair[0], pair[1], I32X4, |byte| byte / 4 * 8 + byte % 4)).collect()
    }

    /// A vector whose every byte is the one that `source` picks from the 32 of `a` and `b`.
    pub(super) fn shuffle(&mut self, a: Register, b: Register, ty: Type, source: impl Fn(u8) -> u8) -> Register {
        let [a, b] = [a, b].map(|vector| self.bitcast(vector, I8X16));
        // Cranelift merges equal shuffles only if they have one handle.
        let picks = std::array::from_fn(|byte| source(byte as u8));
        let picks = *self.shuffles.entry(picks).or_insert_with(|| self.out.func.dfg.immediates.push(picks[..].into()));
        let shuffled = self.out.ins().shuffle(a, b, picks);
        self.bitcast(shuffled, ty)
    }

    pub(super) fn bitcast(&mut self, register: Register, ty: Type) -> Register {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.ty(register) == ty { register } else { self.out.ins().bitcast(ty, flags, register) }
    }

    /// The lanes that are on.
    pub(super) fn mask(&mut self) -> Vec<Register> {
        let all = self.int(I32X4, -1);
        self.mask.iter().map(|variable| if self.is_masked { self.out.use_var(*variable) } else { all }).collect()
    }

    pub(super) fn set_mask(&mut self, mask: &[Register]) {
        self.mask.iter().zip(mask).for_each(|(variable, vector)| self.out.def_var(*variable, *vector));
    }

    /// The lanes that are on, and in which the condition is `wanted`.
    pub(super) fn mask_where(&mut self, condition: &[Register], wanted: bool) -> Vec<Register> {
        let lanes = self.mask().into_iter().zip(condition).map(|(on, &holds)| {
            let chosen = if wanted { holds } else { self.out.ins().bnot(holds) };
            if self.known(on) == Some(u32::MAX.into()) { chosen } else { self.out.ins().band(on, chosen) }
        });
        lanes.collect()
    }

    pub(super) fn any(&mut self, mask: &[Register]) -> Register {
        let all = mask[1..].iter().fold(mask[0], |all, vector| self.out.ins().bor(all, *vector));
        self.out.ins().vhigh_bits(I32, all)
    }

    pub(super) fn are_all_on(&mut self) -> Register {
        let mask = self.mask();
        let all = mask[1..].iter().fold(mask[0], |all, vector| self.out.ins().band(all, *vector));
        let bits = self.out.ins().vhigh_bits(I32, all);
        self.compare_with(IntCC::Equal, bits, 0b1111)
    }

    /// A bit for each lane, the first lowest.
    pub(super) fn bits(&mut self, mask: &[Register]) -> Register {
        let none = self.int(I32, 0);
        mask.iter().rfold(none, |later, vector| {
            let (own, later) = (self.out.ins().vhigh_bits(I32, *vector), self.times(later, 16));
            self.out.ins().bor(own, later)
        })
    }

    /// Not zero if this lane is on.
    pub(super) fn is_on(&mut self, lane: usize) -> Register {
        let mask = self.mask();
        let (bits, bit) = (self.bits(&mask), self.int(I32, 1 << lane));
        self.out.ins().band(bits, bit)
    }

    /// `new` in the lanes that are on, and `old` in the others.
    pub(super) fn blend(&mut self, new: &[Register], old: &[Register]) -> Vec<Register> {
        let mut mask = self.mask();
        if new.len() > mask.len() {
            mask = self.widen(&mask, true);
        }
        (0..new.len()).map(|at| self.select(mask[at], new[at], old[at])).collect()
    }

    /// Chooses in each lane by a mask whose lanes are as wide.
    pub(super) fn select(&mut self, mask: Register, yes: Register, no: Register) -> Register {
        let (ty, as_mask) = (self.ty(yes), self.ty(mask));
        let [yes, no] = [yes, no].map(|vector| self.bitcast(vector, as_mask));
        let chosen = match cranelift_module::Module::isa(self.jit).has_blendv_lowering(as_mask) {
            true => self.out.ins().blendv(mask, yes, no),
            false => self.out.ins().bitselect(mask, yes, no),
        };
        self.bitcast(chosen, ty)
    }

    /// Runs `each` for the lanes that are on, in order. The others get zeros.
    pub(super) fn each_lane_on(&mut self, ty: Type, mut each: impl FnMut(&mut Self, usize) -> Register) -> Lanes {
        if self.shapes.lanes == 1 {
            return Lanes::Uniform(each(self, 0));
        }
        let results = (0..self.shapes.lanes).map(|lane| {
            if !self.is_masked {
                return each(self, lane);
            }
            let [on, next] = [(); 2].map(|()| self.out.create_block());
            let (is_on, zero) = (self.is_on(lane), self.zero(ty));
            let result = self.out.append_block_param(next, ty);
            self.out.ins().brif(is_on, on, &[], next, &[zero.into()]);
            self.enter_sealed(on);
            let own = each(self, lane);
            self.out.ins().jump(next, &[own.into()]);
            self.enter_sealed(next);
            result
        });
        Lanes::Scalars(results.collect())
    }

    pub(super) fn zero(&mut self, ty: Type) -> Register {
        let zero = self.int(ty.as_int(), 0);
        self.bitcast(zero, ty)
    }

    pub(super) fn compare_with(&mut self, condition: IntCC, register: Register, constant: i64) -> Register {
        let constant = self.int(self.ty(register), constant);
        self.out.ins().icmp(condition, register, constant)
    }
}
