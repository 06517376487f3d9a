/* Calls main from reset, and stops at a breakpoint with its result in r0. */
        .syntax unified
        .section .vectors, "a"
        .word   stack_top, reset

        .text
        .type   reset, %function
reset:  bl      main
        bkpt
