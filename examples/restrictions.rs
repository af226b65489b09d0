//! A tour of restrictions: `cargo run --example restrictions`. Each "Try" names the error that `cargo check` then gives.

use amp::prelude::*;

/// What is written inside marked code inherits its restriction.
fn inheritance() -> amp::Result<()> {
    #[restrict(cpu, amp)]
    fn sum_of_squares(n: u32) -> u32 {
        // Neither the function nor the closure needs a mark. Try marking `square` `#[restrict(cpu)]`: AMP0002.
        fn square(x: u32) -> u32 {
            x * x
        }
        (1..=n).fold(0, |sum, x| sum + square(x))
    }

    let (host, kernel) = (sum_of_squares(4), amp::eval(amp!(|| sum_of_squares(4)))?);
    println!("One function gives {host} on the host and {kernel} in a kernel.\n");
    assert_eq!((host, kernel), (30, 30));
    Ok(())
}

/// A kernel is a struct of what it uses, and it need not use all of a variable.
fn captures() -> amp::Result<()> {
    struct Settings {
        title: String,
        gain: f32,
    }

    let settings = Settings { title: "The kernel holds the gain, and not this title".into(), gain: 2.0 };
    let mut samples = Array::from_slice(&[1.0, 2.0])?;
    // Try `amp!(move |i| ..)`, which takes the `String` too: AMP0004.
    let amplify = amp!(|i: usize| samples[i] *= settings.gain);
    println!("{}:\n{}\n", settings.title, amplify.describe());
    parallel_for_each(2, amplify)?;
    assert_eq!(samples.to_vec()?, [2.0, 4.0]);
    Ok(())
}

/// Counts how often it has been cloned on each side.
#[restrict(amp)]
#[derive(Default)]
struct Witness {
    on_host: u32,
    in_kernel: u32,
}

// Try deleting the amp body: AMP0014, at the closure that would need it.
#[restrict(cpu, amp)]
impl Clone for Witness {
    #[restrict(cpu)]
    fn clone(&self) -> Self {
        Self { on_host: self.on_host + 1, ..*self }
    }

    #[restrict(amp)]
    fn clone(&self) -> Self {
        Self { in_kernel: self.in_kernel + 1, ..*self }
    }
}

/// Cloning a closure clones what it holds, with the body for the side on which that happens.
fn overloaded_clone() -> amp::Result<()> {
    #[restrict(cpu, amp)]
    fn clone_a_closure() -> (u32, u32) {
        let witness = Witness::default();
        let hand_over = move || witness;
        let Witness { on_host, in_kernel } = hand_over.clone()();
        (on_host, in_kernel)
    }

    let (host, kernel) = (clone_a_closure(), amp::eval(amp!(|| clone_a_closure()))?);
    println!("The cpu and amp bodies of `clone` run {host:?} times on the host, and {kernel:?} times in a kernel.");
    assert_eq!((host, kernel), ((1, 0), (0, 1)));
    Ok(())
}

fn main() -> amp::Result<()> {
    inheritance()?;
    captures()?;
    overloaded_clone()
}

#[test]
fn holds_on_each_accelerator() {
    Accelerator::all().iter().for_each(|accelerator| accelerator.install(main).unwrap());
}
