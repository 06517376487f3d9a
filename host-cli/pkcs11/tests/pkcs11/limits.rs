//! What a program may ask for at most.

use cryptoki::error::RvError;
use cryptoki::mechanism::Mechanism;
use cryptoki::object::Attribute;
use cryptoki::slot::Limit;

use crate::fixture::{Fixture, assert_fails, private_key, public_key};

#[test]
fn a_slot_has_as_many_sessions_as_it_says() {
    let token = Fixture::new(&[]);
    let slot = token.slot();
    let info = token.module.get_token_info(slot).unwrap();
    assert!(matches!(info.max_session_count(), Limit::Max(1024)));
    let open = || token.module.open_ro_session(slot);
    let mut sessions: Vec<_> = (0..1024).map(|_| open().unwrap()).collect();
    assert_fails(open(), RvError::SessionCount);
    sessions.pop();
    open().unwrap();
}

#[test]
fn a_full_slot_takes_no_secret_and_asks_for_no_touch() {
    let mut token = Fixture::new(&["keygen kem --alg ml-kem-512"]);
    let session = token.logged_in();
    let (public, private) = (public_key(&session, "kem"), private_key(&session, "kem"));
    let encapsulate = || session.encapsulate_key(&Mechanism::MlKem, public, &[]);
    let (ciphertext, secret) = encapsulate().unwrap();
    for _ in session.find_objects(&[]).unwrap().len()..16_384 {
        encapsulate().unwrap();
    }
    assert_fails(encapsulate(), RvError::HostMemory);

    let decapsulate = || session.decapsulate_key(&Mechanism::MlKem, private, &[], &ciphertext);
    let presses = token.simulator.control("presses");
    assert_fails(decapsulate(), RvError::HostMemory);
    assert_eq!(token.simulator.control("presses"), presses);
    session.destroy_object(secret).unwrap();
    decapsulate().unwrap();
}

#[test]
fn a_template_has_256_attributes_of_a_certificates_size() {
    let token = Fixture::new(&[]);
    let session = token.session();
    let search = |count, size| session.find_objects(&vec![Attribute::Value(vec![0; size]); count]);
    assert_eq!(search(256, 10_240).unwrap(), []);
    assert_fails(search(257, 1), RvError::ArgumentsBad);
    assert_fails(search(1, 10_241), RvError::AttributeValueInvalid);
}
