//! The button.

use system_tests::{Board, Outcome, Run, Running, Simulator, on_both_boards};

use crate::Desk;

on_both_boards!(
    a_missed_or_cancelled_touch_does_nothing,
    one_touch_signs_many_files_and_a_no_touch_key_needs_none,
);

fn a_missed_or_cancelled_touch_does_nothing(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    let key = desk.keygen("");
    desk.token.control("button never");

    let mut delete = desk.user.command("delete k --yes").start();
    delete.wait_for("Touch the token's button to delete \"k\"");
    for _ in 0..31 {
        desk.token.control("skip 1");
    }
    Outcome::of(delete).fails(3, "the touch was missed");

    let mut sign = desk.user.command("sign --key k file").start();
    sign.wait_for("Touch the token's button to sign with \"k\"");
    sign.interrupt();
    assert_eq!(Outcome::of(sign).status, Some(130));
    assert_eq!(desk.user.files(), ["file"]);

    desk.token.control("button auto");
    desk.token.control("skip 1");
    assert_eq!(desk.token.control("presses"), "0", "the token still asked");
    desk.assert_signs(&key);
}

fn one_touch_signs_many_files_and_a_no_touch_key_needs_none(board: Board) {
    let mut desk = Desk::new(Simulator::start(board));
    let key = desk.keygen("");
    desk.user
        .run("keygen free --alg ml-dsa-44 --no-touch")
        .succeeds();
    for name in ["a", "b", "c"] {
        desk.user.write(name, name);
    }
    desk.user.run("sign --key free a b c").succeeds();
    assert_eq!(desk.token.control("presses"), "0");

    desk.user.run("sign --key k a b c").succeeds();
    assert_eq!(desk.token.control("presses"), "1");
    for name in ["a", "b", "c"] {
        let signature = desk.user.read(format!("{name}.sig"));
        assert!(key.verify(&key.mu(b"", name.as_bytes()).unwrap(), &signature));
    }
}
