//! What a test does without the display or the adapter that it needs.

use std::io::Write;

/// Passes `found` on. Without it, says that the test is skipped or, under `scripts/test`, fails.
pub fn or_skip<T>(found: Option<T>, what: &str) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var_os("SPARKBOX_REQUIRE_GRAPHICS").is_none(), "this test needs {what}");
        // Unlike eprintln, this is not captured.
        let test = std::thread::current();
        let _ = writeln!(std::io::stderr(), "skipped {}: it needs {what}", test.name().unwrap_or("a test"));
    }
    found
}
