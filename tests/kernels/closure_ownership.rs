//! What a closure owns shows in when its captures are dropped, and in which its `clone` reaches.

use amp::prelude::*;

use crate::noisy::Noisy;

#[restrict(amp)]
#[derive(Clone)]
struct Pair<T> {
    first: T,
    second: T,
}

#[restrict(amp)]
struct Guarded<'a, L: Fn(u32), T> {
    log: &'a L,
    inner: T,
}

#[restrict(cpu, amp)]
impl<L: Fn(u32), T> Drop for Guarded<'_, L, T> {
    fn drop(&mut self) {
        (self.log)(700);
    }
}

#[restrict(cpu, amp)]
fn once(f: impl FnOnce() -> u32, log: impl Fn(u32)) {
    log(f() + 50);
    log(60);
}

#[restrict(cpu, amp)]
fn twice(mut f: impl FnMut() -> u32, log: impl Fn(u32)) {
    log(f() + f() + 50);
    log(60);
}

#[restrict(cpu, amp)]
fn with_a_clone<F: Fn() -> u32 + Clone>(f: &F) -> u32 {
    f.clone()() + f()
}

#[restrict(cpu, amp)]
fn reader<L: Fn(u32)>(value: Noisy<'_, L>) -> impl Fn() -> u32 + Clone {
    move || value.get()
}

/// Here `inner` is not known to be `Copy`, so the closure takes all of `guarded`.
#[restrict(cpu, amp)]
fn capture_generic_field<L: Fn(u32), T>(guarded: Guarded<'_, L, T>) {
    let log = guarded.log;
    drop(move || {
        let _borrowed = &guarded.inner;
    });
    log(50);
}

same_order!(a_closure_drops_what_it_owns_in_order_of_use(|new, log, n| {
    let (a, b, c) = (new(1), new(2), new(3));
    let pair = Pair { first: new(4), second: new(5) };
    {
        let owner = move || b.get() + pair.second.get() + a.get() + pair.first.get();
        let borrower = || c.get();
        log(owner() + borrower());
    }
    log(50);
}));

same_order!(only_the_fields_that_are_used_move(|new, log, n| {
    let (pair, other, third) = ((new(1), new(2)), (new(3), new(4)), (new(5), new(6)));
    let whole = new(7);
    {
        let by_field = move || pair.1.get();
        let by_pattern = || {
            let (taken, _) = other;
            let _ = third;
        };
        let by_number = move || whole.id;
    }
    log(50);
}));

same_order!(move_takes_all_of_a_struct_that_implements_drop(|new, log, n| {
    let (a, b) = (Guarded { log, inner: new(1) }, Guarded { log, inner: n });
    drop(move || a.inner.get());
    drop(move || b.inner);
    capture_generic_field(Guarded { log, inner: n });
}));

same_order!(a_closure_moves_what_its_body_consumes(|new, log, n| {
    let (a, b, c, mut d) = (new(1), new(2), new(3), new(4));
    let never_called = || drop(a);
    let consumer = || b.consume() + c.get();
    let maybe = || {
        d.bump();
        if n > 1 {
            drop(d);
        }
        log(40);
    };
    d = new(5);
    if n > 0 {
        maybe();
    }
    log(consumer() + 50);
    log(60);
}));

same_order!(a_call_through_fn_once_consumes_any_closure(|new, log, n| {
    let (a, b, mut c) = (new(1), new(2), new(3));
    once(move || a.get(), log);
    twice(move || b.get(), log);
    twice(
        move || {
            c.bump();
            c.id + c.get()
        },
        log,
    );
    log(reader(new(4))() + 50);
    let kept = reader(new(5));
    once(&kept, log);
}));

same_order!(closures_own_closures_at_any_depth(|new, log, n| {
    let (a, b, c) = (new(1), new(2), new(3));
    let inner = || a.consume();
    let middle = move || {
        let innermost = || b.get();
        inner() + innermost()
    };
    let outer = || {
        let reader = move || c.get();
        log(reader() + 40);
        middle()
    };
    if n > 1 {
        log(outer() + 50);
    }
    log(60);
}));

same_order!(clone_reaches_only_what_the_closure_holds_whole(|new, log, n| {
    let (whole, by_field, borrowed) = (new(1), new(2), new(3));
    let holder = move || whole.get();
    let copy = holder.clone();
    log(holder() + copy());
    log((move || by_field.id).clone()());
    log((|| borrowed.get()).clone()());
    let reference = &holder;
    log(reference.clone()() + (&reference).clone()());
}));

same_order!(clone_goes_through_structs_arrays_and_closures(|new, log, n| {
    let (pair, all) = (Pair { first: new(1), second: new(2) }, [new(3), new(4)]);
    let inner = reader(new(5));
    let mixed = (reader(new(6)), n);
    let outer = move || {
        let (pair, mixed) = (&pair, &mixed);
        pair.first.get() + all[1].get() + inner() + mixed.0()
    };
    log(with_a_clone(&outer));
}));

same_order!(a_clone_has_its_own_state(|new, log, n| {
    let mut state = new(n);
    let mut counter = move || {
        state.bump();
        state.get()
    };
    counter();
    let mut copy = counter.clone();
    log(counter() + counter() + copy());
}));
