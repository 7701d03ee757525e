//! The `afterimage` program.

fn main() -> std::process::ExitCode {
    afterimage::main()
}
