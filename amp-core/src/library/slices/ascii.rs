//! Slices of bytes, as ASCII text.

#[library(ByteSliceMethods)]
impl [u8] {
    fn is_ascii(&self) -> bool {
        self.iter().all(|byte| *byte < 128)
    }

    fn eq_ignore_ascii_case(&self, other: &[u8]) -> bool {
        self.len() == other.len()
            && self.iter().zip(other).all(|(a, b)| a.to_ascii_lowercase() == b.to_ascii_lowercase())
    }

    fn make_ascii_uppercase(&mut self) {
        for byte in self {
            *byte = byte.to_ascii_uppercase();
        }
    }

    fn make_ascii_lowercase(&mut self) {
        for byte in self {
            *byte = byte.to_ascii_lowercase();
        }
    }

    fn trim_ascii_start(&self) -> &[u8] {
        let mut text = self;
        while let [first, rest @ ..] = text
            && first.is_ascii_whitespace()
        {
            text = rest;
        }
        text
    }

    fn trim_ascii_end(&self) -> &[u8] {
        let mut text = self;
        while let [rest @ .., last] = text
            && last.is_ascii_whitespace()
        {
            text = rest;
        }
        text
    }

    fn trim_ascii(&self) -> &[u8] {
        self.trim_ascii_start().trim_ascii_end()
    }
}
