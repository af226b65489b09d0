//! An array as a back end sees it, and the part of one that a kernel has captured.

use amp_compiler::Buffer;
use amp_syntax::{MAX_RANK, Type};

use super::device::DeviceMemory;
use super::region::Region;
use crate::core::{AppendList, ArrayId, checked_size, sides_of};

/// The shape of an array, and its memory wherever it has any. Which of that is current is not a back end's concern.
pub(crate) struct Array {
    pub id: ArrayId,
    pub element: &'static Type,
    /// Its extent, with the last axis first.
    pub sides: [usize; MAX_RANK],
    pub rank: usize,
    pub len: usize,
    /// The elements that a kernel on the host uses, which never move. Null if the array lives on a device.
    pub host: Address,
    pub on_devices: AppendList<Box<dyn DeviceMemory>>,
}

impl Array {
    /// An array with no memory on any device yet. The size of `extent` has been checked.
    pub fn new(id: ArrayId, element: &'static Type, extent: &[usize], host: Address) -> Self {
        let len = checked_size(extent).expect("the size was checked");
        Self { id, element, sides: sides_of(extent), rank: extent.len(), len, host, on_devices: AppendList::new() }
    }

    /// All of its elements.
    pub fn region(&self) -> Region {
        let mut extent = self.sides;
        extent.reverse();
        Region::new(self.element, 0, &extent, &extent)
    }

    /// Whether `len` elements of this type, which after a cast is not its own, are all that it has.
    pub fn is_filled_by(&self, element: &Type, len: usize) -> bool {
        match self.len * self.element.size {
            0 => len == self.len,
            bytes => len * element.size == bytes,
        }
    }
}

/// A pointer that a future may hold.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Address(pub *mut u8);

// SAFETY: it is only a number. Whoever uses it has borrowed what it points to, and elements are `Send` and `Sync`.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

impl Address {
    pub fn at(self, bytes: usize) -> *mut u8 {
        self.0.wrapping_add(bytes)
    }
}

/// The array or view behind one of a program's buffers, in one launch.
#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub array: &'a Array,
    pub buffer: &'a Buffer,
    /// A view's base, extent and sides; empty for a whole array.
    layout: &'a [usize],
}

impl<'a> Binding<'a> {
    /// # Safety
    /// `captures` points to those of the buffer's kernel. They and their arrays live for `'a`.
    #[inline]
    pub unsafe fn new(buffer: &'a Buffer, captures: *const u8) -> Self {
        let words = if buffer.rank == 0 { 0 } else { 1 + 2 * buffer.rank };
        // SAFETY: the compiler found a pointer to a storage at this offset, and a storage starts with its `Array`.
        // A view's layout lies just before the pointer.
        unsafe {
            let pointer = captures.add(buffer.offset).cast::<*const Array>();
            let layout = std::slice::from_raw_parts(pointer.cast::<usize>().sub(words), words);
            Self { array: &*pointer.read(), buffer, layout }
        }
    }

    pub fn whole(buffer: &'a Buffer, array: &'a Array) -> Self {
        Self { array, buffer, layout: &[] }
    }

    /// Its elements.
    pub fn region(&self) -> Region {
        let Some((base, rest)) = self.layout.split_first() else { return self.array.region() };
        let (extent, sides) = rest.split_at(self.buffer.rank);
        Region::new(self.buffer.element, *base, extent, sides)
    }

    /// Whether it is a whole array, with one element for each thread of a domain at that thread's index.
    #[inline]
    pub fn matches(&self, sides: &[usize; MAX_RANK], threads: usize) -> bool {
        if self.layout.is_empty() {
            return self.array.sides == *sides;
        }
        sides_of(&self.layout[1..=self.buffer.rank]) == *sides && self.array.is_filled_by(self.buffer.element, threads)
    }

    /// Its base and its row stride, in elements. Whatever divides both divides the position of each row's start.
    pub fn base_and_stride(&self) -> impl Iterator<Item = usize> {
        let (base, width) = match self.layout {
            [] => (0, Some(self.array.sides[0]).filter(|width| *width != self.array.len)),
            [base, .., width] => (*base, Some(*width).filter(|_| self.buffer.rank > 1)),
            [_] => unreachable!("a view has an axis"),
        };
        [base].into_iter().chain(width)
    }

    /// Whether it shows all of its array.
    pub fn is_whole(&self) -> bool {
        let len = || checked_size(&self.layout[1..=self.buffer.rank]).unwrap_or(0);
        self.layout.is_empty() || self.array.is_filled_by(self.buffer.element, len())
    }

    /// Whether the two are parts of one array, and the kernel writes either.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.array.id == other.array.id && (self.buffer.written || other.buffer.written)
    }
}
