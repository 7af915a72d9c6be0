//! The `spvasm-opt` command.

fn main() -> std::process::ExitCode {
    spvasm_opt::cli::main()
}
