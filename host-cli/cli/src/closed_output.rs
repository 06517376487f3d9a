//! Rust's start-up puts /dev/null in place of a closed standard output, where a PUK or a plaintext
//! would vanish unnoticed. This runs earlier, and puts a pipe with no reader there.

#![cfg(target_os = "linux")]

use libc::STDOUT_FILENO;

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_START_UP: extern "C" fn() = break_closed_output;

extern "C" fn break_closed_output() {
    let mut ends = [0; 2];
    // SAFETY: no other code runs yet, and only descriptors that were free are touched.
    unsafe {
        if libc::fcntl(STDOUT_FILENO, libc::F_GETFD) == -1 && libc::pipe(ends.as_mut_ptr()) == 0 {
            libc::dup2(ends[1], STDOUT_FILENO);
            for end in ends.into_iter().filter(|&end| end != STDOUT_FILENO) {
                libc::close(end);
            }
        }
    }
}
