/* Flash that changed by accident, or that a newer firmware wrote. */
#include <string.h>

#include "store/tests/fixture.h"

static const unsigned written_sectors[] = {1, 2, 3, 4, 9, 10, 11};
#define WRITTEN_SECTORS (sizeof written_sectors / sizeof *written_sectors)

#define LOG_HEADER 20

static struct snapshot healthy, harmed;

/* Holds every kind of record, live and retired, and a spent try. */
static void start_well_used(void)
{
    static const uint8_t update_key_hash[STORE_HASH_BYTES];

    start_initialised(SMALL_UNIT);
    leave_update_key(update_key_hash);
    add_key(1, 21, STORE_SEED_BYTES);
    add_key(2, 22, STORE_SEED_BYTES);
    set_certificate(1, 23);
    act((struct operation){DELETE_KEY, .name = 2});
    add_key(3, 24, STORE_SEED_BYTES);
    act((struct operation){UNLOCK, .credential = WRONG});
    act((struct operation){UNLOCK, .credential = WRONG});
    snapshot_take(&healthy, &store);
}

static void require_refusal_of_everything(enum store_status reason)
{
    struct store_info info;
    struct store_key key;

    snapshot_take(&harmed, &store);
    REQUIRE(mount() == reason);
    for (enum operation_kind kind = INIT; kind < OPERATION_KINDS; kind++)
        REQUIRE(perform(&store, &(struct operation){kind, THE_PIN, .name = 1}) == reason);
    REQUIRE(store_read_info(&store, &info) == reason && store_key_at(&store, 0, &key) == reason);
    REQUIRE(store_was_ever_initialised(&store) && snapshot_matches_flash(&harmed));
}

/* Returns whether it was reported. */
static bool require_reported_or_harmless(void)
{
    snapshot_take(&harmed, &store);

    enum store_status status = mount();
    if (status == STORE_OK)
        REQUIRE(behaves_like(&store, &model));
    else
        REQUIRE(status == STORE_DAMAGED && snapshot_matches_flash(&harmed));
    snapshot_restore(&healthy, &store);
    return status != STORE_OK;
}

/* The start of each sector, up to some way into its erased part. */
static size_t length_worth_harming(unsigned sector)
{
    const size_t margin = 24;
    size_t length = chip_sector_size(sector) - margin;

    while (length > 0 && chip_sector(sector)[length - 1] == 0xFF)
        length--;
    return length + margin;
}

static void no_flipped_bit_loses_a_key_or_returns_a_try(void)
{
    unsigned reported = 0, harmless = 0;

    start_well_used();
    for (size_t i = 0; i < WRITTEN_SECTORS; i++) {
        size_t length = length_worth_harming(written_sectors[i]);

        for (size_t bit = 0; bit < 8 * length; bit++) {
            chip_sector(written_sectors[i])[bit / 8] ^= 1 << bit % 8;
            *(require_reported_or_harmless() ? &reported : &harmless) += 1;
        }
    }
    REQUIRE(reported > harmless && harmless > 0);
}

static void no_stretch_of_zeros_or_noise_loses_a_key_or_returns_a_try(void)
{
    start_well_used();
    for (unsigned trial = 0; trial < 4000; trial++) {
        unsigned sector = written_sectors[chance_below(WRITTEN_SECTORS)];
        uint8_t *start = chip_sector(sector) + chance_below(length_worth_harming(sector));
        size_t length = 1 + chance_below(64);

        if (trial % 2)
            memset(start, 0, length);
        else
            pattern(start, length, trial);
        require_reported_or_harmless();
    }
}

/* Four zeros across its two erased words spell a generation and its complement. */
static void zeros_in_a_spare_header_do_not_take_over_the_log(void)
{
    start_well_used();
    memset(chip_sector(10) + 9, 0, 4);
    REQUIRE(mount() == STORE_OK && behaves_like(&store, &model));
}

static void a_lost_sector_is_not_taken_for_a_new_chip(void)
{
    static const unsigned in_use[] = {1, 2, 9};

    for (size_t i = 0; i < sizeof in_use / sizeof *in_use; i++) {
        start_well_used();
        memset(chip_sector(in_use[i]), 0xFF, chip_sector_size(in_use[i]));
        require_refusal_of_everything(STORE_DAMAGED);
    }
}

static void lost_access_records_are_not_taken_for_a_reset(void)
{
    start_well_used();
    memset(chip_sector(2) + LOG_HEADER, 0xFF, chip_sector_size(2) - LOG_HEADER);
    require_refusal_of_everything(STORE_DAMAGED);
}

static void a_torn_log_is_not_mended_while_the_other_is_damaged(void)
{
    start_well_used();
    chip_power_up(2);
    perform(&store, &(struct operation){.kind = UNLOCK});
    chip_power_up(0);
    chip_sector(9)[2 * LOG_HEADER] ^= 1;
    require_refusal_of_everything(STORE_DAMAGED);
}

static void the_identity_outlasts_a_damaged_log(void)
{
    uint8_t before[STORE_SEED_BYTES], after[STORE_SEED_BYTES];

    start_well_used();
    REQUIRE(store_read_identity_seed(&store, before) == STORE_OK);
    chip_sector(9)[0] ^= 1;
    REQUIRE(mount() == STORE_DAMAGED && store_read_identity_seed(&store, after) == STORE_OK);
    REQUIRE(memcmp(before, after, sizeof before) == 0);
}

static void damage_after_the_mount_stops_a_move(void)
{
    enum store_status status;

    start_well_used();
    act((struct operation){UNLOCK, .credential = THE_PIN});
    chip_sector(9)[LOG_HEADER] ^= 1;
    do
        status = perform(&store, &(struct operation){SET_CERTIFICATE, .length = 1000});
    while (status == STORE_OK);
    REQUIRE(status == STORE_DAMAGED && chip.erases[9] == 0);
}

static void a_newer_version_in_any_sector_is_reported(void)
{
    static const uint8_t version_2[] = {0x02, 0x00, 0xFD, 0xFF};

    for (size_t i = 0; i < WRITTEN_SECTORS; i++) {
        uint8_t *sector = chip_sector(written_sectors[i]);

        start_well_used();
        memcpy(sector + 4, version_2, sizeof version_2);
        pattern(sector + 8, 200, i);
        require_refusal_of_everything(STORE_NEWER_FORMAT);
    }
}

int main(void)
{
    no_flipped_bit_loses_a_key_or_returns_a_try();
    no_stretch_of_zeros_or_noise_loses_a_key_or_returns_a_try();
    zeros_in_a_spare_header_do_not_take_over_the_log();
    a_lost_sector_is_not_taken_for_a_new_chip();
    lost_access_records_are_not_taken_for_a_reset();
    a_torn_log_is_not_mended_while_the_other_is_damaged();
    the_identity_outlasts_a_damaged_log();
    damage_after_the_mount_stops_a_move();
    a_newer_version_in_any_sector_is_reported();
    return 0;
}
