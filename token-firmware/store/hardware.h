/* All that the store needs from a board. */
#ifndef STORE_HARDWARE_H
#define STORE_HARDWARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STORE_FLASH_UNIT (16 * 1024)

struct store_hardware {
    /* The flash, mapped into memory: twelve sectors of 1, 1, 1, 1, 4 and then 8 units each. */
    const uint8_t *flash;
    /* STORE_FLASH_UNIT on a board. Tests shrink it, so that sectors fill sooner. */
    uint32_t flash_unit;

    /*
     * Each returns false if it failed. The store reads back what it writes, so the board flushes
     * its data cache. One call into the store may erase several sectors, so the board feeds its
     * watchdog in `erase`. `offset` counts bytes from `flash` and is a multiple of 4. The word
     * there may have been programmed before, but `word` never asks a 0 bit to become 1.
     */
    bool (*erase)(void *context, unsigned sector);
    bool (*program)(void *context, uint32_t offset, uint32_t word);
    bool (*random)(void *context, uint8_t *bytes, size_t length);
    void *context;
};

#endif
