//! Which type a type is. This is the one module that reads meaning from `type_name`.
//!
//! A name is not unique: two blocks of one function may each declare a `Cell`. So types are compared by their ids, and
//! only three things come from the text, since generic code has no other way to them: how many references a type starts
//! with, whether a slice or an array follows those, and whether it is, or was declared in, a closure.

use std::any::{TypeId, type_name};

/// The id of any type. Its lifetimes don't count.
pub use typeid::of as id_of;

/// A type that may be a reference, such as that of a method's `self` or of a place that coercions may reach.
#[derive(Clone, Copy, Debug)]
pub struct TypeKey {
    /// How many references deep it is: 0 for `self`, 1 for `&self`.
    pub depth: usize,
    /// Whether the outermost reference is `&mut`.
    pub mutable: bool,
    /// The whole type, and the name of what is behind its references. `None` if that may be anything.
    known: Option<(TypeId, &'static str)>,
    by_name: bool,
}

impl TypeKey {
    /// The key of `T`. Its lifetimes don't count.
    pub fn of<T: ?Sized>() -> Self {
        Self::new(typeid::of::<T>(), type_name::<T>())
    }

    fn new(id: TypeId, mut name: &'static str) -> Self {
        let mut depth = 0;
        let mut mutable = false;
        while let Some(rest) = name.strip_prefix('&') {
            let rest =
                if rest.starts_with('\'') { rest.split_once(' ').map_or(rest, |(_, after)| after) } else { rest };
            mutable |= depth == 0 && rest.starts_with("mut ");
            depth += 1;
            name = rest.strip_prefix("mut ").unwrap_or(rest);
        }
        // Each copy of an `amp!` body has closures and local types of its own, which stand for each other.
        let by_name = depth > Identity::DEPTH || name.contains("{{closure}}");
        Self { depth, mutable, known: Some((id, name)), by_name }
    }

    /// Shared references, this deep, to any type.
    pub const fn any(depth: usize) -> Self {
        Self { depth, mutable: false, known: None, by_name: false }
    }

    /// Whether it may lead to any type.
    pub fn is_any(&self) -> bool {
        self.known.is_none()
    }

    /// Whether `target` is what lies behind its references.
    pub fn leads_to(&self, target: &Identity) -> bool {
        self.known.is_some_and(|(id, name)| target.ids.contains(&id) || self.by_name && name == target.name)
    }

    /// Whether a slice or a fixed array lies behind its references.
    pub fn leads_to_sequence(&self) -> bool {
        self.known.is_some_and(|(_, name)| name.starts_with('['))
    }

    /// Whether [`Self::leads_to`] compares names too, since the target may have another id.
    pub fn goes_by_name(&self) -> bool {
        self.by_name
    }

    /// The same key, compared only by id.
    #[must_use]
    pub fn exact(self) -> Self {
        Self { by_name: false, ..self }
    }
}

/// A type that is no reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// Its full name, for messages.
    pub name: &'static str,
    /// Its own id, and those of references to it.
    ids: [TypeId; 7],
}

impl Identity {
    /// How many references deep `ids` go.
    const DEPTH: usize = 2;

    /// The identity of `T`.
    pub fn of<T>() -> Self {
        use typeid::of;
        let ids =
            [of::<T>(), of::<&T>(), of::<&mut T>(), of::<&&T>(), of::<&&mut T>(), of::<&mut &T>(), of::<&mut &mut T>()];
        Self { name: type_name::<T>(), ids }
    }
}

/// Whether `A`, in one copy of an `amp!` body, stands for `B` in another. A type declared in the body has an id in each.
pub fn are_counterparts<A, B>() -> bool {
    type_name::<A>() == type_name::<B>()
}

/// Whether a module is another, or lies inside it. Both paths are from `module_path!()`.
pub fn is_within(module: &str, outer: &str) -> bool {
    module.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Cell;

    #[test]
    fn references_are_counted() {
        let shape = |key: TypeKey| (key.depth, key.mutable);
        assert_eq!(shape(TypeKey::of::<(&u8,)>()), (0, false));
        assert_eq!(shape(TypeKey::of::<&mut [&u8]>()), (1, true));
        assert_eq!(shape(TypeKey::of::<&&mut Cell>()), (2, false));
        assert_eq!(shape(TypeKey::new(id_of::<()>(), "&'_ mut &'a u8")), (2, true));
    }

    #[test]
    fn a_key_leads_to_its_target_at_any_depth() {
        let keys =
            [TypeKey::of::<Cell>(), TypeKey::of::<&mut Cell>(), TypeKey::of::<&&Cell>(), TypeKey::of::<&&&Cell>()];
        assert!(keys.iter().all(|key| key.leads_to(&Identity::of::<Cell>()) && !key.leads_to(&Identity::of::<u8>())));
        assert!(!TypeKey::any(1).leads_to(&Identity::of::<Cell>()));
    }

    #[test]
    fn types_of_one_name_differ() {
        let first = {
            struct Twice;
            Identity::of::<Twice>()
        };
        struct Twice;
        assert_eq!(first.name, type_name::<Twice>());
        assert!(!TypeKey::of::<&Twice>().leads_to(&first));
    }

    #[test]
    fn closures_of_one_function_stand_for_each_other() {
        fn leads<A, B>(_: A, _: B) -> bool {
            TypeKey::of::<&(A,)>().leads_to(&Identity::of::<(B,)>()) && are_counterparts::<A, B>()
        }
        assert!(leads(|| 1, || 2) && !leads(|| 1, 2));
    }

    #[test]
    fn a_module_is_within_its_parents_only() {
        assert!(is_within("a::b", "a") && is_within("a", "a") && !is_within("ab", "a") && !is_within("a", "a::b"));
    }
}
