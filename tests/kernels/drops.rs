//! `drop` runs on the device, when and in the order that rustc runs it.

use std::ops::Add;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use amp::prelude::*;

use crate::harness::{assert_says, on_each};
use crate::noisy::Noisy;

#[restrict(amp)]
struct Pair<T> {
    first: T,
    second: T,
}

/// Has a `drop` of its own, which runs before its field's.
#[restrict(amp)]
struct Outer<'a, L: Fn(u32)>(Noisy<'a, L>, u32);

#[restrict(cpu, amp)]
impl<L: Fn(u32)> Drop for Outer<'_, L> {
    fn drop(&mut self) {
        (self.0.log)(700 + self.1);
        self.0.bump();
    }
}

#[restrict(cpu, amp)]
impl<L: Fn(u32)> Add for Noisy<'_, L> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Noisy { id: self.id * 10 + other.id, log: self.log }
    }
}

#[restrict(cpu, amp)]
fn pass<T>(value: T) -> T {
    value
}

#[restrict(cpu, amp)]
fn ignore<A, B, C>(_: A, _b: B, _: C) {}

#[restrict(cpu, amp)]
fn take_apart<T>((_x, _): (T, T), (_, _y): (T, T)) {}

same_order!(variables_go_in_reverse_at_the_end_of_their_block(|new, log, n| {
    let a = new(1);
    {
        let b = new(2);
        let b = new(3);
    }
    let (c, d) = (new(4), new(5));
    let late;
    let e = new(6);
    late = new(7);
}));

same_order!(parts_go_in_order_after_their_owner(|new, log, n| {
    let tuple = (new(1), 0, new(2));
    let pair = Pair { second: new(3), first: new(4) };
    let nested = [[new(5), new(6)], [new(7), new(8)]];
    let outer = Outer(new(9), n);
}));

same_order!(temporaries_end_with_their_statement(|new, log, n| {
    new(1);
    let _ = new(2);
    let sum = new(3).get() + new(4).get();
    log(new(5).get() + 50);
    let kept = new(6);
    let _ = kept;
    log(60);
    kept;
    let first = (new(7), new(8)).0;
    new(9).id = 19;
    log(70);
}));

same_order!(conditions_and_branches_drop_their_own_temporaries(|new, log, n| {
    if new(1).get() > n && new(2).get() > 0 || new(3).get() == n + 1 {
        log(50)
    } else if new(4).get() > n + 1 {
        log(new(5).get() + 50)
    }
    let mut k = 0;
    while new(6 + k).get() < 6 + n {
        k += 1;
    }
    for k in 0..new(n).get() {
        log(80 + k);
    }
    log(if n > 1 { new(11).get() } else { 0 } + 50);
}));

same_order!(a_block_drops_its_last_temporaries_before_its_variables(|new, log, n| {
    log(50 + {
        let a = new(1);
        new(2).get()
    });
}));

same_order!(let_extends_borrowed_temporaries(|new, log, n| {
    let a = &new(1);
    let ref b = new(2);
    let (ref c, _) = (new(3), new(4));
    let d = Pair { first: &new(5).id, second: &(new(6), 7).1 };
    let e = if n > 1 { &mut new(8) } else { &mut new(9) };
    e.bump();
    let f = { [&new(10)][0].id };
    let g = pass(&new(11)).id;
    log(50);
}));

same_order!(an_overwrite_drops_the_old_value(|new, log, n| {
    let mut a = new(1);
    a = new(2);
    let mut pair = Pair { first: new(3), second: new(4) };
    pair.second = new(5);
    let chosen = if n > 1 { &mut a } else { &mut pair.first };
    *chosen = new(6);
    let mut all = [new(7), new(8), new(9), new(10)];
    all[n as usize] = new(11);
    a = pass(a);
    (a, _, pair.first) = (new(12), new(13), a);
    _ = pair.second;
    log(50);
}));

same_order!(a_moved_value_is_dropped_by_its_new_owner(|new, log, n| {
    let a = new(1);
    let b = new(2);
    let c = pass(a);
    log(b.consume() + 50);
    drop(new(3));
    std::mem::forget(new(4));
    ignore(new(5), new(6), new(7));
    take_apart((new(8), new(9)), (new(10), new(11)));
    let sum = new(1) + new(2);
    let none = [new(13); 0];
}));

same_order!(conditional_moves_are_tracked(|new, log, n| {
    let (a, b) = (new(1), new(2));
    let mut c = new(3);
    if n == 1 {
        drop(a);
    }
    let chosen = if n > 1 { b } else { c };
    c = new(4);
    let late;
    if n % 2 == 0 {
        late = new(5);
    }
    log(50);
}));

