//! The host reference judges every token, so it is itself compared with libcrux.

use fastrand::Rng;
use token_keys::{Algorithm, PrivateKey};

use crate::{bytes, flipped};

const ROUNDS: usize = 40;

fn array<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
    bytes.try_into().unwrap()
}

macro_rules! ml_dsa_agrees {
    ($test:ident, $algorithm:ident, $set:ident) => {
        #[test]
        fn $test() {
            use libcrux_ml_dsa::{MLDSASignature, $set as theirs};
            let random = &mut Rng::with_seed(204);
            for round in 0..ROUNDS {
                let (seed, rnd) = (bytes(32, random), array(&bytes(32, random)));
                let ours = PrivateKey::from_seed(Algorithm::$algorithm, &seed).unwrap();
                let pair = theirs::generate_key_pair(array(&seed));
                assert_eq!(ours.expanded(), pair.signing_key.as_slice());
                assert_eq!(
                    ours.public_key().as_bytes(),
                    pair.verification_key.as_slice()
                );

                let context = bytes([0, 255, random.usize(..255)][round % 3], random);
                let message = bytes(random.usize(..500), random);
                let mu = ours.public_key().mu(&context, &message).unwrap();
                let signature = ours.sign_with(&mu, &rnd).unwrap();
                let expected = theirs::sign(&pair.signing_key, &message, &context, rnd).unwrap();
                assert_eq!(signature, expected.as_slice());

                // The hints are at the end, and are where decoders differ.
                let changed = flipped(&signature, signature.len() - random.usize(1..100));
                for candidate in [signature, changed] {
                    let parsed = MLDSASignature::new(array(&candidate));
                    let verdict =
                        theirs::verify(&pair.verification_key, &message, &context, &parsed);
                    assert_eq!(ours.public_key().verify(&mu, &candidate), verdict.is_ok());
                }
            }
        }
    };
}

macro_rules! ml_kem_agrees {
    ($test:ident, $algorithm:ident, $set:ident) => {
        #[test]
        fn $test() {
            use libcrux_ml_kem::$set as theirs;
            let random = &mut Rng::with_seed(203);
            for _ in 0..ROUNDS {
                let (seed, m) = (bytes(64, random), bytes(32, random));
                let ours = PrivateKey::from_seed(Algorithm::$algorithm, &seed).unwrap();
                let pair = theirs::generate_key_pair(array(&seed));
                assert_eq!(ours.expanded(), pair.sk());
                assert_eq!(ours.public_key().as_bytes(), pair.pk());

                let made = ours.public_key().encapsulate_with(&m).unwrap();
                let (ciphertext, secret) = theirs::encapsulate(pair.public_key(), array(&m));
                assert_eq!(made.ciphertext, ciphertext.as_slice());
                assert_eq!(*made.secret, secret);

                let changed = flipped(&made.ciphertext, random.usize(..made.ciphertext.len()));
                for candidate in [made.ciphertext, changed] {
                    let expected =
                        theirs::decapsulate(pair.private_key(), &array(&candidate).into());
                    assert_eq!(*ours.decapsulate(&candidate).unwrap(), expected);
                }
            }
        }
    };
}

ml_dsa_agrees!(ml_dsa_44_agrees_with_libcrux, MlDsa44, ml_dsa_44);
ml_dsa_agrees!(ml_dsa_65_agrees_with_libcrux, MlDsa65, ml_dsa_65);
ml_dsa_agrees!(ml_dsa_87_agrees_with_libcrux, MlDsa87, ml_dsa_87);
ml_kem_agrees!(ml_kem_512_agrees_with_libcrux, MlKem512, mlkem512);
ml_kem_agrees!(ml_kem_768_agrees_with_libcrux, MlKem768, mlkem768);
ml_kem_agrees!(ml_kem_1024_agrees_with_libcrux, MlKem1024, mlkem1024);
