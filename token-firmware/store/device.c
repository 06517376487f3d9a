#include "store/device.h"

#include <string.h>

#include "pqcrypto/secret.h"
#include "store/draw.h"

#define DEVICE_MAGIC "PQDV"
#define UPDATE_KEY_MAGIC "PQUK"

/* Both end with SHA3-256 of what comes before. A CRC's table must not see these secrets. */
struct device_record {
    uint8_t preamble[PREAMBLE_BYTES];
    uint8_t born_locked;
    uint8_t born_with_update_key;
    uint8_t padding[2];
    uint8_t identity_seed[STORE_SEED_BYTES];
    uint8_t device_secret[STORE_SEED_BYTES];
    uint8_t digest[SHA3_256_BYTES];
};

struct update_key_block {
    uint8_t preamble[PREAMBLE_BYTES];
    uint8_t key_hash[STORE_HASH_BYTES];
    uint8_t digest[SHA3_256_BYTES];
};

static const struct device_record *device_record(const struct flash *flash)
{
    return (const struct device_record *)flash_sector(flash, DEVICE_SECTOR).bytes;
}

static const uint8_t *commit_mark(const struct flash *flash)
{
    return (const uint8_t *)(device_record(flash) + 1);
}

/* NULL if the debugger left none. */
static const struct update_key_block *update_key_block(const struct flash *flash)
{
    const uint8_t *start = flash_sector(flash, UPDATE_KEY_SECTOR).bytes;

    if (flash_is_filled(start, start + sizeof(struct update_key_block), FLASH_ERASED))
        return NULL;
    return (const struct update_key_block *)start;
}

static enum store_status check_block(const uint8_t *start, const char *magic, const uint8_t *digest)
{
    uint8_t right_digest[SHA3_256_BYTES];
    enum store_status status = preamble_check(start, magic);

    if (status != STORE_OK)
        return status;
    sha3_256(right_digest, start, digest - start);
    return memcmp(digest, right_digest, sizeof right_digest) == 0 ? STORE_OK : STORE_DAMAGED;
}

static enum store_status inspect_record(const struct flash *flash)
{
    const struct device_record *record = device_record(flash);
    enum store_status status = check_block(record->preamble, DEVICE_MAGIC, record->digest);
    const uint8_t *sector_end = span_end(flash_sector(flash, DEVICE_SECTOR));

    if (status == STORE_NEWER_FORMAT)
        return status;
    if (flash_is_filled(commit_mark(flash), sector_end, FLASH_ERASED))
        return STORE_NOT_FOUND;

    enum mark committed = mark_at(commit_mark(flash));
    return committed == MARK_SET || committed == MARK_TORN ? status : STORE_DAMAGED;
}

enum store_status device_inspect(const struct flash *flash)
{
    const struct update_key_block *block = update_key_block(flash);
    enum store_status status = inspect_record(flash);

    if (status != STORE_OK && status != STORE_NOT_FOUND)
        return status;
    if (block) {
        enum store_status checked = check_block(block->preamble, UPDATE_KEY_MAGIC, block->digest);
        return checked == STORE_OK ? status : checked;
    }
    /* Losing the update key must not open the token to every image. */
    if (status == STORE_OK && device_record(flash)->born_with_update_key)
        return STORE_DAMAGED;
    return status;
}

static void write_record(struct flash *flash, struct device_record *record)
{
    struct span sector = flash_sector(flash, DEVICE_SECTOR);

    preamble_encode(record->preamble, DEVICE_MAGIC);
    sha3_256(record->digest, record, offsetof(struct device_record, digest));
    /* These two secrets lie in flash in the clear, and are marked again when they are read. */
    pq_mark_public(record, sizeof *record);

    if (!flash_is_filled(sector.bytes, span_end(sector), FLASH_ERASED))
        flash_erase(flash, DEVICE_SECTOR);
    flash_copy(flash, sector.bytes, (struct span){(const uint8_t *)record, sizeof *record});
    flash_program(flash, commit_mark(flash), MARK);
}

enum store_status device_create(struct flash *flash, bool chip_locked)
{
    struct device_record record = {
        .born_locked = chip_locked,
        .born_with_update_key = update_key_block(flash) != NULL,
    };
    bool drawn = draw_secret(flash->hardware, record.identity_seed, STORE_SEED_BYTES) &&
                 draw_secret(flash->hardware, record.device_secret, STORE_SEED_BYTES);

    if (drawn)
        write_record(flash, &record);
    pq_wipe(&record, sizeof record);
    return drawn ? flash->health : STORE_RANDOM_FAILED;
}

void device_recover(struct flash *flash)
{
    if (mark_at(commit_mark(flash)) == MARK_TORN)
        flash_program(flash, commit_mark(flash), MARK);
}

static void read_seed(uint8_t *seed, const uint8_t *stored)
{
    memcpy(seed, stored, STORE_SEED_BYTES);
    pq_mark_secret(seed, STORE_SEED_BYTES);
}

void device_read_secret(const struct flash *flash, uint8_t secret[STORE_SEED_BYTES])
{
    read_seed(secret, device_record(flash)->device_secret);
}

/* A record that was never made is missing for the reason that the mount failed. */
static enum store_status explain(const struct flash *flash, enum store_status status)
{
    return status == STORE_NOT_FOUND && flash->health != STORE_OK ? flash->health : status;
}

enum store_status store_read_device(const struct store *store, struct store_device *device)
{
    const struct update_key_block *block = update_key_block(&store->flash);
    enum store_status status = device_inspect(&store->flash);

    if (status == STORE_OK) {
        device->born_locked = device_record(&store->flash)->born_locked;
        device->update_key_hash = block ? block->key_hash : NULL;
    }
    return explain(&store->flash, status);
}

enum store_status store_read_identity_seed(const struct store *store,
                                           uint8_t seed[STORE_SEED_BYTES])
{
    enum store_status status = inspect_record(&store->flash);

    if (status == STORE_OK)
        read_seed(seed, device_record(&store->flash)->identity_seed);
    return explain(&store->flash, status);
}
