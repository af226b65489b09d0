//! Small WGSL functions that a shader gets if it uses them.
//!
//! As parameters their operands are never constants, which WGSL would evaluate and may reject.
//! In the `.wgsl` files beside this one, a blank line ends each function.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// What each word of `exact.wgsl` stands for: with `f32`, and with `f64`.
const WIDTHS: [(&str, [&str; 2]); 12] = [
    ("$", ["", "double_"]),
    ("Float", ["f32", "f64"]),
    ("Bits", ["u32", "u64"]),
    ("Signed", ["i32", "i64"]),
    // How many bits the fraction has, and the bit above them.
    ("POINT", ["23u", "52u"]),
    ("UNIT", ["0x800000u", "0x10000000000000lu"]),
    ("EPSILON", ["0x1p-23f", "0x1p-52f"]),
    ("BIAS", ["127", "1023"]),
    ("SIGN", ["0x80000000u", "0x8000000000000000lu"]),
    ("ONE", ["0x3f800000u", "0x3ff0000000000000lu"]),
    ("INFINITY", ["0x7f800000u", "0x7ff0000000000000lu"]),
    ("NAN", ["0x7fc00000u", "0x7ff8000000000000lu"]),
];

static EXACT: LazyLock<[String; 2]> = LazyLock::new(|| {
    let template = include_str!("exact.wgsl").to_owned();
    [0, 1]
        .map(|width| WIDTHS.iter().fold(template.clone(), |text, (word, meanings)| text.replace(word, meanings[width])))
});

/// Each function's text by its name: for a device without 64-bit integers, and for one with.
static FUNCTIONS: LazyLock<[BTreeMap<&str, &str>; 2]> = LazyLock::new(|| {
    [include_str!("long_emulated.wgsl"), include_str!("long_native.wgsl")].map(|long| {
        let floats = [include_str!("single.wgsl"), include_str!("double.wgsl"), &EXACT[0], &EXACT[1]];
        let sources = [include_str!("word.wgsl"), include_str!("long.wgsl"), long].into_iter().chain(floats);
        let definitions = sources.flat_map(|source| source.trim_end().split("\n\n"));
        definitions.filter_map(|text| Some((text.split_once("fn ")?.1.split_once('(')?.0, text))).collect()
    })
});

/// The functions that a shader has asked for.
pub(super) struct Support {
    int64: bool,
    used: BTreeMap<&'static str, &'static str>,
}

impl Support {
    /// `int64` says whether the device has 64-bit integers.
    pub fn new(int64: bool) -> Self {
        Self { int64, used: BTreeMap::new() }
    }

    /// Adds a function, and those that it calls.
    pub fn add(&mut self, wanted: &str) {
        let functions = &FUNCTIONS[usize::from(self.int64)];
        let (name, text) =
            functions.get_key_value(wanted).unwrap_or_else(|| unreachable!("there is no WGSL function `{wanted}`"));
        if self.used.insert(name, text).is_none() {
            let callees =
                text.split('(').filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
            callees.filter(|callee| functions.contains_key(callee)).for_each(|callee| self.add(callee));
        }
    }

    pub fn definitions(&self) -> impl Iterator<Item = &'static str> {
        self.used.values().copied()
    }
}
