//! What a module declares: its memory, its launch data, and its messages.

use amp_syntax::{AtomicOp, Location, Scalar, Type};

use super::{Message, Target};

/// A captured array.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The capture's name in the user's code.
    pub name: String,
    /// Where the pointer to its storage lies in the captures, in bytes.
    pub offset: usize,
    /// The rank of the view that is captured, or 0 for a whole `Array`. See [`amp_syntax::Kind::Buffer`].
    pub rank: usize,
    /// Its element.
    pub element: &'static Type,
    /// Whether the kernel might write it, but for a panic that comes first. It must report that fault.
    pub poisons: bool,
    /// Whether the kernel may read an element.
    pub read: bool,
    /// Whether the kernel may write an element.
    pub written: bool,
    /// Whether the kernel reaches it through a view of its own making, whose indices mean other elements.
    pub(crate) is_reshaped: bool,
    /// Whether the kernel makes a slice of it.
    pub(crate) is_sliced: bool,
    /// Whether the kernel reaches an element in any other way than through a slice.
    pub(crate) is_indexed: bool,
    /// If it has rows, the offset in the captures of the distance between them.
    pub(crate) stride_at: Option<usize>,
    /// Whether packing has left each scalar of under a word by itself, since two threads may use one word.
    pub(crate) has_bytes: bool,
    /// Whether it is declared as vectors.
    pub(crate) has_vectors: bool,
    /// The atomic operations that the kernel uses on it.
    pub(crate) atomics: Vec<AtomicOp>,
}

impl Buffer {
    /// The [`offset`](Self::offset) of the *shadow*, the words in which a kernel looks for races. It is no capture.
    pub const SHADOW: usize = usize::MAX;

    pub(crate) fn new(name: String, offset: usize, rank: usize, element: &'static Type) -> Self {
        Self {
            name,
            offset,
            rank,
            element,
            poisons: false,
            read: false,
            written: false,
            is_reshaped: false,
            is_sliced: false,
            is_indexed: false,
            stride_at: None,
            has_bytes: false,
            has_vectors: false,
            atomics: Vec::new(),
        }
    }

    /// If it is a view, the offset in the captures of the position of its first element.
    pub(crate) fn base_at(&self) -> Option<usize> {
        (self.rank > 0).then(|| self.offset - (1 + 2 * self.rank) * size_of::<usize>())
    }

    /// Whether an element has a scalar of under a word.
    pub(crate) fn has_small_scalars(&self) -> bool {
        self.element.any_part(&|part| (1..4).contains(&part.device_size))
    }

    /// Whether the kernel reaches it through atomic operations.
    pub fn is_atomic(&self) -> bool {
        !self.atomics.is_empty()
    }
}

/// A captured enum that a launch takes apart, behind a copy of the captures. Each number is an offset into that copy.
#[derive(Clone, Debug)]
pub struct Unpacked {
    /// Its type.
    pub ty: &'static Type,
    /// Where it lies.
    pub from: usize,
    /// Where the number of its variant goes, as a `u32`.
    pub tag: usize,
    /// Where each field of each variant goes.
    pub fields: Vec<usize>,
    /// Where the last of those ends.
    pub end: usize,
}

/// One declaration of tile memory.
#[derive(Clone, Debug)]
pub(crate) struct TileMemory {
    pub buffer: Buffer,
    pub zeroed: bool,
    /// Whether it is a collective's own, which needs no check for races.
    pub is_collective: bool,
    /// The number of its elements, once that is measured.
    pub len: usize,
}

impl TileMemory {
    /// WGSL has no empty array.
    pub fn words(&self) -> usize {
        (self.len * self.buffer.element.device_size).div_ceil(4).max(1)
    }
}

/// One word of data for a device.
#[derive(Clone, Debug)]
pub struct Word {
    /// A name for it, from the user's code.
    pub name: String,
    /// Its type.
    pub scalar: Scalar,
    /// Where its value comes from.
    pub source: Source,
}

/// Where a [`Word`]'s value comes from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// This many bytes into the captures.
    Capture(usize),
    /// The value of this type at this offset into the captures. Its device layout fills this word and the next.
    Encoded(usize, &'static Type),
    /// A later word of [`Self::Encoded`].
    Continued,
    /// The domain's length on this device axis. A domain of more than three axes sends these as its first words.
    Side(usize),
    /// A word of a constant table.
    Constant(u64),
    /// What a kernel that looks for races needs to know.
    Shadow(ShadowWord),
}

/// A [`Word`] of a kernel that has a [shadow](Buffer::SHADOW). A number is an index into the kernel's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowWord {
    /// A multiple of 65,536. Any word of the shadow that is less was left by an earlier launch.
    Floor,
    /// How many trips of loops each thread of a survey may take.
    Trips,
    /// The position of an array's or a view's first element.
    First(usize),
    /// How many positions there are from that to its last.
    Len(usize),
    /// The distance between its neighbours on a device axis.
    Step(usize, usize),
}

impl Word {
    /// What a device's word has no room for, given this one's value.
    pub fn high_half(&self, bits: u64) -> u32 {
        if self.scalar.is_pointer_sized() { self.scalar.high_half(bits) } else { (bits >> 32) as u32 }
    }

    /// Adds a scalar to zeroed words that hold a value's device layout, or on the host its spread layout.
    /// A device's word has its [high half](Scalar::high_half) above it.
    pub fn pack(target: Target, words: &mut [u64], offset: usize, scalar: Scalar, bits: u64) {
        if target == Target::Host {
            words[offset / 4] |= bits << (offset % 4 * 16);
            return;
        }
        words[offset / 4] |= u64::from(bits as u32) << (offset % 4 * 8) | u64::from(scalar.high_half(bits)) << 32;
        if scalar.device_size() == 8 {
            words[offset / 4 + 1] = bits >> 32;
        }
    }
}

/// Something that panics in Rust, or that the device can't represent.
#[derive(Clone, Debug)]
pub struct Check {
    /// The user's line.
    pub location: Location,
    /// Rust's panic message, which a fault record's operands complete.
    pub message: Message,
}

impl Check {
    /// The most words of values that its message can show.
    pub const MAX_WORDS: usize = 27;
}

/// A `print!` or an `eprint!`.
#[derive(Clone, Debug)]
pub struct Print {
    /// Whether it writes to the standard error.
    pub is_error: bool,
    /// What it writes.
    pub message: Message,
}
