//! What the kernel asks of the host: captured scalars and buffers, and tables of captured or constant data.
//!
//! Each is declared in the module when the kernel first uses it, so a launch sends nothing else.

use std::collections::{BTreeMap, HashMap};

use amp_syntax::tree::Local;
use amp_syntax::{Definition, Kind, Role, Scalar, Type};

use super::builder::{Builder, Flow};
use crate::ir::{Buffer, Expr, Memory, Source, Value, Word};

/// A constant table up to this size becomes a local array, which a driver can fold after unrolling.
const MAX_INLINE_TABLE_WORDS: usize = 32;
/// The most captured and constant data that one launch sends.
const MAX_LAUNCH_WORDS: usize = 16_384;

/// Each scalar of a constant: its offset on a device, its type and its bits.
type Scalars = [(usize, Scalar, u64)];

/// Where some data starts that the host has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum HostData {
    /// This many bytes into the captures.
    Captures(usize),
    /// This many bytes into the device layout of one of the constants.
    Constant { constant: usize, byte: usize },
}

#[derive(Default)]
pub struct Inputs {
    constants: Vec<Box<Scalars>>,
    /// The value of each captured scalar, by its offset.
    scalars: HashMap<usize, Value>,
    /// The launch word at which each table starts, by its source and its size.
    tables: HashMap<(HostData, usize), usize>,
    /// The user's name for the capture that starts at each offset.
    names: BTreeMap<usize, &'static str>,
    /// The type of each capture of each `amp!` closure.
    types: HashMap<(*const Definition, usize), &'static Type>,
    /// For the pointer of each array or view that has rows, the offset of the distance between those.
    strides: HashMap<usize, usize>,
    /// Whether even small constant tables are sent. A local copy is a new target for a reference each time
    /// that it is compiled, so a loop that keeps such a reference would never settle.
    pub sends_all_tables: bool,
    /// The size of the captures, and of what a launch unpacks behind them.
    pub captures_size: usize,
}

impl Inputs {
    /// Notes that an `amp!` closure has its capture of this index at `offset`.
    pub fn declare_capture(&mut self, closure: &Definition, index: usize, offset: usize, ty: &'static Type) {
        if ty.size > 0 {
            self.names.insert(offset, closure.locals[index]);
        }
        self.types.insert((closure, index), ty);
    }

    /// Makes room behind the captures for a part of the one at the offset `from`, and returns its offset.
    pub fn extend_captures(&mut self, from: usize, ty: &Type) -> usize {
        let offset = self.captures_size.next_multiple_of(ty.align);
        self.captures_size = offset + ty.size;
        if let Some((_, &name)) = self.names.range(..=from).next_back() {
            self.names.insert(offset, name);
        }
        offset
    }

