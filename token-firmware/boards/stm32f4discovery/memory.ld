/*
 * The kernels run from the start of SRAM, through its alias at 0, so that they are fetched over the
 * instruction bus. They get what the loaded key leaves of SRAM. All other data is in CCM.
 */
MEMORY
{
    ALIAS (rx) : ORIGIN = 0x00000000, LENGTH = 44K
    CCM (rw) : ORIGIN = 0x10000000, LENGTH = 64K
    SRAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}

REGION_ALIAS("KERNELS", ALIAS)
REGION_ALIAS("DATA", CCM)

kernel_bytes_in_sram = SIZEOF(.kernels);
ccm_start = ORIGIN(CCM);
ccm_end = ORIGIN(CCM) + LENGTH(CCM);
