//! The part of a device that needs no lock, and the ways to call wgpu without letting it panic.

use std::sync::{Arc, Mutex, OnceLock};

use amp_compiler::Floats;
use wgpu::{BufferUsages, ErrorFilter, Features, PollType};

use super::float_controls::Control;
use super::timeline::Timeline;
use crate::core::{Error, Info, Result, panics};
use crate::memory::host;

/// The most that one step of an upload or a read-back moves.
pub(crate) const CHUNK_WORDS: usize = 1 << 20;

pub(crate) const ARRAY_USAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// For a buffer that the host writes and shaders read.
pub(crate) const INPUT_USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

/// The largest block that wgpu may take from the driver to place a small buffer in.
const ALLOCATOR_BLOCK_BYTES: u64 = 256 << 20;

pub(crate) struct Context {
    pub id: u64,
    /// Tells the caches that outlive the device whether it is gone.
    pub alive: Arc<()>,
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub features: Features,
    pub info: Info,
    /// `None` unless it takes SPIR-V with float controls.
    pub float_controls: Option<Vec<Control>>,
    pub driver: OnceLock<Driver>,
    /// Whether it is the application's device, whose errors reach us only through scopes.
    pub adopted: bool,
    pub health: Arc<Health>,
    pub timeline: Timeline,
    /// Idle staging buffers, with the one used last at the end.
    pub idle_staging: Mutex<Vec<wgpu::Buffer>>,
}

/// What shaders may rely on, as the probe has found.
#[derive(Debug, Default)]
pub(crate) struct Driver {
    pub floats: Floats,
    /// The least size of a subgroup, if its lanes are consecutive threads. Otherwise 0.
    pub subgroup: usize,
    /// Whether a thread keeps what it loaded in a loop's last trip, while its neighbours make more.
    ///
    /// SwiftShader runs those trips in all lanes, and loads 0 in the ones that have left. It only preserves values that
    /// differ between the exits, so an extra exit at the top of each trip works around it.
    pub keeps_last_loads: bool,
    /// How deeply it can nest branches and loops, if that is less than WGSL allows.
    pub max_nesting: Option<usize>,
}

/// Whether a device still works. A failed batch is dropped whole, so nothing after it can be trusted.
pub(crate) struct Health {
    pub device: u64,
    pub name: String,
    pub loss: OnceLock<Error>,
}

impl Health {
    /// Marks the device as lost, and returns the first reason that it was given.
    pub fn lose(&self, reason: impl ToString) -> Error {
        self.loss.get_or_init(|| self.lost(reason.to_string())).clone()
    }

    pub fn lost(&self, reason: String) -> Error {
        Error::loss(self.device, format!("the device {} was lost: {reason}", self.name))
    }

    pub fn check(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }
}

impl Context {
    /// Runs `work`, and fails if the device is lost before or after it.
    pub fn guarded<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.health.check()?;
        // wgpu reports some of a device's failures by panicking.
        let outcome = panics::catch(work).map_err(|panic| self.health.lose(panic))?;
        self.health.check()?;
        outcome
    }

    /// Makes a call whose failure drops commands, and so loses the device. On our own devices the handler of uncaptured
    /// errors sees to that.
    pub fn or_lose_device<R>(&self, call: impl FnOnce() -> R) -> Result<R> {
        if !self.adopted {
            return Ok(call());
        }
        self.try_create(|_| call()).map_err(|error| match error {
            CreateError::OutOfMemory => self.health.lose("it ran out of memory"),
            CreateError::Rejected(reason) => self.health.lose(reason),
        })
    }

    pub fn driver(&self) -> &Driver {
        self.driver.get().expect("a device is probed as it opens")
    }

    /// Rounds `words` up to where a binding may start.
    pub fn aligned(&self, words: usize) -> usize {
        words.next_multiple_of((self.limits.min_storage_buffer_offset_alignment as usize).div_ceil(4))
    }

    pub fn max_binding_bytes(&self) -> u64 {
        max_binding_bytes(&self.limits)
    }

    /// Creates a resource. A failure here drops no commands, so the device survives it.
    pub fn try_create<R>(&self, create: impl FnOnce(&wgpu::Device) -> R) -> Result<R, CreateError> {
        let outcome = panics::catch(|| {
            let memory = self.raw.push_error_scope(ErrorFilter::OutOfMemory);
            let validation = self.raw.push_error_scope(ErrorFilter::Validation);
            let internal = self.raw.push_error_scope(ErrorFilter::Internal);
            let created = create(&self.raw);
            match [internal, validation, memory].map(|scope| pollster::block_on(scope.pop())) {
                [_, _, Some(_)] => Err(CreateError::OutOfMemory),
                [Some(error), _, _] | [_, Some(error), _] => Err(CreateError::Rejected(error.to_string())),
                [None, None, None] => Ok(created),
            }
        });
        outcome.unwrap_or_else(|panic| Err(CreateError::Rejected(format!("wgpu {panic}"))))
    }

    pub fn create_buffer(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        // Short of address space, lavapipe reports nothing and crashes when the buffer is first used.
        if self.info.is_software && !host::has_address_space(size + ALLOCATOR_BLOCK_BYTES) {
            return Err(self.out_of_memory(size));
        }
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        // Dropping a buffer scans all that were made through the same handle, so each gets a handle of its own.
        let handle = |device: &wgpu::Device| device.as_core().map_or_else(|| device.clone(), wgpu::Device::from_core);
        let created = self.try_create(|device| handle(device).create_buffer(&descriptor));
        self.health.check()?;
        created.map_err(|error| self.refused(error, size))
    }

    /// The error for a resource of about `bytes` bytes that does not belong to a kernel.
    pub fn refused(&self, error: CreateError, bytes: u64) -> Error {
        match error {
            CreateError::OutOfMemory => self.out_of_memory(bytes),
            CreateError::Rejected(reason) => Error::bug(None, reason),
        }
    }

    pub fn out_of_memory(&self, bytes: u64) -> Error {
        Error::out_of_memory(&self.health.name, bytes)
    }

    /// Blocks until `batch`, which has been submitted, has finished.
    pub fn wait_for(&self, batch: u64) -> Result<()> {
        self.health.check()?;
        if let Some(submission) = self.timeline.submission_of(batch) {
            self.poll(PollType::Wait { submission_index: Some(submission), timeout: None })?;
            self.timeline.finish(batch);
        }
        Ok(())
    }

    /// Lets wgpu finish mappings, free memory and report a loss.
    pub fn poll(&self, poll: PollType) -> Result<()> {
        self.guarded(|| self.raw.poll(poll).map(drop).map_err(|error| self.health.lose(error)))
    }

    /// Whether a wait for `batch` would return at once.
    pub fn is_done(&self, batch: u64) -> bool {
        self.timeline.finished() >= batch || self.health.check().is_err()
    }
}

/// Why wgpu did not create a resource.
pub(crate) enum CreateError {
    OutOfMemory,
    Rejected(String),
}

/// The largest buffer that a shader can use.
pub(crate) fn max_binding_bytes(limits: &wgpu::Limits) -> u64 {
    // Shaders count words, and some backends bytes, in 32 bits.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into())
}

/// The most storage buffers that a shader can bind.
pub(crate) fn max_bindings(limits: &wgpu::Limits) -> u32 {
    limits.max_storage_buffers_per_shader_stage.min(limits.max_buffers_and_acceleration_structures_per_shader_stage)
}

/// The size of `words` words.
pub(crate) fn bytes(words: usize) -> u64 {
    4 * words as u64
}
