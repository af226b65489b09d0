//! The wgpu accelerator: a device that many threads share, and that survives its own failures.

pub(crate) mod batch;
pub(crate) mod bindings;
pub(crate) mod close;
pub(crate) mod cost;
pub(crate) mod float_controls;
pub(crate) mod launch;
pub(crate) mod memory;
pub(crate) mod open;
pub(crate) mod pass_counter;
pub(crate) mod precise;
pub(crate) mod probe;
pub(crate) mod readback;
pub(crate) mod scratch_pool;
pub(crate) mod shader;
pub(crate) mod staging;
pub(crate) mod timeline;
pub(crate) mod timer;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use wgpu::{BufferUsages, ErrorFilter, Features};

use self::launch::indirect;
use self::memory::strided_copy;
use crate::core::error::{Cause, Error, Result};
use crate::core::info::Info;
use crate::core::ledger::{ArrayId, Ledger};
use crate::core::sync::lock;
use crate::core::{exit, panics};
use crate::memory::host;

/// The most that one step of an upload or a read-back moves.
const CHUNK_WORDS: usize = 1 << 20;

const ARRAY_USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// The largest block that wgpu may take from the driver to place a small buffer in.
const ALLOCATOR_BLOCK_BYTES: u64 = 256 << 20;

/// Dropped arrays may hold this much memory for unfinished work before an allocation waits for it.
const MAX_DROPPED_BYTES: u64 = 256 << 20;

/// An open wgpu device and its queue.
pub(crate) struct Device {
    context: Context,
    state: Mutex<State>,
    /// Held from a launch that prints until its output has been read, since all share one buffer.
    printing: Mutex<()>,
}

/// The part of a device that needs no lock.
struct Context {
    id: u64,
    /// Tells the caches that outlive the device whether it is gone.
    alive: Arc<()>,
    raw: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    features: Features,
    software: bool,
    info: Info,
    /// `None` unless it takes precise shaders.
    float_controls: Option<Vec<float_controls::Control>>,
    driver: OnceLock<probe::Driver>,
    /// Whether it is the application's device, whose errors reach us only through scopes.
    adopted: bool,
    health: Arc<Health>,
    timeline: timeline::Timeline,
    staging: staging::Pool,
}

/// The part of a device that one thread uses at a time. No thread waits for the device while it has this.
struct State {
    batch: batch::Batch,
    bindings: bindings::Bindings,
    faults: wgpu::Buffer,
    ledger: Ledger,
    mover: strided_copy::Mover,
    spares: scratch_pool::Spares,
    /// Built at its first use.
    sizer: Option<indirect::Sizer>,
    /// The buffers that the application has too.
    shared: HashMap<ArrayId, wgpu::Buffer>,
    /// The size of arrays that were dropped while work that uses them was unfinished, since the device was last idle.
    dropped_bytes: u64,
    /// Whether the exit has waited for it, after which the driver may be gone.
    is_closed: bool,
}

/// Whether a device still works. A failed batch is dropped whole, so nothing after it can be trusted.
struct Health {
    name: String,
    loss: OnceLock<Error>,
}

impl Health {
    /// Marks the device as lost, and returns the first reason that it was given.
    fn lose(&self, reason: impl ToString) -> Error {
        self.loss
            .get_or_init(|| Cause::Lost { accelerator: self.name.clone(), reason: reason.to_string() }.into())
            .clone()
    }

    fn check(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }
}

impl Device {
    /// Sends the open batch to the device. Returns the number of the last one sent.
    pub fn flush(&self) -> Result<u64> {
        self.locked(|context, state| state.batch.submit(context))
    }

    /// Submits everything and blocks until it has finished, which frees the memory that it held.
    fn finish(&self) -> Result<()> {
        self.context.wait_for(self.flush()?)?;
        self.locked(|_, _| Ok(()))
    }

    /// A zeroed buffer for an array.
    fn allocate(&self, size: u64) -> Result<wgpu::Buffer> {
        if self.locked(|_, state| Ok(state.dropped_bytes))? >= MAX_DROPPED_BYTES {
            self.finish()?;
            lock(&self.state).dropped_bytes = 0;
        }
        let create = || self.context.create_buffer(size, ARRAY_USAGE);
        create().or_else(|_| self.finish().and_then(|()| create()))
    }

    pub fn wgpu(&self) -> (wgpu::Device, wgpu::Queue) {
        (self.context.raw.clone(), self.context.queue.clone())
    }

    pub fn describe_driver(&self) -> String {
        format!("{:?}, with {:?}", self.context.driver(), self.context.float_controls)
    }

    pub fn destroy(&self) {
        _ = self.locked(|context, _| {
            context.raw.destroy();
            Ok(())
        });
    }

