#include <string.h>

#include "store/tests/fixture.h"

static const uint8_t update_key_hash[STORE_HASH_BYTES] = "the hash of an update key";

static void require_device(bool born_locked, const uint8_t seed[STORE_SEED_BYTES])
{
    struct store_device device;
    uint8_t stored_seed[STORE_SEED_BYTES];

    REQUIRE(store_read_device(&store, &device) == STORE_OK && device.born_locked == born_locked);
    REQUIRE(memcmp(device.update_key_hash, update_key_hash, sizeof update_key_hash) == 0);
    REQUIRE(store_read_identity_seed(&store, stored_seed) == STORE_OK);
    REQUIRE(memcmp(stored_seed, seed, sizeof stored_seed) == 0);
}

static void flash_a_new_chip(void)
{
    chip_replace(SMALL_UNIT);
    model = model_new(SMALL_UNIT);
    leave_update_key(update_key_hash);
}

static void first_boot_erases_nothing_and_later_boots_write_nothing(void)
{
    struct store_device device;

    start_blank(STORE_FLASH_UNIT);
    REQUIRE(chip.erases_since_power_up == 0);
    chip_power_up(0);
    REQUIRE(mount() == STORE_OK && chip.operations == 0);
    REQUIRE(store_read_device(&store, &device) == STORE_OK && device.update_key_hash == NULL);
}

static void the_device_record_outlives_reset_and_later_locking(void)
{
    uint8_t seed[STORE_SEED_BYTES];

    flash_a_new_chip();
    REQUIRE(store_mount(&store, &chip.hardware, false) == STORE_OK);
    REQUIRE(store_read_identity_seed(&store, seed) == STORE_OK);
    act((struct operation){INIT, THE_PUK, .new_pin = THE_PIN});
    act((struct operation){.kind = RESET});
    REQUIRE(mount() == STORE_OK);
    require_device(false, seed);
}

/* Returns whether the first boot was long enough to be cut at `first`. */
static bool boot_through_cuts(unsigned first, unsigned second)
{
    uint8_t seed[STORE_SEED_BYTES];

    flash_a_new_chip();
    chip_power_up(first);
    if (mount() == STORE_OK)
        return false;
    chip_power_up(second);
    REQUIRE(mount() == STORE_OK || !chip.powered);

    chip_power_up(0);
    REQUIRE(mount() == STORE_OK && store_read_identity_seed(&store, seed) == STORE_OK);
    REQUIRE(act((struct operation){INIT, THE_PUK, .new_pin = THE_PIN}) == STORE_OK);
    REQUIRE(mount() == STORE_OK && looks_like(&store, &model));
    require_device(true, seed);
    return true;
}

static void first_boot_survives_every_pair_of_cuts_with_its_update_key(void)
{
    unsigned length = 0;

    while (boot_through_cuts(length + 1, 0))
        length++;
    REQUIRE(length > 2 * STORE_SEED_BYTES / 4);

    /* The second boot may have sectors to erase too. */
    for (unsigned first = 1; first <= length; first++) {
        for (unsigned second = 1; second <= length + CHIP_SECTORS; second++)
            REQUIRE(boot_through_cuts(first, second));
    }
}

static void no_identity_is_made_without_randomness(void)
{
    uint8_t seed[STORE_SEED_BYTES];

    flash_a_new_chip();
    chip.random_fails = true;
    REQUIRE(mount() == STORE_RANDOM_FAILED);
    REQUIRE(store_read_identity_seed(&store, seed) == STORE_RANDOM_FAILED);
    chip.random_fails = false;
    REQUIRE(mount() == STORE_OK);
}

static void losing_the_update_key_is_damage(void)
{
    struct store_device device;

    flash_a_new_chip();
    REQUIRE(mount() == STORE_OK);
    memset(chip_sector(4), 0xFF, chip_sector_size(4));
    REQUIRE(mount() == STORE_DAMAGED && store_read_device(&store, &device) == STORE_DAMAGED);
}

int main(void)
{
    first_boot_erases_nothing_and_later_boots_write_nothing();
    the_device_record_outlives_reset_and_later_locking();
    first_boot_survives_every_pair_of_cuts_with_its_update_key();
    no_identity_is_made_without_randomness();
    losing_the_update_key_is_damage();
    return 0;
}
