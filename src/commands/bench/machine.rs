//! What a benchmark ran on.

use std::fmt;

use serde::Serialize;
use sysinfo::{CpuRefreshKind, System};

use super::screen::Screen;
use crate::platform::host::usable_cores;
use crate::sim::SimdLevel;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Machine {
    pub cpu: String,
    /// The cores that this process may use.
    pub cores: usize,
    /// The mean number of those cores that other programs kept busy meanwhile, if the runs were long enough to tell.
    pub cores_taken: Option<f64>,
    pub memory_bytes: u64,
    pub os: String,
    pub simd: &'static str,
    pub adapter: Option<String>,
    pub software_adapter: bool,
    pub vsync: bool,
    pub debug_build: bool,
    pub sparkbox: &'static str,
}

impl Machine {
    pub fn describe(simd: SimdLevel, screen: Option<&dyn Screen>) -> Self {
        let mut machine = Self {
            cpu: "unknown processor".into(),
            cores: usable_cores(),
            os: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            simd: simd.name(),
            adapter: screen.map(|screen| screen.gpu().to_string()),
            software_adapter: screen.is_some_and(|screen| screen.gpu().is_software()),
            vsync: screen.is_some_and(Screen::has_vsync),
            debug_build: cfg!(debug_assertions),
            sparkbox: env!("CARGO_PKG_VERSION"),
            ..Self::default()
        };
        if let Ok(mut system) = System::new() {
            system.refresh_cpu_list(CpuRefreshKind::nothing());
            system.refresh_memory();
            machine.memory_bytes = system.total_memory();
            if let Some(cpu) = system.cpus().first() {
                machine.cpu = cpu.brand().trim().into();
            }
        }
        machine
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gibibytes = self.memory_bytes as f64 / f64::from(1 << 30);
        write!(f, "{}, {} cores, {}, {gibibytes:.0} GiB, {}", self.cpu, self.cores, self.simd, self.os)?;
        if let Some(adapter) = &self.adapter {
            write!(f, "; {adapter}")?;
        }
        Ok(())
    }
}
