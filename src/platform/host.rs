//! What the machine has to spare, and what else runs on it.

use std::num::NonZero;
use std::time::{Duration, Instant};

pub(crate) fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// In bytes, within any container's limit. `None` where the system does not say.
pub(crate) fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let free = system.available_memory().min(limit);
    (free > 0).then_some(free)
}

/// Returns true if the system cannot tell.
pub(crate) fn is_running(process: u32) -> bool {
    let Ok(mut system) = sysinfo::System::new() else { return true };
    let process = sysinfo::Pid::from_u32(process);
    let only_this_process = sysinfo::ProcessesToUpdate::Some(&[process]);
    system.refresh_processes_specifics(only_this_process, true, sysinfo::ProcessRefreshKind::nothing());
    system.process(process).is_some_and(|found| found.status() != sysinfo::ProcessStatus::Zombie)
}

/// Measures how much of the processor other programs take, from its start on.
pub(crate) struct OtherLoad {
    system: sysinfo::System,
    started: Instant,
    own_time: Duration,
}

impl OtherLoad {
    /// The system counts in ticks, so a shorter measurement means nothing.
    const SHORTEST: Duration = Duration::from_secs(1);

    pub fn start() -> Option<Self> {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_cpu_usage();
        Some(Self { own_time: own_cpu_time(&mut system)?, system, started: Instant::now() })
    }

    /// How many of this process's usable cores were kept busy by other programs. Those programs are assumed to fill the
    /// machine's other cores first.
    pub fn cores_taken(mut self) -> Option<f64> {
        let elapsed = self.started.elapsed();
        if elapsed < Self::SHORTEST {
            return None;
        }
        self.system.refresh_cpu_usage();
        let all_cores = self.system.cpus().len();
        let busy = f64::from(self.system.global_cpu_usage()) / 100.0 * all_cores as f64;
        let own = own_cpu_time(&mut self.system)?.saturating_sub(self.own_time).div_duration_f64(elapsed);
        let unusable_cores = all_cores.saturating_sub(usable_cores()) as f64;
        Some((busy - own - unusable_cores).max(0.0))
    }
}

fn own_cpu_time(system: &mut sysinfo::System) -> Option<Duration> {
    let process = sysinfo::Pid::from_u32(std::process::id());
    let only_this_process = sysinfo::ProcessesToUpdate::Some(&[process]);
    system.refresh_processes_specifics(only_this_process, false, sysinfo::ProcessRefreshKind::nothing().with_cpu());
    Some(Duration::from_millis(system.process(process)?.accumulated_cpu_time()))
}
