//! Each rule of the cycle model, as the DWT shows it.

use token_sim::chip::Board;

use crate::program::{BOTH, M3, M4, result_of};

/// The instructions find r0 pointing at a word that points at itself, r1 zero and the Z flag set.
fn cycles(board: &'static Board, instructions: &str) -> u32 {
    const SECOND_READ_AND_PADDING: u32 = 4;
    let body = format!(
        "enable_fpu(); start_counter(); uint32_t start, end; WORD(0x20000000) = 0x20000000;
         __asm__ volatile(\"mov r0, #0x20000000; movs r1, #0; ldr %0, [%2]; nop.w; \
                           {instructions}; nop.w; ldr %1, [%2]\"
             : \"=&r\"(start), \"=r\"(end) : \"r\"(&DWT_CYCCNT) : \"r0\", \"r1\", \"r2\", \"r3\", \"cc\");
         return end - start"
    );
    result_of(board, &body) - SECOND_READ_AND_PADDING
}

#[track_caller]
fn assert_cycles(boards: &[&'static Board], cases: &[(&str, u32)]) {
    for board in boards {
        for (instructions, expected) in cases {
            assert_eq!(
                cycles(board, instructions),
                *expected,
                "{}: {instructions}",
                board.name
            );
        }
    }
}

#[test]
fn single_loads_and_stores_overlap_with_a_load_before_them() {
    assert_cycles(
        &[M3],
        &[
            ("ldr r2, [r0]; ldrb r3, [r0, #1]", 3),
            ("ldr r2, [r0]; ldr r3, [r2]", 4),
            ("ldr r2, [r0]; str r2, [r0]", 2),
            ("str r2, [r0]; ldr r3, [r0]", 4),
            ("str r2, [r0, r1]", 2),
        ],
    );
}

#[test]
fn transfers_of_several_words_take_one_cycle_more_than_their_words() {
    assert_cycles(
        &[M4],
        &[
            ("ldrd r2, r3, [r0]", 3),
            ("push {r0-r3}; pop {r0-r3}", 10),
            ("vldm r0, {s0-s4}; vstr s0, [r0]", 8),
            ("vmov s0, r0; vmov r2, r3, s0, s1", 3),
        ],
    );
}

#[test]
fn only_a_taken_branch_costs_more() {
    assert_cycles(&[M3], &[("bne 1f; nop; 1:", 2), ("beq 1f; nop; 1:", 3)]);
}

#[test]
fn an_it_block_folds_after_a_narrow_instruction_and_skips_in_one_cycle() {
    assert_cycles(
        &BOTH,
        &[
            ("it eq; moveq r2, r1", 2),
            ("it eq; streq r2, [r0]; ldr r3, [r0]", 5),
            ("it ne; strne r2, [r0]; ldr r3, [r0]", 4),
            ("itt eq; ldreq r3, [r0]; streq r2, [r0]", 3),
            ("nop; it eq; moveq r2, r1", 2),
            ("itt eq; ldreq r2, [r0]; ldreq r3, [r0]", 4),
            ("ite ne; ldrdne r2, r3, [r0]; ldreq r3, [r0]", 4),
        ],
    );
}

#[test]
fn an_it_block_that_crosses_a_page_still_skips() {
    let straddling = "b 1f; .balign 1024; .space 1020; 1: ittt ne; movne r2, r1; \
                      ldrdne r2, r3, [r0]; ldrdne r2, r3, [r0]";
    assert_cycles(&[M3], &[(straddling, 7)]);
}

#[test]
fn multiplies_are_slower_on_the_m3() {
    let multiplies = "mla r2, r0, r1, r2; umull r2, r3, r0, r1; smlal r2, r3, r0, r1";
    assert_cycles(&[M3], &[(multiplies, 14), ("udiv r2, r0, r0", 7)]);
    assert_cycles(&[M4], &[(multiplies, 3), ("udiv r2, r0, r0", 7)]);
}

#[test]
fn a_guarded_access_to_a_new_page_or_the_counter_leaves_the_next_block_unguarded() {
    for address in ["0x20010000", "&DWT_CYCCNT"] {
        let body = format!(
            "uint32_t result = 0;
             __asm__ volatile(\"cmp r0, r0; ite eq; ldreq r0, [%1]; movne r0, r0; b 1f; nop; \
                               1: add %0, #1; add %0, #1\" : \"+r\"(result) : \"r\"({address}) : \"r0\", \"cc\");
             return result"
        );
        assert_eq!(result_of(M3, &body), 2, "{address}");
    }
}
