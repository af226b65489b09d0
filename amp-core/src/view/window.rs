//! What every kind of view is made of.

use amp_macros::library;
use amp_runtime::{Storage, ViewError};
use amp_syntax::{Field, Kind, Role, Type};

use crate::__private::Shift;
use crate::data::Data;

/// Which elements of a storage a view shows.
#[library]
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layout<const N: usize> {
    /// The position of the first.
    pub base: usize,
    pub extent: [usize; N],
    /// The extent of the row-major array that they lie in. The first is not used.
    pub sides: [usize; N],
}

/// A launch finds the layout just before the pointer to the storage.
#[repr(C)]
pub struct Window<T, const N: usize> {
    pub layout: Layout<N>,
    pub storage: *const Storage,
    /// The storage's first element on the CPU accelerator; null on a device.
    pub data: *mut T,
    /// Whether this is a copy that a kernel's thread uses natively. It owns nothing.
    pub lent: bool,
    /// In a lent copy, its thread's shift.
    pub shift: Shift,
}

crate::__private::copy_impls! { [T, const N: usize] Window<T, N>; }

impl<T, const N: usize> Window<T, N> {
    /// The address of an element, in a lent copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn lent_element(&self, index: [usize; N]) -> *mut T {
        let mut position = 0usize;
        #[expect(clippy::needless_range_loop, reason = "iterators would slow kernels down in a debug build")]
        for axis in 0..N {
            // A device's memory counts as empty here. Only a read whose result is unused can meet it.
            let len = if axis == 0 && self.data.is_null() { 0 } else { self.layout.extent[axis] };
            let beyond = if axis == N - 1 { self.shift.most() } else { 0 };
            if index[axis] >= len.saturating_sub(beyond) {
                refuse_index::<N>(len, index[axis].saturating_add(beyond), axis);
            }
            position = position.wrapping_mul(self.layout.sides[axis]).wrapping_add(index[axis]);
        }
        // SAFETY: the elements are in host memory, and the index is in range on every axis with the greatest shift.
        unsafe { self.data.add(self.layout.base).add(position).add(self.shift.by()) }
    }

    /// Itself, as a lent copy. A kernel's thread meets an original only if a closure may hand out a reference to it.
    #[inline(always)]
    pub(crate) fn in_kernel(self) -> Option<Self> {
        if self.lent { Some(self) } else { amp_runtime::shift().map(|shift| Self { lent: true, shift, ..self }) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse_index<const N: usize>(len: usize, index: usize, axis: usize) -> ! {
    panic!("{}", ViewError::Index { len, index, axis, rank: N })
}

// SAFETY: the offsets are rustc's, and a window never changes while a closure holds it.
unsafe impl<T: Data, const N: usize> Data for Window<T, N> {
    const TYPE: &'static Type = &Type::of::<Self>(Kind::Record(
        const {
            &[
                Field { name: "layout", offset: 0, ty: Layout::<N>::TYPE },
                Field {
                    name: "storage",
                    offset: std::mem::offset_of!(Self, storage),
                    ty: const {
                        &Type::of::<*const ()>(Kind::Reference(
                            const { &Type::of::<*const ()>(Kind::Buffer(T::TYPE, N)) },
                        ))
                    },
                },
            ]
        },
    ))
    .with_role(Role::Window);

    #[inline(always)]
    fn lend_arrays(&mut self, shift: Shift) {
        (self.lent, self.shift) = (true, shift);
    }
}
