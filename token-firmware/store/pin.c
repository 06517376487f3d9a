/* Who may have the store key: init, the PIN, the PUK and their tries, and reset. */
#include <string.h>

#include "pqcrypto/secret.h"
#include "store/access.h"
#include "store/device.h"
#include "store/draw.h"

/* With the device secret mixed in, a copy of the logs alone is no help in guessing the PIN. */
static void derive_wrapping_key(struct seal_key *key, const struct store *store,
                                enum credential which, const uint8_t *credential)
{
    uint8_t device_secret[STORE_SEED_BYTES];

    device_read_secret(&store->flash, device_secret);
    pq_mark_secret(credential, STORE_CREDENTIAL_BYTES);
    seal_derive_key(key, SPAN_OF(device_secret), (struct span){credential, STORE_CREDENTIAL_BYTES},
                    which == PIN ? "token store pin" : "token store puk");
    pq_wipe(device_secret, sizeof device_secret);
}

/* Fills in a wrapping whose nonce is already fresh. */
static void wrap(const struct store *store, struct access *access, enum credential which,
                 const uint8_t *credential)
{
    struct wrapping *wrapping = &access->header.wrappings[which];
    struct span fixed_settings = {(const uint8_t *)&access->header + SETTINGS_AT,
                                  sizeof access->header - SETTINGS_AT};
    struct seal_key key;
    struct sealer sealer;

    derive_wrapping_key(&key, store, which, credential);
    sealer_begin(&sealer, &key, wrapping->nonce);
    pq_wipe(&key, sizeof key);
    sealer_associate(&sealer, fixed_settings);
    sealer_associate(&sealer, access->label);
    sealer_associate(&sealer, access->backup_recipient);
    sealer_encrypt(&sealer, SPAN_OF(store->store_key), wrapping->ciphertext);
    sealer_finish(&sealer, wrapping->tag);
}

static bool unwrap(struct store *store, const struct access *access, enum credential which,
                   const uint8_t *credential)
{
    const struct wrapping *wrapping = &access->header.wrappings[which];
    struct span ciphertext = {wrapping->ciphertext, sizeof wrapping->ciphertext};
    struct seal_key key;

    derive_wrapping_key(&key, store, which, credential);
    bool right = seal_open(&key, wrapping->nonce, access->settings, ciphertext, wrapping->tag,
                           store->store_key);
    pq_wipe(&key, sizeof key);
    return right;
}

static bool draw_nonce(const struct store *store, struct access *access, enum credential which)
{
    return draw_public(store->flash.hardware, access->header.wrappings[which].nonce,
                       SEAL_NONCE_BYTES);
}

static enum store_status read_access(const struct store *store, struct access *access)
{
    if (store->flash.health != STORE_OK)
        return store->flash.health;
    return access_read(&store->access_log, access) ? STORE_OK : STORE_NOT_INITIALISED;
}

/* Counts a miss in flash, and only then looks at the credential. `access` is read afresh. */
static enum store_status attempt(struct store *store, struct access *access, enum credential which,
                                 const uint8_t *credential)
{
    access->header.misses.of[which]++;

    enum store_status status = access_write_misses(&store->access_log, access->header.misses);
    if (status == STORE_OK)
        status = read_access(store, access);
    if (status != STORE_OK || unwrap(store, access, which, credential))
        return status;
    return which == PIN ? STORE_WRONG_PIN : STORE_WRONG_PUK;
}

static enum store_status unlock_if_ok(struct store *store, enum store_status status)
{
    if (status == STORE_OK)
        store->unlocked = true;
    else
        store_lock(store);
    return status;
}

void store_lock(struct store *store)
{
    store->unlocked = false;
    pq_wipe(store->store_key, sizeof store->store_key);
}

bool store_is_unlocked(const struct store *store)
{
    return store->unlocked;
}

bool store_was_ever_initialised(const struct store *store)
{
    return store->flash.health != STORE_OK || !log_is_blank(&store->access_log);
}

enum store_status store_read_info(const struct store *store, struct store_info *info)
{
    struct access access;
    enum store_status status = read_access(store, &access);

    if (status != STORE_OK)
        return status;

