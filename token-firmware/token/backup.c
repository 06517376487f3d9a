/* Making and restoring backups, an entry at a time. docs/backups.md gives the format. */
#include "pqcrypto/secret.h"
#include "token/handlers.h"
#include "token/new_key.h"
#include "token/presence.h"
#include "token/state.h"

#define MAGIC "PQBK"
#define VERSION 1

/* A tag follows each of these. */

struct header {
    char magic[4];
    uint8_t version;
    uint8_t algorithm;
    uint16_t entries;
    uint8_t recipient_hash[SHA3_256_BYTES];
    uint8_t ciphertext[];
};

struct entry {
    uint8_t algorithm;
    uint8_t no_touch;
    uint8_t for_restore;
    uint8_t name_length;
    uint8_t name[STORE_MAX_NAME_BYTES];
    /* The public key, and then the private one. */
    uint8_t keys[];
};

_Static_assert(sizeof(struct entry) + STORE_MAX_PUBLIC_KEY_BYTES + STORE_MAX_SECRET_BYTES +
                       SEAL_TAG_BYTES <=
                   TOKEN_OUTPUT_BYTES,
               "the longest entry must fit");

#define PROGRESS token.progress.backup
#define NOTHING ((struct span){token_output, 0})

/* The header is piece 0, and the entries follow from 1. */
#define NONCE(piece) ((const uint8_t[SEAL_NONCE_BYTES]){(piece)&0xFF, (piece) >> 8})

static void derive_key(uint8_t shared[MLKEM_SHARED_BYTES], struct span header)
{
    seal_derive_key(&PROGRESS.key, (struct span){shared, MLKEM_SHARED_BYTES}, header,
                    "pqtoken backup");
    pq_wipe(shared, MLKEM_SHARED_BYTES);
}

static void finish_entry(void)
{
    if (++PROGRESS.done == PROGRESS.entries)
        token_end_sequence();
}

/* Finds the first exportable key from `*index` on, and moves `*index` past it. */
static bool next_exportable(size_t *index, struct store_key *key)
{
    while (store_key_at(&token.store, (*index)++, key) == STORE_OK)
        if (stored_key_is_exportable(key))
            return true;
    return false;
}

status serve_begin_backup(const token_Request *request, token_Reply *reply)
{
    (void)request;
    struct store_info info;
    TRY(from_store(store_read_info(&token.store, &info)));
    struct span recipient = info.settings.backup_recipient;
    const struct algorithm *algorithm = algorithm_of_public_key(SCHEME_MLKEM, recipient);
    REQUIRE(algorithm, NO_BACKUP_RECIPIENT);
    TRY(await_touch());

    struct store_key key;
    for (size_t index = 0; next_exportable(&index, &key);)
        PROGRESS.entries++;

    struct header header = {MAGIC, VERSION, algorithm->id, PROGRESS.entries, {0}};
    backup_recipient_hash(header.recipient_hash);
    memcpy(token_output, &header, sizeof header);
    size_t length = sizeof header + algorithm->output_bytes;

    uint8_t shared[MLKEM_SHARED_BYTES];
    TRY(encapsulate_afresh(algorithm->mlkem, shared, token_output + sizeof header,
                           recipient.bytes));
    derive_key(shared, (struct span){token_output, length});
    seal(&PROGRESS.key, NONCE(0), NOTHING, token_output, 0, token_output + length);

    reply->backup_header.header = (struct span){token_output, length + SEAL_TAG_BYTES};
    reply->backup_header.count = PROGRESS.entries;
    token.sequence = BACKUP;
    return OK;
}

status serve_next_backup_entry(const token_Request *request, token_Reply *reply)
{
    (void)request;
    struct store_key key;
    REQUIRE(token.sequence == BACKUP && next_exportable(&PROGRESS.store_index, &key), OUT_OF_ORDER);

    /* Opening the key checks the seal over the attributes that made it exportable. */
    struct entry *entry = (struct entry *)token_output;
    TRY(from_store(store_open_key(&token.store, key.name, &key, entry->keys + key.public_key.length,
                                  STORE_MAX_SECRET_BYTES)));
    *entry = (struct entry){
        .algorithm = key.attributes.algorithm,
        .no_touch = !key.attributes.touch,
        .for_restore = key.attributes.usage == USAGE_RESTORE,
        .name_length = key.name.length,
    };
    memcpy(entry->name, key.name.bytes, key.name.length);
    memcpy(entry->keys, key.public_key.bytes, key.public_key.length);

    size_t length = sizeof *entry + key.public_key.length + key.secret_length;
    seal(&PROGRESS.key, NONCE(PROGRESS.done + 1), NOTHING, token_output, length,
         token_output + length);
    reply->backup_entry.data = (struct span){token_output, length + SEAL_TAG_BYTES};
    finish_entry();
    return OK;
}

