//! What rustc knows of moving, cloning and dropping a type.

use std::any::type_name;
use std::marker::PhantomData;

use amp_syntax::{Fact, Reflector};

use super::{CloneMirror, DropMirror, Marked, Primitive, Slot, any, reflector, slot};
use crate::{Array, Extent};

/// Whether the inner closure, which does something to a boxed `T`, had to take the box.
pub fn moves<T, F>(_: Slot<T>, _: impl FnOnce(Box<T>) -> F) -> bool {
    std::mem::needs_drop::<F>()
}

pub fn owns<F>(_: Slot<F>) -> Fact {
    Fact::Answer(std::mem::needs_drop::<F>())
}

pub fn part<T, U: ?Sized>(_: Slot<T>, _: impl FnOnce(T) -> Slot<U>) -> Slot<U> {
    slot()
}

pub fn capturable<T: ?Sized>(_: Slot<T>, moves: bool, clone: Option<Reflector>) -> Fact {
    Fact::Capturable { ty: type_name::<T>(), is_copy: !moves, clone }
}

/// The verdict on a `Drop` or a `Deref` that is amp, or absent.
pub struct Implicit(pub(super) Option<Reflector>);
pub struct HostDrop<T>(Slot<T>);

#[diagnostic::on_unimplemented(
    message = "AMP0015: `{Self}` is a device type, but its `Drop` is not restrict(amp)",
    label = "a kernel would have to run its `drop`",
    note = "mark the `Drop` impl `#[restrict(cpu, amp)]`; if the host must do more, write `drop` twice in it, \
            with `#[restrict(cpu)]` and with `#[restrict(amp)]`"
)]
pub trait AmpDrop {}

impl Implicit {
    pub fn reflector(self) -> Option<Reflector> {
        self.0
    }
}

impl<T> HostDrop<T> {
    pub fn reflector(self) -> Option<Reflector>
    where
        T: AmpDrop,
    {
        None
    }
}

/// A type, and what a search through its fields for a host `Clone` found.
pub trait CloneChecked {
    type Outcome: CloneOutcome;
}

/// [`Fine`], [`HostClone`] or [`Undecided`].
pub trait CloneOutcome {
    /// The worse of the two.
    type Or<Other: CloneOutcome>: CloneOutcome;
    /// `Undecided<T>`, unless this is worse.
    type OrUndecided<T>: CloneOutcome;
}

/// A check has found nothing wrong.
pub struct Fine;
/// The `Clone` of `T` is not amp.
pub struct HostClone<T>(Slot<T>);
/// `T` is generic, so its `Clone` can be looked up only where it is captured.
pub struct Undecided<T>(Slot<T>);

impl Fine {
    pub fn check(self) {}
}

impl CloneOutcome for Fine {
    type Or<Other: CloneOutcome> = Other;
    type OrUndecided<T> = Undecided<T>;
}

impl<U> CloneOutcome for Undecided<U> {
    type Or<Other: CloneOutcome> = Other::OrUndecided<U>;
    type OrUndecided<T> = Undecided<T>;
}

impl<U> CloneOutcome for HostClone<U> {
    type Or<Other: CloneOutcome> = Self;
    type OrUndecided<T> = Self;
}

pub type HostCloneIf<const FLAG: bool, T> = <Flag<FLAG> as Judge<T>>::Outcome;
pub struct Flag<const SET: bool>;

pub trait Judge<T> {
    type Outcome: CloneOutcome;
}

impl<T> Judge<T> for Flag<true> {
    type Outcome = HostClone<T>;
}

impl<T> Judge<T> for Flag<false> {
    type Outcome = Fine;
}

/// Which traits `T` has. An inherent constant hides that of [`Lacks`] where its bound holds.
pub struct Has<T>(Slot<T>);

impl<T: Clone> Has<T> {
    pub const CLONE: bool = true;
}

impl<T: CloneMirror> Has<T> {
    pub const AMP_CLONE: bool = true;
}

