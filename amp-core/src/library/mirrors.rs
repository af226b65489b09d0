//! The mirrors of the operators, `Clone`, `Default` and `Drop`.
//!
//! A function's sibling sits beside it, but an impl of one of std's traits can't hold more methods. So each such trait
//! has a *mirror*: a trait of ours that holds the siblings, and that a marked impl implements too.
//!
//! ```text
//! impl Add for Metres { fn add(self, other: Self) -> Self { .. } }            // the user's, marked
//! impl AddMirror for Metres { fn _amp_add(self, other: Self) .. }     // what the macro adds
//! ```
//!
//! Likewise `T: Add` in a marked signature gains `T: AddMirror`. An impl that is not marked lacks its mirror, whose
//! `on_unimplemented` text is then the error.

use std::ops;

use amp_syntax::Fact;

use super::PartialOrdMirror;
use super::by_name::spelt;
pub use super::iterator::flags as iterator_flags;
use crate::twin::{Call, Found, Has, HidingChecked, Inherent, No, Reflect, Visible, any, describe, reflector, slot};

/// Declares the mirror of an operator's trait, whose fact by default is a call of its sibling. An impl overrides either:
/// those of scalars leave the operator to the compiler, and so their sibling is the operator.
macro_rules! mirror {
    ($name:ident: $mirror:ident$(<$rhs:ident>)?, $message:literal, fn $sibling:ident(self: $receiver:ty) -> $result:ty) => {
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "not restrict(amp)",
            note = "mark the impl `#[restrict(cpu, amp)]`; for a generic number, use the bound `amp::Number`"
        )]
        pub trait $mirror$(<$rhs = Self>)?: Sized + ops::$name$(<$rhs>)? + spelt::$name::Marker {
            /// Whether an unmarked inherent function has the name of the operator's method.
            const IS_HIDDEN: bool = false;

            fn $sibling<'amp>(self: $receiver $(, _: $rhs)?) -> Call<$result, impl Reflect + 'amp>
            where 'amp: 'amp, $($rhs: 'amp,)? Self: 'amp {
                describe(slot(), || reflector(|| spelt::$name::Spelt::_amp_apply(any::<$receiver>() $(, any::<$rhs>())?))())
            }

            fn fact() -> Fact {
                Fact::Callee(reflector(|| Self::$sibling(any() $(, any::<$rhs>())?)))
            }
        }

        impl<L: $mirror$(<$rhs>)?, Rhs> Applies<L, Rhs> for operator::$name {
            fn fact() -> Fact {
                <L as $mirror$(<$rhs>)?>::fact()
            }
        }
    };
}

macro_rules! arithmetic_mirrors {
    ($($name:ident $mirror:ident $sibling:ident $message:literal, $assign:ident $assign_mirror:ident $assign_sibling:ident $assign_message:literal;)*) => {
        $(
            mirror!($name: $mirror<Rhs>, $message, fn $sibling(self: Self) -> Self::Output);
            mirror!($assign: $assign_mirror<Rhs>, $assign_message, fn $assign_sibling(self: &mut Self) -> ());
        )*

        /// A value for each operator's trait.
        pub mod operator {
            $(pub struct $name; pub struct $assign;)*
            pub struct Neg;
            pub struct Not;
            pub struct Eq;
            pub struct Ne;
            pub struct Lt;
            pub struct Le;
            pub struct Gt;
            pub struct Ge;
        }
    };
}

arithmetic_mirrors! {
    Add AddMirror _amp_add "AMP0002: `{Self} + {Rhs}` is not restrict(amp)",
    AddAssign AddAssignMirror _amp_add_assign "AMP0002: `{Self} += {Rhs}` is not restrict(amp)";
    Sub SubMirror _amp_sub "AMP0002: `{Self} - {Rhs}` is not restrict(amp)",
    SubAssign SubAssignMirror _amp_sub_assign "AMP0002: `{Self} -= {Rhs}` is not restrict(amp)";
    Mul MulMirror _amp_mul "AMP0002: `{Self} * {Rhs}` is not restrict(amp)",
    MulAssign MulAssignMirror _amp_mul_assign "AMP0002: `{Self} *= {Rhs}` is not restrict(amp)";
    Div DivMirror _amp_div "AMP0002: `{Self} / {Rhs}` is not restrict(amp)",
    DivAssign DivAssignMirror _amp_div_assign "AMP0002: `{Self} /= {Rhs}` is not restrict(amp)";
    Rem RemMirror _amp_rem "AMP0002: `{Self} % {Rhs}` is not restrict(amp)",
    RemAssign RemAssignMirror _amp_rem_assign "AMP0002: `{Self} %= {Rhs}` is not restrict(amp)";
    BitAnd BitAndMirror _amp_bitand "AMP0002: `{Self} & {Rhs}` is not restrict(amp)",
    BitAndAssign BitAndAssignMirror _amp_bitand_assign "AMP0002: `{Self} &= {Rhs}` is not restrict(amp)";
    BitOr BitOrMirror _amp_bitor "AMP0002: `{Self} | {Rhs}` is not restrict(amp)",
    BitOrAssign BitOrAssignMirror _amp_bitor_assign "AMP0002: `{Self} |= {Rhs}` is not restrict(amp)";
    BitXor BitXorMirror _amp_bitxor "AMP0002: `{Self} ^ {Rhs}` is not restrict(amp)",
    BitXorAssign BitXorAssignMirror _amp_bitxor_assign "AMP0002: `{Self} ^= {Rhs}` is not restrict(amp)";
    Shl ShlMirror _amp_shl "AMP0002: `{Self} << {Rhs}` is not restrict(amp)",
    ShlAssign ShlAssignMirror _amp_shl_assign "AMP0002: `{Self} <<= {Rhs}` is not restrict(amp)";
    Shr ShrMirror _amp_shr "AMP0002: `{Self} >> {Rhs}` is not restrict(amp)",
    ShrAssign ShrAssignMirror _amp_shr_assign "AMP0002: `{Self} >>= {Rhs}` is not restrict(amp)";
}

