//! What the macros add to `cargo check`: generated programs, marked and unmarked.
//!
//! Run it with `cargo bench -p amp-check --bench check_cost`.

#[path = "../tests/scratch/mod.rs"]
mod scratch;

use std::time::{Duration, Instant};

use scratch::Package;

const REPEATS: usize = 3;

/// Writes a program of some size, with the macros or without.
type Generator = fn(usize, bool) -> String;

const CASES: [(&str, Generator, usize); 8] = [
    ("statements in a kernel", kernel, 100),
    ("statements in a kernel", kernel, 1000),
    ("statements in a function", function, 100),
    ("statements in a function", function, 1000),
    ("statements of a hash's round", round, 100),
    ("statements of a hash's round", round, 400),
    ("small functions", functions, 20),
    ("small functions", functions, 200),
];

fn main() {
    let package = Package::new("check-cost");
    // The first check builds the dependencies.
    check(&package, &kernel(1, true));
    println!("Seconds of `cargo check`, the least of {REPEATS} runs.\n");
    println!("| Program | Unmarked | Marked | Added | Added, as CPU time |\n|---|--:|--:|--:|--:|");
    for (name, generate, size) in CASES {
        let [plain, marked] = [false, true].map(|is_marked| {
            let program = generate(size, is_marked);
            (0..REPEATS).map(|_| check(&package, &program)).reduce(Cost::least).unwrap()
        });
        let cpu = marked.cpu.zip(plain.cpu).map(|(marked, plain)| marked.saturating_sub(plain));
        println!(
            "| {size} {name} | {:.2} | {:.2} | {:.2} | {} |",
            plain.elapsed.as_secs_f64(),
            marked.elapsed.as_secs_f64(),
            marked.elapsed.saturating_sub(plain.elapsed).as_secs_f64(),
            cpu.map_or("unknown".to_owned(), |cpu| format!("{:.2}", cpu.as_secs_f64())),
        );
    }
}

struct Cost {
    elapsed: Duration,
    /// Other work on the machine disturbs this less.
    cpu: Option<Duration>,
}

impl Cost {
    fn least(self, other: Self) -> Self {
        Self { elapsed: self.elapsed.min(other.elapsed), cpu: self.cpu.min(other.cpu) }
    }
}

fn check(package: &Package, program: &str) -> Cost {
    package.write("src/main.rs", program);
    let start = Instant::now();
    let cpu_before = cpu_time_of_children();
    let output = package.cargo().arg("check").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Cost { elapsed: start.elapsed(), cpu: cpu_time_of_children().zip(cpu_before).map(|(after, before)| after - before) }
}

#[cfg(unix)]
fn cpu_time_of_children() -> Option<Duration> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    Some(Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().try_into().ok()?))
}

#[cfg(not(unix))]
fn cpu_time_of_children() -> Option<Duration> {
    None
}

/// A mix of arithmetic, indexing, branches, methods and calls, which ends with the value of `sum`.
fn statements(count: usize) -> String {
    let statement = |k: usize| match k % 5 {
        0 => format!("let v{k} = x[i] * {k}.5 + sum;\n"),
        1 => format!("sum += v{} * gain;\n", k - 1),
        2 => format!("if sum > {k}.0 {{ sum -= 1.0; }}\n"),
        3 => format!("let v{k} = sum.max(v{});\n", k - 3),
        _ => format!("sum = half(v{});\n", k - 1),
    };
    format!("let mut sum = 0.0f32;\n{}sum", (0..count).map(statement).collect::<String>())
}

fn kernel(count: usize, is_marked: bool) -> String {
    program("", &format!("{{ {} }}", statements(count)), is_marked)
}

fn function(count: usize, is_marked: bool) -> String {
    let mark = mark(is_marked);
    let body = statements(count);
    let item = format!("{mark} fn long(x: &[f32; 4], i: usize, gain: f32) -> f32 {{ {body} }}");
    program(&item, "long(&[x[i]; 4], i, gain)", is_marked)
}

/// Statements with many operators and numbers in each, as an unrolled hash has.
fn round(count: usize, is_marked: bool) -> String {
    let statement = |k| format!("s[({} + 4) % 25] ^= s[{} * 3 + 3].rotate_left({});\n", k % 25, k % 6, k % 63 + 1);
    let body: String = (0..count).map(statement).collect();
    let item = format!("{} fn round(mut s: [u64; 25]) -> f32 {{ {body} s[0] as f32 }}", mark(is_marked));
    program(&item, "round([i as u64; 25])", is_marked)
}

fn functions(count: usize, is_marked: bool) -> String {
    let mark = mark(is_marked);
    let item =
        |k| format!("{mark} fn step{k}(x: f32, gain: f32) -> f32 {{ let y = x * {k}.5 + gain; half(y.max(x)) }}\n");
    let calls: String = (0..count).map(|k| format!("sum += step{k}(x, gain);\n")).collect();
    let all = format!("{mark} fn all(x: f32, gain: f32) -> f32 {{ let mut sum = 0.0; {calls} sum }}");
    program(&(0..count).map(item).chain([all]).collect::<String>(), "all(x[i], gain)", is_marked)
}

fn mark(is_marked: bool) -> &'static str {
    if is_marked { "#[restrict(cpu, amp)]" } else { "" }
}

/// A program that sets each `y[i]` to `value`.
fn program(items: &str, value: &str, is_marked: bool) -> String {
    let main = if is_marked {
        format!(
            "let (x, mut y) = (Array::from_slice(&[1.0f32; 4])?, Array::<f32, 1>::zeros(4)?);
            parallel_for_each(4, amp!(|i| y[i] = {value}))"
        )
    } else {
        format!("let (x, mut y) = ([1.0f32; 4], [0.0f32; 4]); (0..4).for_each(|i: usize| y[i] = {value}); Ok(())")
    };
    format!(
        "#![allow(unused)]\nuse amp::prelude::*;\n{} fn half(x: f32) -> f32 {{ x / 2.0 }}\n{items}
        fn main() -> amp::Result<()> {{ let gain = 2.0f32; {main} }}",
        mark(is_marked)
    )
}
