/* The sectors that hold code. token/image.h has the rest of the map. */
MEMORY
{
    BOOT (rx) : ORIGIN = 0x08000000, LENGTH = 16K
    FIRMWARE (rx) : ORIGIN = 0x08020000, LENGTH = 256K - 16
}

INCLUDE memory.ld

/* The stack is lowest in its region, so that an overflow faults and overwrites nothing. */
stack_bottom = ORIGIN(DATA);
stack_top = stack_bottom + 8K;
