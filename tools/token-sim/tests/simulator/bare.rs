//! `token-sim run`.

use serde_json::json;

use crate::program::{M3, Program, assembly, errors, main_of, regions};

const LEAF: &str =
    r#"__asm__(".thumb_func; leaf: push {r0-r3}; udiv r0, r0, r0; pop {r0-r3}; bx lr");"#;

#[test]
fn a_region_reports_its_cycles_stack_and_calls() {
    let body = r#"__asm__ volatile("mov r0, #0x60000000; str r0, [r0]; bl leaf; bl leaf; str %0, [r0, #4]"
                                   : : "r"("say \"hi\"") : "r0", "lr", "memory")"#;
    let program = Program::bare(M3, &format!("{LEAF}\n{}", main_of(body)), &[]);
    let output = program.run_bare(&["--count", "leaf", "--profile"]);
    let expected = json!({
        "name": "say \"hi\"", "cycles": 47, "instructions": 11, "stack": 16, "variable_time": 2, "calls": 2
    });
    assert_eq!(regions(&output), [expected]);
    assert!(errors(&output).starts_with("          40 cycles        2 calls  leaf\n"));
}

#[test]
fn each_kind_of_failure_has_its_status_and_message() {
    for (body, options, status, message) in [
        ("return 7", &[][..], 1, "main returned 7"),
        ("", &["--count", "absent"], 2, "no function \"absent\""),
        (
            &assembly("smlad r0, r1, r2, r3"),
            &[],
            3,
            "fault in main+0x0 (0x08000000): a DSP",
        ),
        ("for (;;)", &["--limit", "1000"], 3, "still running"),
    ] {
        let output = Program::bare(M3, &main_of(body), &[]).run_bare(options);
        assert_eq!(output.status.code(), Some(status), "{body}");
        assert!(errors(&output).contains(message), "{}", errors(&output));
    }
}

#[test]
fn a_file_that_is_not_a_whole_program_is_refused() {
    let program = Program::bare(M3, &main_of(""), &[]);
    let whole = std::fs::read(program.elf()).unwrap();
    for contents in [&b""[..], b"text", &whole[..200]] {
        std::fs::write(program.elf(), contents).unwrap();
        let output = program.run_bare(&[]);
        assert_eq!(output.status.code(), Some(2));
        assert!(errors(&output).contains("is not a linked 32-bit ARM ELF"));
    }
}
