//! The wgpu accelerator: finding adapters, opening a device, and surviving its failures.

mod array;
mod batch;
mod dispatch;
mod exit;
mod pipeline;
mod print;
mod probe;
mod readback;
mod shape;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) use array::DeviceArray;
pub(crate) use pipeline::{Pipelines, fits_immediates};
pub(crate) use shape::{Shape, wants_quads};
use wgpu::{Backend, Backends, BufferUsages, DeviceType, ErrorFilter, Features};

use crate::error::Kind;
use crate::ledger::Ledger;
use crate::{Error, Result, host, lock, panics};

/// The most that one step of an upload or a read-back moves.
const CHUNK_WORDS: usize = 1 << 20;

/// The largest block that wgpu may take from the driver to place a small buffer in.
const ALLOCATOR_BLOCK_BYTES: u64 = 256 << 20;

const OPTIONAL_FEATURES: Features = Features::IMMEDIATES.union(Features::SHADER_INT64).union(Features::SHADER_F64);

/// What a device is opened with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Capabilities {
    /// The adapter's real limits, and each feature that we can use.
    All,
    /// wgpu's default limits, and no optional features.
    Default,
}

/// The adapters that can compute, best first.
pub(crate) fn adapters() -> Vec<wgpu::Adapter> {
    let backends = Backends::VULKAN | Backends::METAL | Backends::DX12;
    let listed = panics::catch(|| {
        // By default a debug build would load validation layers and stop DX12 optimising shaders.
        let flags = wgpu::InstanceFlags::empty().with_env();
        let descriptor =
            wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends))
    });
    let mut adapters = listed.unwrap_or_default();
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu => 2,
        DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    });
    adapters
}

/// Includes the API, since Windows offers one card through two.
pub(crate) fn name(adapter: &wgpu::Adapter, capabilities: Capabilities) -> String {
    let info = adapter.get_info();
    let api = match info.backend {
        Backend::Vulkan => "Vulkan",
        Backend::Metal => "Metal",
        Backend::Dx12 => "DX12",
        other => other.to_str(),
    };
    let limits = if capabilities == Capabilities::Default { ", default limits" } else { "" };
    format!("{} ({api}{limits})", info.name)
}

pub(crate) fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == DeviceType::Cpu
}

/// An open wgpu device and its queue.
pub(crate) struct Device {
    context: Context,
    state: Mutex<State>,
}

/// The part of a device that needs no lock.
struct Context {
    id: u64,
    raw: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    features: Features,
    software: bool,
    health: Arc<Health>,
}

/// The part of a device that one thread uses at a time.
struct State {
    batch: batch::Batch,
    bindings: dispatch::Bindings,
    readback: readback::Readback,
    ledger: Ledger,
    /// The size of arrays that were dropped while work that uses them was unfinished.
    dropped_bytes: u64,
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
            .get_or_init(|| Kind::Lost { accelerator: self.name.clone(), reason: reason.to_string() }.into())
            .clone()
    }

    fn check(&self) -> Result<()> {
        self.loss.get().map_or(Ok(()), |loss| Err(loss.clone()))
    }
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter, name: &str, capabilities: Capabilities) -> Result<Self> {
        let context = Context::open(adapter, name, capabilities)?;
        let state = State {
            batch: batch::Batch::new(&context)?,
            bindings: dispatch::Bindings::default(),
            readback: readback::Readback::new(&context)?,
            ledger: Ledger::for_device(),
            dropped_bytes: 0,
        };
        let device = Self { context, state: Mutex::new(state) };
        if device.context.software && !device.with_state(probe::finishes_long_loops)? {
            let info = adapter.get_info();
            let driver = format!("{} {}", info.driver, info.driver_info);
            return Err(Kind::CutsLoops { accelerator: name.to_owned(), driver }.into());
        }
        Ok(device)
    }

    pub fn wait(&self) -> Result<()> {
        self.with_state(|context, state| {
            state.settle(context)?;
            state.ledger.report_untold()
        })
    }

    pub fn destroy(&self) {
        _ = self.with_state(|context, _| {
            context.raw.destroy();
            Ok(())
        });
    }

    /// Runs `work` under the device's lock. Its result counts only if the device works before and after.
    fn with_state<R>(&self, work: impl FnOnce(&Context, &mut State) -> Result<R>) -> Result<R> {
        let (context, mut state) = (&self.context, lock(&self.state));
        context.health.check()?;
        // wgpu's `poll` reports a device's failure by panicking.
        let outcome = panics::catch(|| work(context, &mut state)).map_err(|panic| context.health.lose(panic))?;
        context.health.check()?;
        outcome
    }
}

impl Context {
    fn open(adapter: &wgpu::Adapter, name: &str, capabilities: Capabilities) -> Result<Self> {
        let (required_features, required_limits) = match capabilities {
            Capabilities::All => (adapter.features() & OPTIONAL_FEATURES, adapter.limits()),
            Capabilities::Default => (Features::empty(), wgpu::Limits::default()),
        };
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let cannot_open = |reason: String| Kind::CannotOpen { accelerator: name.to_owned(), reason };
        let (raw, queue) = panics::catch(|| pollster::block_on(adapter.request_device(&descriptor)))
            .map_err(|panic| cannot_open(format!("wgpu {panic}")))?
            .map_err(|error| cannot_open(error.to_string()))?;

        let health = Arc::new(Health { name: name.to_owned(), loss: OnceLock::new() });
        let (on_error, on_loss) = (health.clone(), health.clone());
        raw.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.lose(error)));
        raw.set_device_lost_callback(move |reason, message| _ = on_loss.lose(format!("{reason:?} {message}").trim()));

        let mut limits = raw.limits();
        if !required_features.contains(Features::IMMEDIATES) {
            limits.max_immediate_size = 0;
        }
        Ok(Self {
            id: unique_id(),
            raw,
            queue,
            limits,
            features: required_features,
            software: is_software(adapter),
            health,
        })
    }

    /// The largest buffer that a shader can use.
    fn max_binding_bytes(&self) -> u64 {
        // Shaders count words, and some backends bytes, in 32 bits.
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size).min(u32::MAX.into())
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
        let created = self.attempt(|device| device.create_buffer(&descriptor));
        self.health.check()?;
        created.map_err(|refusal| match refusal {
            Refusal::OutOfMemory => self.out_of_memory(size),
            Refusal::Rejected(reason) => Kind::Bug { kernel: None, reason }.into(),
        })
    }

    fn out_of_memory(&self, bytes: u64) -> Error {
        Kind::OutOfMemory { accelerator: self.health.name.clone(), bytes }.into()
    }
}

/// Why wgpu did not create a resource.
enum Refusal {
    OutOfMemory,
    Rejected(String),
}

fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// The size of `words` words.
fn bytes(words: usize) -> u64 {
    4 * words as u64
}
