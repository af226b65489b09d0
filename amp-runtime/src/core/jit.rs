//! Which code the CPU accelerator runs.

/// Whether the CPU accelerator compiles kernels itself, or runs the closures that rustc compiled. Both give Rust's results.
///
/// A handle to the accelerator [carries this](crate::Accelerator::with_jit), and the variable `AMP_JIT` sets its default.
/// Without the cargo feature `jit`, or on a processor other than x86-64 and AArch64, each of these acts as `Never`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Jit {
    /// The default. In a release build, a kernel that could run either way takes whichever it has timed as faster.
    WhereFaster,
    /// Every kernel runs as the library's own machine code. `AMP_JIT=1` chooses it.
    Always,
    /// Every kernel runs as rustc's closure, in which a debugger can stop. `AMP_JIT=0` chooses it.
    Never,
}

impl Jit {
    pub(crate) fn of_environment() -> Self {
        match std::env::var("AMP_JIT").as_deref() {
            Ok("0") => Self::Never,
            Ok("1") => Self::Always,
            _ => Self::WhereFaster,
        }
    }
}
