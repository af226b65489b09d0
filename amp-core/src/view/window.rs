//! What every kind of view is made of.

use amp_runtime::{Shift, Storage};
use amp_syntax::{Kind, Role, Type};

use crate::data::{Data, record};
use crate::twin::copy_impls;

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

/// A layout, and the storage that it lies in. A launch expects the layout just before that pointer.
#[repr(C)]
pub struct Window<T, const N: usize> {
    pub layout: Layout<N>,
    pub storage: *const Storage,
    /// The storage's first element on the CPU accelerator; null on a device.
    pub data: *mut T,
    /// Whether this is a copy that a kernel's thread uses natively. It owns nothing.
    pub lent: bool,
    /// In a lent copy, what its thread adds to the last index.
    pub shift: Shift,
}

copy_impls! { [T, const N: usize] Window<T, N>; }

impl<T, const N: usize> Window<T, N> {
    /// A lent window on host memory that has no storage behind it.
    #[inline(always)]
    pub(crate) fn lent(data: *mut T, layout: Layout<N>, shift: Shift) -> Self {
        Self { layout, storage: std::ptr::null(), data, lent: true, shift }
    }

    /// The same storage, with another layout.
    #[inline(always)]
    pub(super) fn showing<const M: usize>(self, layout: Layout<M>) -> Window<T, M> {
        Window { layout, storage: self.storage, data: self.data, lent: self.lent, shift: self.shift }
    }

    /// The address of an element, in a lent copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn lent_element(&self, index: [usize; N]) -> *mut T {
        let mut position = 0usize;
        #[expect(clippy::needless_range_loop, reason = "iterators would slow kernels down in a debug build")]
        for axis in 0..N {
            // Memory on a device counts as empty. A CPU thread reaches it only by a read that the compiler removed as unused.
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

    /// Itself as a lent copy, if a kernel's thread is running. Such a thread meets an original only where a reference
    /// to it may escape from a closure.
    #[inline(always)]
    pub(crate) fn in_kernel(self) -> Option<Self> {
        if self.lent { Some(self) } else { amp_runtime::shift().map(|shift| Self { lent: true, shift, ..self }) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse_index<const N: usize>(len: usize, index: usize, axis: usize) -> ! {
    panic!("{}", out_of_bounds(len, index, axis, N))
}

#[cold]
pub(super) fn out_of_bounds(len: usize, index: usize, axis: usize, rank: usize) -> String {
    let message = format!("index out of bounds: the len is {len} but the index is {index}");
    if rank > 1 { format!("{message} on axis {axis}") } else { message }
}

// SAFETY: the offsets are rustc's, and a window never changes while a closure holds it.
unsafe impl<T: Data, const N: usize> Data for Window<T, N> {
    const TYPE: &'static Type = &record!(
        layout: Layout::<N>::TYPE,
        storage: const { &Type::of::<*const ()>(Kind::Reference(const { &Type::of::<*const ()>(Kind::Buffer(T::TYPE, N)) })) }
    )
    .with_role(Role::Window);

    #[inline(always)]
    fn lend_arrays(&mut self, shift: Shift) {
        self.lent = true;
        self.shift = shift;
    }
}
