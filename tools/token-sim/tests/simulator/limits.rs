//! Files and control lines that are endless, or stand for far more than their size.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use token_sim::image::Image;

use crate::program::{M3, Program, built, main_of, on_chip};

#[test]
fn an_endless_file_is_refused() {
    let endless = Path::new("/dev/zero");
    let error = Image::read(endless).err().unwrap().to_string();
    assert_eq!(error, "/dev/zero is larger than 64 MiB");
    let error = on_chip(M3, "").power_up_with(endless).err().unwrap();
    assert_eq!(error.to_string(), "/dev/zero is not a regular file");
}

#[test]
fn segments_that_share_their_bytes_count_towards_the_limit() {
    const TABLE_OFFSET: usize = 28;
    const TABLE_LENGTH: usize = 44;
    const MIB: u32 = 1 << 20;
    let program = Program::bare(M3, &main_of(""), &[]);
    let mut elf = fs::read(program.elf()).unwrap();
    elf.resize(MIB as usize, 0);
    elf[TABLE_OFFSET..][..4].copy_from_slice(&MIB.to_le_bytes());
    let load_first_mib = [1, 0, 0, 0, MIB, MIB, 0, 0].map(u32::to_le_bytes);
    elf.extend(load_first_mib.as_flattened().repeat(65));
    for (segments, is_read) in [(2u16, true), (65, false)] {
        elf[TABLE_LENGTH..][..2].copy_from_slice(&segments.to_le_bytes());
        fs::write(program.elf(), &elf).unwrap();
        assert_eq!(Image::read(&program.elf()).is_ok(), is_read);
    }
}

#[test]
fn a_long_control_line_is_refused_once_and_before_it_ends() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_token-sim"));
    command.args(["token", "--board", M3.name]);
    command.arg("--image").arg(built(M3).join("token.elf"));
    command.arg("--flash").arg(folder.path().join("flash"));
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut simulator = piped.spawn().unwrap();
    let mut input = simulator.stdin.take().unwrap();
    let output = BufReader::new(simulator.stdout.take().unwrap());
    let mut answers = output.lines().skip(1).map(Result::unwrap);

    write!(input, "{0:8192}\n{0:8193}", "powered").unwrap();
    assert_eq!(answers.next().unwrap(), "ok true");
    assert_eq!(
        answers.next().unwrap(),
        "error the line is over 8192 bytes long"
    );
    write!(input, "{:20000}\npowered", "unplug").unwrap();
    drop(input);
    assert_eq!(answers.collect::<Vec<_>>(), ["ok true"]);
    assert!(simulator.wait().unwrap().success());
}
