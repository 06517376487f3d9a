//! What happens on a serial port besides our own requests.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rustix::termios::{self, LocalModes, OptionalActions};
use system_tests::terminal::{open_port, pty};
use system_tests::{Board, Outcome, Run, Running, Sandbox, Simulator, on_both_boards};
use token_protocol::frame::{Frame, Kind};
use token_protocol::messages::{Empty, Request, request};
use token_protocol::{Message, frame};

use crate::Desk;

on_both_boards!(
    what_other_programs_did_to_the_port_does_no_harm,
    a_killed_command_or_a_pulled_cable_does_not_affect_the_next,
    each_token_has_its_own_usb_serial_number,
    the_udev_rule_matches_the_token_and_keeps_modem_manager_away,
);

fn what_other_programs_did_to_the_port_does_no_harm(board: Board) {
    let desk = Desk::new(Simulator::start(board));
    let key = desk.keygen("");
    let mut port = open_port(desk.token.port());

    // ModemManager's probe, at its own speed, with no end of frame after it.
    let mut settings = termios::tcgetattr(&port).unwrap();
    settings.set_speed(1200).unwrap();
    termios::tcsetattr(&port, OptionalActions::Now, &settings).unwrap();
    port.write_all(b"AT\rAT+GCAP\r~\x00\x78\xf0~AT").unwrap();
    desk.assert_signs(&key);

    // A cooked terminal sends the token's reply back to it, and leaves us a stale copy.
    settings.local_modes |= LocalModes::ECHO | LocalModes::ICANON;
    termios::tcsetattr(&port, OptionalActions::Now, &settings).unwrap();
    let body = Request {
        kind: Some(request::Kind::GetInfo(Empty {})),
    }
    .encode_to_vec();
    port.write_all(
        &Frame {
            kind: Kind::Request,
            number: 1,
            body,
        }
        .encode()
        .unwrap(),
    )
    .unwrap();
    std::io::Read::read(&mut port, &mut [0]).unwrap();
    desk.assert_signs(&key);
}

fn a_killed_command_or_a_pulled_cable_does_not_affect_the_next(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    let key = desk.keygen("");
    desk.token.control("button never");
    let start_signing = |user: &Sandbox| {
        let mut sign = user.command("sign --key k file").start();
        sign.wait_for("Touch");
        sign
    };

    let sign = start_signing(&desk.user);
    desk.token.control("unplug");
    Outcome::of(sign).fails(3, "the token was disconnected");
    assert_eq!(desk.user.files(), ["file"]);
    desk.token.control("plug");

    // One is left waiting for the button, and one has its signature left on the port.
    for afterwards in ["button never", "button press"] {
        let mut sign = start_signing(&desk.user);
        sign.kill().unwrap();
        sign.wait().unwrap();
        desk.token.control(afterwards);
        let mut next = desk.token.open();
        let key = next.key("k").unwrap();
        let refusal = next
            .sign_one(&key, &[0; 64], token_client::Hedging::Hedged)
            .unwrap_err();
        assert_eq!(refusal.to_string(), "the token needs its PIN");
    }
    desk.token.control("button auto");
    desk.user
        .write("file", "not what the killed commands signed");
    desk.assert_signs(&key);
}

#[test]
fn a_second_command_waits_its_turn_and_says_so() {
    let desk = Desk::native();
    let key = desk.keygen("");
    let first = desk.token.open();
    desk.user
        .run("--json keys --wait 0")
        .fails_with_code(3, "busy");
    assert_eq!(
        desk.user.run("--json list").json()["tokens"][0]["state"],
        "busy"
    );

    let mut second = desk.user.command("pubkey k").start();
    second.wait_for("Waiting for another program");
    drop(first);
    assert_eq!(Outcome::of(second).succeeds(), key.to_text());
}

