use system_tests::{Board, on_both_boards, peers};
use token_keys::Algorithm;

use crate::{Desk, PKCS8_FORMS};

on_both_boards!(openssl_and_the_token_arrive_at_the_same_secrets);

fn openssl_and_the_token_arrive_at_the_same_secrets(board: Board) {
    let Some(_) = peers::openssl() else { return };
    let desk = Desk::on(board);
    for (index, (form, encoding)) in PKCS8_FORMS.into_iter().enumerate() {
        let algorithm = Algorithm::ML_KEM[index / 2];
        let place = ["", "--on-device"][index % 2];
        desk.script(&format!(
            "openssl genpkey -algorithm {algorithm} -provparam ml-kem.output_formats={form} -outform {encoding} -out key
             host-cli import {index} key
             host-cli pubkey {index} -o pub
             host-cli encaps --pubkey pub --ciphertext ciphertext --secret sent{index} {place}
             openssl pkeyutl -decap -inkey key -in ciphertext -secret theirs
             cmp theirs sent{index}
             openssl pkeyutl -encap -pubin -inkey pub -out ciphertext -secret theirs"
        ));
        // Each parameter set gets one good ciphertext, and one that yields the rejection secret.
        if index % 2 == 1 {
            desk.flip_bit("ciphertext", index);
            desk.script("openssl pkeyutl -decap -inkey key -in ciphertext -secret theirs");
        }
        let received = format!("received{index}");
        desk.script(&format!(
            "host-cli decaps --key {index} --ciphertext ciphertext --secret {received}"
        ));
        assert_eq!(desk.read(&received), desk.read("theirs"), "{form}");
    }
    assert_eq!([desk.mode("sent0"), desk.mode("received0")], [0o600; 2]);
}

#[test]
fn mistakes_exit_with_2_and_leave_no_file() {
    let desk = Desk::new();
    desk.script(
        "host-cli keygen kem --alg ml-kem-512
         host-cli keygen dsa
         host-cli pubkey kem -o kem.pub
         host-cli pubkey dsa -o dsa.pub
         host-cli encaps --pubkey kem.pub --ciphertext ciphertext --secret secret",
    );
    desk.write("short", &desk.read("ciphertext")[1..]);
    let before = (desk.files(), desk.read("secret"), desk.read("ciphertext"));
    for (arguments, words) in [
        (
            "decaps --key kem --ciphertext short --secret new",
            "has 768 bytes, but this one has 767",
        ),
        (
            "decaps --key dsa --ciphertext ciphertext --secret new",
            "is for signing",
        ),
        (
            "decaps --key kem --ciphertext ciphertext --secret secret",
            "never overwritten",
        ),
        (
            "encaps --pubkey kem.pub --ciphertext ciphertext --secret secret",
            "never overwritten",
        ),
        (
            "encaps --pubkey kem.pub --ciphertext new --secret ./new",
            "two outputs",
        ),
        (
            "encaps --pubkey dsa.pub --ciphertext ciphertext --secret new",
            "is for signing",
        ),
        (
            "verify --pubkey kem.pub --signature short short",
            "not for signing",
        ),
    ] {
        desk.run(arguments).fails(2, words);
    }
    assert_eq!(
        (desk.files(), desk.read("secret"), desk.read("ciphertext")),
        before
    );
}
