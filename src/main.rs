//! The command line.

fn main() -> std::process::ExitCode {
    karyolens::cli::main()
}
