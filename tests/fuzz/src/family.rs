//! The families of features that a run can include, favour or leave out.

use crate::harness::random::Random;

/// Each family's name, and what it adds to integers, `bool` and `if`.
pub const FAMILIES: &[(&str, &str)] = &[
    ("floats", "f32 and its exact methods"),
    ("aggregates", "tuples, arrays and structs"),
    ("control", "loops, labels and early exits"),
    ("references", "& and &mut"),
    ("generics", "generic functions, traits and operators"),
    ("closures", "every capture mode, nesting and clones"),
    ("drops", "user Clone and Drop, moves and temporaries"),
    ("widths", "integers of 8, 16 and 64 bits, isize and char"),
    ("wide", "u128 and i128"),
    ("f64", "f64"),
    ("methods", "the rest of std's numeric methods"),
    ("enums", "enums, Option, Result, ?, if let, while let, let else and let chains"),
    ("patterns", "match with guards, ranges, @, | and slice patterns, and matches!"),
    ("assignments", "destructuring assignment and struct update"),
    ("traits", "PartialOrd, Index, Deref, From, Default, and functions passed by name"),
    ("slices", "slices and sub-slices"),
    ("choices", "references chosen at run time"),
    ("library", "const tables, mem::swap and replace, array::from_fn and map"),
    ("iterators", "adaptors, consumers and a user's Iterator"),
    ("macros", "macro_rules!, #[cfg] and glob imports"),
    ("panics", "assert!, assert_eq!, panic!, unwrap and expect"),
];

/// A weight for each family; zero leaves it out.
#[derive(Clone)]
pub struct Families(Vec<usize>);

impl Default for Families {
    fn default() -> Self {
        Self(vec![1; FAMILIES.len()])
    }
}

impl Families {
    /// Gives a weight to the families in a comma-separated list, or to `all`.
    pub fn set(&mut self, names: &str, weight: usize) -> Result<(), String> {
        for name in names.split(',') {
            match position(name) {
                Some(index) => self.0[index] = weight,
                None if name == "all" => self.0.fill(weight),
                None => return Err(format!("there is no family `{name}`")),
            }
        }
        Ok(())
    }

    /// The factor for something that needs all of these families, which are separated by spaces.
    pub(crate) fn weight(&self, names: &str) -> usize {
        let weights = names.split_whitespace().map(|name| self.0[position(name).expect("a known family")]);
        if weights.clone().any(|weight| weight == 0) { 0 } else { weights.max().unwrap_or(1) }
    }

    /// Leaves some out at random: the rest then meet more often within one small program.
    pub(crate) fn sample(&self, random: &mut Random) -> Self {
        Self(self.0.iter().map(|&weight| if weight == 1 && random.percent(30) { 0 } else { weight }).collect())
    }
}

fn position(name: &str) -> Option<usize> {
    FAMILIES.iter().position(|family| family.0 == name)
}
