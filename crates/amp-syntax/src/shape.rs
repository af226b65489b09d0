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
    /// If the type is generic, these give the name of each field's type, variant after variant.
    pub field_types: &'static [fn() -> &'static str],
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
    /// The name of a field's type, if that is recorded. A struct ignores `variant`.
    pub fn field_type(&self, variant: &str, field: &str) -> Option<&'static str> {
        let of_variants = self.variants.iter().flat_map(|it| it.fields.iter().map(|name| (it.name, *name)));
        let mut all = self.fields.iter().map(|name| (variant, *name)).chain(of_variants);
        all.position(|it| it == (variant, field)).and_then(|place| self.field_types.get(place)).map(|name| name())
    }

    /// A struct that runs no code unseen.
    pub const fn plain(fields: &'static [&'static str], cloning: Cloning) -> Self {
        let deref = [None; 2];
        Self {
            name: "",
            module: "",
            fields,
            private: &[],
            field_types: &[],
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
