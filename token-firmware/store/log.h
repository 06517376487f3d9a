/*
 * A log of records in flash, each with an id, that survives a power cut at any moment.
 *
 * It lives in one sector of a ring. When that sector is used up, or a write was torn, the live
 * records move to the next one.
 */
#ifndef STORE_LOG_H
#define STORE_LOG_H

#include "store/hardware.h"
#include "store/span.h"
#include "store/status.h"

struct log {
    const struct store_hardware *hardware;
    unsigned first_sector;
    unsigned sector_count;

    /* How often the log has moved, plus one. It is 0 until the log is formatted. */
    uint32_t generation;
    unsigned sector;
    const uint8_t *end;
    /* The last record, if a power cut may have kept it from retiring the one that it replaces. */
    const uint8_t *last;
    bool torn;
};

#endif
