//! Compiles a kernel's syntax tree and facts to an IR, and that to WGSL or to machine code.
//!
//! | Folder | Its job | It uses |
//! |---|---|---|
//! | `ir` | the intermediate representation, its text form and its validator | |
//! | `analysis` | facts about a module, as values | `ir` |
//! | `front` | specialises the tree into a module | `ir`, and the input types of `analysis` |
//! | `passes` | rewrite a module | `ir`, `analysis` |
//! | `back` | each back end's own passes, and its writer | `ir`, `analysis`, `passes` |
//! | `races` | proves a kernel free of data races, or makes one that looks for them | all of those but `front` |
//!
//! [`compile`] runs the stages in `pipeline.rs`, and [`Program::shader`] then runs the WGSL back end for one variant.
//! `Program::machine_code` does the same for the CPU back end, with the feature `jit`.

mod analysis;
mod back;
mod error;
mod front;
mod ir;
mod own_stack;
mod passes;
mod pipeline;
mod program;
mod races;

use std::sync::OnceLock;

use amp_syntax::{Function, Kernel, Location, Reflector};

pub use analysis::proof::Prover;
#[cfg(has_jit)]
pub use back::cpu::{CodeVariant, MachineCode, Style, has_code_generator};
pub use back::host::{Inputs, Printer, Stop};
pub use back::interpreter::Interpreter;
pub use back::wgsl::{FaultRecord, Floats, LaunchHeader, Rounded, Shader, Variant};
pub use error::{Code, CompileError};
pub use front::describe::Subject;
pub use ir::{Buffer, Check, Message, Module, Print, ShadowWord, Source, Target, Unpacked, Word};
pub use passes::Coarsening;
pub use program::Program;
pub use races::{Contested, Method, Race, Races, Request, Shadowing, show_index};

/// Compiles one instance of a kernel. If it `keeps_stages`, each of its shaders has [`Shader::stages`].
pub fn compile(kernel: Kernel, target: Target, keeps_stages: bool) -> Result<Program, CompileError> {
    let stages = passes::Stages::new(keeps_stages);
    with_function(kernel.function, |function| pipeline::compile(&kernel, function, target, stages))?
}

/// Shows an `amp!` closure, and the closures in it, as the structs that they stand for.
pub fn describe(subject: Subject) -> String {
    with_function(subject.function, |function| front::describe::describe(&subject, function))
        .flatten()
        .unwrap_or_else(|error| error.to_string())
}

fn with_function<T: Send>(reflect: Reflector, work: impl FnOnce(Function) -> T + Send) -> Result<T, CompileError> {
    let known = OnceLock::new();
    let run = || {
        let function = reflect();
        if let Function::Written { definition, .. } = function {
            known.get_or_init(|| definition.location);
        }
        work(function)
    };
    let location = || known.get().copied().unwrap_or(Location { file: "(a kernel)", line: 0, in_library: false });
    own_stack::run(run, location)
}
