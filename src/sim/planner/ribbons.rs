//! Fits trails and beams into the capacity that particles leave.

use crate::sim::plan::{Plan, Task};

/// Cuts every ribbon's run by the same share, its oldest segments first. Returns how many are cut.
pub(super) fn cut_to_fit(plan: &mut Plan, room: usize) -> u64 {
    let runs = &plan.runs;
    let list = &mut plan.list;
    let first = list.partition_point(|task| !runs[task.run].is_ribbon);
    let rows_of =
        |tasks: &[Task]| -> u64 { tasks.iter().map(|task| (task.items.len() * task.rows_per_item(runs)) as u64).sum() };
    let wanted = rows_of(&list[first..]);
    if wanted <= room as u64 {
        return 0;
    }
    for tasks in list[first..].chunk_by_mut(|a, b| a.run == b.run) {
        let mut left = (u128::from(rows_of(tasks)) * room as u128 / u128::from(wanted)) as usize;
        for task in tasks.iter_mut().rev() {
            let kept = task.items.len().min(left / task.rows_per_item(runs));
            task.items.start = task.items.end - kept;
            left -= kept * task.rows_per_item(runs);
        }
    }
    let cut = wanted - rows_of(&list[first..]);
    list.retain(|task| !task.items.is_empty());
    cut
}
