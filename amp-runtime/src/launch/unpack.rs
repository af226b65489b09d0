//! Lays out the captured enums that hold arrays, such as an `Option<&Array>`, where the kernel expects their fields.
//!
//! Every variant's fields are there. In those that the enum does not have, each array is an empty one.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use amp_compiler::{Program, Unpacked};
use amp_syntax::{Kind, MAX_RANK, Role, Type};

use crate::memory::storage::Storage;

/// A copy of the captures, with the fields of those enums behind it.
pub(crate) struct Captures {
    bytes: Vec<MaybeUninit<u8>>,
    /// Where the copy starts in those, so that it is aligned.
    start: usize,
    /// What the absent arrays point to.
    #[expect(clippy::vec_box, reason = "their addresses must stay the same")]
    empty: Vec<Box<Storage>>,
}

impl Captures {
    /// `None` if the kernel has no such enum, and so reads the captures where they are.
    ///
    /// # Safety
    /// `captures` points to a value of the type `ty`, which is that of the program's captures.
    #[inline]
    pub unsafe fn unpack(program: &Program, captures: *const u8, ty: impl FnOnce() -> &'static Type) -> Option<Self> {
        // SAFETY: the caller vouches for it.
        (!program.unpacked.is_empty()).then(|| unsafe { Self::new(&program.unpacked, captures, ty()) })
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.bytes[self.start..].as_ptr().cast()
    }

    /// # Safety
    /// As for [`Self::unpack`].
    unsafe fn new(enums: &[Unpacked], captures: *const u8, ty: &Type) -> Self {
        let align = ty.align.max(align_of::<usize>());
        let size = enums.iter().map(|it| it.end).max().unwrap_or(ty.size);
        let bytes = vec![MaybeUninit::zeroed(); size + align];
        let mut this = Self { start: bytes.as_ptr().align_offset(align), bytes, empty: Vec::new() };
        let copy = this.bytes[this.start..].as_mut_ptr().cast::<u8>();
        // An enum inside another comes later in the list, and is absent if it lies in one of these.
        let mut absent = Vec::<Range<usize>>::new();
        // SAFETY: the compiler has made room for each field, and each enum lies in the captures or in an earlier one.
        unsafe {
            ptr::copy_nonoverlapping(captures, copy, ty.size);
            for Unpacked { ty, from, tag, fields, .. } in enums {
                let Kind::Enum { fields: types, inspect, .. } = ty.kind else { unreachable!("it is an enum") };
                let mut present = 0..0;
                if !absent.iter().any(|range| range.contains(from)) {
                    inspect(copy.add(*from), &mut |variant, first, addresses| {
                        copy.add(*tag).cast::<u32>().write(variant);
                        present = first..first + addresses.len();
                        for (k, address) in present.clone().zip(addresses) {
                            ptr::copy_nonoverlapping(*address, copy.add(fields[k]), types[k].ty.size);
                        }
                    });
                }
                for k in (0..fields.len()).filter(|k| !present.contains(k)) {
                    absent.push(fields[k]..fields[k] + types[k].ty.size);
                    this.stand_in(types[k].ty, copy.add(fields[k]), 1);
                }
            }
        }
        this
    }

    /// Makes zeroed bytes into a value that a launch can read. An array in it has `rank` axes.
    ///
    /// # Safety
    /// `value` is aligned and writable for the type.
    unsafe fn stand_in(&mut self, ty: &Type, value: *mut u8, rank: usize) {
        // SAFETY: each part lies where the description says, and a storage with no elements never uses its pointer.
        unsafe {
            match ty.kind {
                Kind::Reference(target) => self.stand_in(target, value, rank),
                _ if !ty.holds_buffer() => ty.write_scalars(value, 0, &|_, _| 0),
                Kind::Buffer(element, _) => {
                    let nowhere = ptr::without_provenance_mut(element.align);
                    let storage = Storage::borrowed(nowhere, 0, element, &[0; MAX_RANK][..rank]);
                    self.empty.push(Box::new(storage.expect("the extent has no elements")));
                    value.cast::<*const Storage>().write(&raw const *self.empty[self.empty.len() - 1]);
                }
                Kind::Array(element, len) => {
                    (0..len).for_each(|k| self.stand_in(element, value.add(k * element.size), 1))
                }
                Kind::Record(fields) => {
                    // An array's first field is its extent.
                    let rank = if ty.role == Role::Array { fields[0].ty.size / size_of::<usize>() } else { 1 };
                    fields.iter().for_each(|field| self.stand_in(field.ty, value.add(field.offset), rank));
                }
                _ => {}
            }
        }
    }
}
