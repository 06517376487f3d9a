/* Random bytes, marked for the constant-time check. Each returns false if the generator failed. */
#ifndef STORE_DRAW_H
#define STORE_DRAW_H

#include "pqcrypto/secret.h"
#include "store/hardware.h"

static inline bool draw_secret(const struct store_hardware *hardware, uint8_t *bytes, size_t length)
{
    bool drawn = hardware->random(hardware->context, bytes, length);

    pq_mark_secret(bytes, length);
    return drawn;
}

static inline bool draw_public(const struct store_hardware *hardware, uint8_t *bytes, size_t length)
{
    bool drawn = hardware->random(hardware->context, bytes, length);

    pq_mark_public(bytes, length);
    return drawn;
}

#endif
