//! A token that other programs use too, and that can be unplugged.

use cryptoki::error::RvError;
use cryptoki::object::ObjectClass;

use crate::fixture::{Fixture, assert_fails, find, ml_dsa, private_key};

const HOLD: &str = "HOST_CLI_PKCS11_HOLD";

#[test]
fn an_idle_login_lets_others_have_the_token_and_then_goes_on() {
    let token = Fixture::new(&["keygen key"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    // In this process, since a fork would free the token by itself.
    assert_eq!(token.simulator.open().keys().unwrap().len(), 1);
    session.sign(&ml_dsa(), key, b"").unwrap();
}

#[test]
fn a_token_that_is_held_outlasts_its_own_time_out() {
    let mut token = Fixture::with_settings(&[(HOLD, "3600")], &["keygen key"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    token.simulator.control("skip 400");
    session.sign(&ml_dsa(), key, b"").unwrap();
}

#[test]
fn keys_that_others_add_delete_and_replace_are_noticed() {
    let token = Fixture::new(&["keygen kept", "keygen deleted", "keygen replaced"]);
    let session = token.logged_in();
    let [kept, deleted, replaced] =
        ["kept", "deleted", "replaced"].map(|name| private_key(&session, name));
    for command in [
        "delete --yes deleted",
        "delete --yes replaced",
        "keygen replaced",
    ] {
        token.sandbox.run(command).succeeds();
    }
    for stale in [deleted, replaced] {
        assert_fails(
            session.sign(&ml_dsa(), stale, b""),
            RvError::KeyHandleInvalid,
        );
    }
    assert_eq!(private_key(&session, "kept"), kept);
    assert_eq!(find(&session, ObjectClass::PRIVATE_KEY, "deleted"), []);
    session
        .sign(&ml_dsa(), private_key(&session, "replaced"), b"")
        .unwrap();
}

#[test]
fn unplugging_ends_the_sessions_and_plugging_in_allows_new_ones() {
    for hold in ["0", "3600"] {
        let mut token = Fixture::with_settings(&[(HOLD, hold)], &["keygen key"]);
        let (slot, session) = (token.slot(), token.logged_in());
        let key = private_key(&session, "key");

        token.simulator.control("unplug");
        assert_fails(session.sign(&ml_dsa(), key, b""), RvError::DeviceRemoved);
        assert_fails(session.get_session_info(), RvError::SessionHandleInvalid);
        assert_eq!(token.module.get_slots_with_token().unwrap(), []);
        assert_fails(token.module.open_ro_session(slot), RvError::TokenNotPresent);

        token.simulator.control("plug");
        assert_eq!(token.module.get_slots_with_token().unwrap(), [slot]);
        let session = token.logged_in();
        session
            .sign(&ml_dsa(), private_key(&session, "key"), b"")
            .unwrap();
    }
}

#[test]
fn a_token_that_was_reset_meanwhile_counts_as_removed() {
    let token = Fixture::new(&["keygen key"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    token.sandbox.run("reset --yes").succeeds();
    assert_fails(session.sign(&ml_dsa(), key, b""), RvError::DeviceRemoved);
    let info = token.module.get_token_info(token.slot()).unwrap();
    assert!(!info.token_initialized());
    assert_fails(
        token.module.open_ro_session(token.slot()),
        RvError::TokenNotRecognized,
    );
}

#[cfg(unix)]
#[test]
fn a_child_forked_during_a_signature_does_not_keep_the_token() {
    let mut token = Fixture::new(&["keygen key"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    token.simulator.control("button never");
    let signing = std::thread::spawn(move || session.sign(&ml_dsa(), key, b""));
    while !signing.is_finished() && !token.simulator.control("leds").contains("blue=1") {}
    // SAFETY: the child only sleeps and exits.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(libc::sleep(60) as i32);
        }
        child
    };
    assert!(child > 0);
    token.simulator.control("button auto");
    let signature = signing.join().unwrap();
    let listing = token.sandbox.run("--wait 0 keys");
    // SAFETY: the child is ours, and has not been waited for.
    unsafe {
        libc::kill(child, libc::SIGKILL);
        libc::waitpid(child, &mut 0, 0);
    }
    signature.unwrap();
    listing.succeeds();
}
