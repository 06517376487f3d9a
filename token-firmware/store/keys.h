/* Keys in the key log, sealed under the store key. */
#ifndef STORE_KEYS_H
#define STORE_KEYS_H

#include "store/store.h"

/* A record's id is one of these plus a slot, which a key shares with its certificate. */
enum { KEY_ID = 0x100, CERTIFICATE_ID = 0x200 };

struct stored_key {
    struct record record;
    struct store_key key;
};

bool key_is_well_formed(const struct record *record);
enum store_status key_find(const struct store *store, struct span name, struct stored_key *stored);

#endif
