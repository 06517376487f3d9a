/* One record of a log: how it is written, read and retired, and what a power cut leaves of it. */
#ifndef STORE_RECORD_H
#define STORE_RECORD_H

#include "store/flash.h"

/* The length, two marks, the id and the checksum. The payload is padded to whole words. */
#define RECORD_OVERHEAD (5 * FLASH_WORD)

struct record {
    struct span whole;
    uint32_t id;
    struct span payload;
    bool retired;
};

enum record_condition {
    RECORD_SOUND,
    /* It counts as written, or as retired, but the power failed before that was finished. */
    RECORD_UNSETTLED,
    /* The power failed before it was committed, and nothing follows it. */
    RECORD_ABANDONED,
    /* There is only erased flash from here on. */
    RECORD_ABSENT,
    RECORD_DAMAGED,
};

size_t record_size(size_t payload_length);

/* False unless a record begins at `at` and ends by `limit`. It checks no more than that. */
bool record_read(const uint8_t *at, const uint8_t *limit, struct record *record);
/* Checks everything. It fills `record` for one that is sound or unsettled. */
enum record_condition record_inspect(const uint8_t *at, const uint8_t *limit,
                                     struct record *record);

/* Writes a settled copy of a live record. */
void record_copy(struct flash *flash, const uint8_t *to, const struct record *record);
/* Marks it dead, and then overwrites its contents with zeros. */
void record_retire(struct flash *flash, const struct record *record);

/* Writes a payload piece by piece, so that none has to be assembled in RAM. */
struct record_writer {
    struct flash *flash;
    const uint8_t *start;
    size_t written;
    uint8_t pending[FLASH_WORD];
    uint32_t crc;
};

void record_begin(struct record_writer *writer, struct flash *flash, const uint8_t *at, uint32_t id,
                  uint16_t payload_length);
void record_write(struct record_writer *writer, struct span piece);
/* The pieces must have added up to the payload's length. Returns the end of the record. */
const uint8_t *record_commit(struct record_writer *writer);

#endif