    *info = (struct store_info){
        .settings = {access.label, access.settings.bytes, access.backup_recipient},
        .pin_tries_left = STORE_TRIES - access.header.misses.of[PIN],
        .puk_tries_left = STORE_TRIES - access.header.misses.of[PUK],
    };
    return STORE_OK;
}

enum store_status store_init(struct store *store, const struct store_settings *settings,
                             const uint8_t pin[STORE_CREDENTIAL_BYTES],
                             const uint8_t puk[STORE_CREDENTIAL_BYTES])
{
    struct access access;
    enum store_status status = read_access(store, &access);

    if (status != STORE_NOT_INITIALISED)
        return status == STORE_OK ? STORE_ALREADY_INITIALISED : status;
    if (settings->label.length > STORE_MAX_LABEL_BYTES ||
        settings->backup_recipient.length > STORE_MAX_RECIPIENT_BYTES)
        return STORE_BAD_LENGTH;

    access = (struct access){
        .header.label_length = settings->label.length,
        .label = settings->label,
        .backup_recipient = settings->backup_recipient,
    };
    memcpy(access.header.salt, settings->salt, STORE_SALT_BYTES);
    if (!draw_secret(store->flash.hardware, store->store_key, sizeof store->store_key) ||
        !draw_nonce(store, &access, PIN) || !draw_nonce(store, &access, PUK))
        return unlock_if_ok(store, STORE_RANDOM_FAILED);

    wrap(store, &access, PIN, pin);
    wrap(store, &access, PUK, puk);
    return unlock_if_ok(store, access_create(&store->access_log, &access));
}

enum store_status store_unlock(struct store *store, const uint8_t pin[STORE_CREDENTIAL_BYTES])
{
    struct access access;
    enum store_status status = read_access(store, &access);

    if (status == STORE_OK && access.header.misses.of[PIN] >= STORE_TRIES)
        status = STORE_PIN_BLOCKED;
    if (status == STORE_OK)
        status = attempt(store, &access, PIN, pin);
    if (status == STORE_OK) {
        access.header.misses.of[PIN] = 0;
        status = access_write_misses(&store->access_log, access.header.misses);
    }
    return unlock_if_ok(store, status);
}

enum store_status store_change_pin(struct store *store,
                                   const uint8_t new_pin[STORE_CREDENTIAL_BYTES])
{
    struct access access;
    enum store_status status = read_access(store, &access);

    if (status != STORE_OK)
        return status;
    if (!store->unlocked)
        return STORE_LOCKED;
    if (!draw_nonce(store, &access, PIN))
        return STORE_RANDOM_FAILED;
    wrap(store, &access, PIN, new_pin);
    return access_rewrite(&store->access_log, &access.header);
}

enum store_status store_unblock(struct store *store, const uint8_t puk[STORE_CREDENTIAL_BYTES],
                                const uint8_t new_pin[STORE_CREDENTIAL_BYTES])
{
    struct access access;
    uint8_t nonce[SEAL_NONCE_BYTES];
    enum store_status status = read_access(store, &access);

    if (status != STORE_OK)
        return status;
    /* Drawn first, so that a failed generator cannot cost the last try. */
    if (!draw_public(store->flash.hardware, nonce, sizeof nonce))
        return STORE_RANDOM_FAILED;

    status = attempt(store, &access, PUK, puk);
    if (status == STORE_OK) {
        access.header.misses = (struct misses){0};
        memcpy(access.header.wrappings[PIN].nonce, nonce, sizeof nonce);
        wrap(store, &access, PIN, new_pin);
        status = access_rewrite(&store->access_log, &access.header);
    } else if (status == STORE_WRONG_PUK && access.header.misses.of[PUK] >= STORE_TRIES) {
        status = store_reset(store);
        status = status == STORE_OK ? STORE_ERASED : status;
    }
    return unlock_if_ok(store, status);
}

enum store_status store_reset(struct store *store)
{
    struct access access;
    enum store_status status = read_access(store, &access);

    store_lock(store);
    if (status == STORE_OK)
        status = access_destroy(&store->access_log);
    if (status != STORE_OK && status != STORE_NOT_INITIALISED)
        return status;
    return log_clear(&store->key_log);
}
