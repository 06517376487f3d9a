//! The command line itself.

use system_tests::{Run, Sandbox};

use crate::Desk;

#[test]
fn with_no_token_we_say_how_to_get_one_and_never_fall_back_to_the_simulator() {
    if !token_client::attached().is_empty() {
        return system_tests::peers::skip("a token is plugged in");
    }
    let user = Sandbox::without_token();
    user.run("info").fails(3, "--device sim");
    user.run("--json keygen k").fails_with_code(3, "no_token");
    assert_eq!(
        user.run("--json list").json()["tokens"],
        serde_json::json!([])
    );
    assert!(!user.state_folder().exists());
}

#[test]
fn each_bad_device_gets_its_own_message() {
    let user = Sandbox::without_token();
    user.write("plain", "not a port, a flash file or an image");
    for (options, status, code) in [
        ("--device sim:nucleo", 2, "usage"),
        ("--device 0123ABCD", 3, "no_token"),
        ("--device ./missing", 3, "no_token"),
        ("--device ./plain", 3, "port_failed"),
        ("--device sim::plain", 3, "simulator_failed"),
        ("--device sim --image missing", 2, "read_failed"),
        ("--device sim --image plain", 3, "simulator_failed"),
    ] {
        user.run(&format!("--json info {options}"))
            .fails_with_code(status, code);
    }
    assert_eq!(user.read("plain"), b"not a port, a flash file or an image");
}

#[test]
fn the_simulator_keeps_its_flash_in_the_state_folder() {
    let user = Sandbox::with_device("sim");
    user.run("init --label mine").succeeds();
    assert_eq!(user.run("--json list").json()["tokens"][0]["label"], "mine");
    assert!(user.state_folder().join("stm32f4discovery.flash").exists());
}

#[test]
fn a_mistake_in_usage_is_json_when_json_was_asked_for() {
    let user = Sandbox::without_token();
    for arguments in [
        "--json",
        "--json frobnicate",
        "keygen --json",
        "--json info --wait soon",
    ] {
        user.run(arguments).fails_with_code(2, "usage");
    }
    user.run("keygen k --alg kyber768").fails(2, "ml-kem-768");
}

#[test]
fn every_managing_command_answers_in_json() {
    let desk = Desk::native();
    desk.user.write("puk", &desk.puk);
    desk.user.write("pin", system_tests::PIN);
    for arguments in [
        "list",
        "identify",
        "keygen k",
        "pubkey k",
        "delete k --yes",
        "keys",
        "pin change --new-pin-file pin",
        "pin unblock --puk-file puk",
        "trust --forget",
        "reset --yes",
        "completions zsh",
    ] {
        let outcome = desk.user.command(arguments).arg("--json").run();
        assert!(outcome.json().is_object(), "{arguments}");
        for note in outcome.stderr.lines() {
            let note: serde_json::Value = serde_json::from_str(note).unwrap();
            assert!(note["note"]["code"].is_string(), "{arguments}");
        }
    }
}

#[test]
fn every_command_has_a_man_page_a_completion_and_a_place_in_the_manual() {
    let user = Sandbox::without_token();
    let manual = include_str!("../../../docs/commands.md");
    let completions = user.run("completions fish").succeeds();
    user.run("man pages").succeeds();
    let help = user.run("--help").succeeds();
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .split("\n\n")
        .next()
        .unwrap();
    let commands = listed
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    for command in commands.filter(|&command| command != "help") {
        assert!(
            user.path(format!("pages/host-cli-{command}.1")).exists(),
            "{command}"
        );
        assert!(
            completions.contains(&format!("-a \"{command}\"")),
            "{command}"
        );
        assert!(manual.contains(&format!("`{command}")), "{command}");
    }
}
