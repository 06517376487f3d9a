use std::error::Error;

const SOURCES: [&str; 3] = ["token.proto", "diagnostics.proto", "algorithm.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    prost_build::compile_fds(protox::compile(SOURCES, ["."])?)?;
    Ok(())
}
