//! Linux counts all the memory that a program allocates against `ulimit -d`.

#![cfg(target_os = "linux")]

use system_tests::{Run, program};

use crate::Desk;

const INPUT_SIZE: usize = 200 << 20;
const STREAMING_KIB: usize = 32 << 10;
const PIN_STRETCHING_KIB: usize = 64 << 10;

#[test]
fn input_larger_than_memory_streams() {
    let desk = Desk::new();
    desk.script(
        "host-cli keygen dsa
         host-cli pubkey dsa -o dsa.pub
         host-cli keygen age --alg mlkem768x25519
         host-cli pubkey age -o age.pub",
    );
    let with_pin = STREAMING_KIB + PIN_STRETCHING_KIB;
    let script = format!(
        r#"set -e
        within() {{ ulimit -d "$1"; shift; "$0" "$@"; }}
        input() {{ head -c {INPUT_SIZE} /dev/zero; }}
        input | within {STREAMING_KIB} encrypt -R age.pub | within {with_pin} decrypt --key age | wc -c
        input | within {with_pin} sign --key dsa - >signature
        input | within {STREAMING_KIB} verify --pubkey dsa.pub --signature signature -
        truncate -s {INPUT_SIZE} file
        (within {STREAMING_KIB} verify --pubkey dsa.pub --signature signature file)"#
    );
    let outcome = desk
        .program("sh")
        .args(["-c", &script])
        .arg(program("host-cli"))
        .run();
    assert_eq!(
        outcome.succeeds(),
        format!("{INPUT_SIZE}\n-: good signature\nfile: good signature\n")
    );
}
