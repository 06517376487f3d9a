#include "store/keys.h"

#include <string.h>

#include "store/sealed_record.h"

#define KEY_PURPOSE "token store key"

/* The name, the public key and the encrypted secret follow. */
struct key_header {
    struct store_attributes attributes;
    uint8_t name_length;
    uint8_t public_key_length[2];
};

#define KEY_OVERHEAD (SEALED_RECORD_OVERHEAD + sizeof(struct key_header))

static bool has_key_id(const struct record *record)
{
    return record->id >= KEY_ID && record->id < KEY_ID + STORE_MAX_KEYS;
}

static bool lengths_are_allowed(const struct store_key *key)
{
    return key->name.length > 0 && key->name.length <= STORE_MAX_NAME_BYTES &&
           key->public_key.length <= STORE_MAX_PUBLIC_KEY_BYTES &&
           key->secret_length <= STORE_MAX_SECRET_BYTES;
}

static bool parse_key(const struct record *record, struct stored_key *stored)
{
    if (!has_key_id(record) || record->payload.length < KEY_OVERHEAD)
        return false;

    const struct key_header *header = (const struct key_header *)sealed_record_body(record).bytes;
    size_t rest = record->payload.length - KEY_OVERHEAD;
    size_t public_length = header->public_key_length[0] | header->public_key_length[1] << 8;
    if (header->name_length + public_length > rest)
        return false;

    struct span name = {(const uint8_t *)(header + 1), header->name_length};
    stored->record = *record;
    stored->key = (struct store_key){
        .name = name,
        .attributes = header->attributes,
        .public_key = {span_end(name), public_length},
        .secret_length = rest - name.length - public_length,
    };
    return lengths_are_allowed(&stored->key);
}

bool key_is_well_formed(const struct record *record)
{
    struct stored_key stored;

    return parse_key(record, &stored);
}

/* Fills `taken`, and returns how many slots hold no key. */
static size_t survey_slots(const struct log *log, bool taken[STORE_MAX_KEYS])
{
    size_t vacant = STORE_MAX_KEYS;

    memset(taken, 0, STORE_MAX_KEYS * sizeof *taken);
    for (struct record record = {0}; log_next(log, &record);) {
        if (has_key_id(&record) && !taken[record.id - KEY_ID]) {
            taken[record.id - KEY_ID] = true;
            vacant--;
        }
    }
    return vacant;
}

enum store_status key_find(const struct store *store, struct span name, struct stored_key *stored)
{
    if (store->flash.health != STORE_OK)
        return store->flash.health;

    for (struct record record = {0}; log_next(&store->key_log, &record);) {
        if (parse_key(&record, stored) && spans_are_equal(stored->key.name, name))
            return STORE_OK;
    }
    return STORE_NOT_FOUND;
}

static enum store_status find_when_unlocked(const struct store *store, struct span name,
                                            struct stored_key *stored)
{
    if (store->flash.health == STORE_OK && !store->unlocked)
        return STORE_LOCKED;
    return key_find(store, name, stored);
}

enum store_status store_find_key(const struct store *store, struct span name, struct store_key *key)
{
    struct stored_key stored;
    enum store_status status = key_find(store, name, &stored);

    if (status == STORE_OK)
        *key = stored.key;
    return status;
}

enum store_status store_key_at(const struct store *store, size_t index, struct store_key *key)
{
    struct stored_key stored;

    if (store->flash.health != STORE_OK)
        return store->flash.health;

    for (struct record record = {0}; log_next(&store->key_log, &record);) {
        if (parse_key(&record, &stored) && index-- == 0) {
            *key = stored.key;
            return STORE_OK;
        }
    }
    return STORE_NOT_FOUND;
}

enum store_status store_check_room(const struct store *store, size_t count, size_t bytes)
{
    const size_t most_overhead =
        RECORD_OVERHEAD + KEY_OVERHEAD + STORE_MAX_NAME_BYTES + FLASH_WORD - 1;
    bool taken[STORE_MAX_KEYS];

    if (store->flash.health != STORE_OK)
        return store->flash.health;

    size_t room = log_room(&store->key_log);
    bool fits = count <= survey_slots(&store->key_log, taken) && bytes <= room &&
                count * most_overhead <= room - bytes;
    return fits ? STORE_OK : STORE_FULL;
}

enum store_status store_open_key(const struct store *store, struct span name, struct store_key *key,
                                 uint8_t *secret, size_t capacity)
{
    struct stored_key stored;
    enum store_status status = find_when_unlocked(store, name, &stored);

    if (status != STORE_OK)
        return status;
    if (stored.key.secret_length > capacity)
        return STORE_BAD_LENGTH;
    *key = stored.key;
    return sealed_record_open(store, &stored.record, (struct sealed_context){KEY_PURPOSE, NULL},
                              secret, key->secret_length);
}

enum store_status store_add_key(struct store *store, const struct store_key *key,
                                const uint8_t *secret)
{
    struct stored_key namesake;
    bool taken[STORE_MAX_KEYS];
    unsigned slot = 0;
    enum store_status status = find_when_unlocked(store, key->name, &namesake);

    if (status != STORE_NOT_FOUND)
        return status == STORE_OK ? STORE_NAME_TAKEN : status;
    if (!lengths_are_allowed(key))
        return STORE_BAD_LENGTH;
    if (survey_slots(&store->key_log, taken) == 0)
        return STORE_FULL;
    while (taken[slot])
        slot++;

    const struct key_header header = {
        .attributes = key->attributes,
        .name_length = key->name.length,
        .public_key_length = {key->public_key.length, key->public_key.length >> 8},
    };
    const struct span pieces[] = {
        {(const uint8_t *)&header, sizeof header}, key->name, key->public_key};
    return sealed_record_write(store, KEY_ID + slot, (struct sealed_context){KEY_PURPOSE, NULL},
                               pieces, sizeof pieces / sizeof *pieces,
                               (struct span){secret, key->secret_length});
}

enum store_status store_delete_key(struct store *store, struct span name)
{
    struct stored_key stored;
    enum store_status status = find_when_unlocked(store, name, &stored);

    if (status != STORE_OK)
        return status;
    log_remove(&store->key_log, stored.record.id);
    return log_remove(&store->key_log, stored.record.id - KEY_ID + CERTIFICATE_ID);
}
