//! The entry point that runs four threads in each invocation.

use std::fmt::Write;

use super::interface::{Interface, guarded};
use super::memory::Words;
use super::scalar_name;
use crate::ir::Module;

/// Declares the copy of each buffer's element that the kernel works on.
pub(super) fn declarations(module: &Module, interface: &Interface) -> String {
    let mut text = String::from("// The running thread's own elements.\n");
    for (Words { name, word, .. }, buffer) in interface.buffers.iter().zip(&module.buffers) {
        let _ = writeln!(text, "var<private> {name}_own: array<{}, {}>;", scalar_name(*word), buffer.element.words());
    }
    text
}

/// Four elements of `n` words are `n` vectors, in which word `w` of element `k` is number `k * n + w`.
pub(super) fn body(module: &Module, interface: &Interface, whole: bool) -> String {
    let buffers = || interface.buffers.iter().zip(&module.buffers);
    let place = |name: &str, words: usize, vector: usize| match words {
        1 => format!("{name}[quad]"),
        _ => format!("{name}[quad * {words}u + {vector}u]"),
    };
    let overwritten = &interface.overwritten;
    let mut lines = Vec::new();
    for (Words { name, word, .. }, buffer) in buffers() {
        let words = buffer.element.words();
        lines.extend((0..words).map(|vector| match overwritten.contains(&buffer.offset) {
            true => format!("var {name}_v{vector}: vec4<{}>;", scalar_name(*word)),
            false => format!("var {name}_v{vector} = {};", place(name, words, vector)),
        }));
    }
    for thread in 0..4 {
        let mut put_back = Vec::new();
        for (Words { name, .. }, buffer) in buffers() {
            let words = buffer.element.words();
            for (word, number) in (thread * words..).take(words).enumerate() {
                let (own, part) = (format!("{name}_own[{word}]"), format!("{name}_v{}[{}]", number / 4, number % 4));
                lines.extend((!overwritten.contains(&buffer.offset)).then(|| format!("{own} = {part};")));
                put_back.extend(buffer.written.then(|| format!("{part} = {own};")));
            }
        }
        // A thread past the end works on padding, under the last index, for which the proofs hold.
        let index = match module.rank {
            1 => format!("min(4u * quad + {thread}u, launch.domain_x - 1u)"),
            rank => vec!["0u"; rank].join(", "),
        };
        lines.push(format!("kernel({index});"));
        lines.append(&mut put_back);
    }
    for (Words { name, .. }, buffer) in buffers().filter(|(_, buffer)| buffer.written) {
        let words = buffer.element.words();
        lines.extend((0..words).map(|vector| format!("{} = {name}_v{vector};", place(name, words, vector))));
    }
    format!("    let quad = launch.origin_x + id.x;\n{}", guarded(whole, "4u * quad < launch.domain_x", &lines))
}
