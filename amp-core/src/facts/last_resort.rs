//! What becomes of a method call that finds no marker.
//!
//! The twin's last resort returns an [`UnmarkedMethod`]. Its `pass` gives the receiver on which the twin then calls the
//! sibling, or else is the error. It may be:
//!
//! - the same receiver, if lookup goes on through a `Deref`;
//! - a *proxy*, which holds the siblings of a marked impl of an unmarked trait;
//! - a [`Step`], for a method of one of std's generic traits.

use std::ops::Deref;

use amp_syntax::Function;

use super::Behind;
use crate::data::Primitive;
use crate::library::{DerefMirror, InPrelude, OutOfScope, Step};
use crate::twin::{Call, Found, Leaf, Mark, Marked, OfStdTrait, Reflect, Slot, any};

/// `Name` is a [`Named`], or a type that chooses other advice.
pub struct UnmarkedMethod<T: ?Sized, Name>(Slot<T, Name>);
/// A function's name, by its fingerprint.
pub enum Named<const NAME: u64> {}
pub enum OfAtomic {}
pub enum OfTiledIndex {}
pub enum OfClone {}

impl<T: ?Sized, Name> UnmarkedMethod<T, Name> {
    pub fn taking(self, _: Slot<()>) -> Self {
        self
    }

    // This and `pass` borrow, so that those of `ToProxy` come first.
    pub fn noting<R: ?Sized>(&mut self, _: Slot<R, Behind<T>>, _: &R) -> Self {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/methods.md lists what amp code has",
    note = "in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
)]
pub trait AmpMethod<R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized, const NAME: u64> UnmarkedMethod<T, Named<NAME>> {
    pub fn pass<'a, R: ?Sized, Passed: ?Sized>(&self, _: &R) -> &'a Passed
    where
        T: AmpMethod<R, Passed>,
    {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: this is a method of `Atomic`, and not of `{Self}`",
    label = "no such method in amp code",
    note = "write `let counts = array.atomic();` before the kernel, and index that; in tile memory, declare an `Atomic<u32>`",
    note = "if the method is yours, mark its impl `#[restrict(cpu, amp)]`"
)]
pub trait AtomicMethod<R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized> UnmarkedMethod<T, OfAtomic> {
    pub fn pass<'a, R: ?Sized, Passed: ?Sized>(&self, _: &R) -> &'a Passed
    where
        T: AtomicMethod<R, Passed>,
    {
        any()
    }
}

#[diagnostic::on_unimplemented(
    message = "AMP0002: this is a method of `TiledIndex`, and not of `{Self}`",
    label = "no such method in amp code",
    note = "only the threads of a tile have it: launch over a tiled domain, such as `extent.tile::<64>()`",
    note = "if the method is yours, mark its impl `#[restrict(cpu, amp)]`"
)]
pub trait TileMethod<R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized> UnmarkedMethod<T, OfTiledIndex> {
    pub fn pass<'a, R: ?Sized, Passed: ?Sized>(&self, _: &R) -> &'a Passed
    where
        T: TileMethod<R, Passed>,
    {
        any()
    }
}

/// Makes these bounds hold only where lookup goes on. Elsewhere `Passed` is ambiguous, so that the call which follows
/// adds no second error. Each `pass` is written out, since rustc shows it.
macro_rules! pass_through {
    ($($bound:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Marked + DerefMirror, R: ?Sized> $bound<R, R> for T {}
        #[diagnostic::do_not_recommend]
        impl<R: ?Sized> $bound<R, R> for Nowhere {}
        // This never applies. It keeps rustc from inferring `Passed` from the others.
        #[diagnostic::do_not_recommend]
        impl<T: AmpImpl + ?Sized, R: ?Sized> $bound<R, Slot<R>> for T {}
    )*};
}

pass_through!(AmpMethod AtomicMethod TileMethod);

/// A type whose `Clone` is derived, from fields that may lack amp's.
pub trait DerivesClone {}
/// Its impl has a bound for each of those fields, whose error names it.
pub trait ClonesFields {}

impl<T: DerivesClone> UnmarkedMethod<T, OfClone> {
    pub fn pass<'a, R: ?Sized>(self, _: &R) -> &'a Refused<T>
    where
        T: ClonesFields,
    {
        any()
    }
}

/// Lookup ends at a type with a `Clone` of the host's, even if it has a `Deref`.
pub trait WithHostClone<T>: Sized {
    fn noting<R: ?Sized>(self, _: Slot<R, OfStdTrait>, _: &R) -> Self {
        self
    }

    fn pass<'a, R: ?Sized>(self, _: &R) -> &'a Refused<T>
    where
        T: AmpImpl,
    {
        any()
    }
}

impl<T: Clone> WithHostClone<T> for UnmarkedMethod<T, OfClone> {}