    /// Adds work under the device's lock, and then waits if the host is too far ahead of the device.
    fn with_state<R>(&self, work: impl FnOnce(&Context, &mut State) -> Result<R>) -> Result<R> {
        let (outcome, submitted) = self.locked(|context, state| Ok((work(context, state)?, state.batch.number - 1)))?;
        let overdue = submitted.saturating_sub(timeline::MAX_IN_FLIGHT);
        if overdue > self.context.timeline.finished() {
            self.context.wait_for(overdue)?;
        }
        Ok(outcome)
    }

    /// Runs `work` under the device's lock, and never waits for the device.
    fn locked<R>(&self, work: impl FnOnce(&Context, &mut State) -> Result<R>) -> Result<R> {
        let (context, mut state) = (&self.context, lock(&self.state));
        if exit::bars_this_thread() {
            drop(state);
            exit::stop_this_thread();
        }
        if state.is_closed {
            return Err(Cause::Lost {
                accelerator: context.health.name.clone(),
                reason: "the process is exiting".into(),
            }
            .into());
        }
        context.survive(|| {
            if state.batch.is_idle(context) {
                state.dropped_bytes = 0;
            }
            if let Some(timer) = &mut state.batch.timer {
                timer.collect(context)?;
            }
            work(context, &mut state)
        })
    }
}

impl Context {
    /// Runs `work`. Its result counts only if the device works before and after.
    fn survive<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.health.check()?;
        // wgpu reports some of a device's failures by panicking.
        let outcome = panics::catch(work).map_err(|panic| self.health.lose(panic))?;
        self.health.check()?;
        outcome
    }

    /// Makes a call whose failure drops commands, and so loses the device.
    fn commit<R>(&self, call: impl FnOnce() -> R) -> Result<R> {
        if !self.adopted {
            return Ok(call());
        }
        self.attempt(|_| call()).map_err(|refusal| match refusal {
            Refusal::OutOfMemory => self.health.lose("it ran out of memory"),
            Refusal::Rejected(reason) => self.health.lose(reason),
        })
    }

    fn driver(&self) -> &probe::Driver {
        self.driver.get().expect("a device is probed as it opens")
    }

    /// Rounds `words` up to where a binding may start.
    fn aligned(&self, words: usize) -> usize {
        words.next_multiple_of((self.limits.min_storage_buffer_offset_alignment as usize).div_ceil(4))
    }

    fn max_binding_bytes(&self) -> u64 {
        max_binding_bytes(&self.limits)
    }

    /// Creates a resource. A failure here spoils no batch, so the device survives it.
    fn attempt<R>(&self, create: impl FnOnce(&wgpu::Device) -> R) -> Result<R, Refusal> {
        let outcome = panics::catch(|| {
            let memory = self.raw.push_error_scope(ErrorFilter::OutOfMemory);
            let validation = self.raw.push_error_scope(ErrorFilter::Validation);
            let internal = self.raw.push_error_scope(ErrorFilter::Internal);
            let created = create(&self.raw);
            match [internal, validation, memory].map(|scope| pollster::block_on(scope.pop())) {
                [_, _, Some(_)] => Err(Refusal::OutOfMemory),
                [Some(error), _, _] | [_, Some(error), _] => Err(Refusal::Rejected(error.to_string())),
                [None, None, None] => Ok(created),
            }
        });
        outcome.unwrap_or_else(|panic| Err(Refusal::Rejected(format!("wgpu {panic}"))))
    }

    fn create_buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        // Short of address space, lavapipe reports nothing and crashes when the buffer is first used.
        if self.software && !host::has_address_space(size + ALLOCATOR_BLOCK_BYTES) {
            return Err(self.out_of_memory(size));
        }
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        // Dropping a buffer scans all that were made through the same handle, so each gets a handle of its own.
        let handle = |device: &wgpu::Device| device.as_core().map_or_else(|| device.clone(), wgpu::Device::from_core);
        let created = self.attempt(|device| handle(device).create_buffer(&descriptor));
        self.health.check()?;
        created.map_err(|refusal| self.refused(refusal, size))
    }

    /// The error for a resource of about `bytes` bytes that is no kernel's.
    fn refused(&self, refusal: Refusal, bytes: u64) -> Error {
        match refusal {
            Refusal::OutOfMemory => self.out_of_memory(bytes),
            Refusal::Rejected(reason) => Cause::Bug { kernel: None, reason }.into(),
        }
    }

    fn out_of_memory(&self, bytes: u64) -> Error {
        Cause::OutOfMemory { accelerator: self.health.name.clone(), bytes }.into()
    }
}

/// Why wgpu did not create a resource.
enum Refusal {
    OutOfMemory,
    Rejected(String),
}

/// The largest buffer that a shader can use.
fn max_binding_bytes(limits: &wgpu::Limits) -> u64 {
    // Shaders count words, and some backends bytes, in 32 bits.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
}

fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// The size of `words` words.
fn bytes(words: usize) -> u64 {
    4 * words as u64
}
