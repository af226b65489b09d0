//! The front end: turns a kernel's syntax tree, and rustc's facts about it, into IR.
//!
//! It *specialises* the kernel, by running it as an interpreter would but on symbols. What is known at compile time
//! is worked out on the spot: the fields of a struct, which closure a value holds, which memory a reference names.
//! What is known only at run time becomes IR. So calls are inlined, and only scalars and control flow are left:
//!
//! ```text
//! Rust                        What the evaluator holds                  IR that it emits
//! let p = (k, &a[i]);         p = Record(k, Reference(element at))      check i < a.len;  at = element a, i
//! let f = |x| x * p.0;        f = Closure(Reference(k))
//! b[i] = f(*p.1);             x = Value(x)                              x = load a, at;  y = x * k
//!                                                                       check i < b.len;  store b, (element b, i), y
//! ```
//!
//! Types flow forward from captures, literals and constants. Each module uses only those above it here:
//!
//! | Module | Its job |
//! |---|---|
//! | `builder` | emits IR, with Rust's checks and errors at the user's line |
//! | `function`, `inputs` | the facts of each function; what the host sends with a launch |
//! | `values` | symbolic values and places: loads, stores, moves, references, enums, arrays |
//! | `scopes`, `frame` | the state of one call: its locals, and what it must drop |
//! | `captures` | finds what a closure captures, and emits nothing |
//! | `tile` | the thread's index, tile memory and barriers |
//! | `implicit` | the calls that rustc inserts: `deref`, `drop` and `clone` |
//! | `numbers` | operators and casts on numbers of any width, for which `u128` calls the library |
//! | `lanes` | the same on each lane of a vector |
//! | `patterns` | tests a place against a pattern, and finds its names |
//! | `calls` | the call stack, intrinsics, messages, and the functions that are not inlined |
//! | `eval` | walks the tree |
//! | `describe` | shows a closure as the struct that it stands for |

mod builder;
mod calls;
mod captures;
pub(crate) mod describe;
mod eval;
mod frame;
mod function;
mod implicit;
mod inputs;
mod lanes;
mod numbers;
mod patterns;
mod scopes;
mod tile;
mod values;

use amp_syntax::{Definition, Function, Kernel};

use self::builder::Stop;
use self::eval::Evaluator;
use self::function::Instance;
use crate::analysis::tiles::Loans;
use crate::error::CompileError;
use crate::ir::{Module, Target};

/// The kernel's IR, and what the borrow check needs to know of its references.
pub(crate) fn kernel(kernel: &Kernel, function: Function, target: Target) -> Result<(Module, Loans), CompileError> {
    let instance = Instance::of_kernel(function)?;
    let &Kernel { rank, tile, fast_math, .. } = kernel;
    let &Definition { location, is_debug, .. } = instance.definition;
    let module = Module { location, is_debug_code: is_debug, target, rank, tile, fast_math, ..Module::default() };
    let mut evaluator = Evaluator::new(instance, module);
    match evaluator.capture(kernel.captures).and_then(|()| evaluator.run()) {
        Ok(()) | Err(Stop::Diverged) => Ok(evaluator.finish()),
        Err(Stop::Error(error)) => Err(error),
    }
}
