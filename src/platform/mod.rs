//! What sparkbox asks of the operating system, apart from files and the window.

// Each module uses only those in the groups above its own.
pub(crate) mod cpu_time;
pub(crate) mod file_dialog;
pub(crate) mod fonts;
pub(crate) mod host;
pub(crate) mod interrupt;
pub(crate) mod pages;
