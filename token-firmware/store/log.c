#include "store/log.h"

#define LOG_MAGIC "PQLG"

/*
 * A spare sector holds only the preamble, which shows that its erase ran to the end. A move ends
 * with the generation, its complement and a mark, which hand the log over.
 */
enum {
    GENERATION_AT = PREAMBLE_BYTES,
    COMPLEMENT_AT = GENERATION_AT + FLASH_WORD,
    HANDED_OVER_AT = COMPLEMENT_AT + FLASH_WORD,
    RECORDS_AT = HANDED_OVER_AT + FLASH_WORD,
};

static struct span current_sector(const struct log *log)
{
    return flash_sector(log->flash, log->sector);
}

static const uint8_t *first_record(const struct log *log)
{
    return current_sector(log).bytes + RECORDS_AT;
}

static unsigned end_sector(const struct log *log)
{
    return log->first_sector + log->sector_count;
}

bool log_next(const struct log *log, struct record *record)
{
    const uint8_t *at = record->whole.bytes ? span_end(record->whole) : first_record(log);

    for (; record_read(at, log->end, record); at = span_end(record->whole)) {
        if (!record->retired && at != log->replaced)
            return true;
    }
    return false;
}

bool log_find(const struct log *log, uint32_t id, struct record *record)
{
    *record = (struct record){0};
    while (log_next(log, record)) {
        if (record->id == id)
            return true;
    }
    return false;
}

bool log_is_blank(const struct log *log)
{
    return log->end == first_record(log);
}

size_t log_room(const struct log *log)
{
    size_t room = current_sector(log).length - RECORDS_AT;

    for (struct record record = {0}; log_next(log, &record);)
        room -= record.whole.length;
    return room;
}

/* The record that `newest` replaces, if it is still there. */
static bool find_older(const struct log *log, const struct record *newest, struct record *older)
{
    return log_find(log, newest->id, older) && older->whole.bytes != newest->whole.bytes;
}

static enum store_status inspect_records(struct log *log)
{
    const uint8_t *limit = span_end(current_sector(log));
    struct record record, older, newest = {.retired = true};
    enum record_condition condition;

    log->end = first_record(log);
    log->replaced = NULL;
    log->torn = false;
    while ((condition = record_inspect(log->end, limit, &record)) == RECORD_SOUND ||
           condition == RECORD_UNSETTLED) {
        log->torn |= condition == RECORD_UNSETTLED;
        log->end = span_end(record.whole);
        newest = record;
    }
    log->torn |= condition == RECORD_ABANDONED;

    if (!newest.retired && find_older(log, &newest, &older)) {
        log->replaced = older.whole.bytes;
        log->torn = true;
    }
    return condition == RECORD_DAMAGED ? STORE_DAMAGED : STORE_OK;
}

enum store_status log_open(struct log *log, struct flash *flash, unsigned first_sector,
                           unsigned sector_count)
{
    *log = (struct log){flash, first_sector, sector_count, .sector = first_sector};
    log->end = first_record(log);

    for (unsigned sector = first_sector; sector < end_sector(log); sector++) {
        const uint8_t *header = flash_sector(flash, sector).bytes;
        enum store_status preamble = preamble_check(header, LOG_MAGIC);
        uint32_t generation = flash_word(header + GENERATION_AT);

        if (preamble == STORE_NEWER_FORMAT)
            return preamble;
        if (preamble != STORE_OK || generation != ~flash_word(header + COMPLEMENT_AT) ||
            mark_at(header + HANDED_OVER_AT) != MARK_SET)
            continue;
        if (!log->formatted || (int32_t)(generation - log->generation) > 0) {
            log->formatted = true;
            log->sector = sector;
            log->generation = generation;
        }
    }
    if (log->formatted)
        return inspect_records(log);

    /* Formatting writes only headers, so anything else is a log that has lost its own. */
    for (unsigned sector = first_sector; sector < end_sector(log); sector++) {
        struct span bytes = flash_sector(flash, sector);

        if (!flash_is_filled(bytes.bytes + RECORDS_AT, span_end(bytes), FLASH_ERASED))
            return STORE_DAMAGED;
    }
    return STORE_OK;
}