mirror!(Neg: NegMirror, "AMP0002: `-` on a `{Self}` is not restrict(amp)", fn _amp_neg(self: Self) -> Self::Output);
mirror!(Not: NotMirror, "AMP0002: `!` on a `{Self}` is not restrict(amp)", fn _amp_not(self: Self) -> Self::Output);

#[diagnostic::on_unimplemented(
    message = "AMP0002: `{Self} == {Rhs}` is not restrict(amp)",
    label = "not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`; a derive needs `#[restrict(amp)]` above it"
)]
pub trait PartialEqMirror<Rhs: ?Sized = Self>: PartialEq<Rhs> + spelt::PartialEq::Marker {
    const IS_HIDDEN: bool = false;
    /// Whether `!=` calls `ne`. If not, the compiler negates `eq`.
    const HAS_NE: bool = false;

    fn _amp_eq<'amp>(&self, _: &Rhs) -> Call<bool, impl Reflect + 'amp>
    where
        'amp: 'amp,
        Rhs: 'amp,
        Self: 'amp,
    {
        describe(slot(), || reflector(|| spelt::PartialEq::Spelt::_amp_equal(any::<&Self>(), any::<&Rhs>()))())
    }

    fn _amp_ne<'amp>(&self, _: &Rhs) -> Call<bool, impl Reflect + 'amp>
    where
        'amp: 'amp,
        Rhs: 'amp,
        Self: 'amp,
    {
        describe(slot(), || reflector(|| spelt::PartialEq::Spelt::_amp_unequal(any::<&Self>(), any::<&Rhs>()))())
    }

    fn fact() -> Fact {
        Fact::Callee(reflector(|| Self::_amp_eq(any(), any::<&Rhs>())))
    }

    /// The fact for `!=`, whose result the compiler negates.
    fn negated_fact() -> Fact {
        let not_ne = || spelt::PartialEq::Spelt::_amp_not_ne(any::<&Self>(), any::<&Rhs>());
        if Self::HAS_NE { Fact::Callee(reflector(not_ne)) } else { Self::fact() }
    }
}

impl<L: PartialEqMirror<R> + ?Sized, R: ?Sized> Applies<L, R> for operator::Eq {
    fn fact() -> Fact {
        L::fact()
    }
}

impl<L: PartialEqMirror<R> + ?Sized, R: ?Sized> Applies<L, R> for operator::Ne {
    fn fact() -> Fact {
        L::negated_fact()
    }
}

macro_rules! orderings {
    ($($operator:ident $sibling:ident)*) => {$(
        impl<L: PartialOrdMirror<R>, R> Applies<L, R> for operator::$operator {
            fn fact() -> Fact {
                if L::IS_SCALAR { Fact::ThroughTrait } else { Fact::Callee(reflector(|| L::$sibling(any(), any()))) }
            }
        }
    )*};
}

orderings!(Lt _amp_lt Le _amp_le Gt _amp_gt Ge _amp_ge);

#[diagnostic::on_unimplemented(
    message = "AMP0014: the `Clone` of `{Self}` is not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`; a derive needs `#[restrict(amp)]` above it, and fields that amp code can clone"
)]
pub trait CloneMirror: Clone {
    type Side;

    fn _amp_clone<'amp>(&self) -> Call<Self, impl Reflect + 'amp, HidingChecked, Self::Side>
    where
        'amp: 'amp,
        Self: 'amp;

    fn _mkr_clone(&self) -> Found<()> {
        any()
    }

    fn _amp_clone_from<'amp>(&mut self, _: &Self) -> Call<(), impl Reflect + 'amp, HidingChecked, Self::Side>
    where
        'amp: 'amp,
        Self: 'amp,
    {
        describe(slot(), || reflector(|| <Self as AssignsClone>::_amp_assign_clone(any(), any()))())
    }

    fn _mkr_clone_from(&self) -> Found<()> {
        any()
    }

    fn restrict_amp_checks()
    where
        for<'a> Inherent<'a>: Visible<Marked = No>,
    {
    }
}

impl<T: CloneMirror> Has<T> {
    pub const AMP_CLONE: bool = true;
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: the `Default` of `{Self}` is not restrict(amp)",
    note = "mark the impl `#[restrict(cpu, amp)]`; a derive needs `#[restrict(amp)]` above it"
)]
pub trait DefaultMirror: Default {
    type Side;

    fn _amp_default<'amp>() -> Call<Self, impl Reflect + 'amp, HidingChecked, Self::Side>
    where
        'amp: 'amp,
        Self: 'amp;

    fn restrict_amp_checks()
    where
        for<'a> Inherent<'a>: Visible<Marked = No>,
    {
    }
}

#[allow(drop_bounds, reason = "it mirrors an impl of `Drop` itself")]
pub trait DropMirror: Drop {
    fn _amp_drop<'amp>(&mut self) -> Call<(), impl Reflect + 'amp>
    where
        'amp: 'amp,
        Self: 'amp;
}

/// An operator that amp code has on these operands.
pub trait Applies<L: ?Sized, R: ?Sized> {
    fn fact() -> Fact;
}

/// Holds the body that `clone_from` has by default.
#[library]
trait AssignsClone: CloneMirror {
    fn assign_clone(&mut self, source: &Self) {
        *self = <Self as Clone>::clone(source);
    }
}

impl<T: CloneMirror> AssignsClone for T {}
