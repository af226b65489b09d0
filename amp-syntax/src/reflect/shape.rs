//! What a struct's or an enum's definition says, apart from its layout.

use super::{Reflector, Wide};
use crate::identity::{Identity, TypeKey};

/// A type's fields or variants, and the functions that Rust calls on it implicitly.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Which type it is, unless it stands in for a type of another crate.
    pub identity: Option<fn() -> Identity>,
    /// What indexing it means.
    pub role: Role,
    /// The path of the module that defines it.
    pub module: &'static str,
    /// The names of a struct's fields, in declaration order.
    pub fields: &'static [&'static str],
    /// Those of them that are not plainly `pub`.
    pub private: &'static [&'static str],
    /// If the type may hold a reference, these give each field's type, variant after variant.
    pub field_types: &'static [fn() -> TypeKey],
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
    /// A field's type, if that is recorded. A struct ignores `variant`.
    pub fn field_type(&self, variant: &str, field: &str) -> Option<TypeKey> {
        let of_variants = self.variants.iter().flat_map(|it| it.fields.iter().map(|name| (it.name, *name)));
        let mut all = self.fields.iter().map(|name| (variant, *name)).chain(of_variants);
        all.position(|it| it == (variant, field)).and_then(|index| self.field_types.get(index)).map(|key| key())
    }

    /// A struct with no `Drop` and no `Deref`.
    pub const fn plain(fields: &'static [&'static str], cloning: Cloning) -> Self {
        Self {
            identity: None,
            role: Role::Plain,
            module: "",
            fields,
            private: &[],
            field_types: &[],
            variants: &[],
            needs_drop: false,
            drop: None,
            deref: [None; 2],
            cloning,
        }
    }
}

/// What the compiler knows of one of the library's own records, such as how to index it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It has no built-in indexing.
    Plain,
    /// It is an extent and a storage: an `Array`, or a handle to tile memory.
    Array,
    /// It is a layout and a storage: what each view holds.
    Window,
    /// It is indexed as its one field is.
    Wrapper,
    /// A wrapper through which no kernel can write.
    ReadOnly,
    /// A captured closure whose arrays are not checked for data races.
    AllowsRaces,
    /// It is the two halves of a `u128` or an `i128`.
    Wide(Wide),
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
