//! The many forms of one operator: with references on either side, and as an assignment.
//!
//! A mirror's impl with a body is slow to compile. These have none, and name one generic function as their fact.

/// What an operator takes in place of a `V`.
#[library]
pub trait Argument<V>: Copy {
    fn value(argument: Self) -> V;
}

#[library]
impl<V: Copy> Argument<V> for V {
    fn value(argument: V) -> V {
        argument
    }
}

#[library]
impl<'a, V: Copy> Argument<V> for &'a V {
    fn value(argument: &'a V) -> V {
        *argument
    }
}

macro_rules! operators {
    ($($(#[$condition:meta])? $module:ident $symbol:tt $mirror:ident $assign_mirror:ident $assign:ident;)*) => {$(
        $(#[$condition])?
        pub mod $module {
            pub use std::ops::$assign as Assign;

            use super::Argument;
            pub use crate::library::{$assign_mirror as AssignMirror, $mirror as Mirror};
            use crate::library::intrinsics::same;

            /// The other forms of an operator that takes its operands by value.
            #[library]
            pub trait Derived<B>: Copy + Mirror<B> {
                fn apply<L: Argument<Self>, R: Argument<B>>(left: L, right: R) -> Self::Output {
                    L::value(left) $symbol R::value(right)
                }

                fn assign<R: Argument<B>>(place: &mut Self, right: R) {
                    *place = same(*place $symbol R::value(right));
                }
            }

            impl<A: Copy + Mirror<B>, B> Derived<B> for A {}
        }
    )*};
}

operators! {
    #[cfg(any(feature = "half", feature = "num-complex"))]
    add + AddMirror AddAssignMirror AddAssign;
    #[cfg(any(feature = "half", feature = "num-complex"))]
    sub - SubMirror SubAssignMirror SubAssign;
    mul * MulMirror MulAssignMirror MulAssign;
    #[cfg(any(feature = "half", feature = "num-complex"))]
    div / DivMirror DivAssignMirror DivAssign;
    #[cfg(feature = "half")]
    rem % RemMirror RemAssignMirror RemAssign;
}

/// Implements mirrors for an operator's module. The work is done by `$owner`'s impl of the trait `$how`.
macro_rules! forms {
    (references $parameters:tt $module:ident($left:ty, $right:ty) by $owner:ty: $how:path) => {
        forms!(one $parameters $module(&$left, $right) by $owner: $how);
        forms!(one $parameters $module($left, &$right) by $owner: $how);
        forms!(one $parameters $module(&$left, &$right) by $owner: $how);
    };
    (one [$($parameters:tt)*] $module:ident($left:ty, $right:ty) by $owner:ty: $how:path) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> $module::Mirror<$right> for $left {
            fn fact() -> amp_syntax::Fact {
                use $crate::twin::{any, reflector};
                amp_syntax::Fact::Callee(reflector(|| <$owner as $how>::_amp_apply(any::<Self>(), any::<$right>())))
            }
        }
    };
    (assignments $parameters:tt $module:ident($left:ty, $right:ty) by $how:path) => {
        forms!(assignment $parameters $module($left, $right) by $how);
        forms!(assignment $parameters $module($left, &'r $right) by $how);
    };
    (assignment [$($parameters:tt)*] $module:ident($left:ty, $right:ty) by $how:path) => {
        #[diagnostic::do_not_recommend]
        impl<'r, $($parameters)*> $module::AssignMirror<$right> for $left
        where
            Self: $module::Assign<$right>,
        {
            fn fact() -> amp_syntax::Fact {
                use $crate::twin::{any, reflector};
                amp_syntax::Fact::Callee(reflector(|| <Self as $how>::_amp_assign(any(), any::<$right>())))
            }
        }
    };
}

/// The other forms of operators that have a mirror by value. With `=`, that includes assignment.
macro_rules! derived {
    ($parameters:tt $($module:ident)* ($left:ty, $right:ty)) => {$(
        forms!(references $parameters $module($left, $right) by $left: $module::Derived<$right>);
    )*};
    ($parameters:tt $($module:ident)* = ($left:ty, $right:ty)) => {$(
        derived!($parameters $module ($left, $right));
        forms!(assignments $parameters $module($left, $right) by $module::Derived<$right>);
    )*};
}
