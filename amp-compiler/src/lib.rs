//! Compiles a kernel's syntax tree and facts to WGSL.
//!
//! [`compile`] specialises the tree into a structured IR of scalars, simplifies it, and derives
//! the conditions under which its checks can't fail. [`Program::shader`] then writes one variant.

mod analysis;
mod back;
mod error;
mod floats;
mod front;
mod ir;
mod message;
mod passes;
mod program;

use std::sync::OnceLock;
use std::thread;

use amp_syntax::{Function, Kernel, Location, Reflector};

pub use analysis::proof::Prover;
pub use analysis::races::{Access, ElementReader, Race, Site};
use analysis::{proof, tiles};
use back::wgsl;
pub use error::CompileError;
pub use floats::{Floats, Rounded};
pub use front::describe::Subject;
pub use message::Message;
pub use passes::BUNDLE;
pub use program::{Buffer, Check, FaultRecord, LaunchHeader, Print, Program, Shader, Source, Variant, Word};

/// The compiler recurses as deep as calls and expressions nest, and a long body's facts need a large frame.
const STACK_BYTES: usize = 128 << 20;

/// Compiles one instance of a kernel.
pub fn compile(kernel: Kernel) -> Result<Program, CompileError> {
    on_own_stack(kernel.function, |function| phases(&kernel, function, Vec::new()))?
}

/// Shows an `amp!` closure, and the closures in it, as the structs that they stand for.
pub fn describe(subject: Subject) -> String {
    on_own_stack(subject.function, |function| front::describe::describe(&subject, function))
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

fn phases(kernel: &Kernel, function: Function, in_bytes: Vec<usize>) -> Result<Program, CompileError> {
    let mut program = front::kernel(kernel, function, in_bytes)?;
    // Before the passes, which merge what a reference and a later index have in common.
    tiles::check(&mut program)?;
    passes::run(&mut program)?;
    // Only simplified indices show this. The second time, those buffers rewrite no words.
    if let in_bytes @ [_, ..] = &proof::buffers_with_shared_words(&program)[..] {
        return phases(kernel, (kernel.function)(), in_bytes.to_vec());
    }
    tiles::measure(&mut program)?;
    proof::mark_replaced_buffers(&mut program);
    // Before pruning: natively, even an element that is read for nothing is read.
    program.proof = proof::derive(&program);
    passes::prune(&mut program.module);
    proof::mark_steering(&mut program);
    tiles::skip_needless_zeroing(&mut program);
    program.proof.suits_quads = passes::suits_quads(&program);
    wgsl::check_limits(&program)?;
    Ok(program)
}
