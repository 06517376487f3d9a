/*
 * A log of records in flash, each with an id, that survives a power cut at any moment.
 *
 * It lives in one sector of a ring. When that sector is used up, or a write was torn, the live
 * records move to the next one, and the old one is erased.
 */
#ifndef STORE_LOG_H
#define STORE_LOG_H

#include "store/record.h"

struct log {
    struct flash *flash;
    unsigned first_sector;
    unsigned sector_count;

    bool formatted;
    unsigned sector;
    /* How often the log has moved. */
    uint32_t generation;
    const uint8_t *end;
    /* A record that is replaced, but that a power cut kept from being retired. */
    const uint8_t *replaced;
    bool torn;
};

/* Finds the log and checks all of it, writing nothing. A blank one is left unformatted. */
enum store_status log_open(struct log *log, struct flash *flash, unsigned first_sector,
                           unsigned sector_count);
/* Formats a blank log, or settles what a power cut left. It must come before any other write. */
void log_recover(struct log *log);

/* Steps through the live records, oldest first, from a zeroed `record`. */
bool log_next(const struct log *log, struct record *record);
bool log_find(const struct log *log, uint32_t id, struct record *record);
/* True if it holds no record, not even a retired one. */
bool log_is_blank(const struct log *log);
/* Bytes left for records, counting those that a move would win back. */
size_t log_room(const struct log *log);

/*
 * Starts a record, to be filled with record_write. The log may move, so look up other records
 * afterwards. One that is being replaced takes up room until the commit.
 */
enum store_status log_begin(struct log *log, struct record_writer *writer, uint32_t id,
                            uint16_t payload_length);
/* Atomically adds the record, in place of any other with its id. */
enum store_status log_commit(struct log *log, struct record_writer *writer);

/* These two are atomic too, and need no room. */
enum store_status log_remove(struct log *log, uint32_t id);
enum store_status log_clear(struct log *log);

#endif