static bool is_spare(struct span sector)
{
    return preamble_check(sector.bytes, LOG_MAGIC) == STORE_OK &&
           flash_is_filled(sector.bytes + PREAMBLE_BYTES, span_end(sector), FLASH_ERASED);
}

static void write_preamble(struct log *log, unsigned sector)
{
    uint8_t preamble[PREAMBLE_BYTES];

    preamble_encode(preamble, LOG_MAGIC);
    flash_copy(log->flash, flash_sector(log->flash, sector).bytes, SPAN_OF(preamble));
}

static void make_spare(struct log *log, unsigned sector)
{
    flash_erase(log->flash, sector);
    write_preamble(log, sector);
}

static void hand_over(struct log *log)
{
    const uint8_t *header = current_sector(log).bytes;

    flash_program(log->flash, header + GENERATION_AT, log->generation);
    flash_program(log->flash, header + COMPLEMENT_AT, ~log->generation);
    flash_program(log->flash, header + HANDED_OVER_AT, MARK);
}

static void format(struct log *log)
{
    for (unsigned sector = log->first_sector; sector < end_sector(log); sector++) {
        struct span bytes = flash_sector(log->flash, sector);

        /* Erasing a new chip again would add seconds to its first boot. */
        if (!flash_is_filled(bytes.bytes, span_end(bytes), FLASH_ERASED))
            flash_erase(log->flash, sector);
        write_preamble(log, sector);
    }
    log->formatted = true;
    log->generation = 1;
    hand_over(log);
}

enum cargo { WITH_RECORDS, WITHOUT_RECORDS };

static void move(struct log *log, enum cargo cargo)
{
    unsigned from = log->sector;
    unsigned to = from + 1 < end_sector(log) ? from + 1 : log->first_sector;
    const uint8_t *end = flash_sector(log->flash, to).bytes + RECORDS_AT;

    /* Damage since the mount would cut the copy short, and the erase would make that final. */
    if (log->flash->health == STORE_OK)
        log->flash->health = inspect_records(log);

    for (struct record record = {0}; cargo == WITH_RECORDS && log_next(log, &record);) {
        record_copy(log->flash, end, &record);
        end += record.whole.length;
    }
    log->sector = to;
    log->generation++;
    log->end = end;
    log->replaced = NULL;
    log->torn = false;
    hand_over(log);
    make_spare(log, from);
}

void log_recover(struct log *log)
{
    if (!log->formatted)
        format(log);

    for (unsigned sector = log->first_sector; sector < end_sector(log); sector++) {
        if (sector == log->sector || is_spare(flash_sector(log->flash, sector)))
            continue;
        /* A cut handover can read as whole and yet fade, so renew it before the old copy goes. */
        hand_over(log);
        make_spare(log, sector);
    }
    /* Cells that were cut off may not keep their value, so nothing torn is mended in place. */
    if (log->torn)
        move(log, WITH_RECORDS);
}

enum store_status log_begin(struct log *log, struct record_writer *writer, uint32_t id,
                            uint16_t payload_length)
{
    size_t size = record_size(payload_length);

    if (size > (size_t)(span_end(current_sector(log)) - log->end)) {
        if (size > log_room(log))
            return STORE_FULL;
        move(log, WITH_RECORDS);
    }
    record_begin(writer, log->flash, log->end, id, payload_length);
    return log->flash->health;
}

enum store_status log_commit(struct log *log, struct record_writer *writer)
{
    struct record newest, older;

    log->end = record_commit(writer);
    if (record_read(writer->start, log->end, &newest) && find_older(log, &newest, &older))
        record_retire(log->flash, &older);
    return log->flash->health;
}

enum store_status log_remove(struct log *log, uint32_t id)
{
    struct record record;

    if (log_find(log, id, &record))
        record_retire(log->flash, &record);
    return log->flash->health;
}

enum store_status log_clear(struct log *log)
{
    if (!log_is_blank(log))
        move(log, WITHOUT_RECORDS);
    return log->flash->health;
}
