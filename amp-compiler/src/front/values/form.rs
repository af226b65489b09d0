//! What is known at compile time of a record's type, and of a closure's.

#![allow(unpredictable_function_pointer_comparisons, reason = "two addresses for one function only cost sharing")]

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use amp_syntax::tree::{self, Local};
use amp_syntax::{Cloning, Identity, Reflector, Role, Shape, TypeKey, Variant};

use crate::front::function::Instance;
use crate::ir::Value;

/// The type of a struct, a tuple or an enum, without the types of its fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// The names of its fields. A tuple has none.
    pub names: Vec<&'static str>,
    /// Only an enum has any.
    pub variants: &'static [Variant],
    /// Whether it is an enum of which some variant has something to drop.
    pub owns: bool,
    pub drop: Option<Reflector>,
    pub cloning: Cloning,
    pub role: Role,
    pub user: Option<Rc<UserType>>,
    /// The program point since which the reference that leads here may have been coerced. See `coercion.rs`.
    pub coercible_since: Option<Value>,
}

/// What following a `Deref` needs to know of a type. See [`Shape`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct UserType {
    pub identity: Identity,
    pub module: &'static str,
    pub private: &'static [&'static str],
    /// Its `deref` and its `deref_mut`.
    pub deref: [Option<Reflector>; 2],
}

impl Form {
    pub const TUPLE: Self = Self::named(Vec::new());

    pub const fn named(names: Vec<&'static str>) -> Self {
        Self {
            names,
            variants: &[],
            owns: false,
            drop: None,
            cloning: Cloning::Fieldwise,
            role: Role::Plain,
            user: None,
            coercible_since: None,
        }
    }

    pub fn of(shape: Shape) -> Self {
        let Shape { identity, role, module, fields, private, variants, needs_drop, drop, deref, cloning, .. } = shape;
        let user = identity.map(|identity| Rc::new(UserType { identity: identity(), module, private, deref }));
        let owns = needs_drop && !variants.is_empty();
        Self { names: fields.to_vec(), variants, owns, drop, cloning, role, user, coercible_since: None }
    }

    pub fn identity(&self) -> Option<Identity> {
        self.user.as_ref().map(|user| user.identity)
    }

    /// Whether it is the type that lies behind the references of `ty`, and one that might have been coerced to another.
    pub fn is_behind(&self, ty: &TypeKey) -> bool {
        self.user.as_ref().is_some_and(|user| ty.leads_to(&user.identity))
            || self.may_lend() && !ty.is_any() && !ty.leads_to_sequence()
    }

    /// Whether it may be an array, a view or a handle to tile memory, which rustc can coerce to a slice.
    pub fn may_lend(&self) -> bool {
        matches!(self.role, Role::Array | Role::Wrapper | Role::ReadOnly)
    }

    pub fn is_coercible(&self) -> bool {
        self.has_deref() || self.may_lend()
    }

    pub fn has_deref(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.deref[0].is_some())
    }

    pub fn is_enum(&self) -> bool {
        !self.variants.is_empty()
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.names.contains(&name) || self.user.is_none() && !self.is_enum() && name.parse::<usize>().is_ok()
    }

    /// Which field has this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        name.parse().ok().or_else(|| self.names.iter().position(|candidate| *candidate == name))
    }

    /// The fields of the enum's variant with this name, or else of the struct.
    pub fn fields_of(&self, variant: &str) -> &[&'static str] {
        self.variants.iter().find(|it| it.name == variant).map_or(&self.names, |it| it.fields)
    }
}

/// What calling a closure runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Callable {
    /// A function, or an `amp!` closure that the kernel captured.
    Function(Reflector),
    Nested(Rc<NestedClosure>),
    /// A tuple struct, or its variant with this name.
    Constructor(Rc<Form>, &'static str),
    /// A `#[restrict(cpu)]` closure, which a kernel can hold but not call.
    Host,
}

/// A closure that is written in amp code.
pub struct NestedClosure {
    /// The function that it is written in, whose facts and locals it uses.
    pub parent: Rc<Instance>,
    pub tree: &'static tree::Closure,
    pub environment: Environment,
}

impl PartialEq for NestedClosure {
    fn eq(&self, other: &Self) -> bool {
        self.parent.id == other.parent.id
            && std::ptr::eq(self.tree, other.tree)
            && self.environment == other.environment
    }
}

impl Eq for NestedClosure {}

impl Hash for NestedClosure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.tree, state);
    }
}

/// The struct that a closure stands for.
#[derive(PartialEq)]
pub struct Environment {
    /// In the order that they are dropped.
    pub captures: Vec<Capture>,
    /// For each local that it mentions, the records on the way to its captures, with a unit for every other field.
    pub skeletons: BTreeMap<Local, super::Place>,
    /// Whether a call changes what it captured.
    pub changes: bool,
    /// Whether a call moves out of it, so that it is only `FnOnce`.
    pub consumes: bool,
    /// Whether it holds something that can't be copied, as far as its own body shows.
    pub is_unique: bool,
}

/// One field of an [`Environment`]: a local, or a part of one.
#[derive(PartialEq)]
pub struct Capture {
    pub local: Local,
    /// The index of each field on the way from the local.
    pub path: Vec<usize>,
    /// The name of each of those.
    pub names: Vec<String>,
    pub held: Held,
    pub is_changed: bool,
    pub clone: Option<Reflector>,
    /// The name of its type, where that is known.
    pub ty: Option<&'static str>,
}

/// How a closure holds a capture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    Shared,
    Unique,
    /// A value with nothing to drop, which rustc may have moved or only borrowed. A copy serves for both.
    Copied,
    Owned,
}
