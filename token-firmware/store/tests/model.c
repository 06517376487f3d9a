#include "store/tests/model.h"

#include <string.h>

#include "store/tests/chip.h"

/* Sizes as docs/storage.md gives them. */
enum { SECTOR_HEADER = 20, RECORD_FRAME = 20, KEY_FIELDS = 87, CERTIFICATE_FIELDS = 48 };

static size_t record_bytes(size_t payload)
{
    return RECORD_FRAME + (payload + 3) / 4 * 4;
}

static size_t key_bytes(const struct operation *key)
{
    return record_bytes(KEY_FIELDS + name_of(key->name).length + key->length + key->second_length);
}

static size_t certificate_bytes(const struct operation *certificate)
{
    return certificate->length ? record_bytes(CERTIFICATE_FIELDS + certificate->length) : 0;
}

static size_t room(const struct model *model)
{
    size_t used = certificate_bytes(&model->identity_certificate);

    for (size_t i = 0; i < model->key_count; i++)
        used += key_bytes(&model->keys[i].key) + certificate_bytes(&model->keys[i].certificate);
    return model->capacity - used;
}

struct model model_new(uint32_t flash_unit)
{
    return (struct model){.capacity = 8 * flash_unit - SECTOR_HEADER};
}

static void reset(struct model *model)
{
    *model =
        (struct model){.capacity = model->capacity, .ever_initialised = model->ever_initialised};
}

static enum store_status unlock(struct model *model, uint32_t pin)
{
    model->unlocked = false;
    if (model->pin_misses == STORE_TRIES)
        return STORE_PIN_BLOCKED;
    model->unlocked = pin == model->pin;
    model->pin_misses = model->unlocked ? 0 : model->pin_misses + 1;
    return model->unlocked ? STORE_OK : STORE_WRONG_PIN;
}

static enum store_status unblock(struct model *model, uint32_t puk, uint32_t new_pin)
{
    model->unlocked = puk == model->puk;
    if (model->unlocked) {
        model->pin = new_pin;
        model->pin_misses = model->puk_misses = 0;
        return STORE_OK;
    }
    if (++model->puk_misses < STORE_TRIES)
        return STORE_WRONG_PUK;
    reset(model);
    return STORE_ERASED;
}

static enum store_status apply_to_access(struct model *model, const struct operation *operation)
{
    if (operation->kind == INIT) {
        if (model->initialised)
            return STORE_ALREADY_INITIALISED;
        model->ever_initialised = model->initialised = model->unlocked = true;
        model->settings = *operation;
        model->pin = operation->new_pin;
        model->puk = operation->credential;
        return STORE_OK;
    }
    if (!model->initialised)
        return STORE_NOT_INITIALISED;
    if (operation->kind == UNLOCK)
        return unlock(model, operation->credential);
    if (operation->kind == UNBLOCK)
        return unblock(model, operation->credential, operation->new_pin);
    if (!model->unlocked)
        return STORE_LOCKED;
    model->pin = operation->new_pin;
    return STORE_OK;
}

static enum store_status apply_to_keys(struct model *model, const struct operation *operation)
{
    struct model_key *key = model->keys, *end = key + model->key_count;

    while (key < end && key->key.name != operation->name)
        key++;
    if (operation->kind == SET_CERTIFICATE && operation->name != IDENTITY && key == end)
        return STORE_NOT_FOUND;
    if (!model->unlocked)
        return STORE_LOCKED;

    if (operation->kind == SET_CERTIFICATE) {
        if (certificate_bytes(operation) > room(model))
            return STORE_FULL;
        *(key == end ? &model->identity_certificate : &key->certificate) = *operation;
    } else if (operation->kind == ADD_KEY) {
        if (key < end)
            return STORE_NAME_TAKEN;
        if (model->key_count == STORE_MAX_KEYS || key_bytes(operation) > room(model))
            return STORE_FULL;
        model->keys[model->key_count++] = (struct model_key){.key = *operation};
    } else {
        if (key == end)
            return STORE_NOT_FOUND;
        memmove(key, key + 1, (end - key - 1) * sizeof *key);
        model->key_count--;
    }
    return STORE_OK;
}

enum store_status model_apply(struct model *model, const struct operation *operation)
{
    switch (operation->kind) {
    case RESET:
        reset(model);
        return STORE_OK;
    case ADD_KEY:
    case DELETE_KEY:
    case SET_CERTIFICATE:
        return apply_to_keys(model, operation);
    default:
        return apply_to_access(model, operation);
    }
}

struct span name_of(unsigned name)
{
    static uint8_t bytes[STORE_MAX_NAME_BYTES];

    /* Up to the limit, each name is the start of the next. */
    memset(bytes, 'a' + (int)((name + STORE_MAX_NAME_BYTES - 1) / STORE_MAX_NAME_BYTES),
           sizeof bytes);
    return (struct span){bytes, name == IDENTITY ? 0 : (name - 1) % STORE_MAX_NAME_BYTES + 1};
}

