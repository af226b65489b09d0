//! Conditions, globs, and modules that hold host code too.

use amp::prelude::*;

use crate::harness::agree;

mod in_a_file;

macro_rules! level {
    () => {
        1
    };
}

amp::restricted! {
    #![restrict(cpu, amp)]

    fn level_before() -> u32 { level!() }

    #[macro_use]
    mod redefining;

    fn level_after() -> u32 { level!() }
}

#[test]
fn a_function_stays_before_a_file_that_redefines_its_macro() {
    assert_eq!((level_before(), level_after()), (1, 2));
}

#[restrict(cpu, amp)]
#[cfg_attr(test, derive(Clone, Copy))]
struct Sample {
    #[cfg(not(test))]
    name: String,
    #[cfg(test)]
    value: u32,
}

#[restrict(cpu, amp)]
impl Sample {
    #[cfg(test)]
    fn get(self, #[cfg(not(test))] name: String, more: u32) -> u32 {
        self.value + more
    }

    #[cfg(not(test))]
    fn get(self) -> String {
        self.name
    }
}

#[restrict(cpu, amp)]
mod parts {
    pub const STEP: u32 = 3;

    pub fn double(x: u32) -> u32 {
        x * 2
    }
}

#[rustfmt::skip]
same! {
    conditions_apply_anywhere_in_a_body(k: u32) -> [u32; 3] {
        use parts::*;
        #[cfg(test)]
        let k = k + 100;
        #[cfg(any(not(test), target_os = "none"))]
        let k = vec![k];
        let sample = Sample { #[cfg(not(test))] name: k.to_string(), #[cfg(test)] value: k };
        let Sample { #[cfg(not(test))] name, value } = sample;
        #[allow(redundant_semicolons)]
        let kind = match k {
            #[cfg(not(test))]
            100 => 0,
            #[cfg(test)]
            100 | 101 => { let one = 1;; one }
            _ => STEP,
        };
        #[cfg(test)]
        { [sample.get(#[cfg(false)] 1, 2), #[cfg(false)] 0, double(value), kind] }
        #[cfg(not(test))]
        { [0; 3] }
    }
    for [0, 1, 2]
}

#[test]
fn a_closure_may_have_globs_and_conditions() {
    let double = 7;
    agree(
        &[0, 5],
        |k: u32| k * 2 + 3 + 100,
        |x, y| {
            parallel_for_each(
                x.extent(),
                amp!(|i| {
                    use parts::*;
                    y[i] = double(x[i]) + STEP;
                    #[cfg(test)]
                    {
                        y[i] += 100;
                    }
                    #[cfg(not(test))]
                    {
                        y[i] += missing;
                    }
                }),
            )
        },
    );
    assert_eq!(double, 7);
}

#[test]
fn host_code_in_a_marked_module_stays_on_the_host() {
    use in_a_file::{Metres, deeper};
    assert_eq!(in_a_file::before_the_second_definition(), 1);
    assert_eq!(in_a_file::report(Metres(3)), "3 m, [3], 6");
    agree(&[0, 5], |k| k * 4 + 1, |x, y| parallel_for_each(x.extent(), amp!(|i| y[i] = deeper::run(x[i]))));
}
