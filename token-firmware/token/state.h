/* What the request handlers share. */
#ifndef TOKEN_STATE_H
#define TOKEN_STATE_H

#include "store/store.h"
#include "token/token.h"

/* Work that spans several requests. Any failure, and any request but its next step, ends it. */
enum sequence { NO_SEQUENCE, BATCH, BACKUP, RESTORE, UPDATE };

struct batch {
    uint32_t uses_left;
    uint8_t link[SHA3_256_BYTES];
};

struct backup {
    struct seal_key key;
    uint32_t entries;
    uint32_t done;
    /* Making one: where to look for the next key. */
    size_t store_index;
    /* Restoring one: the first pass over its entries, and what it found. */
    uint32_t checked;
    size_t new_keys;
    size_t new_bytes;
    uint8_t recipient_hash[SHA3_256_BYTES];
};

struct update {
    uint32_t size;
    uint32_t written;
};

struct token_state {
    /* Once set, it lasts until a restart. */
    status failure;
    struct store store;
    /* As the handshake gave it to the host. */
    uint8_t salt[STORE_SALT_BYTES];
    enum token_sequel sequel;

    enum sequence sequence;
    union progress {
        struct batch batch;
        struct backup backup;
        struct update update;
    } progress;
};

extern struct token_state token;

/* Forgets the PIN, the loaded key and all that was computed from them. The channel stays open. */
void token_lock(void);
void token_end_sequence(void);

status from_store(enum store_status outcome);

#endif
