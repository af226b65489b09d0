//! Drives the program in `benches/cubecl`, whose `main.rs` describes what the two say to each other.
//!
//! It is another process, so that nothing in this workspace builds CubeCL. It gets our data, and times itself.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use crate::Result;
use crate::contender::{Contender, Variant};
use crate::gpu::Gpu;
use crate::workload::Problem;

/// The running program. It holds one problem at a time.
pub struct CubeCl {
    pub version: String,
    pipes: Rc<RefCell<Pipes>>,
}

impl CubeCl {
    /// Starts `program`, and makes sure that it has opened the same adapter as `gpu`.
    pub fn start(program: &Path, gpu: &Gpu) -> Result<Self> {
        let mut child = Command::new(program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("can't start {}: {error}", program.display()))?;
        let (requests, replies) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let mut pipes = Pipes { child, requests, replies: BufReader::new(replies) };
        let (version, theirs) = (pipes.reply()?, pipes.reply()?);
        let ours = format!("{} ({})", gpu.info.name, gpu.info.backend);
        if theirs != ours {
            let advice = "choose with AMP_ACCELERATOR or CUBECL_WGPU_DEFAULT_DEVICE";
            return Err(format!("CubeCL opened {theirs}, but amp opened {ours}: {advice}").into());
        }
        Ok(Self { version, pipes: Rc::new(RefCell::new(pipes)) })
    }

    /// Replaces the program's problem, and gives its ways to solve this one.
    pub fn load(&self, name: &str, problem: &Problem) -> Result<Vec<Variant>> {
        let pipes = &mut *self.pipes.borrow_mut();
        let buffers = || [&problem.params].into_iter().chain(&problem.inputs).chain([&problem.output]);
        let lengths: Vec<_> = buffers().map(|words| words.len().to_string()).collect();
        writeln!(pipes.requests, "load {name} {} {}", problem.size, lengths.join(" "))?;
        buffers().try_for_each(|words| pipes.requests.write_all(bytemuck::cast_slice(words)))?;
        let variant = |(index, label): (usize, &str)| -> Variant {
            (label.to_owned(), Box::new(Remote { pipes: self.pipes.clone(), index, words: problem.output.len() }))
        };
        Ok(pipes.reply()?.split('\t').enumerate().map(variant).collect())
    }
}

struct Pipes {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Pipes {
    fn reply(&mut self) -> Result<String> {
        let mut line = String::new();
        if self.replies.read_line(&mut line)? == 0 {
            return Err("the CubeCL program has stopped".into());
        }
        Ok(line.trim_end().to_owned())
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

struct Remote {
    pipes: Rc<RefCell<Pipes>>,
    index: usize,
    words: usize,
}

impl Contender for Remote {
    fn run(&mut self, times: usize) -> Result<Duration> {
        let mut pipes = self.pipes.borrow_mut();
        writeln!(pipes.requests, "run {} {times}", self.index)?;
        Ok(Duration::from_nanos(pipes.reply()?.parse()?))
    }

    fn output(&self) -> Result<Vec<u32>> {
        let mut pipes = self.pipes.borrow_mut();
        writeln!(pipes.requests, "read {}", self.index)?;
        let mut words = vec![0; self.words];
        pipes.replies.read_exact(bytemuck::cast_slice_mut(&mut words))?;
        Ok(words)
    }
}
