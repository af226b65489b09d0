//! What the specialiser knows about a Rust value or a place that holds one.

use std::hash::{Hash, Hasher};

use amp_syntax::{Cloning, Reflector, Shape, Type};

use crate::ir::{Value, Variable};

/// A tree shaped like the Rust type, whose leaves say where each scalar is.
///
/// A *value* is a place that can't change: outside its references it has only `Value` leaves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Value(Value),
    /// A variable, or the element of it at these indices.
    Variable(Variable, Vec<Value>),
    /// A scalar or a fixed array that lies in memory the host filled.
    Stored(Origin, TypeId),
    /// A struct or a tuple. One that implements `Drop` has a last part more: see [`Place::flag`].
    Record(Form, Vec<Place>),
    /// A fixed array. It is shaped like one element, but each leaf is an array of this length.
    Array(usize, Box<Place>),
    /// One of the specialiser's closures, and its captures.
    Closure(usize, Vec<Place>),
    /// The storage of an `Array`: where its pointer lies in the captures, and its element.
    Buffer(usize, TypeId),
    Reference(Box<Place>),
    /// A variable that holds a reference: one of the specialiser's slots.
    Slot(usize),
    /// The target of a reference chosen at run time: the alternative with this number.
    Choice(Value, Vec<Place>),
}

/// What kind of record a place is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Form {
    /// None for a tuple.
    pub names: Vec<&'static str>,
    pub drop: Option<FunctionId>,
    pub cloning: Cloning,
}

impl Form {
    pub const TUPLE: Self = Self::named(Vec::new());

    pub const fn named(names: Vec<&'static str>) -> Self {
        Self { names, drop: None, cloning: Cloning::Fieldwise }
    }

    pub fn of(shape: Shape) -> Self {
        Self { names: shape.fields.to_vec(), drop: shape.drop.map(FunctionId), cloning: shape.cloning }
    }

    /// Which field has this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        name.parse().ok().or_else(|| self.names.iter().position(|candidate| *candidate == name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// This many bytes into the captures.
    Captures(usize),
    Constant {
        table: usize,
        word: usize,
    },
    /// At this index in the launch words.
    Words(Value),
    Element {
        buffer: usize,
        position: Value,
        word: Value,
    },
}

/// Declares a wrapper that is compared by address: equal things may differ, which only costs sharing.
macro_rules! by_address {
    ($name:ident($ty:ty), |$it:ident| $address:expr) => {
        #[derive(Clone, Copy, Debug)]
        pub(super) struct $name(pub $ty);

        impl $name {
            fn address(self) -> usize {
                let Self($it) = self;
                $address
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.address() == other.address()
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.address().hash(state);
            }
        }
    };
}

