mod recruiting;
mod snapshots;
mod threads;
