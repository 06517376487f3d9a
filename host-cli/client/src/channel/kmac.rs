//! KMAC256 and KMACXOF256 (SP 800-185, section 4), over a cSHAKE that wipes its state.

use cshake::CShake256;
use cshake::digest::{ExtendableOutput, Update};

const RATE: usize = 136;

pub fn kmac256(key: &[u8; 32], parts: &[&[u8]], customisation: &[u8], output: &mut [u8]) {
    absorb(key, parts, customisation, 8 * output.len()).finalize_xof_into(output);
}

pub fn kmacxof256(key: &[u8; 32], parts: &[&[u8]], customisation: &[u8], output: &mut [u8]) {
    absorb(key, parts, customisation, 0).finalize_xof_into(output);
}

fn absorb(key: &[u8; 32], parts: &[&[u8]], customisation: &[u8], output_bits: usize) -> CShake256 {
    // left_encode(RATE) ‖ left_encode(256)
    const KEY_PREFIX: [u8; 5] = [1, RATE as u8, 2, 1, 0];
    let mut sponge = CShake256::new_with_function_name(b"KMAC", customisation);
    sponge.update(&KEY_PREFIX);
    sponge.update(key);
    sponge.update(&[0; RATE][KEY_PREFIX.len() + key.len()..]);
    parts.iter().for_each(|part| sponge.update(part));
    sponge.chain(right_encode(output_bits))
}

fn right_encode(value: usize) -> Vec<u8> {
    let length = value.max(1).ilog(256) as usize + 1;
    [
        &value.to_be_bytes()[size_of::<usize>() - length..],
        &[length as u8],
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_functions_give_nists_fourth_sample() {
        let key = std::array::from_fn(|index| 0x40 + index as u8);
        let mut output = [0; 64];
        kmac256(
            &key,
            &[&[0, 1], &[2, 3]],
            b"My Tagged Application",
            &mut output,
        );
        assert_eq!(
            hex::encode(&output[..16]),
            "20c570c31346f703c9ac36c61c03cb64"
        );
        kmacxof256(
            &key,
            &[&[0, 1, 2, 3]],
            b"My Tagged Application",
            &mut output,
        );
        assert_eq!(
            hex::encode(&output[..16]),
            "1755133f1534752aad0748f2c706fb5c"
        );
    }
}