status serve_begin_restore(const token_Request *request, token_Reply *reply)
{
    (void)reply;
    const token_BeginRestore *begin = &request->begin_restore;
    struct loaded_key key;
    struct store_key stored;
    TRY(stored_key_load(begin->name, &key));
    TRY(from_store(store_find_key(&token.store, begin->name, &stored)));
    REQUIRE(key.usage == USAGE_RESTORE, WRONG_USAGE);
    sha3_256(PROGRESS.recipient_hash, stored.public_key.bytes, stored.public_key.length);

    struct header header;
    size_t length = sizeof header + key.algorithm->output_bytes;
    REQUIRE(begin->header.length == length + SEAL_TAG_BYTES, BAD_BACKUP);
    memcpy(&header, begin->header.bytes, sizeof header);
    REQUIRE(memcmp(header.magic, MAGIC, sizeof header.magic) == 0 && header.version == VERSION &&
                header.entries <= STORE_MAX_KEYS &&
                memcmp(header.recipient_hash, PROGRESS.recipient_hash, SHA3_256_BYTES) == 0,
            BAD_BACKUP);
    TRY(await_touch());

    uint8_t shared[MLKEM_SHARED_BYTES];
    key_decapsulate(key.algorithm, shared, begin->header.bytes + sizeof header);
    derive_key(shared, (struct span){begin->header.bytes, length});
    REQUIRE(seal_open(&PROGRESS.key, NONCE(0), NOTHING, NOTHING, begin->header.bytes + length,
                      token_output),
            BAD_BACKUP);
    PROGRESS.entries = header.entries;
    token.sequence = RESTORE;
    return OK;
}

/* Decrypts an entry where it lies, in the request, which the link wipes. */
static status open_entry(struct span sealed, uint32_t index, struct store_key *key,
                         const uint8_t **secret)
{
    struct entry *entry = (struct entry *)sealed.bytes;
    REQUIRE(sealed.length >= sizeof *entry + SEAL_TAG_BYTES, BAD_BACKUP);
    size_t length = sealed.length - SEAL_TAG_BYTES;
    REQUIRE(seal_open(&PROGRESS.key, NONCE(index + 1), NOTHING, (struct span){sealed.bytes, length},
                      sealed.bytes + length, (uint8_t *)entry),
            BAD_BACKUP);

    /* Anyone who has the recipient's public key can make a backup, so we trust no field. */
    pq_mark_public(entry, sizeof *entry);
    const struct algorithm *algorithm = algorithm_with_id(entry->algorithm);
    REQUIRE(algorithm && length >= sizeof *entry + algorithm->public_bytes, BAD_BACKUP);
    struct span public_key = {entry->keys, algorithm->public_bytes};
    struct span private_key = {entry->keys + public_key.length,
                               length - sizeof *entry - public_key.length};
    pq_mark_public(public_key.bytes, public_key.length);
    token_KeySpec spec = {
        .name = {entry->name, entry->name_length},
        .algorithm = algorithm->id,
        .no_touch = entry->no_touch,
        .for_restore = entry->for_restore,
    };
    REQUIRE(new_key_prepare(&spec, private_key, &public_key, key) == OK, BAD_BACKUP);

    key->attributes.origin = token_Origin_RESTORED;
    memcpy(key->attributes.backup_only_to, PROGRESS.recipient_hash, SHA3_256_BYTES);
    *secret = private_key.bytes;
    return OK;
}

/* A key that is there already counts as restored, so an interrupted restore can be run again. */
static status look_for(const struct store_key *key, bool *is_there)
{
    struct store_key existing;
    enum store_status outcome = store_find_key(&token.store, key->name, &existing);
    *is_there = outcome != STORE_NOT_FOUND;
    if (*is_there) {
        TRY(from_store(outcome));
        REQUIRE(spans_are_equal(existing.public_key, key->public_key), NAME_IN_USE);
    }
    return OK;
}

status serve_check_backup_entry(const token_Request *request, token_Reply *reply)
{
    REQUIRE(token.sequence == RESTORE && PROGRESS.checked < PROGRESS.entries, OUT_OF_ORDER);
    struct store_key key;
    const uint8_t *secret;
    bool is_there;
    TRY(open_entry(request->check_backup_entry.data, PROGRESS.checked++, &key, &secret));
    TRY(look_for(&key, &is_there));
    if (!is_there) {
        PROGRESS.new_keys++;
        PROGRESS.new_bytes += key.public_key.length + key.secret_length;
        TRY(from_store(store_check_room(&token.store, PROGRESS.new_keys, PROGRESS.new_bytes)));
    }

    /* The reply must not point into the request. */
    key.name.bytes = memcpy(token_output + key.public_key.length, key.name.bytes, key.name.length);
    stored_key_describe(&key, &reply->key);
    return OK;
}

status serve_restore_entry(const token_Request *request, token_Reply *reply)
{
    const token_RestoreEntry *restore = &request->restore_entry;
    REQUIRE(token.sequence == RESTORE && PROGRESS.checked == PROGRESS.entries &&
                PROGRESS.done < PROGRESS.entries,
            OUT_OF_ORDER);
    REQUIRE(restore->challenge.length == CHALLENGE_BYTES, BAD_REQUEST);
    struct store_key key;
    const uint8_t *secret;
    bool is_there;
    TRY(open_entry(restore->entry, PROGRESS.done, &key, &secret));
    TRY(look_for(&key, &is_there));
    if (!is_there)
        TRY(from_store(store_add_key(&token.store, &key, secret)));
    finish_entry();
    return new_key_prove(key.name, restore->challenge.bytes, &reply->new_key);
}