pub trait WithoutClone<T: ?Sized> {
    fn pass<'a, R: ?Sized, Passed: ?Sized>(&self, _: &R) -> &'a Passed
    where
        T: AmpMethod<R, Passed>,
    {
        any()
    }
}

impl<T: ?Sized> WithoutClone<T> for UnmarkedMethod<T, OfClone> {}

/// A receiver whose `clone` adds no second error.
pub struct Refused<T>(Slot<T>);

impl<T> Refused<T> {
    pub fn _amp_clone(&self) -> Call<T, fn() -> Function> {
        any()
    }
}

/// A bound that nothing meets.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/methods.md lists what amp code has",
    note = "in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
)]
pub trait AmpImpl {}

/// One of std's atomics.
pub trait HostAtomic {}

macro_rules! atomics {
    ($($name:ident)*) => {$(
        impl HostAtomic for std::sync::atomic::$name {}
        impl Leaf for std::sync::atomic::$name {}
    )*};
}

atomics!(AtomicBool AtomicI8 AtomicI16 AtomicI32 AtomicI64 AtomicIsize AtomicU8 AtomicU16 AtomicU32 AtomicU64 AtomicUsize);

#[diagnostic::on_unimplemented(
    message = "AMP0006: amp code can't use an `{Self}`, which is in the host's memory",
    label = "not a device's atomic",
    note = "keep it in an `Array`: write `let counts = array.atomic();` before the kernel, and `counts[0].fetch_add(1)` in it"
)]
pub trait DeviceAtomic<Passed: ?Sized> {}

pub trait OfHostAtomic<T>: Sized {
    fn pass<'a, R: ?Sized, Passed: ?Sized>(self, _: &R) -> &'a Passed
    where
        T: DeviceAtomic<Passed>,
    {
        any()
    }
}

impl<T: HostAtomic, Name> OfHostAtomic<T> for UnmarkedMethod<T, Name> {}

/// A marked impl of an unmarked trait gives `Self` a method of this name, whose sibling the proxy has.
#[diagnostic::on_unimplemented(
    message = "AMP0011: this method's impl is marked, but the one for `{Self}` is not",
    label = "a number with no suffix would reach the other impl on the host",
    note = "mark that impl `#[restrict(cpu, amp)]` too"
)]
pub trait ProxyMethod<Proxy, Name> {
    /// How it takes `self`.
    type Form;
    /// A set `Mark`, unless the type has the trait for `i32` or `f64` too.
    type Alone;
    /// This type with `i32` and `f64` for its numbers, if that has the trait too, and else this type.
    type Defaulted: ?Sized;
}

#[diagnostic::on_unimplemented(
    message = "AMP0010: `{T}` has this method's trait for `i32` or `f64` too, which a number with no suffix would reach",
    label = "amp code can't tell which impl this calls",
    note = "mark the trait and its impls `#[restrict(cpu, amp)]`, or give the type a marked method that does the work"
)]
pub trait OnlyImplOf<T: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> OnlyImplOf<T> for Mark<true> {}

#[diagnostic::on_unimplemented(
    message = "AMP0010: this method's trait is not marked, and the `Deref` of `{Self}` may lead to another of its name",
    label = "amp code can't tell which this calls",
    note = "name the type, as in `Type::method(&value)`, or mark the trait `#[restrict(cpu, amp)]`"
)]
pub trait WithoutDeref {}

/// A macro can't see whether an unmarked trait is in scope. If it is not, rustc's lookup goes on through the `Deref`.
pub trait ProxyOrDeref<T: ProxyMethod<Proxy, Name>, Proxy, Name>: Sized {
    // glam's vectors meet the first bound, and so need those of `ToProxy` too.
    fn noting<R: ?Sized, Other>(self, _: Slot<R, T::Form>, _: &R) -> Self
    where
        T: WithoutDeref,
        T::Alone: OnlyImplOf<T>,
        T::Defaulted: ProxyMethod<Other, Name>,
    {
        self
    }
}

impl<T: ProxyMethod<Proxy, Name> + Marked + Deref, Proxy, Name> ProxyOrDeref<T, Proxy, Name>
    for UnmarkedMethod<T, Name>
{
}

pub trait ToProxy<T: ProxyMethod<Proxy, Name> + ?Sized, Proxy, Name>: Sized {
    fn beyond<'a>(self) -> &'a Nowhere {
        any()
    }

    fn noting<R: ?Sized, Other>(&self, _: Slot<R, T::Form>, _: &R) -> Self
    where
        T::Alone: OnlyImplOf<T>,
        T::Defaulted: ProxyMethod<Other, Name>,
    {
        any()
    }

    fn pass<'a, R: ?Sized>(self, _: &R) -> &'a Proxy {
        any()
    }

