//! `bench`, `check` and `export`, and what they share with each other and with the sandbox.

// Each module uses only those in the groups above its own.
pub(crate) mod error;
pub(crate) mod scene;

pub(crate) mod flags;
pub(crate) mod headless;

pub(crate) mod bench;
pub(crate) mod check;
pub(crate) mod export;
