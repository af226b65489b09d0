//! The text of a fault or of a `println!`, which the host completes with words from the device.

use std::alloc::{self, Layout};
use std::borrow::Cow;
use std::fmt::Debug;
use std::sync::Arc;

use amp_syntax::{Scalar, Type};

/// Text with gaps for values.
#[derive(Clone, Debug, Default)]
pub struct Message(Vec<Piece>);

#[derive(Clone, Debug)]
enum Piece {
    Text(Cow<'static, str>),
    /// A value in its device layout, and the function that formats one on the host.
    Value(&'static Type, unsafe fn(*const u8) -> String),
    /// This many unsigned words, and what makes text of them.
    Worded(usize, Arc<dyn Wording>),
}

/// Text that is worked out from several words.
pub(crate) trait Wording: Debug + Send + Sync {
    fn text(&self, words: &[usize]) -> String;
}

impl From<&'static str> for Message {
    fn from(text: &'static str) -> Self {
        Self::default().text(text)
    }
}

impl Message {
    pub(crate) fn text(mut self, text: impl Into<Cow<'static, str>>) -> Self {
        self.0.push(Piece::Text(text.into()));
        self
    }

    /// # Safety
    /// `ty` holds no `Array`, reference or closure, and `format` takes the address of one.
    pub(crate) unsafe fn value(mut self, ty: &'static Type, format: unsafe fn(*const u8) -> String) -> Self {
        self.0.push(Piece::Value(ty, format));
        self
    }

    pub(crate) fn worded(words: usize, wording: impl Wording + 'static) -> Self {
        Self(vec![Piece::Worded(words, Arc::new(wording))])
    }

    pub(crate) fn index(self) -> Self {
        // SAFETY: the function is given the address of a `usize`, and reads one.
        unsafe { self.value(Scalar::Usize.as_type(), |address| address.cast::<usize>().read().to_string()) }
    }

    /// Whether `text` starts as this message does.
    pub fn opens(&self, text: &str) -> bool {
        matches!(self.0.first(), Some(Piece::Text(opening)) if !opening.is_empty() && text.starts_with(&**opening))
    }

    /// How many words its values take.
    pub fn words(&self) -> usize {
        let each = self.0.iter().map(|piece| match piece {
            Piece::Text(_) => 0,
            Piece::Value(ty, _) => ty.words(),
            Piece::Worded(words, _) => *words,
        });
        each.sum()
    }

    /// Whether a device follows the words with as many [high halves](Scalar::high_half).
    pub(crate) fn has_high_halves(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Value(ty, _) if ty.holds_pointer_sized()))
    }

    /// How many words a device has for it.
    pub fn device_words(&self) -> usize {
        self.words() << usize::from(self.has_high_halves())
    }

    /// The text, given at least [`Self::device_words`] words.
    pub fn complete(&self, words: &[u32]) -> String {
        let (lows, highs) = words[..self.device_words()].split_at(self.words());
        let halves = Vec::from_iter(lows.iter().copied().zip(highs.iter().copied().chain(std::iter::repeat(0))));
        self.fill(
            &halves,
            |scalar, (low, high)| {
                if scalar.is_pointer_sized() { scalar.with_high_half(low, high) } else { low.into() }
            },
        )
    }

    /// As [`Self::complete`], where a word that is a `usize` or an `isize` has the host's width.
    pub fn complete_on_host(&self, words: &[u64]) -> String {
        self.fill(words, |_, word| word)
    }

    fn fill<W: Copy>(&self, mut words: &[W], widen: impl Fn(Scalar, W) -> u64) -> String {
        let each = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Worded(count, wording) => {
                let own = words.split_off(..*count).expect("the caller has the words");
                wording.text(&Vec::from_iter(own.iter().map(|word| widen(Scalar::Usize, *word) as usize))).into()
            }
            Piece::Value(ty, format) => {
                let own = words.split_off(..ty.words()).expect("the caller has the words");
                let bits = |offset: usize, scalar: Scalar| {
                    let high = if scalar.device_size() == 8 { widen(scalar, own[offset / 4 + 1]) << 32 } else { 0 };
                    widen(scalar, own[offset / 4]) >> (offset % 4 * 8) | high
                };
                let layout = Layout::from_size_align(ty.size.max(1), ty.align).expect("it is a type's layout");
                // SAFETY: the room suits the type, `write_scalars` fills it, and `value`'s caller vouched for `format`.
                unsafe {
                    let room = alloc::alloc(layout);
                    if room.is_null() {
                        alloc::handle_alloc_error(layout);
                    }
                    ty.write_scalars(room, 0, &bits);
                    let text = format(room);
                    alloc::dealloc(room, layout);
                    text.into()
                }
            }
        });
        each.collect()
    }
}
