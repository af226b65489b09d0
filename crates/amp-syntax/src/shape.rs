//! What a struct's or an enum's definition says, apart from its layout.

use crate::Reflector;

/// A type's fields or variants, and the code that runs where no syntax shows a call.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The type's full name. It is empty for one that stands in for a type of another crate.
    pub name: &'static str,
    /// The path of the module that defines it.
    pub module: &'static str,
    /// The names of a struct's fields, in declaration order.
    pub fields: &'static [&'static str],
    /// Those of them that are not plainly `pub`.
    pub private: &'static [&'static str],
    /// An enum's variants, in declaration order. A struct has none.
    pub variants: &'static [Variant],
    /// Whether dropping some value of the type runs code.
    pub needs_drop: bool,
    /// Its `Drop::drop`.
    pub drop: Option<Reflector>,
    /// Its `Deref::deref` and `DerefMut::deref_mut`.
    pub deref: [Option<Reflector>; 2],
    /// How it is cloned.
    pub cloning: Cloning,
}

impl Shape {
    /// A struct that runs no code unseen.
    pub const fn plain(fields: &'static [&'static str], cloning: Cloning) -> Self {
        let deref = [None; 2];
        Self {
            name: "",
            module: "",
            fields,
            private: &[],
            variants: &[],
            needs_drop: false,
            drop: None,
            deref,
            cloning,
        }
    }
}

/// One variant of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// The names of its fields; numbers if it is like a tuple.
    pub fields: &'static [&'static str],
    /// What `as` gives for it, and what a derived ordering compares.
    pub discriminant: i128,
}

/// What a type's definition shows of its `Clone`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cloning {
    /// It is a plain copy.
    Bitwise,
    /// It clones each field.
    Fieldwise,
    /// It is written by hand, if there is one.
    Written,
}
