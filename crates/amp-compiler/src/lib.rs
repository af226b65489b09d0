//! Compiles a kernel's syntax tree and facts to WGSL.
//!
//! [`compile`] specialises the tree into a structured IR of scalars, simplifies it, and derives
//! the conditions under which its checks can't fail. [`Program::shader`] then writes one variant.

mod error;
mod fold;
mod ir;
mod message;
mod passes;
mod program;
mod proof;
mod specialise;
mod wgsl;

use amp_syntax::{Function, Kernel, Location};

pub use error::CompileError;
pub use message::Message;
pub use program::{Buffer, Check, FaultRecord, LaunchHeader, Print, Program, Shader, Source, Variant, Word};
pub use proof::Prover;
pub use specialise::describe::Subject;

/// The compiler recurses as deep as calls and expressions nest, so it brings its own stack.
const STACK_BYTES: usize = 128 << 20;

/// Compiles one instance of a kernel.
pub fn compile(kernel: Kernel) -> Result<Program, CompileError> {
    let Function::Written { definition, .. } = kernel.function else { unreachable!("a kernel is a closure") };
    on_own_stack(definition.location, || phases(kernel))?
}

/// Shows an `amp!` closure, and the closures in it, as the structs that they stand for.
pub fn describe(subject: Subject) -> String {
    let Function::Written { definition, .. } = subject.function else { unreachable!("a closure has a body") };
    on_own_stack(definition.location, || specialise::describe::describe(subject))
        .unwrap_or_else(|error| error.to_string())
}

fn on_own_stack<T: Send + 'static>(
    location: Location,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, CompileError> {
    let thread = std::thread::Builder::new().name("amp compiler".into()).stack_size(STACK_BYTES).spawn(work);
    let thread =
        thread.map_err(|cause| CompileError { location, message: format!("can't start the compiler: {cause}") })?;
    thread.join().map_err(|_| CompileError::bug(location, "the compiler panicked"))
}

fn phases(kernel: Kernel) -> Result<Program, CompileError> {
    let mut program = specialise::kernel(kernel)?;
    passes::run(&mut program)?;
    proof::mark_replaced_buffers(&mut program);
    // Before pruning: natively, even an element that is read for nothing is read.
    program.proof = proof::derive(&program);
    passes::prune(&mut program.module);
    program.proof.suits_quads = passes::suits_quads(&program);
    wgsl::check_limits(&program)?;
    Ok(program)
}
