#include "store/certificates.h"

#include <string.h>

#include "store/keys.h"
#include "store/sealed_record.h"

#define CERTIFICATE_PURPOSE "token store certificate"

enum { IDENTITY_CERTIFICATE_ID = CERTIFICATE_ID + STORE_MAX_KEYS };

/* The nonce is a copy, as a write may move the key. The identity's is all zeros. */
struct owner {
    uint32_t certificate_id;
    uint8_t nonce[SEAL_NONCE_BYTES];
};

bool certificate_is_well_formed(const struct record *record)
{
    return record->id >= CERTIFICATE_ID && record->id <= IDENTITY_CERTIFICATE_ID &&
           record->payload.length > SEALED_RECORD_OVERHEAD &&
           sealed_record_body(record).length <= STORE_MAX_CERTIFICATE_BYTES;
}

void certificates_recover(struct log *log)
{
    struct record key;

    for (struct record record = {0}; log_next(log, &record);) {
        if (record.id >= CERTIFICATE_ID && record.id < IDENTITY_CERTIFICATE_ID &&
            !log_find(log, record.id - CERTIFICATE_ID + KEY_ID, &key))
            log_remove(log, record.id);
    }
}

static enum store_status find_owner(const struct store *store, struct span name,
                                    struct owner *owner)
{
    struct stored_key stored;

    *owner = (struct owner){.certificate_id = IDENTITY_CERTIFICATE_ID};
    if (name.length == 0)
        return store->flash.health;

    enum store_status status = key_find(store, name, &stored);
    if (status == STORE_OK) {
        owner->certificate_id = stored.record.id - KEY_ID + CERTIFICATE_ID;
        memcpy(owner->nonce, stored.record.payload.bytes, sizeof owner->nonce);
    }
    return status;
}

enum store_status store_read_certificate(const struct store *store, struct span name,
                                         struct span *certificate)
{
    struct owner owner;
    struct sealed_context context = {CERTIFICATE_PURPOSE, owner.nonce};
    struct record record;
    enum store_status status = find_owner(store, name, &owner);

    *certificate = (struct span){0};
    if (status != STORE_OK || !log_find(&store->key_log, owner.certificate_id, &record))
        return status;
    if (!certificate_is_well_formed(&record))
        return STORE_DAMAGED;
    *certificate = sealed_record_body(&record);
    return store->unlocked ? sealed_record_open(store, &record, context, NULL, 0) : STORE_OK;
}

enum store_status store_set_certificate(struct store *store, struct span name,
                                        struct span certificate)
{
    struct owner owner;
    struct sealed_context context = {CERTIFICATE_PURPOSE, owner.nonce};
    enum store_status status = find_owner(store, name, &owner);

    if (status != STORE_OK)
        return status;
    if (!store->unlocked)
        return STORE_LOCKED;
    if (certificate.length > STORE_MAX_CERTIFICATE_BYTES)
        return STORE_BAD_LENGTH;
    if (certificate.length == 0)
        return log_remove(&store->key_log, owner.certificate_id);
    return sealed_record_write(store, owner.certificate_id, context, &certificate, 1,
                               (struct span){0});
}
