//! Values that report each clone and drop, so that a kernel's order can be compared with rustc's.

use std::cell::RefCell;

use amp::prelude::*;

use crate::harness::on_each;

/// Logs its number when it is dropped, and 1000 more when it is cloned.
#[restrict(amp)]
pub struct Noisy<'a, L: Fn(u32)> {
    pub id: u32,
    pub log: &'a L,
}

#[restrict(cpu, amp)]
impl<L: Fn(u32)> Drop for Noisy<'_, L> {
    fn drop(&mut self) {
        (self.log)(self.id);
    }
}

#[restrict(cpu, amp)]
impl<L: Fn(u32)> Clone for Noisy<'_, L> {
    fn clone(&self) -> Self {
        (self.log)(1000 + self.id);
        Self { id: self.id + 100, log: self.log }
    }
}

#[restrict(cpu, amp)]
impl<L: Fn(u32)> Noisy<'_, L> {
    pub fn get(&self) -> u32 {
        self.id
    }

    pub fn bump(&mut self) {
        self.id += 10;
    }

    pub fn consume(self) -> u32 {
        (self.log)(500);
        self.id
    }
}

/// Checks that `device` logs what `host` does, for each number below 4.
pub fn same_log(host: impl Fn(&dyn Fn(u32), u32), device: impl Fn(&mut Array<u32>, u32) -> amp::Result<()>) {
    for n in 0..4 {
        let expected = RefCell::new(Vec::new());
        host(&|event| expected.borrow_mut().push(event), n);
        let expected = expected.into_inner();
        assert!(!expected.is_empty());
        on_each(|| {
            let mut events = Array::zeros(200)?;
            device(&mut events, n)?;
            let events = events.to_vec()?;
            assert_eq!(events[1..=events[0] as usize], expected, "for n = {n}");
            Ok(())
        });
    }
}

/// A test that a body logs the same in a kernel as it does unmarked. `new(id)` makes a [`Noisy`].
macro_rules! same_order {
    ($name:ident(|$new:ident, $log:ident, $n:ident| $body:block)) => {
        #[test]
        #[allow(
            unused,
            path_statements,
            dropping_copy_types,
            suspicious_double_ref_op,
            clippy::all,
            reason = "the cases are odd on purpose"
        )]
        fn $name() {
            #[amp::restrict(cpu, amp)]
            fn case<L: Fn(u32)>($log: &L, $n: u32) {
                let $new = |id: u32| crate::noisy::Noisy { id, log: $log };
                $body;
                $log(999);
            }

            fn plain<L: Fn(u32)>($log: &L, $n: u32) {
                let $new = |id: u32| crate::noisy::Noisy { id, log: $log };
                $body;
                $log(999);
            }

            crate::noisy::same_log(
                |log, n| plain(&log, n),
                |events, n| {
                    let log = amp::amp!(|event: u32| {
                        let count = events[0] + 1;
                        (events[0], events[count as usize]) = (count, event);
                    });
                    amp::parallel_for_each(1, amp::amp!(|_| case(&log, n)))
                },
            );
        }
    };
}
