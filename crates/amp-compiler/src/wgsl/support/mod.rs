//! Small WGSL functions that a shader gets if it uses them.
//!
//! As parameters their operands are never constants, which WGSL would evaluate and may reject.
//! In the `.wgsl` files beside this one, a blank line ends each function.

use std::collections::BTreeMap;

/// The functions that a shader has asked for.
pub(super) struct Support {
    sources: [&'static str; 4],
    used: BTreeMap<&'static str, &'static str>,
}

impl Support {
    /// `int64` says whether the device has 64-bit integers.
    pub fn new(int64: bool) -> Self {
        let long = if int64 { include_str!("long_native.wgsl") } else { include_str!("long_emulated.wgsl") };
        let sources = [include_str!("word.wgsl"), include_str!("long.wgsl"), long, include_str!("double.wgsl")];
        Self { sources, used: BTreeMap::new() }
    }

    fn functions(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let definitions = self.sources.into_iter().flat_map(|source| source.trim_end().split("\n\n"));
        definitions.filter_map(|text| Some((text.split_once("fn ")?.1.split_once('(')?.0, text)))
    }

    /// Adds a function, and those that it calls.
    pub fn add(&mut self, wanted: &str) {
        if self.used.contains_key(wanted) {
            return;
        }
        let found = self.functions().find(|(name, _)| *name == wanted);
        let (name, text) = found.unwrap_or_else(|| unreachable!("there is no WGSL function `{wanted}`"));
        self.used.insert(name, text);
        let called = |name: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        self.functions().filter(|(name, _)| called(name)).for_each(|(name, _)| self.add(name));
    }

    pub fn definitions(&self) -> impl Iterator<Item = &'static str> {
        self.used.values().copied()
    }
}