    pub fn capture_type(&self, closure: &Definition, local: Local) -> Option<&'static Type> {
        self.types.get(&(closure, local as usize)).copied()
    }

    fn name(&self, offset: usize) -> String {
        self.names.range(..=offset).next_back().map_or("capture", |(_, name)| name).into()
    }

    pub fn declare_constant(&mut self, scalars: &Scalars) -> HostData {
        let constant = self.constants.iter().position(|known| **known == *scalars).unwrap_or_else(|| {
            self.constants.push(scalars.into());
            self.constants.len() - 1
        });
        HostData::Constant { constant, byte: 0 }
    }

    /// The scalars of a constant from this byte on.
    pub fn constant_from(&self, constant: usize, byte: usize) -> &Scalars {
        let scalars = &self.constants[constant];
        &scalars[scalars.partition_point(|(offset, ..)| *offset < byte)..]
    }

    /// Notes a record at this offset, in case it is an array or a view that has rows.
    pub fn note_stride(&mut self, start: usize, record: &Type) {
        let (offset, sides, storage) = match (record.role, record.kind) {
            (Role::Array, Kind::Record([extent, storage])) => (0, extent, storage),
            (Role::Window, Kind::Record([layout, storage])) if let Kind::Record([.., sides]) = layout.ty.kind => {
                (layout.offset, sides, storage)
            }
            _ => return,
        };
        if let Kind::Array(side, rank @ 2..) = sides.ty.kind {
            self.strides.insert(start + storage.offset, start + offset + sides.offset + (rank - 1) * side.size);
        }
    }

    /// The array or view whose pointer is captured at `offset`.
    pub fn buffer(&self, ir: &mut Builder, offset: usize, rank: usize, element: &'static Type) -> Memory {
        let buffers = &mut ir.module.buffers;
        Memory::Array(buffers.iter().position(|buffer| buffer.offset == offset).unwrap_or_else(|| {
            let stride_at = self.strides.get(&offset).copied();
            buffers.push(Buffer { stride_at, ..Buffer::new(self.name(offset), offset, rank, element) });
            buffers.len() - 1
        }))
    }

    pub fn scalar(&mut self, ir: &mut Builder, data: HostData, scalar: Scalar) -> Flow<Value> {
        match data {
            HostData::Constant { constant, byte } => {
                Ok(ir.integer(self.constant_from(constant, byte)[0].2.into(), scalar))
            }
            HostData::Captures(offset) if scalar.device_size() == 8 => {
                let [low, high] = [offset, offset + 4].map(|at| self.scalar(ir, HostData::Captures(at), Scalar::U32));
                Ok(ir.plain().join([low?, high?], scalar))
            }
            HostData::Captures(offset) => {
                check_launch_size(ir, 0)?;
                let name = self.name(offset);
                let module = &mut ir.module;
                Ok(*self.scalars.entry(offset).or_insert_with(|| {
                    module.words.push(Word { name, scalar, source: Source::Capture(offset) });
                    module.add(Expr::Word(module.words.len() - 1), scalar)
                }))
            }
        }
    }

    /// Whether an array that is indexed at run time is better built in the kernel than sent as a table.
    pub fn is_inlined(&self, data: HostData, array: &Type) -> bool {
        matches!(data, HostData::Constant { .. }) && array.words() <= MAX_INLINE_TABLE_WORDS && !self.sends_all_tables
    }

    /// Sends a value with the launch in its device layout, so that it can be indexed. Returns its offset in bytes.
    pub fn table(&mut self, ir: &mut Builder, data: HostData, ty: &'static Type) -> Flow<Value> {
        if ty.holds_buffer() {
            return ir.error("a kernel can index a captured fixed array of arrays or views only by a constant");
        }
        let key = (data, ty.device_size);
        if !self.tables.contains_key(&key) {
            check_launch_size(ir, ty.words())?;
            let (name, sources): (_, Vec<_>) = match data {
                HostData::Captures(start) => {
                    let sources = [Source::Encoded(start, ty)].into_iter().chain(std::iter::repeat(Source::Continued));
                    (self.name(start), sources.take(ty.words()).collect())
                }
                HostData::Constant { constant, byte } => {
                    ("constant".into(), self.constant_words(ir, constant, byte, ty))
                }
            };
            let module = &mut ir.module;
            self.tables.insert(key, module.words.len());
            let word = |source| Word { name: name.clone(), scalar: Scalar::U32, source };
            module.words.extend(sources.into_iter().map(word));
            module.indexes_words = true;
        }
        Ok(ir.index(4 * self.tables[&key]))
    }

    fn constant_words(&self, ir: &Builder, constant: usize, start: usize, ty: &Type) -> Vec<Source> {
        let mut words = vec![0; ty.words()];
        let scalars = self.constant_from(constant, start).iter().take_while(|(at, ..)| at - start < ty.device_size);
        for &(offset, scalar, bits) in scalars {
            Word::pack(ir.module.target, &mut words, offset - start, scalar, bits);
        }
        words.into_iter().map(Source::Constant).collect()
    }
}

fn check_launch_size(ir: &Builder, more: usize) -> Flow<()> {
    let words = ir.module.words.len() + more;
    if words > MAX_LAUNCH_WORDS {
        return ir.error(format!(
            "this kernel's captures and tables hold {words} numbers, and the limit is {MAX_LAUNCH_WORDS}; \
             put large tables in an `Array`"
        ));
    }
    Ok(())
}
