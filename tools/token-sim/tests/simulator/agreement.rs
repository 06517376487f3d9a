//! The DWT against other counts of Keccak, an NTT and a whole signature from `libpqcrypto.a`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use token_sim::chip::Board;
use token_sim::cpu::{Bus, memory};

use crate::program::{BOTH, Program, built, core_name, errors, finish, regions};

const WORKLOAD: &str = include_str!("../programs/workload.c");
const TOLERANCE: f64 = 0.01;

fn library(board: &Board) -> [PathBuf; 1] {
    [built(board).join("libpqcrypto.a")]
}

fn assert_dwt_agrees_with(count: impl Fn(&Program) -> Output) {
    for board in BOTH {
        let mut machine = Program::for_chip(board, WORKLOAD, &library(board)).power_up();
        let counts = finish(&mut machine);
        let counts = memory::load(machine.chip().cells(counts, 12).unwrap());
        let regions = regions(&count(&Program::bare(board, WORKLOAD, &library(board))));
        assert_eq!(regions.len(), 3);
        for (region, dwt) in regions.iter().zip(counts.as_chunks().0) {
            let (other, dwt) = (region["cycles"].as_f64().unwrap(), u32::from_le_bytes(*dwt));
            println!(
                "{} {}: DWT {dwt}, against {other}",
                core_name(board),
                region["name"]
            );
            assert!((f64::from(dwt) / other - 1.0).abs() <= TOLERANCE);
        }
    }
}

#[test]
fn counting_by_blocks_agrees_with_counting_each_instruction() {
    assert_dwt_agrees_with(|program| program.run_bare(&[]));
}

#[test]
#[ignore = "needs CYCLEMETER, the folder of cyclemeter.c"]
fn the_dwt_agrees_with_the_calibrated_meter() {
    let folder = std::env::var_os("CYCLEMETER").expect("CYCLEMETER names the meter's folder");
    let build = tempfile::tempdir().unwrap();
    let meter = build.path().join("cyclemeter");
    let mut cc = Command::new("cc");
    cc.arg(Path::new(&folder).join("cyclemeter.c"))
        .args(["-O2", "-lunicorn", "-lcapstone", "-o"]);
    let compiled = cc.arg(&meter).output().unwrap();
    assert!(compiled.status.success(), "{}", errors(&compiled));

    assert_dwt_agrees_with(|program| {
        let mut command = Command::new(&meter);
        command
            .arg(core_name(program.board))
            .arg(program.elf())
            .output()
            .unwrap()
    });
}
