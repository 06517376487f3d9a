/* The access log's records: the store key's two wrappings with the settings, and the tries. */
#ifndef STORE_ACCESS_H
#define STORE_ACCESS_H

#include "store/store.h"

enum credential { PIN, PUK, CREDENTIALS };

struct misses {
    uint8_t of[CREDENTIALS];
};

/* The store key, sealed under one credential. */
struct wrapping {
    uint8_t nonce[SEAL_NONCE_BYTES];
    uint8_t ciphertext[STORE_SEED_BYTES];
    uint8_t tag[SEAL_TAG_BYTES];
};

/* The label and the backup recipient follow. The wrappings vouch for all from the salt on. */
struct access_header {
    struct misses misses;
    struct wrapping wrappings[CREDENTIALS];
    uint8_t salt[STORE_SALT_BYTES];
    uint8_t label_length;
};

#define SETTINGS_AT offsetof(struct access_header, salt)

struct access {
    struct access_header header;
    /* These point into flash, or at the caller's during `init`. */
    struct span label;
    struct span backup_recipient;
    /* All that the wrappings vouch for, as it lies in flash. */
    struct span settings;
};

/* Whether every record has a known id and a possible shape. Writes nothing. */
bool access_is_well_formed(const struct log *log);
/* False if there has been no `init` since the last reset. The header has the latest misses. */
bool access_read(const struct log *log, struct access *access);

/* Each of these is one atomic step. */
enum store_status access_create(struct log *log, const struct access *access);
/* Keeps the label and the recipient. */
enum store_status access_rewrite(struct log *log, const struct access_header *header);
enum store_status access_write_misses(struct log *log, struct misses misses);
/* Destroys both wrappings, and with them the means to open any key. */
enum store_status access_destroy(struct log *log);

#endif
