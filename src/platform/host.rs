//! What the machine has to spare, and what else runs on it.

use std::num::NonZero;

pub(crate) fn usable_cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// In bytes, within any container's limit. `None` where the system does not say.
pub(crate) fn free_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    Some(system.available_memory().min(limit)).filter(|&free| free > 0)
}

/// It says yes where it cannot tell.
pub(crate) fn is_running(process: u32) -> bool {
    let Ok(mut system) = sysinfo::System::new() else { return true };
    let process = sysinfo::Pid::from_u32(process);
    let only_it = sysinfo::ProcessesToUpdate::Some(&[process]);
    system.refresh_processes_specifics(only_it, true, sysinfo::ProcessRefreshKind::nothing());
    system.process(process).is_some_and(|found| found.status() != sysinfo::ProcessStatus::Zombie)
}
