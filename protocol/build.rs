use std::error::Error;

const SOURCES: [&str; 2] = ["token.proto", "diagnostics.proto"];

fn main() -> Result<(), Box<dyn Error>> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
    }
    prost_build::compile_fds(protox::compile(SOURCES, ["."])?)?;
    Ok(())
}