#[test]
fn commands_take_turns_at_one_simulated_flash_file() {
    let user = Sandbox::with_token(Board::default());
    let keygen = |name| user.command("keygen --alg ml-kem-512").arg(name).start();
    for command in ["a", "b", "c"].map(keygen) {
        Outcome::of(command).succeeds();
    }
    assert_eq!(user.run("--json info").json()["keys"], 3);
}

#[test]
fn wait_lets_a_token_be_plugged_in_late() {
    let mut token = Simulator::start(Board::default());
    let user = token.sandbox();
    let later = user.path("later");
    let info = |wait| format!("--json info --wait {wait} --device {}", later.display());
    user.run(&info(0)).fails_with_code(3, "no_token");

    let mut waiting = user.command(&info(600)).start();
    waiting.wait_for("Waiting for the token");
    std::os::unix::fs::symlink(token.control("port"), &later).unwrap();
    assert_eq!(Outcome::of(waiting).json()["state"], "uninitialised");
}

/// What the token answers to GET_DESCRIPTOR for the string that this byte of its device descriptor
/// names.
fn usb_string(token: &mut Simulator, field: usize) -> String {
    let mut ask =
        |setup: &str| hex::decode(token.control(&format!("usb-control {setup}"))).unwrap();
    let index = ask("8006000100001200")[field];
    let descriptor = ask(&format!("8006{index:02x}030904ff00"));
    descriptor[2..]
        .iter()
        .step_by(2)
        .map(|&ascii| char::from(ascii))
        .collect()
}

fn each_token_has_its_own_usb_serial_number(board: Board) {
    const SERIAL_NUMBER: usize = 16;
    let [first, second] = [board; 2].map(Simulator::start).map(|mut token| {
        let serial = usb_string(&mut token, SERIAL_NUMBER);
        let list = token.sandbox().run("--json list").json();
        assert_eq!(list["tokens"][0]["serial"], serial);
        serial
    });
    assert_ne!(first, second);
}

fn the_udev_rule_matches_the_token_and_keeps_modem_manager_away(board: Board) {
    const MANUFACTURER: usize = 14;
    let name = usb_string(&mut Simulator::start(board), MANUFACTURER);
    let rules = include_str!("../../../tools/70-pqtoken.rules").lines();
    let matching = format!(r#"ATTRS{{manufacturer}}=="{name}", "#);
    let actions: Vec<_> = rules
        .filter_map(|rule| Some(rule.split_once(&matching)?.1))
        .collect();
    assert_eq!(
        actions,
        [r#"ENV{ID_MM_DEVICE_IGNORE}="1""#, r#"TAG+="uaccess""#]
    );
}

/// Runs `info` on a port from which `chatter` comes again and again.
fn info_from_a_port_that_says(chatter: &[u8]) -> Outcome {
    let (mut device, path) = pty();
    let port = open_port(&path);
    let mut settings = termios::tcgetattr(&port).unwrap();
    settings.make_raw();
    termios::tcsetattr(&port, OptionalActions::Now, &settings).unwrap();
    rustix::io::ioctl_fionbio(&device, true).unwrap();
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                // The port is full whenever nobody reads it.
                let _ = device.write(chatter);
                thread::sleep(Duration::from_millis(20));
            }
        });
        let outcome = Sandbox::with_device(&path).run("--json info");
        done.store(true, Ordering::Relaxed);
        outcome
    })
}

#[test]
fn a_silent_port_gets_one_message() {
    info_from_a_port_that_says(b"").fails_with_code(3, "no_reply");
}

#[test]
fn a_port_full_of_garbage_gets_one_message() {
    let mut random = fastrand::Rng::with_seed(1);
    let garbage: Vec<u8> = (0..2000).map(|_| random.u8(..)).collect();
    info_from_a_port_that_says(&garbage).fails_with_code(3, "garbage");
}

#[test]
fn a_token_of_a_later_protocol_is_named() {
    let reply = frame::wrap(vec![frame::VERSION + 1, Kind::Reply as u8, 0, 0, 0, 0]);
    info_from_a_port_that_says(&reply).fails(3, "protocol version 2");
}
