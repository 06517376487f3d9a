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
    let ed25519 = hex::decode(format!("302e020100300506032b657004220420{:064}", 7)).unwrap();
    let under_password = hex::decode("3011300b06092a864886f70d01050d04020102").unwrap();
    let ours = key_file(Algorithm::MlDsa44).1;
    for contents in [ours, foreign, from_windows, ed25519, under_password] {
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
    let pins: serde_json::Value = serde_json::from_slice(&user.read("pins.json")).unwrap();
    user.write("resaved.json", format!("\u{feff}\r\n{pins}"));
    for file in [
        "./pin",
        "pins.json",
        "resaved.json",
        "backup",
        "spare",
        "../flash",
    ] {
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
    let mut change = desk
        .user
        .command("pin change --pin-file - --new-pin-file -");
    change.run_with_input(PIN.as_bytes()).fails(4, "only once");
}

#[test]
fn a_full_disk_leaves_the_old_file_and_no_other() {
    let desk = Desk::native();
    desk.keygen("");
    desk.user.write("file.sig", "old");
    // A limit on the size of files makes a write fail half-way, as a full disk does.
    let script = r#"ulimit -f 1; exec "$0" sign --key k file"#;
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

#[cfg(target_os = "linux")]
#[test]
fn a_closed_standard_output_swallows_no_signature_and_no_puk() {
    let desk = Desk::native();
    desk.keygen("");
    let run = |arguments| {
        let mut shell = desk.user.program("sh");
        shell.args(["-c", &format!(r#""$0" {arguments} >&-"#)]);
        shell.arg(program("host-cli")).run()
    };
    run("sign --key k file").succeeds();
    run("sign --key k file -o -").fails(2, "cannot write standard output");
    run("reset --yes").succeeds();
    run("init").fails(2, "cannot write the PUK");
}

#[cfg(target_os = "linux")]
#[test]
fn no_secret_is_left_without_its_ciphertext() {
    let user = Sandbox::without_token();
    let key = PrivateKey::generate(Algorithm::MlKem512);
    user.write("k.pem", key.public_key().to_text());
    // Standard output keeps back what follows the last line feed, and one ciphertext in 20 has none.
    for _ in 0..100 {
        let mut encaps = user.command("encaps --pubkey k.pem --ciphertext - --secret secret");
        encaps.stdout(File::create("/dev/full").unwrap());
        let encaps = encaps.stderr(Stdio::piped()).spawn().unwrap();
        Outcome::of(encaps).fails(2, "cannot write standard output");
        assert_eq!(user.files(), ["k.pem"]);
    }
}

#[test]
fn no_output_replaces_an_input() {
    let user = Sandbox::without_token();
    user.write("ml-dsa-44.txt", "message");
    for arguments in [
        "update --image in --export in",
        "bench --messages . --csv ml-dsa-44.txt",
    ] {
        user.run(arguments).fails(2, "both an input and an output");
    }
}
