//! What rustc does to a value with no call in sight: moving, cloning, dropping and dereferencing it.

use std::any::type_name;

use amp_syntax::{Fact, Reflector};

use crate::data::Primitive;
use crate::library::{CloneMirror, DerefMirror, DerefMutMirror, DropMirror};
use crate::twin::{CloneChecked, Fine, HostClone, Marked, Slot, Undecided, any, probe, reflector, slot};

/// Whether some use of a `T` moves it. The inner closure `F` makes that use through a box, and so owns the box only if
/// it does.
pub fn moves<T, F>(_: Slot<T>, _: impl FnOnce(Box<T>) -> F) -> bool {
    std::mem::needs_drop::<F>()
}

/// Whether the closure `F` owns something that must be dropped.
pub fn owns<F>(_: Slot<F>) -> Fact {
    Fact::Answer(std::mem::needs_drop::<F>())
}

/// The type of a field of a `T`, which the closure names.
pub fn part<T, U: ?Sized>(_: Slot<T>, _: impl FnOnce(T) -> Slot<U>) -> Slot<U> {
    slot()
}

pub fn capturable<T: ?Sized>(_: Slot<T>, moves: bool, clone: Option<Reflector>) -> Fact {
    Fact::Capturable { ty: type_name::<T>(), is_copy: !moves, clone }
}

/// The outcome for a `Drop` or a `Deref` that is amp, or absent.
pub struct Implicit(Option<Reflector>);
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

pub struct HostDeref<T>(Slot<T>);

#[diagnostic::on_unimplemented(
    message = "AMP0002: `{Self}` is a device type, but its `Deref` or `DerefMut` is not restrict(amp)",
    label = "a kernel could call it unseen",
    note = "mark the impl `#[restrict(cpu, amp)]`"
)]
pub trait AmpDeref {}

impl<T> HostDeref<T> {
    pub fn reflector(self) -> Option<Reflector>
    where
        T: AmpDeref,
    {
        None
    }
}

pub(crate) mod probes {
    #![allow(drop_bounds, reason = "the probe asks for an impl of `Drop` itself")]

    use super::*;

    probe!(DropsInAmp::destructor[T: DropMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| any::<&mut T>()._amp_drop()))));
    probe!(DropsOnHost::destructor[T: Drop] for &Slot<T> => HostDrop<T> = HostDrop(slot()));
    probe!(NoDrop::destructor[T] for Slot<T> => Implicit = Implicit(None));

    probe!(DerefsInAmp::dereference[T: DerefMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| T::_amp_deref(any())))));
    probe!(DerefsOnHost::dereference[T: std::ops::Deref] for &Slot<T> => HostDeref<T> = HostDeref(slot()));
    probe!(NoDeref::dereference[T] for Slot<T> => Implicit = Implicit(None));

    probe!(DerefsMutInAmp::dereference_mut[T: DerefMutMirror] for &&Slot<T> => Implicit
        = Implicit(Some(reflector(|| T::_amp_deref_mut(any())))));
    probe!(DerefsMutOnHost::dereference_mut[T: std::ops::DerefMut + DerefMirror] for &Slot<T> => HostDeref<T> = HostDeref(slot()));
    probe!(NoDerefMut::dereference_mut[T] for Slot<T> => Implicit = Implicit(None));

    probe!(ClonesInAmp::cloner[T: CloneMirror] for &Slot<T> => Option<Reflector>
        = Some(reflector(|| any::<&T>()._amp_clone())));
    probe!(NoCloner::cloner[T: ?Sized] for Slot<T> => Option<Reflector> = None);

    // Numbers come first, so that no later level's bound decides the type of a literal.
    probe!(IsNumber::clone_outcome[T: Primitive] for &&&Slot<T> => Slot<Fine> = slot());
    probe!(IsChecked::clone_outcome[T: CloneChecked] for &&Slot<T> => Slot<T::Outcome> = slot());
    probe!(IsMarked::clone_outcome[T: Marked] for &Slot<T> => Slot<T::OwnClone> = slot());
    probe!(IsOpaque::clone_outcome[T: ?Sized] for Slot<T> => Slot<Fine> = slot());

    // The type whose `Clone` is host code, or `Fine`. An outcome that is not inferred yet, as for `None`, takes the first level.
    probe!(IsFine::culprit[] for &&&&&Slot<Fine> => Slot<Fine> = slot());
    probe!(Copies::culprit[T: Copy] for &&&&Slot<Undecided<T>> => Slot<Fine> = slot());
    probe!(HasAmpClone::culprit[T: CloneMirror] for &&&Slot<Undecided<T>> => Slot<Fine> = slot());
    probe!(HasHostClone::culprit[T: Clone] for &&Slot<Undecided<T>> => Slot<T> = slot());
    probe!(FoundHostClone::culprit[T] for &Slot<HostClone<T>> => Slot<T> = slot());
    probe!(NoCulprit::culprit[V] for Slot<V> => Slot<Fine> = slot());
}
