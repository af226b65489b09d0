//! Finds adapters, and opens a device on one or adopts the application's.

use std::sync::{Arc, Mutex, OnceLock};

use amp_compiler::Print;
use wgpu::{AdapterInfo, Backend, Backends, DeviceType, Features, Limits};

use super::batch::Batch;
use super::context::{ARRAY_USAGE, Context, Health, bytes, max_binding_bytes, max_bindings};
use super::device::{Device, State};
use super::timeline::Timeline;
use super::{precise, probe};
use crate::core::{Error, ErrorKind, Info, Ledger, RECORD_WORDS, Result, exit, panics, unique_id};

const OPTIONAL_FEATURES: Features = Features::IMMEDIATES
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_F64)
    .union(Features::SUBGROUP)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::PASSTHROUGH_SHADERS)
    .union(Features::SHADER_FLOAT32_ATOMIC);

/// The fault buffer and the launch data.
const OWN_BINDINGS: u32 = 2;

/// What a device is opened with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Capabilities {
    /// The adapter's real limits, and each feature that we can use.
    All,
    /// wgpu's default limits, and no optional features.
    Default,
}

impl Capabilities {
    pub fn on(self, adapter: &wgpu::Adapter) -> (Features, Limits) {
        match self {
            Self::All => (adapter.features() & OPTIONAL_FEATURES, adapter.limits()),
            Self::Default => (Features::empty(), Limits::default()),
        }
    }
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

/// Includes the API, since Windows offers one card through two, and then `remark`.
pub(crate) fn name(adapter: &AdapterInfo, remark: &str) -> String {
    let api = match adapter.backend {
        Backend::Vulkan => "Vulkan",
        Backend::Metal => "Metal",
        Backend::Dx12 => "DX12",
        other => other.to_str(),
    };
    format!("{} ({api}{remark})", adapter.name)
}

/// Describes a device that has these features and limits.
pub(crate) fn info(adapter: &AdapterInfo, features: Features, limits: &Limits) -> Info {
    let longest_side = limits.max_compute_workgroup_size_x.min(limits.max_compute_workgroup_size_y);
    Info {
        is_cpu: false,
        is_software: adapter.device_type == DeviceType::Cpu,
        driver: format!("{} {}", adapter.driver, adapter.driver_info).trim().to_owned(),
        max_tile_threads: limits.max_compute_invocations_per_workgroup.min(longest_side) as usize,
        max_tile_bytes: limits.max_compute_workgroup_storage_size as usize,
        max_array_bytes: max_binding_bytes(limits) as usize & !3,
        max_arrays: max_bindings(limits).saturating_sub(OWN_BINDINGS) as usize,
        subgroup_size: features.contains(Features::SUBGROUP).then_some(adapter.subgroup_min_size as usize),
        has_f64: features.contains(Features::SHADER_F64 | Features::SHADER_INT64),
    }
}

impl Device {
    pub fn open(adapter: &wgpu::Adapter, name: &str, capabilities: Capabilities) -> Result<Arc<Self>> {
        let (required_features, required_limits) = capabilities.on(adapter);
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };

        let (raw, queue) = panics::catch(|| pollster::block_on(adapter.request_device(&descriptor)))
            .map_err(|panic| cannot_open(name, format!("wgpu {panic}")))?
            .map_err(|error| cannot_open(name, error.to_string()))?;

        let context = Context::new(raw, queue, name, false);
        let on_error = context.health.clone();
        let on_loss = context.health.clone();
        context.raw.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.lose(error)));
        context.raw.set_device_lost_callback(move |why, message| _ = on_loss.lose(format!("{why:?} {message}").trim()));
        Self::prepare(context)
    }

    /// Leaves the device's handlers of errors and of loss as they are.
    pub fn adopt(raw: wgpu::Device, queue: wgpu::Queue, name: &str) -> Result<Arc<Self>> {
        let refuse = |reason: String| Err(cannot_open(name, reason));
        if !panics::catch(|| raw.queue() == queue).unwrap_or(false) {
            return refuse("the queue belongs to another device".into());
        }
        let has = raw.limits();
        let needs = Limits::downlevel_defaults();
        macro_rules! require {
            ($($limit:ident),*) => {$(
                if has.$limit < needs.$limit {
                    return refuse(format!(
                        "its `{}` is {} but kernels need {}; request that when you open it",
                        stringify!($limit), has.$limit, needs.$limit
                    ));
                }
            )*};
        }
        require!(max_storage_buffers_per_shader_stage, max_dynamic_storage_buffers_per_pipeline_layout);
        require!(max_compute_invocations_per_workgroup, max_compute_workgroups_per_dimension);
        require!(max_compute_workgroup_size_x, max_compute_workgroup_size_y, max_compute_workgroup_size_z);
        require!(max_storage_buffer_binding_size, max_buffer_size);
        Self::prepare(Context::new(raw, queue, name, true))
    }

    fn prepare(context: Context) -> Result<Arc<Self>> {
        let state = State {
            batch: Batch::new(&context)?,
            bindings: Default::default(),
            faults: context.create_buffer(bytes(Print::BUFFER_WORDS + RECORD_WORDS), ARRAY_USAGE)?,
            ledger: Ledger::for_device(),
            strided_copy: None,
            scratch_pool: Default::default(),
            indirect: None,
            shared: Default::default(),
            dropped_bytes: 0,
            is_closed: false,
        };
        let device = Arc::new(Self { context, state: Mutex::new(state), printing: Mutex::default() });
        let driver = probe::examine(&device)?;
        device.context.driver.get_or_init(|| driver);
        exit::close_at_exit(Arc::<Self>::downgrade(&device));
        Ok(device)
    }
}

fn cannot_open(name: &str, reason: String) -> Error {
    Error::new(ErrorKind::Unavailable, format!("cannot open {name}: {reason}"))
}

impl Context {
    fn new(raw: wgpu::Device, queue: wgpu::Queue, name: &str, adopted: bool) -> Self {
        let features = raw.features();
        let mut limits = raw.limits();
        if !features.contains(Features::IMMEDIATES) {
            limits.max_immediate_size = 0;
        }
        let info = info(&raw.adapter_info(), features, &limits);
        let id = unique_id();
        Self {
            id,
            alive: Arc::new(()),
            float_controls: precise::controls_for(&raw),
            driver: OnceLock::new(),
            raw,
            queue,
            limits,
            features,
            info,
            adopted,
            health: Arc::new(Health { device: id, name: name.to_owned(), loss: OnceLock::new() }),
            timeline: Timeline::new(),
            idle_staging: Default::default(),
        }
    }
}
