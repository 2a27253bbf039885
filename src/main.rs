//! The `gridmill` program.

fn main() -> std::process::ExitCode {
    gridmill::cli_main()
}
