//! Converts elements between the host's layout and a device's.

use amp_syntax::{Kind, Scalar, Type};

use crate::core::{Error, Result};

/// Refuses a `usize` or an `isize` that a word can't hold. Errors number the elements from `first`.
///
/// # Safety
/// `elements` points to `count` initialised elements.
pub(crate) unsafe fn check_range(element: &Type, elements: *const u8, first: usize, count: usize) -> Result<()> {
    let is_wide = |part: &Type| matches!(part.kind, Kind::Scalar(it) if it.is_pointer_sized());
    let mut too_wide = None;
    for k in 0..if element.any_part(&is_wide) { count } else { 0 } {
        let mut check = |_, scalar: Scalar, bits| {
            too_wide = too_wide.or((!scalar.fits_device(bits)).then(|| scalar.integer(bits)));
        };
        // SAFETY: it is one of the caller's elements.
        unsafe { element.read(elements.add(k * element.size), 0, &mut check) };
        if let Some(value) = too_wide {
            return Err(Error::too_wide(format!("element {} holds {value}", first + k)));
        }
    }
    Ok(())
}

/// The device's bytes for `count` elements: their own if the layouts agree, else in `buffer`.
///
/// # Safety
/// `elements` points to that many initialised elements, which don't change during `'a`.
pub(crate) unsafe fn encode<'a>(
    element: &Type,
    elements: *const u8,
    count: usize,
    buffer: &'a mut Vec<u8>,
) -> &'a [u8] {
    let Type { size, device_size, .. } = *element;
    let len = count * device_size;
    if element.is_plain_bytes() {
        // SAFETY: the elements are these very bytes, with no padding.
        return unsafe { std::slice::from_raw_parts(elements, len) };
    }
    buffer.clear();
    buffer.resize(len, 0);
    let mut store = |offset, scalar: Scalar, bits: u64| {
        buffer[offset..][..scalar.device_size()].copy_from_slice(&bits.to_le_bytes()[..scalar.device_size()]);
    };
    // SAFETY: each is one of the caller's elements.
    (0..count).for_each(|k| unsafe { element.read(elements.add(k * size), k * device_size, &mut store) });
    buffer
}

/// Writes the elements that `bytes` holds whole, and returns their number.
///
/// # Safety
/// `elements` is aligned and writable for that many.
pub(crate) unsafe fn decode(element: &Type, bytes: &[u8], elements: *mut u8) -> usize {
    let each = bytes.chunks_exact(element.device_size);
    let count = each.len();
    // SAFETY: the caller has room, and any bits are valid where the layouts agree.
    unsafe {
        if element.is_plain_bytes() {
            elements.copy_from_nonoverlapping(bytes.as_ptr(), count * element.size);
        } else {
            each.enumerate().for_each(|(k, bytes)| element.write(elements.add(k * element.size), bytes));
        }
    }
    count
}