impl<T: Copy> Has<T> {
    pub const COPY: bool = true;
}

macro_rules! inspected {
    ($([$($parameters:tt)*] $ty:ty => $verdict:ty;)*) => {$(
        impl<$($parameters)*> CloneChecked for $ty {
            type Outcome = $verdict;
        }
    )*};
}

// A closure shares an `Array` that it captures, and never clones it.
inspected! {
    [T: AlwaysFine] T => Fine;
    [T: ?Sized] PhantomData<T> => Fine;
    [T, const N: usize] Array<T, N> => Fine;
    [const N: usize] Extent<N> => Fine;
    [T] std::ops::RangeInclusive<T> => Fine;
    [T: CloneChecked, const N: usize] [T; N] => T::Outcome;
    [] () => Fine;
}

macro_rules! inspected_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        inspected! {
            [$first: CloneChecked, $($rest: CloneChecked),*] ($first, $($rest,)*)
                => <$first::Outcome as CloneOutcome>::Or<<($($rest,)*) as CloneChecked>::Outcome>;
        }
        inspected_tuples!($($rest)*);
    };
}

/// These share one impl of [`CloneChecked`], so that `Some(1)` has a verdict before its number has a type.
pub trait AlwaysFine {}

impl<T: ?Sized> AlwaysFine for &T {}
impl<T: ?Sized> AlwaysFine for &mut T {}

macro_rules! inspected_scalars {
    ($($ty:ty)*) => { $(impl AlwaysFine for $ty {})* };
}

inspected_scalars!(bool char i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);
inspected_tuples!(A B C D E F G H I J K L);

pub trait Lacks {
    const CLONE: bool = false;
    const AMP_CLONE: bool = false;
    const COPY: bool = false;
}

pub(super) mod rungs {
    #![allow(drop_bounds, reason = "the probe asks for an impl of `Drop` itself")]

    pub use super::Lacks as _;
    use super::*;
    use crate::__private::rung;

    impl<T> Lacks for Has<T> {}

    rung!(DropsInAmp::destructor[T: DropMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| any::<&mut T>().restrict_amp_drop()))));
    rung!(DropsOnHost::destructor[T: Drop] for &Slot<T> => HostDrop<T> = HostDrop(slot()));
    rung!(NoDrop::destructor[T] for Slot<T> => Implicit = Implicit(None));

    rung!(ClonesInAmp::cloner[T: CloneMirror] for &Slot<T> => Option<Reflector>
        = Some(reflector(|| any::<&T>().restrict_amp_clone())));
    rung!(NoCloner::cloner[T: ?Sized] for Slot<T> => Option<Reflector> = None);

    // A number is settled first, so that no bound decides the type of a literal.
    rung!(IsNumber::clone_outcome[T: Primitive] for &&&Slot<T> => Slot<Fine> = slot());
    rung!(IsInspected::clone_outcome[T: CloneChecked] for &&Slot<T> => Slot<T::Outcome> = slot());
    rung!(IsMarked::clone_outcome[T: Marked] for &Slot<T> => Slot<T::OwnClone> = slot());
    rung!(IsOpaque::clone_outcome[T: ?Sized] for Slot<T> => Slot<Fine> = slot());

    // First, since a verdict that waits for inference, as that of `None` does, is taken for the first that fits.
    rung!(IsFine::culprit[] for &&&&&Slot<Fine> => Slot<Fine> = slot());
    rung!(Copies::culprit[T: Copy] for &&&&Slot<Undecided<T>> => Slot<Fine> = slot());
    rung!(HasAmpClone::culprit[T: CloneMirror] for &&&Slot<Undecided<T>> => Slot<Fine> = slot());
    rung!(HasHostClone::culprit[T: Clone] for &&Slot<Undecided<T>> => Slot<T> = slot());
    rung!(FoundHostClone::culprit[T] for &Slot<HostClone<T>> => Slot<T> = slot());
    rung!(NoCulprit::culprit[V] for Slot<V> => Slot<Fine> = slot());
}