    fn pass_by_name<'a, R: ?Sized, S>(self, _: &R, _: S) -> &'a Proxy {
        any()
    }
}

impl<T: ProxyMethod<Proxy, Name> + ?Sized, Proxy, Name> ToProxy<T, Proxy, Name> for UnmarkedMethod<T, Name> {}

/// The same for a call by path, which has no receiver to replace. The twin calls a constant with the sibling's name.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}`: it is not restrict(amp)",
    label = "host code",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; if it is std's, docs/methods.md lists what amp code has",
    note = "in a marked module, put `#[restrict(cpu)]` on a function that only the host calls"
)]
pub trait AmpFunctionOf<Proxy, Name> {
    /// A function pointer with the sibling's signature.
    type Sibling;
    const SIBLING: Self::Sibling;

    fn reflect() -> Function;
}

/// The same bound, for a type that is spelt as a number.
#[diagnostic::on_unimplemented(
    message = "AMP0002: amp code can't call this function of `{Self}` by this path",
    label = "not restrict(amp), or its trait is not named",
    note = "if it is num-traits', name the trait, as in `<{Self} as One>::one()`, or import it inside a marked module",
    note = "if it is yours, mark its impl `#[restrict(cpu, amp)]`; docs/methods.md lists what amp code has of std and of other crates"
)]
pub trait AmpFunctionOfNumber<Proxy, Name>: AmpFunctionOf<Proxy, Name> {}

impl<T: AmpFunctionOf<Proxy, Name> + ?Sized, Proxy, Name> AmpFunctionOfNumber<Proxy, Name> for T {}

/// The description in that signature.
pub struct ByProxy<T: ?Sized, Proxy, Name>(Slot<T, (Proxy, Name)>);

impl<T: AmpFunctionOf<Proxy, Name> + ?Sized, Proxy, Name> Reflect for ByProxy<T, Proxy, Name> {
    fn reflect() -> Function {
        T::reflect()
    }
}

/// A method behind a `Deref` is found as any other is.
impl<T: Marked + DerefMirror, Name> UnmarkedMethod<T, Name> {
    pub fn pass_by_name<'a, R: ?Sized, S>(&self, receiver: &'a R, _: S) -> &'a R {
        receiver
    }

    /// Where to look for the marker again, so that a method which is not there either has our error.
    pub fn beyond<'a>(&self) -> &'a T::Target {
        any()
    }
}

/// What `beyond` gives where there is nothing more to search. The last resort passes it.
pub struct Nowhere;

impl Leaf for Nowhere {}

pub trait NothingBeyond {
    fn beyond<'a>(&self) -> &'a Nowhere {
        any()
    }
}

impl<T: ?Sized, Name> NothingBeyond for UnmarkedMethod<T, Name> {}
impl<Taken, Form> NothingBeyond for Found<Taken, Form> {}

pub trait ToStep<T: ?Sized> {
    /// `S` says whether the trait is in scope.
    fn pass_by_name<'a, R: ?Sized, Passed: ?Sized, S: Scope<T, R, Passed>>(&self, _: &R, _: S) -> &'a Passed {
        any()
    }
}

impl<T: ?Sized, Name> ToStep<T> for UnmarkedMethod<T, Name> {}

/// Where lookup starts for a receiver `R`, behind whose references there is a `T`.
pub trait Scope<T: ?Sized, R: ?Sized, Passed: ?Sized> {}

impl<T: ?Sized, R: ?Sized> Scope<T, R, Step<R>> for () {}
impl<T: ?Sized, R: ?Sized> Scope<T, R, Step<T>> for InPrelude {}
impl<T: AmpMethod<R, Passed> + ?Sized, R: ?Sized, Passed: ?Sized> Scope<T, R, Passed> for OutOfScope {}

/// Gives a number or an index the methods that are often called on one by mistake, so that rustc adds no error of its
/// own to the twin's. They take `&mut self`, which is tried last.
#[allow(unused_variables)]
pub trait Misplaced: Sized {
    fn fetch_add(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_sub(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_and(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_or(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_xor(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_min(&mut self, value: Self) -> Self {
        any()
    }

    fn fetch_max(&mut self, value: Self) -> Self {
        any()
    }

    fn barrier(&mut self) {}

    fn tile_static<T>(&mut self) -> &'static mut T {
        any()
    }

    fn tile_view<T, const N: usize>(&mut self, extent: [usize; N]) -> &'static mut [T] {
        any()
    }
}

impl<T: Primitive> Misplaced for T {}
impl<const N: usize> Misplaced for [usize; N] {}

pub(crate) mod probes {
    pub use super::{
        Misplaced as _, NothingBeyond as _, OfHostAtomic as _, ProxyOrDeref as _, ToProxy as _, ToStep as _,
        WithHostClone as _, WithoutClone as _,
    };
}
