//! The ways to use or capture a place.

use serde::Serialize;

/// From the least demanding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Reference,
    MutableReference,
    Value,
}

impl Mode {
    pub fn borrow(mutable: bool) -> Self {
        if mutable { Self::MutableReference } else { Self::Reference }
    }

    /// The trait of a closure that does no more than this with its captures.
    pub fn closure_trait(self) -> &'static str {
        ["Fn", "FnMut", "FnOnce"][self as usize]
    }
}

/// The modes that the source leaves possible. There is always one.
#[derive(Clone, Copy)]
pub struct Modes([bool; 3]);

impl Modes {
    pub const ANY: Self = Self([true; 3]);
    pub const BORROW: Self = Self([true, true, false]);

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Mode> {
        [Mode::Reference, Mode::MutableReference, Mode::Value].into_iter().filter(move |mode| self.0[*mode as usize])
    }

    pub fn least(self) -> Mode {
        self.iter().next().unwrap_or(Mode::Reference)
    }

    pub fn most(self) -> Mode {
        self.iter().next_back().unwrap_or(Mode::Reference)
    }

    pub fn only(self) -> Option<Mode> {
        (self.least() == self.most()).then(|| self.least())
    }

    /// What two uses together may demand.
    pub fn join(self, other: Self) -> Self {
        self.iter().flat_map(|own| other.iter().map(move |others| own.max(others))).collect()
    }

    /// Those that pass a test. If none does the code is wrong, and all stay.
    pub fn narrowed(self, test: impl Fn(Mode) -> bool) -> Self {
        if self.iter().any(&test) { self.iter().filter(|mode| test(*mode)).collect() } else { self }
    }

    /// With a borrow in place of a move, since that is all that a copy needs.
    pub fn copying(self) -> Self {
        self.iter().map(|mode| if mode == Mode::Value { Mode::Reference } else { mode }).collect()
    }
}

impl From<Mode> for Modes {
    fn from(mode: Mode) -> Self {
        [mode].into_iter().collect()
    }
}

impl FromIterator<Mode> for Modes {
    fn from_iter<I: IntoIterator<Item = Mode>>(modes: I) -> Self {
        let mut set = [false; 3];
        modes.into_iter().for_each(|mode| set[mode as usize] = true);
        Self(set)
    }
}
