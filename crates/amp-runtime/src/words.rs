//! Converts elements between the host's layout and a device's words.
//!
//! Positions are counted in words, so a transfer may be cut anywhere, even inside an element.

use amp_syntax::{Scalar, Type};

use crate::Result;
use crate::error::Kind;

/// How one type of element is converted.
pub(crate) struct Codec {
    /// An element's size on the host.
    size: usize,
    /// An element's size on the device.
    pub words: usize,
    /// Each word's host offset and type. Empty if the two layouts agree.
    scalars: Vec<(usize, Scalar)>,
}

impl Codec {
    pub fn new(element: &Type) -> Self {
        let (mut words, mut agree) = (0, true);
        element.for_each_scalar(0, &mut |offset, scalar| {
            agree &= offset == 4 * words && matches!(scalar, Scalar::I32 | Scalar::U32 | Scalar::F32);
            words += 1;
        });
        let mut scalars = Vec::new();
        if !agree || element.size != 4 * words {
            element.for_each_scalar(0, &mut |offset, scalar| scalars.push((offset, scalar)));
        }
        Self { size: element.size, words, scalars }
    }

    /// Refuses a `usize` that a word can't hold. Errors number the elements from `first`.
    ///
    /// # Safety
    /// `elements` points to `count` initialised elements.
    pub unsafe fn check_range(&self, elements: *const u8, first: usize, count: usize) -> Result<()> {
        if self.scalars.iter().all(|(_, scalar)| *scalar != Scalar::Usize) {
            return Ok(());
        }
        for (word, (offset, scalar)) in self.places(0).take(count * self.words).enumerate() {
            // SAFETY: the place lies within the caller's elements.
            let value = unsafe { scalar.read(elements.add(offset)) };
            if value > u64::from(u32::MAX) {
                return Err(Kind::WideElement { element: first + word / self.words, value }.into());
            }
        }
        Ok(())
    }

    /// The bytes of `count` words from word `start`: the elements' own if the layouts agree, else in `room`.
    ///
    /// # Safety
    /// `elements` points to initialised elements that cover those words, passed [`Self::check_range`],
    /// and don't change during `'a`.
    pub unsafe fn encode<'a>(
        &self,
        elements: *const u8,
        start: usize,
        count: usize,
        room: &'a mut Vec<u32>,
    ) -> &'a [u8] {
        if self.scalars.is_empty() {
            // SAFETY: the elements are these very words, with no padding.
            return unsafe { std::slice::from_raw_parts(elements.add(4 * start), 4 * count) };
        }
        room.resize(count, 0);
        for (word, (offset, scalar)) in room.iter_mut().zip(self.places(start)) {
            // SAFETY: the place lies within the caller's elements.
            *word = unsafe { scalar.read(elements.add(offset)) } as u32;
        }
        bytemuck::cast_slice(room)
    }

    /// Stores `words` from word `start` on.
    ///
    /// # Safety
    /// `elements` is aligned and writable for elements that cover those words.
    pub unsafe fn decode(&self, words: &[u32], start: usize, elements: *mut u8) {
        if self.scalars.is_empty() {
            // SAFETY: the elements are these very words, and any bits are valid for them.
            return unsafe { elements.add(4 * start).copy_from_nonoverlapping(words.as_ptr().cast(), 4 * words.len()) };
        }
        for (word, (offset, scalar)) in words.iter().zip(self.places(start)) {
            // SAFETY: the place lies within the caller's elements.
            unsafe { scalar.write(elements.add(offset), *word) };
        }
    }

    /// The host offset and type of each word from `start` on, without end.
    fn places(&self, start: usize) -> impl Iterator<Item = (usize, Scalar)> {
        let (mut element, mut word) = (start / self.words, start % self.words);
        std::iter::repeat_with(move || {
            if word == self.words {
                (element, word) = (element + 1, 0);
            }
            let (offset, scalar) = self.scalars[word];
            word += 1;
            (element * self.size + offset, scalar)
        })
    }
}
