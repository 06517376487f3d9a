//! Odd names, odd outputs, and never a partial file.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use system_tests::terminal::{open_port, pty};
use system_tests::{Board, Outcome, PIN, Run, Running, Sandbox, program};
use token_keys::{Algorithm, PrivateKey};

use crate::{Desk, key_file};

#[test]
fn any_file_name_can_be_signed_and_verified() {
    let desk = Desk::native();
    let key = desk.keygen("");
    desk.user.write("k.pem", key.to_text());
    let longest = "n".repeat(251);
    let names = [
        &b"two words"[..],
        b"two\nlines",
        b"-dash",
        b"caf\xe9",
        b"\x1b[2J",
        longest.as_bytes(),
    ];
    let names = names.map(OsStr::from_bytes);
    names.iter().for_each(|name| desk.user.write(name, ""));

    for command in ["sign --key k", "verify --pubkey k.pem"] {
        let outcome = desk.user.command(command).arg("--").args(names).run();
        assert!(!(outcome.succeeds() + &outcome.stderr).contains('\x1b'));
    }
    desk.user
        .command("--json verify --pubkey k.pem --")
        .args(names)
        .run()
        .json();
    let signature = desk.user.read(OsStr::from_bytes(b"caf\xe9.sig"));
    assert!(key.verify(&key.mu(b"", b"").unwrap(), &signature));
}

#[test]
fn a_private_key_is_never_overwritten_and_other_files_are_replaced_whole() {
    let desk = Desk::native();
    let key = desk.keygen("");
    let foreign = b"-----BEGIN OPENSSH PRIVATE KEY-----\n".to_vec();
    let text = "\u{feff}AGE-SECRET-KEY-1".encode_utf16();
    let from_windows = text.flat_map(u16::to_le_bytes).collect();
    for contents in [key_file(Algorithm::MlDsa44).1, foreign, from_windows] {
        desk.user.write("precious", &contents);
        desk.user
            .run("--json pubkey k -o precious")
            .fails_with_code(2, "output_exists");
        assert_eq!(desk.user.read("precious"), contents);
    }

    desk.user.write("file", [b'x'; 100_000]);
    symlink("file", desk.user.path("link")).unwrap();
    desk.user.run("pubkey k -o link").succeeds();
    assert_eq!(desk.user.read("file"), key.to_text().as_bytes());
    assert!(desk.user.path("link").is_symlink());
    desk.user.run("pubkey k -o /dev/null").succeeds();
    desk.user
        .run("pubkey k -o no/such/folder")
        .fails(2, "cannot write no/such/folder");
}

#[test]
fn a_mistyped_output_spares_pins_backups_and_simulated_tokens() {
    let user = Sandbox::with_blank_token(Board::default());
    let vault = PrivateKey::generate(Algorithm::MlKem512);
    user.write("vault.pem", vault.public_key().to_text());
    user.write("pin", PIN);
    user.write("team.toml", "version = 1");
    for command in [
        "init --backup-to vault.pem",
        "keygen k",
        "backup -o backup",
        "provision team.toml --device sim::spare",
    ] {
        user.run(command).succeeds();
    }
    for file in ["./pin", "pins.json", "backup", "spare", "../flash"] {
        user.run(&format!("--json --pin-file pin pubkey k -o {file}"))
            .fails_with_code(2, "output_exists");
    }
    user.run("--pin-file pin delete k --yes").succeeds();
}

#[test]
fn binary_output_never_reaches_a_terminal() {
    let desk = Desk::native();
    desk.keygen("");
    let (_screen, terminal) = pty();
    for arguments in [
        "sign --key k file -o -",
        "backup -o -",
        "update --export - --board nucleo-f207zg",
    ] {
        let mut command = desk.user.command(arguments);
        command.stdout(open_port(&terminal)).stderr(Stdio::piped());
        Outcome::of(command.spawn().unwrap()).fails(2, "garble the terminal");
    }
}

#[test]
fn standard_input_is_not_both_the_pin_and_a_file() {
    let desk = Desk::native();
    for arguments in ["import k -", "restore --key k -", "update -"] {
        let mut command = desk.user.command(arguments);
        let outcome = command
            .args(["--pin-file", "-"])
            .run_with_input(PIN.as_bytes());
        outcome.fails(2, "only once");
    }
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let desk = Desk::native();
    desk.keygen("");
    desk.user.write("file.sig", "old");
    // A limit on the size of files makes a write fail half-way, as a full disk does.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" sign --key k file"#;
    let mut shell = desk.user.program("sh");
    shell
        .args(["-c", script])
        .arg(program("host-cli"))
        .run()
        .fails(2, "cannot write file.sig");
    assert_eq!(desk.user.read("file.sig"), b"old");
    assert_eq!(desk.user.files(), ["file", "file.sig"]);
}

#[test]
fn a_file_larger_than_memory_streams() {
    let desk = Desk::native();
    desk.user.write("k.pem", desk.keygen("").to_text());
    File::create(desk.user.path("large"))
        .unwrap()
        .set_len(160 << 20)
        .unwrap();
    // In KiB. The first limit has room for stretching the PIN.
    let script = r#"ulimit -d 131072; "$0" sign --key k large &&
        ulimit -d 32768 && "$0" verify --pubkey k.pem large"#;
    let mut shell = desk.user.program("sh");
    shell
        .args(["-c", script])
        .arg(program("host-cli"))
        .run()
        .succeeds();
}

#[test]
fn ctrl_c_while_input_is_awaited_leaves_no_file() {
    let desk = Desk::native();
    desk.keygen("--no-touch");
    // In a pipeline, Ctrl-C ends the writer too, which must not pass for the end of the data.
    let recipient = PrivateKey::generate(Algorithm::MlKem768X25519)
        .public_key()
        .to_text();
    for (command, writer_ends) in [
        ("sign --key k - -o out", false),
        ("sign --key k - -o out", true),
        (&format!("encrypt --recipient {recipient} - -o out"), true),
    ] {
        let mut running = desk.user.command(command).start();
        let mut writer = running.stdin.take();
        // More than a pipe holds, so the command has begun to read.
        writer
            .as_mut()
            .unwrap()
            .write_all(&vec![0; 1 << 20])
            .unwrap();
        running.interrupt();
        writer.take_if(|_| writer_ends);
        assert_eq!(Outcome::of(running).status, Some(130));
        assert_eq!(desk.user.files(), ["file"]);
    }
}

#[test]
fn a_reader_that_has_left_is_no_error_unless_it_misses_the_puk() {
    let desk = Desk::native();
    desk.keygen("");
    let run = |arguments, stdout: Stdio| {
        let mut command = desk.user.command(arguments);
        Outcome::of(
            command
                .stdout(stdout)
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    };
    let closed = || std::io::pipe().unwrap().1.into();
    for arguments in ["--help", "keys", "completions bash", "sign --key k file"] {
        let outcome = run(arguments, closed());
        assert!(!outcome.stderr.contains("error"), "{outcome:?}");
        outcome.succeeds();
    }
    assert!(fs::exists(desk.user.path("file.sig")).unwrap());
    if let Ok(full) = File::options().write(true).open("/dev/full") {
        run("pubkey k", full.into()).fails(2, "cannot write standard output");
    }
    desk.user.run("reset --yes").succeeds();
    run("init", closed()).fails(2, "cannot write the PUK");
}
