/* The device record, written once at first boot, and the update key that a debugger may leave. */
#ifndef STORE_DEVICE_H
#define STORE_DEVICE_H

#include "store/store.h"

/* Writes nothing. STORE_NOT_FOUND means that no first boot has run to its end. */
enum store_status device_inspect(const struct flash *flash);
enum store_status device_create(struct flash *flash, bool chip_locked);
/* Finishes a torn commit. */
void device_recover(struct flash *flash);

/* The caller wipes the secret. */
void device_read_secret(const struct flash *flash, uint8_t secret[STORE_SEED_BYTES]);

#endif
