/* The flash's prefetch about keeps up with the kernels, and all data is in SRAM. */
MEMORY
{
    SRAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

REGION_ALIAS("KERNELS", FIRMWARE)
REGION_ALIAS("DATA", SRAM)

kernel_bytes_in_sram = 0;
ccm_start = 0;
ccm_end = 0;
