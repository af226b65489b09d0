//! A restriction, and where it comes from.

use std::fmt;

use amp_check::{Restriction, is_specifier};
use serde::{Serialize, Serializer};
use syn::Attribute;
use syn::spanned::Spanned;

#[derive(Clone, Default, Serialize)]
pub struct Specifier {
    #[serde(serialize_with = "serialize_list")]
    pub restriction: Restriction,
    pub origin: Origin,
    /// What carries the specifier, such as "`fn smooth`".
    pub from: Option<String>,
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Unmarked,
    Written,
    Inherited,
    /// A generated member is amp because the closure's call is.
    Implied,
}

impl Specifier {
    /// That of an `amp!`.
    pub fn of_macro(call: &syn::Macro) -> Self {
        Self::written(Restriction::Amp, "`amp!`", call.path.span().start().line)
    }

    fn written(restriction: Restriction, from: &str, line: usize) -> Self {
        Self { restriction, origin: Origin::Written, from: Some(from.to_owned()), line: Some(line) }
    }

    /// The specifier of something inside this one's scope. A malformed one counts as none.
    pub fn enter(&self, attributes: &[Attribute], name: &str) -> Self {
        match Restriction::written(attributes).zip(attributes.iter().find(|attribute| is_specifier(attribute))) {
            Some((restriction, first)) => Self::written(restriction, name, first.span().start().line),
            _ => self.inherited(),
        }
    }

    pub fn inherited(&self) -> Self {
        let origin = if self.origin == Origin::Unmarked { Origin::Unmarked } else { Origin::Inherited };
        Self { origin, ..self.clone() }
    }

    /// That of the constructor, `Clone` and `Drop` of a closure made here. They run where it is made,
    /// and in amp code if its call does.
    pub fn of_members(&self, call: &Self) -> Self {
        if call.restriction.has_amp() && !self.restriction.has_amp() {
            Self { restriction: Restriction::Dual, origin: Origin::Implied, ..call.clone() }
        } else {
            self.inherited()
        }
    }
}

fn serialize_list<S: Serializer>(restriction: &Restriction, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(restriction.list().split(", "))
}

impl fmt::Display for Specifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = self.from.as_deref().unwrap_or_default();
        let line = self.line.unwrap_or_default();
        write!(formatter, "#[restrict({})] // ", self.restriction.list())?;
        match self.origin {
            Origin::Unmarked => write!(formatter, "nothing around it is marked"),
            Origin::Written => write!(formatter, "written: {from}, line {line}"),
            Origin::Inherited => write!(formatter, "inherited from {from}, line {line}"),
            Origin::Implied => write!(formatter, "made on the host, and amp because its call is"),
        }
    }
}
