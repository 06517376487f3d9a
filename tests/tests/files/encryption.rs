use std::io::Write;

use system_tests::{Board, Outcome, Run, on_both_boards, peers};

use crate::{Desk, noise};

on_both_boards!(stock_age_and_the_token_decrypt_each_others_files);

fn stock_age_and_the_token_decrypt_each_others_files(board: Board) {
    let Some(_) = peers::age() else { return };
    let desk = Desk::on(board);
    desk.write("plain", noise(700_000));
    desk.script(
        "host-cli keygen made --alg mlkem768x25519
         host-cli pubkey made -o made.txt
         age-keygen -pq -o identity
         host-cli import imported identity",
    );
    let recipient = desk.peer("age-keygen -y identity").succeeds();
    assert_eq!(desk.run("pubkey imported").succeeds(), recipient);
    let recipient = recipient.trim();
    for (armor, key) in [("", "made"), ("--armor", "imported")] {
        desk.script(&format!(
            "age {armor} -R made.txt -r {recipient} -o theirs.age plain
             host-cli decrypt --key {key} -o from-theirs theirs.age
             cmp plain from-theirs
             host-cli encrypt {armor} -R made.txt --recipient {recipient} -o ours.age plain
             age --decrypt -i identity -o from-ours ours.age
             cmp plain from-ours"
        ));
    }
    assert!(desk.read("ours.age").starts_with(b"-----BEGIN AGE"));
    assert_eq!(desk.mode("from-theirs"), 0o600);
}

/// With the key `k`, and its recipient in `k.txt`.
fn desk_with_key() -> Desk {
    let desk = Desk::new();
    desk.script("host-cli keygen k --alg mlkem768x25519\nhost-cli pubkey k -o k.txt");
    desk
}

#[test]
fn files_of_any_size_pass_through_pipes() {
    let desk = desk_with_key();
    for plaintext in [noise(0), noise(3_000_000)] {
        let encrypted = desk.command("encrypt -R k.txt").run_with_input(&plaintext);
        let decrypted = desk
            .command("decrypt --key k -")
            .run_with_input(&encrypted.stdout);
        decrypted.succeeds();
        assert!(decrypted.stdout == plaintext);
    }
}

#[test]
fn two_commands_in_one_pipeline_take_turns_at_the_token() {
    let desk = desk_with_key();
    desk.write("plain", noise(1_000_000));
    desk.script(
        "host-cli keygen dsa\nhost-cli pubkey dsa -o pub\nhost-cli encrypt -R k.txt -o file plain",
    );
    // The signer starts first, and would hold the token while it waits for the plaintext.
    let mut sign = desk.command("sign --key dsa -o plain.sig -").start();
    let plaintext = desk.run("--wait 60 decrypt --key k file");
    plaintext.succeeds();
    sign.stdin
        .take()
        .unwrap()
        .write_all(&plaintext.stdout)
        .unwrap();
    Outcome::of(sign).succeeds();
    desk.script("host-cli verify --pubkey pub plain");
}

#[test]
fn a_changed_or_truncated_file_exits_with_1_and_leaves_no_output() {
    let desk = desk_with_key();
    desk.write("plain", noise(2_000_000));
    desk.script("host-cli encrypt -R k.txt -o changed plain");
    let whole = desk.read("changed");
    desk.flip_bit("changed", whole.len() - 1);
    desk.write("short", &whole[..whole.len() - 1]);
    desk.write("header", &whole[..100]);
    let before = desk.files();
    for name in ["changed", "short", "header"] {
        desk.run(&format!("decrypt --key k -o out {name}"))
            .fails(1, "changed or cut short");
    }
    desk.run("decrypt --key k -o out plain")
        .fails(1, "not an age file");
    assert_eq!(desk.files(), before);
}

#[test]
fn a_file_for_another_key_says_so() {
    let Some(_) = peers::age() else { return };
    let desk = desk_with_key();
    for (options, words) in [
        ("-pq", "encrypted to another key"),
        ("", "keys of other types"),
    ] {
        desk.write(
            "identity",
            desk.peer(&format!("age-keygen {options}")).succeeds(),
        );
        desk.script("age --encrypt -i identity -o file k.txt");
        desk.run("decrypt --key k file").fails(1, words);
    }
}

#[test]
fn a_bad_recipient_is_named_and_a_secret_is_not_repeated() {
    let Some(_) = peers::age() else { return };
    let desk = desk_with_key();
    let good = String::from_utf8(desk.read("k.txt")).unwrap();
    desk.write("team", format!("# Ada\n{good}\n# Bob\n{}", &good[..500]));
    desk.run("encrypt -R team k.txt")
        .fails(2, "team, line 5: the age recipient is damaged");
    desk.write("nobody", "# to do\n");
    desk.run("encrypt -R nobody k.txt").fails(2, "no recipient");

    desk.script("age-keygen -o classic");
    let classic = desk.peer("age-keygen -y classic").succeeds();
    desk.run(&format!("encrypt -r {classic} k.txt"))
        .fails(2, "classic age key");
    let identity = desk.peer("age-keygen -pq").succeeds();
    let secret = identity.lines().last().unwrap();
    let outcome = desk.command("encrypt k.txt -r").arg(&identity).run();
    outcome.fails(2, "secret age identity");
    assert!(!outcome.stderr.contains(secret));
}