by_address!(TypeId(&'static Type), |ty| std::ptr::from_ref(ty).addr());
by_address!(FunctionId(Reflector), |reflector| reflector as usize);

/// An IR name that a place mentions.
pub(super) enum Mention<'a> {
    Value(&'a mut Value),
    Variable(&'a mut Variable),
    Slot,
}

impl Place {
    pub const UNIT: Self = Self::Record(Form::TUPLE, Vec::new());

    pub fn reference(self) -> Self {
        Self::Reference(Box::new(self))
    }

    /// The parts that are held inline.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Record(_, parts) | Self::Closure(_, parts) => parts,
            Self::Array(_, element) => std::slice::from_ref(element),
            _ => &[],
        }
    }

    /// The part at the end of a path through records.
    pub fn part(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |place, position| &place.parts()[*position])
    }

    pub fn part_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |place, position| match place {
            Self::Record(_, parts) => &mut parts[*position],
            _ => unreachable!("a path leads through records"),
        })
    }

    /// The parts that the user can name.
    pub fn fields(&self) -> &[Self] {
        match self {
            Self::Record(Form { drop: Some(_), .. }, parts) => &parts[..parts.len() - 1],
            _ => self.parts(),
        }
    }

    /// The `bool` that says whether this record's `drop` is still to run. What the kernel does not
    /// own, such as a capture, has a unit in its place.
    pub fn flag(&self) -> Option<&Self> {
        self.parts().get(self.fields().len()).filter(|flag| flag.is_leaf())
    }

    /// The flags in it that a move can lower.
    pub fn flag_variables(&self) -> Vec<(Variable, &[Value])> {
        let own =
            if let Some(Self::Variable(flag, indices)) = self.flag() { Some((*flag, &indices[..])) } else { None };
        own.into_iter().chain(self.fields().iter().flat_map(Self::flag_variables)).collect()
    }

    pub fn needs_drop(&self) -> bool {
        match self {
            Self::Choice(_, alternatives) => alternatives.iter().any(Self::needs_drop),
            _ => self.flag().is_some() || self.parts().iter().any(Self::needs_drop),
        }
    }

    pub fn is_leaf(&self) -> bool {
        !matches!(self, Self::Record(..) | Self::Closure(..) | Self::Array(..))
    }

    /// The same node with other parts.
    pub fn with_parts(&self, mut parts: Vec<Self>) -> Self {
        match self {
            Self::Record(form, _) => Self::Record(form.clone(), parts),
            Self::Closure(code, _) => Self::Closure(*code, parts),
            Self::Array(len, _) => Self::Array(*len, Box::new(parts.remove(0))),
            leaf => leaf.clone(),
        }
    }

    /// Replaces each leaf. References are leaves.
    pub fn map_leaves<E>(&self, change: &mut impl FnMut(&Self) -> Result<Self, E>) -> Result<Self, E> {
        if self.is_leaf() {
            return change(self);
        }
        let parts = self.parts().iter().map(|part| part.map_leaves(change));
        Ok(self.with_parts(parts.collect::<Result<_, E>>()?))
    }

    pub fn any_leaf(&self, test: &impl Fn(&Self) -> bool) -> bool {
        if self.is_leaf() { test(self) } else { self.parts().iter().any(|part| part.any_leaf(test)) }
    }

    /// Visits every IR name, behind references too, in a fixed order.
    pub fn for_each_mention(&mut self, visit: &mut impl FnMut(Mention<'_>)) {
        match self {
            Self::Value(value) | Self::Stored(Origin::Words(value), _) => visit(Mention::Value(value)),
            Self::Variable(variable, indices) => {
                visit(Mention::Variable(variable));
                indices.iter_mut().for_each(|index| visit(Mention::Value(index)));
            }
            Self::Stored(Origin::Element { position, word, .. }, _) => {
                visit(Mention::Value(position));
                visit(Mention::Value(word));
            }
            Self::Stored(..) | Self::Buffer(..) => {}
            Self::Record(_, parts) | Self::Closure(_, parts) => {
                parts.iter_mut().for_each(|part| part.for_each_mention(visit));
            }
            Self::Array(_, inner) | Self::Reference(inner) => inner.for_each_mention(visit),
            Self::Slot(_) => visit(Mention::Slot),
            Self::Choice(selector, alternatives) => {
                visit(Mention::Value(selector));
                alternatives.iter_mut().for_each(|alternative| alternative.for_each_mention(visit));
            }
        }
    }

    /// Splits into the part known at compile time and the values that complete it.
    pub fn take_values(mut self) -> (Self, Vec<Value>) {
        let mut values = Vec::new();
        self.for_each_mention(&mut |mention| {
            if let Mention::Value(value) = mention {
                values.push(std::mem::replace(value, Value(values.len())));
            }
        });
        (self, values)
    }

    /// Undoes [`Self::take_values`].
    pub fn with_values(mut self, values: &[Value]) -> Self {
        self.for_each_mention(&mut |mention| {
            if let Mention::Value(value) = mention {
                *value = values[value.0];
            }
        });
        self
    }
}
