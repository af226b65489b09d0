//! `amp!` closures are stored, passed to generic host code, and captured by other kernels.

use amp::prelude::*;

use crate::harness::on_each;

#[restrict(amp)]
fn twice(f: impl Fn(u32) -> u32, x: u32) -> u32 {
    f(f(x))
}

#[test]
fn a_captured_closure_is_an_impl_fn() {
    on_each(|| {
        let (table, step) = (Array::from_slice(&[1u32, 2, 3, 0])?, 10);
        let (next, add) = (amp!(|k: u32| table[k as usize]), amp!(move |x: u32| x + step));
        let all = amp!(|| {
            let (alias, composed) = (add, |x| add(next(x)));
            (twice(next, 0), twice(&add, 1), alias(5), composed(3))
        });
        assert_eq!(amp::eval(all)?, (2, 21, 15, 10));
        Ok(())
    });
}

#[test]
fn a_closure_that_writes_is_both_called_and_passed_on() {
    on_each(|| {
        let mut total = Array::<u32>::zeros(1)?;
        let add = amp!(|x: u32| {
            total[0] += x;
            total[0]
        });
        assert_eq!(amp::eval(amp!(|| add(1) + twice(add, 2)))?, 7);
        assert_eq!(total.get(0)?, 6);
        Ok(())
    });
}

#[test]
fn closures_are_copied_and_cloned_as_plain_ones_are() {
    on_each(|| {
        let (step, table) = (2, Array::from_slice(&[5u32])?);
        let (add, first) = (amp!(move |x: u32| x + step), amp!(|| table[0]));
        let (a, b) = (amp!(move || add(1)), amp!(move || add(2)));
        assert_eq!([amp::eval(a)?, amp::eval(b)?, amp::eval(first.clone())?, amp::eval(first)?], [3, 4, 5, 5]);
        Ok(())
    });
}

fn zip_with<T: amp::Number, const N: usize>(
    a: &mut Array<T, N>,
    b: &Array<T, N>,
    f: impl amp::Fn2<T, T, T>,
) -> amp::Result<()>
where
    Extent<N>: amp::Domain,
{
    parallel_for_each(a.extent(), amp!(|i| a[i] = f(a[i], b[i]) + b[i]))
}

#[test]
fn host_code_is_generic_over_closure_rank_and_number() {
    on_each(|| {
        let (mut line, mut square) = (Array::from_slice(&[2.0f32, 3.0])?, Array::from_shape([2, 2], &[1, 2, 3, 4])?);
        let (other_line, other_square) = (line.clone(), square.clone());
        zip_with(&mut line, &other_line, amp!(|a, b| a.max(1.0) * b))?;
        zip_with(&mut square, &other_square, amp!(|a, b| a << b))?;
        assert_eq!((line.to_vec()?, square.to_vec()?), (vec![6.0, 12.0], vec![3, 10, 27, 68]));
        Ok(())
    });
}

struct Stage<F, K> {
    name: String,
    function: F,
    kernel: K,
}

impl<F: amp::Fn1<u32, u32>, K: amp::Kernel<usize>> Stage<F, K> {
    fn run(&mut self) -> amp::Result<u32> {
        parallel_for_each(self.name.len(), &mut self.kernel)?;
        amp::eval(amp!(|| {
            (self.kernel)(0);
            (self.function)(twice(&self.function, 1))
        }))
    }
}

#[test]
fn closures_are_stored_in_a_struct_and_launched_again() {
    on_each(|| {
        let mut counts = Array::<u32>::zeros(2)?;
        let mut stage =
            Stage { name: "ab".into(), function: amp!(|x: u32| 3 * x), kernel: amp!(|i: usize| counts[i] += 1) };
        assert_eq!([stage.run()?, stage.run()?], [27, 27]);
        drop(stage);
        assert_eq!(counts.to_vec()?, [4, 2]);
        Ok(())
    });
}

#[test]
fn a_closure_returns_a_closure() {
    on_each(|| {
        let multiply = amp!(|a: i32| move |b: i32| a * b);
        assert_eq!(amp::eval(amp!(|| multiply(3)(18)))?, 54);
        Ok(())
    });
}

struct Settings {
    gain: f32,
    _name: String,
}

fn described<T: amp::Number>(values: &mut Array<T>, step: T) -> String {
    const LIMIT: f32 = 9.0;
    let settings = Settings { gain: 2.0, _name: String::new() };
    let kernel = amp!(|i: usize| {
        let (mut count, pair) = (0, (1u32, 2.0f32));
        let mut bump = || count += twice(move |x| x + pair.0, 1);
        bump();
        if settings.gain < LIMIT {
            values[i] += step;
        }
    });
    describe_any(kernel)
}

fn describe_any(kernel: impl amp::Kernel<usize>) -> String {
    kernel.describe()
}

#[test]
fn describe_shows_each_closure_with_exact_types() {
    let text = described(&mut Array::<i32>::zeros(1).unwrap(), 1);
    let expected = [
        "closure_values::described<i32>\n",
        "    settings.gain: &f32, // by reference\n",
        "Array<i32>, // by mutable reference\n    step: &i32, // by reference\n}\nimpl Fn(usize) for Closure;",
        "{\n    count: &mut u32, // by mutable reference\n    pair.0: &u32, // by reference\n}\nimpl FnMut for",
        "{\n    pair.0: u32, // by value\n}\nimpl Fn for",
        "restrict(amp), inherited from the `amp!`",
    ];
    assert!(expected.iter().all(|part| text.contains(part)) && !text.contains("LIMIT"), "{text}");
    assert!(
        amp!(move |a: f32, b: f32| a < b).describe().contains("struct Closure {\n}\nimpl Fn(f32, f32) -> bool for")
    );
}

#[test]
fn generic_host_code_returns_a_closure_that_owns_borrowing_ones() {
    fn then<B>(first: impl amp::Fn1<u32, B>, second: impl amp::Fn1<B, u32>) -> impl amp::Fn1<u32, u32> {
        amp!(move |x| second(first(x)))
    }
    on_each(|| {
        let (table, step) = (Array::from_slice(&[5u32, 7])?, 10);
        let both = then(amp!(|x| table[x as usize]), amp!(|x| x + step));
        assert_eq!(amp::eval(amp!(|| both(1)))?, 17);
        Ok(())
    });
}

#[test]
fn a_stored_closure_may_move_one_capture_and_borrow_another() {
    on_each(|| {
        let (a, b) = (3u32, 4u32);
        let add = amp!(|p: u32| {
            let inner = move || a;
            inner() + b + p
        });
        assert_eq!(amp::eval(amp!(move || add(1)))?, 8);
        Ok(())
    });
}
