//! Loads and stores in arrays, tile memory and tables.
//!
//! Neighbouring scalars move as vectors if every lane is on. Anything else moves a lane at a time, and a lane that is
//! off uses a spare address. So a store never touches another thread's element.

use std::mem::offset_of;

use amp_syntax::Scalar;
use cranelift_codegen::ir::types::{I8, I8X16, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{InstBuilder, Type};

use super::lanes::{Lanes, scalar_type, vector_type};
use super::{Emitter, GIVEN, PLAIN, Register, Scratch, Tenant};
use crate::back::cpu::abi::Header;
use crate::back::cpu::shapes::Shape;
use crate::back::host::elements;
use crate::ir::{Memory, Pointer, Root, Value};

/// How a pointer's indices make an address: it is `start + position * size + offset * spread`.
#[derive(Clone, Copy)]
pub(super) struct Place {
    start: Register,
    position: Option<Value>,
    size: usize,
    offset: Value,
    spread: i64,
    /// The element, if only [`elements`] can find its scalars.
    opaque: Option<&'static amp_syntax::Type>,
}

impl Emitter<'_> {
    pub(super) fn place(&mut self, pointer: &Pointer) -> Place {
        let offset = pointer.indices[pointer.indices.len() - 1];
        let Root::Buffer(memory) = pointer.root else {
            let start = self.given(offset_of!(Header, words));
            return Place { start, position: None, size: 0, offset, spread: 2, opaque: None };
        };
        let element = self.module[memory].element;
        let is_plain = self.module.target.has_host_layout(element);
        let (start, size, opaque) = match memory {
            Memory::Array(index) => {
                let arrays = self.given(offset_of!(Header, arrays));
                (
                    self.out.ins().load(I64, GIVEN, arrays, 8 * index as i32),
                    element.size,
                    (!is_plain).then_some(element),
                )
            }
            Memory::Tile(index) => (self.tile_memory(index).0, self.size_in_tile(index), None),
        };
        Place { start, position: Some(pointer.indices[0]), size, offset, spread: if is_plain { 1 } else { 2 }, opaque }
    }

    fn size_in_tile(&self, memory: usize) -> usize {
        let element = self.module[Memory::Tile(memory)].element;
        if self.module.target.has_host_layout(element) { element.size } else { 2 * element.device_size }
    }

    /// Its address, and its size in bytes.
    fn tile_memory(&mut self, memory: usize) -> (Register, usize) {
        let bytes = self.module.tile_memory[memory].len * self.size_in_tile(memory);
        let offset = self.layout.offset(Tenant::TileMemory(memory), bytes);
        (self.plus(self.scratch, offset as i64), bytes)
    }

    /// Even scratch is zeroed, since what an earlier kernel left might not be a valid `bool` or `char`.
    pub(super) fn zero_tile_memory(&mut self, memory: usize) {
        let (start, bytes) = self.tile_memory(memory);
        let zeros = [self.zero(I32X4); Scratch::LINE / 16];
        self.count(bytes.next_multiple_of(Scratch::LINE), Scratch::LINE, |this, done| {
            let line = this.out.ins().iadd(start, done);
            this.store_vectors(&zeros, line, 0);
        });
    }

    fn element(&mut self, place: Place, lane: usize) -> Register {
        let Some(position) = place.position else { return place.start };
        let position = self.lane(position, lane);
        let distance = self.times(position, place.size as i64);
        self.out.ins().iadd(place.start, distance)
    }

    pub(super) fn address(&mut self, place: Place, lane: usize) -> Register {
        if let Some(stride) = self.stride(place).filter(|_| lane > 0) {
            let first = self.address(place, 0);
            return self.plus(first, stride * lane as i64);
        }
        let (element, offset) = (self.element(place, lane), self.lane(place.offset, lane));
        let distance = self.times(offset, place.spread);
        self.out.ins().iadd(element, distance)
    }

    /// How many bytes lie from each lane's address to the next, if that is a constant.
    fn stride(&self, place: Place) -> Option<i64> {
        let position = place.position.map_or(Some(0), |position| self.shapes.of(position).step())?;
        position.checked_mul(place.size as i64)?.checked_add(self.shapes.of(place.offset).step()? * place.spread)
    }

    pub(super) fn unless_off(&mut self, address: Register, lane: usize) -> Register {
        if !self.is_masked {
            return address;
        }
        let (is_on, spare) = (self.is_on(lane), self.plus(self.scratch, offset_of!(Header, spare) as i64));
        self.out.ins().select(is_on, address, spare)
    }

    pub(super) fn load(&mut self, pointer: &Pointer, scalar: Scalar) -> Lanes {
        let place = self.place(pointer);
        if place.opaque.is_some() {
            let load = |this: &mut Self, lane| {
                let bits = this.on_opaque(elements::load_part as *const () as usize, place, lane, None);
                this.of_bits(bits, scalar)
            };
            return match pointer.indices.iter().all(|index| self.shapes.of(*index) == Shape::Uniform) {
                true => Lanes::Uniform(load(self, 0)),
                false => self.each_lane_on(scalar_type(scalar), load),
            };
        }
        let first = self.address(place, 0);
        if pointer.indices.iter().all(|index| self.shapes.of(*index) == Shape::Uniform) {
            return Lanes::Uniform(self.load_scalar(first, scalar));
        }
        let gather = |this: &mut Self| {
            let each = (0..this.shapes.lanes).map(|lane| {
                let address = this.address(place, lane);
                let address = this.unless_off(address, lane);
                this.load_scalar(address, scalar)
            });
            let each = Lanes::Scalars(each.collect());
            this.pack(each, scalar)
        };
        // Small elements are loaded whole, so the bytes between the lanes' scalars must be theirs too.
        let within = self.module.constant(place.offset).filter(|_| self.stride(place) == Some(place.size as i64));
        let (elements, start, size) = match (self.stride(place), within) {
            (Some(stride), _) if stride == scalar.size() as i64 => (first, 0, stride as u8),
            (Some(stride @ 1..=4), Some(start)) if place.spread == 1 => {
                (self.element(place, 0), start as u8, stride as u8)
            }
            _ => return Lanes::Vectors(gather(self)),
        };
        if self.loads_short(scalar) && size != 3 && usize::from(start) % scalar.size() == 0 && !self.is_masked {
            return Lanes::Vectors(vec![self.load_short(elements, start, size, scalar)]);
        }
        let whole = |this: &mut Self| match vector_type(scalar) {
            _ if scalar.size() < 4 => this.load_small(elements, start, size, scalar),
            ty => this.load_vectors(ty, this.vector_count(ty), elements, 0),
        };
        Lanes::Vectors(self.if_all_on(whole, gather))
    }

    pub(super) fn store(&mut self, pointer: &Pointer, value: Value) {
        let (place, scalar) = (self.place(pointer), self.module.scalar(value));
        if place.opaque.is_some() {
            self.each_lane_on(I64, |this, lane| {
                let own = this.lane(value, lane);
                this.on_opaque(elements::store_part as *const () as usize, place, lane, Some(own))
            });
            return;
        }
        let first = self.address(place, 0);
        if pointer.indices.iter().chain([&value]).all(|it| self.shapes.of(*it) == Shape::Uniform) {
            let own = self.lane(value, 0);
            return self.store_scalar(own, first, scalar);
        }
        let scatter = |this: &mut Self| {
            for lane in 0..this.shapes.lanes {
                let (own, address) = (this.lane(value, lane), this.address(place, lane));
                let address = this.unless_off(address, lane);
                this.store_scalar(own, address, scalar);
            }
            Vec::new()
        };
        let store_whole = |this: &mut Self| {
            if this.store_short(value, first).is_some() {
                return Vec::new();
            }
            let vectors = this.vectors(value, scalar);
            if scalar.size() < 4 {
                this.store_small(&vectors, first, scalar)
            } else {
                this.store_vectors(&vectors, first, 0)
            }
            Vec::new()
        };
        if self.stride(place) == Some(scalar.size() as i64) {
            self.if_all_on(store_whole, scatter)
        } else {
            scatter(self)
        };
    }

    fn on_opaque(&mut self, helper: usize, place: Place, lane: usize, stored: Option<Register>) -> Register {
        let ty = self.int(I64, place.opaque.map_or(0, |ty| std::ptr::from_ref(ty).expose_provenance()) as i64);
        let mut arguments = vec![ty, self.element(place, lane), self.lane(place.offset, lane)];
        arguments.extend(stored.map(|stored| self.bits_of(stored)));
        self.call_helper(helper, &arguments, I64)
    }

    /// The vectors that `whole` gives if every lane is on, and otherwise those of `in_part`.
    fn if_all_on(
        &mut self,
        whole: impl FnOnce(&mut Self) -> Vec<Register>,
        in_part: impl FnOnce(&mut Self) -> Vec<Register>,
    ) -> Vec<Register> {
        if !self.is_masked {
            return whole(self);
        }
        let [some, next] = [(); 2].map(|()| self.out.create_block());
        let are_all_on = self.are_all_on();
        self.require(are_all_on, some);
        let vectors = whole(self);
        let results = Vec::from_iter(vectors.iter().map(|vector| self.out.append_block_param(next, self.ty(*vector))));
        self.out.ins().jump(next, &Vec::from_iter(vectors.into_iter().map(Into::into)));
        self.enter_cold(some);
        let vectors = in_part(self);
        self.out.ins().jump(next, &Vec::from_iter(vectors.into_iter().map(Into::into)));
        self.enter_sealed(next);
        results
    }

    pub(super) fn load_vectors(&mut self, ty: Type, count: usize, address: Register, offset: usize) -> Vec<Register> {
        (0..count)
            .map(|at| self.out.ins().load(ty, PLAIN, address, (offset + at * ty.bytes() as usize) as i32))
            .collect()
    }

    pub(super) fn store_vectors(&mut self, vectors: &[Register], address: Register, offset: usize) {
        for (at, vector) in vectors.iter().enumerate() {
            let offset = offset + at * self.ty(*vector).bytes() as usize;
            self.out.ins().store(PLAIN, *vector, address, offset as i32);
        }
    }

    /// Loads the scalar at the byte `start` of each lane's element. Elements have `size` bytes, which is at most 4.
    fn load_small(&mut self, elements: Register, start: u8, size: u8, scalar: Scalar) -> Vec<Register> {
        let count = self.vector_count(I32X4);
        let four_elements = |at: usize| {
            let offset = (4 * at * usize::from(size)) as i32;
            let bytes = match size {
                4 => self.out.ins().load(I8X16, PLAIN, elements, offset),
                _ => {
                    let (low, ty) = if size == 1 { (I32, I32X4) } else { (I64, I64X2) };
                    let low = self.out.ins().load(low, PLAIN, elements, offset);
                    let low = self.out.ins().scalar_to_vector(ty, low);
                    let low = self.bitcast(low, I32X4);
                    let rest = (size == 3).then(|| self.out.ins().load(I32, PLAIN, elements, offset + 8));
                    rest.map_or(low, |rest| self.out.ins().insertlane(low, rest, 2))
                }
            };
            self.unpack(bytes, start, size, scalar)
        };
        (0..count).map(four_elements).collect()
    }

    fn store_small(&mut self, vectors: &[Register], address: Register, scalar: Scalar) {
        let size = scalar.size() as u8;
        for (at, &vector) in vectors.iter().enumerate() {
            let vector = if scalar == Scalar::Bool { self.cast(vector, scalar, Scalar::U32) } else { vector };
            let ty = if size == 1 { I32X4 } else { I64X2 };
            let packed = self.shuffle(vector, vector, ty, |byte| byte / size % 4 * 4 + byte % size);
            let low = self.out.ins().extractlane(packed, 0);
            self.out.ins().store(PLAIN, low, address, (4 * at * usize::from(size)) as i32);
        }
    }

    fn load_scalar(&mut self, address: Register, scalar: Scalar) -> Register {
        match scalar {
            Scalar::U8 => self.out.ins().uload8(I32, PLAIN, address, 0),
            Scalar::I8 => self.out.ins().sload8(I32, PLAIN, address, 0),
            Scalar::U16 => self.out.ins().uload16(I32, PLAIN, address, 0),
            Scalar::I16 => self.out.ins().sload16(I32, PLAIN, address, 0),
            _ => self.out.ins().load(scalar_type(scalar), PLAIN, address, 0),
        }
    }

    fn store_scalar(&mut self, register: Register, address: Register, scalar: Scalar) {
        match scalar.size() {
            1 if self.ty(register) != I8 => self.out.ins().istore8(PLAIN, register, address, 0),
            2 => self.out.ins().istore16(PLAIN, register, address, 0),
            _ => self.out.ins().store(PLAIN, register, address, 0),
        };
    }
}