same_order!(partial_moves_leave_the_rest(|new, log, n| {
    let mut pair = Pair { first: new(1), second: new(2) };
    if n > 0 {
        drop(pair.first);
    }
    if n > 2 {
        pair.first = new(3);
    }
    let base = Pair { first: new(7), second: new(8) };
    let updated = Pair { first: new(9), ..base };
    let Pair { second, .. } = Pair { first: new(10), second: new(11) };
    log(50);
}));

same_order!(an_array_is_taken_apart(|new, log, n| {
    let all = [new(1), new(2), new(3), new(4), new(5)];
    let [_, _, middle, ..] = all;
    if n == 1 {
        return;
    }
    let [(first, _), _, _] = [(new(11), new(12)), (new(13), new(14)), (new(15), new(16))];
    let [_, [_, corner, _]] = [[new(17), new(18), new(19)], [new(20), new(21), new(22)]];
}));

#[test]
fn taking_an_array_apart_on_some_paths_is_refused() {
    on_each(|| {
        let flag = true;
        let kernel = amp!(|| {
            let all = [Countdown(1), Countdown(2)];
            if flag {
                let [_first, _] = all;
            }
        });
        assert_says(amp::eval(kernel), &["drops.rs", "only on every path"]);
        Ok(())
    });
}

same_order!(jumps_drop_what_they_leave(|new, log, n| {
    let a = new(1);
    'rows: for row in 0..3 {
        let b = new(10 + row);
        for column in 0..3 {
            let c = new(20 + column);
            if column == n {
                continue 'rows;
            }
            if row + column == 3 {
                break 'rows;
            }
            let d = new(30);
        }
    }
    let found = 'search: {
        let e = new(2);
        if n == 1 {
            break 'search e;
        }
        new(3)
    };
    if n == 2 {
        let f = new(4);
        return;
    }
    let g = new(5);
}));

same_order!(a_jump_drops_operands_on_their_way(|new, log, n| {
    for k in 0..2 {
        ignore(new(1), new(2).get(), if n == k { continue } else { new(3) });
        let tuple = (new(4), new(5), if n == 2 { break } else { 0 });
        let sum = new(6) + if n == 3 { return } else { new(7) };
    }
}));

same_order!(a_variable_first_set_in_a_loop_is_dropped_on_every_path(|new, log, n| {
    let mut last;
    let mut k = 0;
    loop {
        if k == n {
            return log(50);
        }
        last = new(k + 1);
        k += 1;
    }
}));

#[restrict(amp)]
struct Countdown(u32);

#[restrict(cpu, amp)]
impl Drop for Countdown {
    fn drop(&mut self) {
        self.0 = 12 / self.0;
    }
}

#[test]
fn each_mention_of_a_constant_is_dropped() {
    const SPENT: Countdown = Countdown(0);
    const FRESH: [Countdown; 2] = [Countdown(1), Countdown(2)];
    on_each(|| {
        assert_eq!(amp::eval(amp!(|| FRESH[1].0))?, 2);
        assert_eq!(amp::eval(amp!(|| std::mem::forget(SPENT)))?, ());
        assert_says(amp::eval(amp!(|| drop(SPENT))), &["divide by zero"]);
        Ok(())
    });
}

#[test]
fn a_fault_ends_the_thread_without_its_drops() {
    on_each(|| {
        let (table, index) = ([1, 2], 2);
        let faulting = amp!(|| {
            let _would_fault_too = Countdown(0);
            table[index]
        });
        assert_says(amp::eval(faulting), &["index out of bounds"]);
        Ok(())
    });
}

#[test]
fn a_kernels_own_captures_are_dropped_once_on_the_host() {
    static DROPS: AtomicU32 = AtomicU32::new(0);

    #[restrict(amp)]
    struct Counted(u32);

    #[restrict(cpu, amp)]
    impl Drop for Counted {
        #[restrict(cpu)]
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }

        #[restrict(amp)]
        fn drop(&mut self) {}
    }

    #[restrict(amp)]
    fn read(counted: &Counted) -> u32 {
        Counted(counted.0).0
    }

    on_each(|| {
        let (counted, mut out) = (Counted(7), Array::<u32>::zeros(100)?);
        let target = &mut out;
        let mut kernel = amp!(move |i| target[i] += read(&counted));
        parallel_for_each(100, &mut kernel)?;
        parallel_for_each(100, &mut kernel)?;
        assert_eq!(DROPS.load(Relaxed), 0);
        drop(kernel);
        assert_eq!((DROPS.swap(0, Relaxed), out.to_vec()?), (1, vec![14; 100]));
        Ok(())
    });
}
