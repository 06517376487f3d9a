//! `token-sim token` with the shipped image: its control lines, its port and its clock.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;
use system_tests::terminal::open_port;
use system_tests::{Board, Sandbox, Simulator, built, on_both_boards, program};

const BOARD: Board = Board::NucleoF207zg;

on_both_boards!(an_idle_token_runs_few_of_its_cycles);

fn number(token: &mut Simulator, line: &str) -> u64 {
    token.control(line).parse().unwrap()
}

/// The answers to `input`, without the port's path.
fn answers(options: &[&str], input: &[u8]) -> Vec<String> {
    let folder = Sandbox::without_token();
    folder.write("input", input);
    let mut command = folder.program(program("token-sim"));
    command
        .args(["token", "--board", BOARD.name(), "--flash", "flash"])
        .args(options);
    command
        .arg("--image")
        .arg(built(format!("{BOARD}/token.elf")));
    let input = File::open(folder.path("input")).unwrap();
    let output = command
        .stdin(input)
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .skip(1)
        .map(String::from)
        .collect()
}

fn an_idle_token_runs_few_of_its_cycles(board: Board) {
    let mut token = Simulator::start(board);
    let before = number(&mut token, "cycles");
    std::thread::sleep(Duration::from_millis(300));
    token.control("skip 60");
    let spent = number(&mut token, "cycles") - before;
    assert!(
        (1..2_000_000).contains(&spent),
        "{spent} cycles in a minute"
    );
    assert_eq!(token.control("leds"), "green=1 blue=0 red=0");
}

#[test]
fn each_line_gets_one_answer_and_a_bad_one_does_no_harm() {
    let long = [b'x'; 10_000];
    let bad: [&[u8]; 8] = [
        b"explode",
        b"skip 9999999",
        b"rng",
        b"dump-ram 'open",
        b"dump-ram no/such/folder",
        b"corrupt absent_function",
        b"\xff",
        &long,
    ];
    let input = [
        b"\xef\xbb\xbfpowered\r\n\n",
        &bad.join(&b'\n')[..],
        b"\npowered",
    ]
    .concat();
    let answers = answers(&[], &input);
    assert_eq!(answers.len(), bad.len() + 2, "{answers:?}");
    assert!(
        answers[1..=bad.len()]
            .iter()
            .all(|answer| answer.starts_with("error ")),
        "{answers:?}"
    );
    assert_eq!([&answers[0], &answers[bad.len() + 1]], ["ok true"; 2]);
}

#[test]
fn a_power_cut_leaves_the_token_off_until_it_is_plugged_in() {
    let answers = answers(
        &["--at-power-up", "cut-power 3 1"],
        b"powered\nflash-operations\nusb-reset\nplug\n",
    );
    assert_eq!(answers[..2], ["ok false", "ok 3"]);
    assert!(
        answers[2].contains("unplugged") && answers[3].starts_with("ok /dev/"),
        "{answers:?}"
    );
}

#[test]
fn the_port_hangs_up_when_the_token_is_unplugged() {
    let mut token = Simulator::start(BOARD);
    let mut port = open_port(token.port());
    token.control("usb-reset");
    port.write_all(b"AT\r").unwrap();
    token.control("unplug");
    assert!(matches!(port.read(&mut [0]), Ok(0) | Err(_)));
}

#[test]
fn a_profile_accounts_for_the_cycles_that_the_firmware_counted() {
    let mut token = Simulator::start(BOARD);
    token.control("profile start count_cycles");
    let report = token
        .sandbox()
        .run("--json bench keccak-f1600 --runs 4")
        .json();
    let profile: Value = serde_json::from_str(&token.control("profile take")).unwrap();
    let in_keccak = profile["functions"]["keccak_f1600"].as_f64().unwrap();
    let counted = 4.0 * report["rows"][0]["cycles"].as_f64().unwrap();
    assert!(
        (in_keccak / counted - 1.0).abs() < 0.01,
        "{profile} against {counted}"
    );
}
