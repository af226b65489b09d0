//! Compiles a kernel's syntax tree and facts to an IR, and that to WGSL.
//!
//! | Folder | Its job | It uses |
//! |---|---|---|
//! | `ir` | the intermediate representation, its text form and its validator | |
//! | `analysis` | facts about a module, as values | `ir` |
//! | `front` | specialises the tree into a module | `ir`, and the input types of `analysis` |
//! | `passes` | rewrite a module | `ir`, `analysis` |
//! | `back` | each back end's own passes, and its writer | `ir`, `analysis`, `passes` |
//!
//! [`compile`] runs the stages in `pipeline.rs`, and [`Program::shader`] then runs the WGSL back end for one variant.

mod analysis;
mod back;
mod error;
mod front;
mod ir;
mod passes;
mod pipeline;
mod program;

use std::sync::OnceLock;
use std::thread;

use amp_syntax::{Function, Kernel, Location, Reflector};

pub use analysis::proof::Prover;
pub use analysis::races::{Access, ElementReader, Race, Site};
pub use back::wgsl::{FaultRecord, Floats, LaunchHeader, Rounded, Shader, Variant};
pub use error::{Code, CompileError};
pub use front::describe::Subject;
pub use ir::{Buffer, Check, Message, Module, Print, Source, Word};
pub use passes::Coarsening;
pub use program::Program;

/// The compiler recurses as deep as calls and expressions nest, and a long body's facts need a large frame.
const STACK_BYTES: usize = 128 << 20;

/// Compiles one instance of a kernel. If it `keeps_stages`, each of its shaders has [`Shader::stages`].
pub fn compile(kernel: Kernel, keeps_stages: bool) -> Result<Program, CompileError> {
    on_own_stack(kernel.function, |function| pipeline::compile(&kernel, function, passes::Stages::new(keeps_stages)))?
}

/// Shows an `amp!` closure, and the closures in it, as the structs that they stand for.
pub fn describe(subject: Subject) -> String {
    on_own_stack(subject.function, |function| front::describe::describe(&subject, function))
        .flatten()
        .unwrap_or_else(|error| error.to_string())
}

fn on_own_stack<T: Send>(reflect: Reflector, work: impl FnOnce(Function) -> T + Send) -> Result<T, CompileError> {
    let known = OnceLock::new();
    let run = || {
        let function = reflect();
        if let Function::Written { definition, .. } = function {
            known.get_or_init(|| definition.location);
        }
        work(function)
    };
    let location = || known.get().copied().unwrap_or(Location { file: "(a kernel)", line: 0, in_library: false });
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("amp compiler".into()).stack_size(STACK_BYTES);
        let thread = builder
            .spawn_scoped(scope, run)
            .map_err(|cause| CompileError::new(location(), format!("can't start the compiler: {cause}")))?;
        thread.join().map_err(|_| CompileError::bug(location(), "the compiler panicked"))
    })
}