/* The bytes that an operation's numbers stand for, until the next call. */
struct contents {
    struct span first, second;
    uint8_t credential[STORE_CREDENTIAL_BYTES], new_pin[STORE_CREDENTIAL_BYTES];
    uint8_t salt[STORE_SALT_BYTES];
    struct store_attributes attributes;
};

static struct contents contents_of(const struct operation *operation)
{
    static uint8_t first[STORE_MAX_CERTIFICATE_BYTES + 1], second[STORE_MAX_SECRET_BYTES + 1];
    struct contents contents = {
        .first = pattern(first, operation->length, operation->seed + 1),
        .second = pattern(second, operation->second_length, operation->seed),
    };

    pattern(contents.credential, sizeof contents.credential, operation->credential);
    pattern(contents.new_pin, sizeof contents.new_pin, operation->new_pin);
    pattern(contents.salt, sizeof contents.salt, operation->seed + 2);
    pattern((uint8_t *)&contents.attributes, sizeof contents.attributes, operation->seed + 3);
    return contents;
}

enum store_status perform(struct store *store, const struct operation *operation)
{
    struct contents contents = contents_of(operation);
    struct span name = name_of(operation->name);
    struct store_settings settings = {contents.second, contents.salt, contents.first};
    struct store_key key = {name, contents.attributes, contents.first, contents.second.length};

    switch (operation->kind) {
    case INIT:
        return store_init(store, &settings, contents.new_pin, contents.credential);
    case UNLOCK:
        return store_unlock(store, contents.credential);
    case CHANGE_PIN:
        return store_change_pin(store, contents.new_pin);
    case UNBLOCK:
        return store_unblock(store, contents.credential, contents.new_pin);
    case ADD_KEY:
        return store_add_key(store, &key, contents.second.bytes);
    case DELETE_KEY:
        return store_delete_key(store, name);
    case SET_CERTIFICATE:
        return store_set_certificate(store, name, contents.first);
    default:
        return store_reset(store);
    }
}

static bool has_settings(const struct store *store, const struct model *model)
{
    struct store_info info;
    struct contents contents = contents_of(&model->settings);

    if (!model->initialised)
        return store_read_info(store, &info) == STORE_NOT_INITIALISED;
    return store_read_info(store, &info) == STORE_OK &&
           info.pin_tries_left == STORE_TRIES - model->pin_misses &&
           info.puk_tries_left == STORE_TRIES - model->puk_misses &&
           spans_are_equal(info.settings.backup_recipient, contents.first) &&
           spans_are_equal(info.settings.label, contents.second) &&
           memcmp(info.settings.salt, contents.salt, STORE_SALT_BYTES) == 0;
}

static bool has_certificate(const struct store *store, unsigned name, const struct operation *made)
{
    struct span certificate;

    return store_read_certificate(store, name_of(name), &certificate) == STORE_OK &&
           spans_are_equal(certificate, contents_of(made).first);
}

static bool has_key_at(const struct store *store, size_t index, const struct operation *made)
{
    static uint8_t secret[STORE_MAX_SECRET_BYTES];
    struct contents contents = contents_of(made);
    struct span name = name_of(made->name);
    struct store_key key;

    if (store_key_at(store, index, &key) != STORE_OK || !spans_are_equal(key.name, name) ||
        !spans_are_equal(key.public_key, contents.first) ||
        key.secret_length != contents.second.length ||
        memcmp(&key.attributes, &contents.attributes, sizeof key.attributes) != 0)
        return false;
    return !store_is_unlocked(store) ||
           (store_open_key(store, name, &key, secret, sizeof secret) == STORE_OK &&
            spans_are_equal((struct span){secret, key.secret_length}, contents.second));
}

static bool has_keys(const struct store *store, const struct model *model)
{
    struct store_key extra;

    for (size_t i = 0; i < model->key_count; i++) {
        const struct model_key *key = &model->keys[i];

        if (!has_key_at(store, i, &key->key) ||
            !has_certificate(store, key->key.name, &key->certificate))
            return false;
    }
    /* Comparing the room finds leftovers that no call would show. */
    return store_key_at(store, model->key_count, &extra) == STORE_NOT_FOUND &&
           has_certificate(store, IDENTITY, &model->identity_certificate) &&
           log_room(&store->key_log) == room(model);
}

bool looks_like(const struct store *store, const struct model *model)
{
    return store_was_ever_initialised(store) == model->ever_initialised &&
           has_settings(store, model) && has_keys(store, model);
}

bool behaves_like(struct store *store, const struct model *model)
{
    struct operation way_in = {UNLOCK, .credential = model->pin};

    if (!model->initialised)
        return looks_like(store, model);
    if (model->pin_misses == STORE_TRIES)
        way_in = (struct operation){UNBLOCK, .credential = model->puk};
    return has_settings(store, model) && perform(store, &way_in) == STORE_OK &&
           has_keys(store, model);
}
