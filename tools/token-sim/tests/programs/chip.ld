/* Variables lie just below the stack, so that an overflow would reach memory that exists. */
SECTIONS
{
    .text 0x08000000 : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .bss 0x20000000 (NOLOAD) : { *(.bss .bss.*) . += 64; }
    .stack (NOLOAD) : ALIGN(8) { . += 8K; stack_top = .; }
    /DISCARD/ : { *(.ARM.exidx*) }
}
