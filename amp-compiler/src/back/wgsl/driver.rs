//! What a driver's own float operations get right. A shader repairs the rest.

/// How a driver treats floats. The default trusts it in nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Floats {
    /// Whether it can be told never to fuse or reorder arithmetic, and to respect NaNs, infinities and signed zeros.
    pub is_precise: bool,
    /// Whether it rounds a 32-bit integer to the nearest `f32`.
    pub converts: bool,
    /// Its operations on `f32`.
    pub single: Rounded,
    /// Its operations on `f64`.
    pub double: Rounded,
}

impl Floats {
    /// A GPU has a real `fma`, but takes shortcuts with `/` and `sqrt`.
    pub const USUAL: Self = {
        let rounded = Rounded { divide: false, sqrt: false, fma: true };
        Self { is_precise: false, converts: true, single: rounded, double: rounded }
    };
}

/// Which operations a driver rounds as IEEE 754 says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rounded {
    /// `/`.
    pub divide: bool,
    /// `sqrt`.
    pub sqrt: bool,
    /// `fma`, which then rounds once.
    pub fma: bool,
}

impl Rounded {
    /// All of them.
    pub const ALL: Self = Self { divide: true, sqrt: true, fma: true };
}
