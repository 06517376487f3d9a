/* What the store should do, with no flash and no cryptography. Seeds stand for contents. */
#ifndef STORE_TESTS_MODEL_H
#define STORE_TESTS_MODEL_H

#include "store/store.h"

enum operation_kind {
    INIT,
    UNLOCK,
    CHANGE_PIN,
    UNBLOCK,
    RESET,
    ADD_KEY,
    DELETE_KEY,
    SET_CERTIFICATE,
    OPERATION_KINDS,
};

/* Stands for the empty name. Any other is as long as its number, modulo the limit. */
#define IDENTITY 0

struct operation {
    enum operation_kind kind;
    /* The PIN or PUK to try, and the PIN to set. INIT takes `credential` for its PUK. */
    uint32_t credential, new_pin;
    unsigned name;
    uint32_t seed;
    /* A recipient and a label, a public key and a secret, or a certificate and nothing. */
    size_t length, second_length;
};

/* A key, a certificate or the settings is the operation that made it. */
struct model {
    size_t capacity;
    bool ever_initialised, initialised, unlocked;
    struct operation settings;
    uint32_t pin, puk;
    unsigned pin_misses, puk_misses;

    size_t key_count;
    struct model_key {
        struct operation key, certificate;
    } keys[STORE_MAX_KEYS];
    struct operation identity_certificate;
};

struct model model_new(uint32_t flash_unit);
enum store_status model_apply(struct model *model, const struct operation *operation);

/* Does the same to the store. */
enum store_status perform(struct store *store, const struct operation *operation);

/* Compares all that shows without the PIN. */
bool looks_like(const struct store *store, const struct model *model);
/* Also gets in, by the PIN or else the PUK, and opens every key. This writes to the store. */
bool behaves_like(struct store *store, const struct model *model);

/* The span lasts until the next call. */
struct span name_of(unsigned name);

#endif
