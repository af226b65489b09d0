//! Names the hardware and the driver.

use crate::gpu::Gpu;

pub(super) const ON_SOFTWARE: &str = "The adapter runs shaders on the CPU, so no time here is a GPU's.";
pub(super) const CHECK_ONLY: &str =
    "Small sizes or a debug build: the results were checked, but the times mean nothing.";

/// Where a run took place.
pub struct Machine {
    pub(super) adapter: Option<Adapter>,
    pub(super) processor: String,
    pub(super) threads: usize,
    pub(super) cubecl: Option<String>,
    /// The sizes or the build are only fit to check results.
    pub(super) check_only: bool,
}

pub(super) struct Adapter {
    pub name: String,
    pub driver: String,
    pub is_hardware: bool,
}

impl Machine {
    pub(crate) fn new(gpu: Option<&Gpu>, cubecl: Option<String>, small: bool) -> Self {
        let adapter = gpu.map(|gpu| Adapter {
            name: gpu.accelerator.name().into(),
            driver: format!("{} {}", gpu.info.driver, gpu.info.driver_info).trim().into(),
            is_hardware: gpu.is_hardware,
        });
        let processor = processor().unwrap_or_else(|| std::env::consts::ARCH.into());
        let check_only = small || cfg!(debug_assertions);
        Self { adapter, processor, threads: rayon::current_num_threads(), cubecl, check_only }
    }

    pub(super) fn has_hardware_gpu(&self) -> bool {
        self.adapter.as_ref().is_some_and(|adapter| adapter.is_hardware)
    }

    /// A name that stays the same when the driver changes. A software adapter has versions in brackets in its own.
    pub(super) fn title(&self) -> String {
        let Some(Adapter { name, is_hardware, .. }) = &self.adapter else { return self.processor.clone() };
        let name = name.split_once(" (").filter(|_| !is_hardware).map_or(name.as_str(), |(name, _)| name);
        format!("{name}, with {}", self.processor)
    }

    pub(super) fn describe(&self) -> Vec<String> {
        let mut lines = match &self.adapter {
            Some(Adapter { name, driver, .. }) => vec![format!("Adapter: {name}. Driver: {driver}.")],
            None => vec!["No wgpu adapter is in use, so only the CPU accelerator ran.".into()],
        };
        lines.push(format!("Processor: {}, {} threads, {}.", self.processor, self.threads, std::env::consts::OS));
        lines.extend(self.cubecl.iter().map(|version| format!("CubeCL {version}.")));
        if self.adapter.is_some() && !self.has_hardware_gpu() {
            lines.push(ON_SOFTWARE.into());
        }
        if self.check_only {
            lines.push(CHECK_ONLY.into());
        }
        lines
    }
}

/// Only Linux tells.
fn processor() -> Option<String> {
    let info = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    Some(info.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.trim().into())
}
