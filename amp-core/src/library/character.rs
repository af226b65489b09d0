//! The methods of `char`, and those that it shares with `u8`.

use super::intrinsics::{cast, require};

pub trait Character: Copy + 'static {}

impl Character for char {}
impl Character for u8 {}

#[library]
fn code<T: Character>(character: &T) -> u32 {
    cast(*character)
}

#[library(AsciiMethods)]
impl<T: Character> T {
    fn is_ascii(&self) -> bool {
        code(self) < 0x80
    }

    fn is_ascii_alphabetic(&self) -> bool {
        matches!(code(self) | 0x20, 0x61..=0x7a)
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        self.is_ascii_alphabetic() | self.is_ascii_digit()
    }

    fn is_ascii_control(&self) -> bool {
        matches!(code(self), 0..=0x1f | 0x7f)
    }

    fn is_ascii_digit(&self) -> bool {
        matches!(code(self), 0x30..=0x39)
    }

    fn is_ascii_graphic(&self) -> bool {
        matches!(code(self), 0x21..=0x7e)
    }

    fn is_ascii_hexdigit(&self) -> bool {
        self.is_ascii_digit() | matches!(code(self) | 0x20, 0x61..=0x66)
    }

    fn is_ascii_lowercase(&self) -> bool {
        matches!(code(self), 0x61..=0x7a)
    }

    fn is_ascii_punctuation(&self) -> bool {
        self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
    }

    fn is_ascii_uppercase(&self) -> bool {
        matches!(code(self), 0x41..=0x5a)
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(code(self), 0x09 | 0x0a | 0x0c | 0x0d | 0x20)
    }

    fn to_ascii_lowercase(&self) -> T {
        cast(code(self) ^ (self.is_ascii_uppercase() as u32) << 5)
    }

    fn to_ascii_uppercase(&self) -> T {
        cast(code(self) ^ (self.is_ascii_lowercase() as u32) << 5)
    }

    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }

    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }

    fn eq_ignore_ascii_case(&self, other: &T) -> bool {
        code(&self.to_ascii_lowercase()) == code(&other.to_ascii_lowercase())
    }
}

#[library(CharMethods)]
impl char {
    fn from_u32(code: u32) -> Option<char> {
        if matches!(code, 0..0xd800 | 0xe000..0x11_0000) { Some(cast(code)) } else { None }
    }

    fn from_u32_unchecked(code: u32) -> char {
        require(char::from_u32(code).is_some(), "`from_u32_unchecked` of a number that is no `char`");
        cast(code)
    }

    fn is_control(self) -> bool {
        matches!(self as u32, 0..=0x1f | 0x7f..=0x9f)
    }

    fn is_whitespace(self) -> bool {
        matches!(self as u32, 0x09..=0x0d | 0x20 | 0x85 | 0xa0 | 0x1680 | 0x2000..=0x200a)
            | matches!(self as u32, 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000)
    }

    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
        let zero = if digit < 10 { '0' as u32 } else { 'a' as u32 - 10 };
        if digit < radix { Some(cast(zero.wrapping_add(digit))) } else { None }
    }

    fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(matches!(radix, 2..=36), "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive");
        let zero = if self.is_ascii_digit() { '0' as u32 } else { 'a' as u32 - 10 };
        let digit = (self as u32 | 0x20).wrapping_sub(zero);
        if self.is_ascii_alphanumeric() && digit < radix { Some(digit) } else { None }
    }

    fn is_digit(self, radix: u32) -> bool {
        self.to_digit(radix).is_some()
    }

    fn len_utf8(self) -> usize {
        1 + (self > '\u{7f}') as usize + (self > '\u{7ff}') as usize + (self > '\u{ffff}') as usize
    }

    fn len_utf16(self) -> usize {
        1 + (self > '\u{ffff}') as usize
    }
}
