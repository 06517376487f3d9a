/* Start-up: check everything without writing, and only then recover from a power cut. */
#include "store/access.h"
#include "store/certificates.h"
#include "store/device.h"
#include "store/keys.h"

static bool key_log_is_well_formed(const struct log *log)
{
    for (struct record record = {0}; log_next(log, &record);) {
        if (!key_is_well_formed(&record) && !certificate_is_well_formed(&record))
            return false;
    }
    return true;
}

/* First boot formats the logs and then commits the device record, before which they stay blank. */
static bool parts_agree(const struct store *store, bool has_device_record)
{
    const struct log *access = &store->access_log, *keys = &store->key_log;

    if (!has_device_record)
        return log_is_blank(access) && log_is_blank(keys);
    return access->formatted && keys->formatted && access_is_well_formed(access) &&
           key_log_is_well_formed(keys) && (!log_is_blank(access) || log_is_blank(keys));
}

/* STORE_NOT_FOUND asks for a first boot. */
static enum store_status inspect(struct store *store)
{
    struct flash *flash = &store->flash;
    enum store_status device = device_inspect(flash);
    enum store_status access =
        log_open(&store->access_log, flash, ACCESS_LOG_SECTOR, ACCESS_LOG_SECTORS);
    enum store_status keys = log_open(&store->key_log, flash, KEY_LOG_SECTOR, KEY_LOG_SECTORS);

    /* One part in a newer format explains whatever looks wrong in the others. */
    if (device == STORE_NEWER_FORMAT || access == STORE_NEWER_FORMAT || keys == STORE_NEWER_FORMAT)
        return STORE_NEWER_FORMAT;
    if (device == STORE_DAMAGED || access != STORE_OK || keys != STORE_OK ||
        !parts_agree(store, device == STORE_OK))
        return STORE_DAMAGED;
    return device;
}

static enum store_status recover(struct store *store, bool is_first_boot, bool chip_locked)
{
    struct store_info info;

    log_recover(&store->access_log);
    log_recover(&store->key_log);
    if (is_first_boot)
        return device_create(&store->flash, chip_locked);

    device_recover(&store->flash);
    /* A reset may be half done, or due because the last try of the PUK was cut off. */
    if (store_read_info(store, &info) != STORE_OK || info.puk_tries_left == 0)
        return store_reset(store);
    certificates_recover(&store->key_log);
    return store->flash.health;
}

enum store_status store_mount(struct store *store, const struct store_hardware *hardware,
                              bool chip_locked)
{
    *store = (struct store){.flash = {hardware, STORE_OK}};

    enum store_status status = inspect(store);
    if (status == STORE_OK || status == STORE_NOT_FOUND)
        status = recover(store, status == STORE_NOT_FOUND, chip_locked);
    store->flash.health = status;
    return status;
}
