//! `CKM_ML_DSA`.

use std::thread;

use cryptoki::error::RvError;
use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::dsa::{HedgeType, SignAdditionalContext};
use cryptoki::object::AttributeType;
use system_tests::{Run, peers};

use crate::fixture::{Fixture, assert_fails, bytes, ml_dsa, private_key, public_key};

const MESSAGE: &[u8] = b"Version 1.0 is ready.";

fn with(hedging: HedgeType, context: &[u8]) -> Mechanism<'_> {
    Mechanism::MlDsa(SignAdditionalContext::new(hedging, Some(context)))
}

#[test]
fn openssl_verifies_the_signatures_of_every_parameter_set() {
    let token = Fixture::new(&[
        "keygen 44 --alg ml-dsa-44",
        "keygen 65 --alg ml-dsa-65",
        "keygen 87 --alg ml-dsa-87",
    ]);
    let Some(openssl) = peers::openssl() else {
        return;
    };
    let (session, files) = (token.logged_in(), &token.sandbox);
    for (name, context) in [("44", ""), ("65", "release"), ("87", &"x".repeat(255))] {
        let key = private_key(&session, name);
        let mechanism = with(HedgeType::Required, context.as_bytes());
        files.write("sig", session.sign(&mechanism, key, MESSAGE).unwrap());
        files.write("pub", bytes(&session, key, AttributeType::PublicKeyInfo));
        files.write("message", MESSAGE);
        let mut verify = files.program(openssl);
        verify.args("pkeyutl -verify -pubin -inkey pub -in message -sigfile sig".split(' '));
        verify.args(["-pkeyopt", &format!("context-string:{context}")]);
        verify.run().succeeds();
    }
}

#[test]
fn a_signature_is_hedged_unless_asked_to_be_the_same_as_host_clis() {
    let token = Fixture::new(&["keygen key"]);
    token.sandbox.write("message", MESSAGE);
    let sign = "sign --key key --deterministic --context release message";
    token.sandbox.run(sign).succeeds();
    let expected = token.sandbox.read("message.sig");

    let session = token.logged_in();
    let key = private_key(&session, "key");
    let sign = |mechanism: &Mechanism| session.sign(mechanism, key, MESSAGE).unwrap();
    let deterministic = with(HedgeType::DeterministicRequired, b"release");
    assert_eq!(sign(&deterministic), expected);
    assert_ne!(sign(&with(HedgeType::Preferred, b"release")), expected);
    assert_ne!(sign(&with(HedgeType::Required, b"release")), expected);
    assert_ne!(sign(&ml_dsa()), sign(&ml_dsa()));

    session.sign_init(&deterministic, key).unwrap();
    for part in MESSAGE.chunks(5).chain([&[][..]]) {
        session.sign_update(part).unwrap();
    }
    assert_eq!(session.sign_final().unwrap(), expected);
}

#[test]
fn verifying_needs_no_login_and_accepts_only_what_was_signed() {
    let token = Fixture::new(&["keygen key"]);
    token.sandbox.write("message", MESSAGE);
    token.sandbox.run("sign --key key message").succeeds();
    let signature = token.sandbox.read("message.sig");
    let session = token.session();
    let key = public_key(&session, "key");

    let whole = |message, signature| session.verify(&ml_dsa(), key, message, signature);
    let in_parts = |message: &[u8], signature| {
        session.verify_init(&ml_dsa(), key)?;
        message
            .chunks(5)
            .try_for_each(|part| session.verify_update(part))?;
        session.verify_final(signature)
    };
    let signature_first = |message, signature| {
        session.verify_signature_init(&ml_dsa(), key, signature)?;
        session.verify_signature(message)
    };
    let signature_first_in_parts = |message: &[u8], signature| {
        session.verify_signature_init(&ml_dsa(), key, signature)?;
        message
            .chunks(5)
            .try_for_each(|part| session.verify_signature_update(part))?;
        session.verify_signature_final()
    };
    let ways: [&dyn Fn(_, _) -> _; 4] = [
        &whole,
        &in_parts,
        &signature_first,
        &signature_first_in_parts,
    ];
    for verify in ways {
        verify(MESSAGE, &signature[..]).unwrap();
        assert_fails(verify(b"another", &signature), RvError::SignatureInvalid);
        assert_fails(verify(MESSAGE, &signature[1..]), RvError::SignatureLenRange);
    }
    let other_context = session.verify(&with(HedgeType::Preferred, b"x"), key, MESSAGE, &signature);
    assert_fails(other_context, RvError::SignatureInvalid);
}

#[test]
fn misuse_gets_the_standards_errors() {
    let token = Fixture::new(&["keygen key", "keygen kem --alg ml-kem-512"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    let refused = |mechanism, key, error| assert_fails(session.sign_init(&mechanism, key), error);
    refused(Mechanism::Ecdsa, key, RvError::MechanismInvalid);
    refused(
        with(HedgeType::Required, &[0; 256]),
        key,
        RvError::MechanismParamInvalid,
    );
    refused(
        ml_dsa(),
        private_key(&session, "kem"),
        RvError::KeyTypeInconsistent,
    );
    refused(
        ml_dsa(),
        public_key(&session, "key"),
        RvError::KeyFunctionNotPermitted,
    );
    assert_fails(session.sign_final(), RvError::OperationNotInitialized);
    session.sign_init(&ml_dsa(), key).unwrap();
    refused(ml_dsa(), key, RvError::OperationActive);
}

#[test]
fn each_signature_takes_one_touch_and_none_is_made_without() {
    let mut token = Fixture::new(&["keygen key", "keygen robot --no-touch"]);
    let session = token.logged_in();
    let mut presses_for = |name| {
        let before: u32 = token.simulator.control("presses").parse().unwrap();
        let key = private_key(&session, name);
        session.sign(&ml_dsa(), key, MESSAGE).unwrap();
        token.simulator.control("presses").parse::<u32>().unwrap() - before
    };
    assert_eq!([presses_for("key"), presses_for("robot")], [1, 0]);

    token.simulator.control("button never");
    let key = private_key(&session, "key");
    thread::scope(|scope| {
        let signing = scope.spawn(move || session.sign(&ml_dsa(), key, MESSAGE));
        while !signing.is_finished() {
            token.simulator.control("skip 5");
        }
        assert_fails(signing.join().unwrap(), RvError::FunctionCanceled);
    });
}

#[test]
fn a_faulty_signature_is_withheld() {
    let mut token = Fixture::with_settings(&[("HOST_CLI_PKCS11_HOLD", "600")], &["keygen key"]);
    let session = token.logged_in();
    let key = private_key(&session, "key");
    token
        .simulator
        .control("corrupt mldsa_sign_loaded --offset 100");
    assert_fails(session.sign(&ml_dsa(), key, MESSAGE), RvError::DeviceError);
    session.sign(&ml_dsa(), key, MESSAGE).unwrap();
}

#[test]
fn threads_share_one_login_and_each_gets_its_own_signatures() {
    let token = Fixture::new(&["keygen key --alg ml-dsa-44 --no-touch"]);
    let _login = token.logged_in();
    let (module, slot) = (&token.module, token.slot());
    thread::scope(|scope| {
        for thread in 0..6 {
            scope.spawn(move || {
                for round in 0..4 {
                    let session = module.open_ro_session(slot).unwrap();
                    let (private, public) =
                        (private_key(&session, "key"), public_key(&session, "key"));
                    let message = [thread, round];
                    let signature = session.sign(&ml_dsa(), private, &message).unwrap();
                    session
                        .verify(&ml_dsa(), public, &message, &signature)
                        .unwrap();
                }
            });
        }
    });
}
