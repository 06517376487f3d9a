#include "store/tests/chip.h"

#include <string.h>

struct chip chip;
static uint64_t chance_state;

/* SplitMix64, by Steele, Lea and Flood. */
static uint32_t next(uint64_t *state)
{
    uint64_t mixed = *state += 0x9E3779B97F4A7C15;

    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return (mixed ^ mixed >> 31) >> 32;
}

void chance_seed(uint64_t seed)
{
    chance_state = seed;
}

uint32_t chance_below(uint32_t bound)
{
    return (uint64_t)next(&chance_state) * bound >> 32;
}

struct span pattern(uint8_t *bytes, size_t length, uint64_t seed)
{
    for (size_t i = 0; i < length; i++)
        bytes[i] = next(&seed);
    return (struct span){bytes, length};
}

/* From RM0090 and RM0033, and not from the store, whose own map is under test. */
static const uint8_t sector_units[CHIP_SECTORS] = {1, 1, 1, 1, 4, 8, 8, 8, 8, 8, 8, 8};

size_t chip_sector_size(unsigned sector)
{
    return sector_units[sector] * chip.hardware.flash_unit;
}

uint8_t *chip_sector(unsigned sector)
{
    uint8_t *start = chip.flash;

    while (sector > 0)
        start += chip_sector_size(--sector);
    return start;
}

uint8_t *chip_writable(const uint8_t *in_flash)
{
    return chip.flash + (in_flash - chip.flash);
}

/* Sector 4 is the debugger's to write. */
static bool store_may_write(const uint8_t *at)
{
    size_t unit = (at - chip.flash) / chip.hardware.flash_unit;

    return (unit >= 1 && unit < 4) || (unit >= 40 && unit < CHIP_UNITS);
}

/* Uniform subsets would never be nearly empty or nearly whole, and those are the hard cases. */
enum tear { NONE_DONE, ONE_DONE, HALF_DONE, ALL_BUT_ONE_DONE, ALL_DONE, TEARS };

static uint32_t bits_done(enum tear tear)
{
    switch (tear) {
    case ONE_DONE:
        return 1U << chance_below(32);
    case HALF_DONE:
        return next(&chance_state);
    case ALL_BUT_ONE_DONE:
        return ~(1U << chance_below(32));
    default:
        return tear == ALL_DONE ? UINT32_MAX : 0;
    }
}

static bool power_holds(void)
{
    chip.powered = ++chip.operations != chip.cut_at;
    return chip.powered;
}

static bool program(void *context, uint32_t offset, uint32_t word)
{
    (void)context;
    if (!chip.powered)
        return false;
    REQUIRE(offset % 4 == 0 && store_may_write(chip.flash + offset));

    uint32_t *cell = (uint32_t *)(chip.flash + offset);
    REQUIRE((word & ~*cell) == 0);
    if (!power_holds())
        word |= ~bits_done(chance_below(TEARS));
    if (!chip.worn_out)
        *cell &= word;
    return chip.powered;
}

/* Each of the first words, which decide what the sector is taken for, tears in a way of its own. */
static void tear_erase(uint32_t *words, size_t count)
{
    const size_t header_words = 5;
    bool header_differs = chance_below(2);
    enum tear tear = chance_below(TEARS);

    for (size_t i = 0; i < count; i++) {
        if (i < header_words && header_differs)
            words[i] |= chance_below(3) ? 0 : bits_done(chance_below(TEARS));
        else
            words[i] |= bits_done(tear);
    }
}

static bool erase(void *context, unsigned sector)
{
    (void)context;
    if (!chip.powered)
        return false;
    REQUIRE(sector < CHIP_SECTORS && store_may_write(chip_sector(sector)));

    chip.erases[sector]++;
    chip.erases_since_power_up++;
    if (power_holds()) {
        memset(chip_sector(sector), 0xFF, chip_sector_size(sector));
    } else {
        chip.cut_an_erase = true;
        tear_erase((uint32_t *)chip_sector(sector), chip_sector_size(sector) / 4);
    }
    return chip.powered;
}

static bool draw(void *context, uint8_t *bytes, size_t length)
{
    (void)context;
    for (size_t i = 0; i < length; i++)
        bytes[i] = chip.random_fails ? 0 : chance_below(256);
    return !chip.random_fails;
}

void chip_power_up(unsigned cut_at)
{
    chip.operations = 0;
    chip.erases_since_power_up = 0;
    chip.cut_at = cut_at;
    chip.powered = true;
    chip.cut_an_erase = false;
}

void chip_replace(uint32_t flash_unit)
{
    size_t size = CHIP_UNITS * flash_unit;
    uint8_t *flash = size == chip.size ? chip.flash : realloc(chip.flash, size);

    REQUIRE(flash);
    memset(flash, 0xFF, size);
    chip = (struct chip){
        .hardware = {flash, flash_unit, erase, program, draw, NULL},
        .flash = flash,
        .size = size,
        .powered = true,
    };
}

bool chip_contains(struct span bytes)
{
    const uint8_t *last = chip.flash + chip.size - bytes.length;

    for (const uint8_t *at = chip.flash; (at = memchr(at, bytes.bytes[0], last + 1 - at)); at++) {
        if (memcmp(at, bytes.bytes, bytes.length) == 0)
            return true;
    }
    return false;
}

void snapshot_take(struct snapshot *snapshot, const struct store *store)
{
    if (!snapshot->flash)
        snapshot->flash = malloc(CHIP_UNITS * STORE_FLASH_UNIT);
    REQUIRE(snapshot->flash);
    memcpy(snapshot->flash, chip.flash, chip.size);
    snapshot->store = *store;
}

void snapshot_restore(const struct snapshot *snapshot, struct store *store)
{
    memcpy(chip.flash, snapshot->flash, chip.size);
    *store = snapshot->store;
}

bool snapshot_matches_flash(const struct snapshot *snapshot)
{
    return memcmp(chip.flash, snapshot->flash, chip.size) == 0;
}
