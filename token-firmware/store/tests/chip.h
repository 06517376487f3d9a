/* An STM32's flash and random generator for tests, with a power supply that can fail. */
#ifndef STORE_TESTS_CHIP_H
#define STORE_TESTS_CHIP_H

#include <stdio.h>
#include <stdlib.h>

#include "store/store.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : ((void)fprintf(stderr, "%s:%d: %s: failed: %s\n", __FILE__, __LINE__, __func__, \
                                  #condition),                                                     \
                    abort()))

#define CHIP_SECTORS 12
#define CHIP_UNITS 64
/* A sixteenth of a real chip. */
#define SMALL_UNIT 1024

struct chip {
    struct store_hardware hardware;
    uint8_t *flash;
    size_t size;

    unsigned erases[CHIP_SECTORS];
    /* Writes and erases since chip_power_up. */
    unsigned operations;
    unsigned erases_since_power_up;
    /* The operation that the power fails in, counting from 1, or 0. */
    unsigned cut_at;
    bool powered;
    bool cut_an_erase;

    bool random_fails;
    /* Writes claim success and change nothing, as worn-out cells may. */
    bool worn_out;
};

/* The one chip of a test program. */
extern struct chip chip;

/* Makes it a blank one. */
void chip_replace(uint32_t flash_unit);
void chip_power_up(unsigned cut_at);
uint8_t *chip_sector(unsigned sector);
size_t chip_sector_size(unsigned sector);
bool chip_contains(struct span bytes);
/* Lets a test alter what the store has pointed to. */
uint8_t *chip_writable(const uint8_t *in_flash);

/* The flash together with the store's RAM. Zero it before its first use. */
struct snapshot {
    uint8_t *flash;
    struct store store;
};

void snapshot_take(struct snapshot *snapshot, const struct store *store);
void snapshot_restore(const struct snapshot *snapshot, struct store *store);
bool snapshot_matches_flash(const struct snapshot *snapshot);

/* One seeded sequence drives the generator, the tears and the tests' choices. */
void chance_seed(uint64_t seed);
uint32_t chance_below(uint32_t bound);
/* The same bytes for the same seed, apart from that sequence. */
struct span pattern(uint8_t *bytes, size_t length, uint64_t seed);

#endif
