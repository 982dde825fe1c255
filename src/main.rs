//! The `sparkbox` program.

fn main() -> std::process::ExitCode {
    sparkbox::internal::main()
}
