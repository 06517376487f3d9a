use fastrand::Rng;
use token_keys::{Algorithm, PrivateKey, PublicKey};

use crate::{assert_refused, bytes, flipped, key};

#[test]
fn names_ignore_case_and_old_names_point_to_new_ones() {
    for algorithm in Algorithm::ALL {
        assert_eq!(algorithm.name().to_uppercase().parse(), Ok(algorithm));
    }
    assert_refused("Dilithium5".parse::<Algorithm>(), "ml-dsa-87");
    assert_refused("CRYSTALS-Kyber-512".parse::<Algorithm>(), "ml-kem-512");
    assert_refused("kyber".parse::<Algorithm>(), "ml-kem-768");
    assert_refused("rsa".parse::<Algorithm>(), "choose from ml-dsa-44");
}

#[test]
fn the_stated_sizes_are_the_real_ones() {
    for algorithm in Algorithm::ALL {
        let key = PrivateKey::generate(algorithm);
        assert_eq!(key.expanded().len(), algorithm.expanded_key_size());
        let signature = key.sign(&[0; 64]).ok();
        assert_eq!(
            signature.map(|bytes| bytes.len()),
            algorithm.signature_size()
        );
        let made = key.public_key().encapsulate().ok();
        assert_eq!(
            made.map(|made| made.ciphertext.len()),
            algorithm.ciphertext_size()
        );
    }
}

#[test]
fn a_context_has_at_most_255_bytes() {
    let key = key(Algorithm::MlDsa44, 1);
    assert!(key.public_key().mu(&[0; 255], b"").is_ok());
    assert_refused(key.public_key().mu(&[0; 256], b""), "limit is 255");
}

#[test]
fn a_signature_has_only_one_encoding() {
    for (algorithm, omega, k) in [
        (Algorithm::MlDsa44, 80, 4),
        (Algorithm::MlDsa65, 55, 6),
        (Algorithm::MlDsa87, 75, 8),
    ] {
        let (key, mu) = (key(algorithm, 1), [7; 64]);
        let signature = key.sign_deterministic(&mu).unwrap();
        let is_valid = |signature: &[u8]| key.public_key().verify(&mu, signature);
        assert!(is_valid(&signature));
        assert!(!is_valid(&[&signature[..], &[0]].concat()));
        assert!(!is_valid(&signature[..signature.len() - 1]));

        // The last hint twice, which denotes the same set of hints.
        let mut repeated = signature.clone();
        let (indices, counts) = repeated[signature.len() - omega - k..].split_at_mut(omega);
        let total = usize::from(counts[k - 1]);
        assert!(counts[k - 2] < counts[k - 1] && total < omega);
        indices[total] = indices[total - 1];
        counts[k - 1] += 1;
        assert!(!is_valid(&repeated));
    }
}

/// FIPS 204's Table 1 gives the expected numbers.
#[test]
fn signing_takes_the_expected_number_of_attempts() {
    const MESSAGES: u8 = 250;
    for (algorithm, expected) in Algorithm::ML_DSA.into_iter().zip([4.25, 5.1, 3.85]) {
        let key = key(algorithm, 1);
        let attempts = |message| key.signing_attempts(&[message; 64], &[0; 32]).unwrap();
        let counts: Vec<_> = (0..MESSAGES).map(attempts).collect();
        let mean = counts.iter().sum::<usize>() as f64 / f64::from(MESSAGES);
        assert!((mean - expected).abs() < 0.7, "{algorithm}: {mean}");
        assert_eq!(counts.iter().min(), Some(&1));
    }
}

#[test]
fn an_expanded_key_is_refused_for_any_flipped_bit_outside_its_free_secret() {
    let random = &mut Rng::with_seed(1);
    for algorithm in Algorithm::ML_DSA.into_iter().chain(Algorithm::ML_KEM) {
        let key = key(algorithm, 2);
        let (expanded, size) = (key.expanded(), algorithm.expanded_key_size());
        let same = PrivateKey::from_expanded(algorithm, expanded).unwrap();
        assert_eq!((same.public_key(), same.seed()), (key.public_key(), None));

        // ML-DSA's K and ML-KEM's z can be anything.
        let free = if algorithm.signature_size().is_some() {
            32..64
        } else {
            size - 32..size
        };
        let indices = (0..60)
            .map(|_| random.usize(..size))
            .chain([0, 64, size - 1]);
        for index in indices {
            let result = PrivateKey::from_expanded(algorithm, &flipped(expanded, index));
            assert_eq!(
                result.is_ok(),
                free.contains(&index),
                "{algorithm}, byte {index}"
            );
        }
        assert_refused(
            PrivateKey::from_expanded(algorithm, &bytes(size, random)),
            "not valid",
        );
    }
}

#[test]
fn a_public_key_that_its_standard_forbids_is_refused() {
    for algorithm in Algorithm::ML_KEM
        .into_iter()
        .chain([Algorithm::MlKem768X25519])
    {
        let mut unreduced = key(algorithm, 1).public_key().as_bytes().to_vec();
        unreduced[..2].copy_from_slice(&3329u16.to_le_bytes());
        assert_refused(PublicKey::new(algorithm, &unreduced), "not reduced");
    }
    let ek = key(Algorithm::MlKem768, 1).public_key().as_bytes().to_vec();
    let weak = [ek, vec![0; 32]].concat();
    assert_refused(
        PublicKey::new(Algorithm::MlKem768X25519, &weak),
        "small order",
    );
}
