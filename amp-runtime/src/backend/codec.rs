//! Converts elements between the host's layout and a device's.

use std::ops::Range;

use amp_syntax::{Scalar, Type};

/// Some elements as a device holds them.
#[derive(Clone, Copy)]
pub(crate) struct Encoded<'a> {
    pub bytes: &'a [u8],
    /// Each [high half](Scalar::high_half) in the same layout, or nothing if they are all 0.
    pub highs: &'a [u8],
}

impl Encoded<'_> {
    /// The part in this range of bytes.
    pub fn part(self, range: Range<usize>) -> Self {
        Self { bytes: &self.bytes[range.clone()], highs: self.highs.get(range).unwrap_or_default() }
    }
}

/// The device's bytes for `count` elements: their own if the layouts agree, else in `buffers`.
///
/// # Safety
/// `elements` points to that many initialised elements, which don't change during `'a`.
pub(crate) unsafe fn encode<'a>(
    element: &Type,
    elements: *const u8,
    count: usize,
    [buffer, highs]: &'a mut [Vec<u8>; 2],
) -> Encoded<'a> {
    let Type { size, device_size, .. } = *element;
    let len = count * device_size;
    if element.is_plain_bytes() {
        // SAFETY: the elements are these very bytes, with no padding.
        return Encoded { bytes: unsafe { std::slice::from_raw_parts(elements, len) }, highs: &[] };
    }
    buffer.clear();
    highs.clear();
    buffer.resize(len, 0);
    let mut store = |offset, scalar: Scalar, bits: u64| {
        buffer[offset..][..scalar.device_size()].copy_from_slice(&bits.to_le_bytes()[..scalar.device_size()]);
        if let high @ 1.. = scalar.high_half(bits) {
            highs.resize(len, 0);
            highs[offset..][..4].copy_from_slice(&high.to_le_bytes());
        }
    };
    // SAFETY: each is one of the caller's elements.
    (0..count).for_each(|k| unsafe { element.read(elements.add(k * size), k * device_size, &mut store) });
    Encoded { bytes: buffer, highs }
}

/// Writes the elements that `encoded` holds whole, and returns their number.
///
/// # Safety
/// `elements` is aligned and writable for that many.
pub(crate) unsafe fn decode(element: &Type, encoded: Encoded, elements: *mut u8) -> usize {
    let size = element.device_size;
    let count = encoded.bytes.len() / size;
    // SAFETY: the caller has room, and any bits are valid where the layouts agree.
    unsafe {
        if element.is_plain_bytes() {
            elements.copy_from_nonoverlapping(encoded.bytes.as_ptr(), count * element.size);
        } else {
            for k in 0..count {
                let Encoded { bytes, highs } = encoded.part(k * size..(k + 1) * size);
                element.write(elements.add(k * element.size), bytes, highs);
            }
        }
    }
    count
}
