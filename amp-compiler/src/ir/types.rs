//! The types of values and variables.

use amp_syntax::Scalar;

/// A base type, or nested arrays of one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ty {
    pub base: Base,
    /// The arrays' lengths, outermost first. None is zero.
    pub lengths: Vec<usize>,
}

/// A type with no parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Scalar(Scalar),
    /// Four words of a buffer that [has vectors](super::Buffer::has_vectors). A pointer to one has one index, which
    /// counts vectors. Like a word of the buffer, a lane may be composed from, or extracted as, any scalar of its size.
    Vector(Scalar),
    /// A type with no bits to look at, known by its name, such as a texture. Passes may move its values through
    /// variables and calls. Only the operations that are made for it take or give one, and no buffer holds one.
    Opaque(&'static str),
}

impl Base {
    /// The type of [`Op::ProgramPoint`](super::Op::ProgramPoint). Its one constant stands for no point at all.
    pub const POINT: Self = Self::Opaque("point");
}

impl From<Base> for Ty {
    fn from(base: Base) -> Self {
        Self { base, lengths: Vec::new() }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Self {
        Base::Scalar(scalar).into()
    }
}

impl Ty {
    /// The base type, or that of its lanes. It must not be opaque.
    pub fn scalar(&self) -> Scalar {
        match self.base {
            Base::Scalar(scalar) | Base::Vector(scalar) => scalar,
            Base::Opaque(name) => unreachable!("`{name}` is not a scalar"),
        }
    }

    pub fn array(&self, len: usize) -> Self {
        Self { base: self.base, lengths: [&[len], &self.lengths[..]].concat() }
    }

    /// The type after `depth` indices.
    pub fn element(&self, depth: usize) -> Self {
        Self { base: self.base, lengths: self.lengths[depth..].to_vec() }
    }

    /// How many values of the base type it holds.
    pub fn count(&self) -> usize {
        self.lengths.iter().fold(1, |count, len| count.saturating_mul(*len))
    }
}
