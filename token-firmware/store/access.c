#include "store/access.h"

#include <string.h>

/*
 * A try writes only the small misses record. The access record holds misses too, so that a new PIN
 * and its fresh tries arrive in one step: the later of the two counts. A reset leaves an empty
 * access record, which tells it apart from one that was lost.
 */
enum { ACCESS_ID = 1, MISSES_ID = 2 };

static bool parse_access(struct span payload, struct access *access)
{
    if (payload.length < sizeof access->header)
        return false;
    memcpy(&access->header, payload.bytes, sizeof access->header);

    size_t rest = payload.length - sizeof access->header;
    access->label =
        (struct span){payload.bytes + sizeof access->header, access->header.label_length};
    if (access->label.length > rest)
        return false;
    access->backup_recipient = (struct span){span_end(access->label), rest - access->label.length};
    access->settings = (struct span){payload.bytes + SETTINGS_AT, payload.length - SETTINGS_AT};
    return access->label.length <= STORE_MAX_LABEL_BYTES &&
           access->backup_recipient.length <= STORE_MAX_RECIPIENT_BYTES;
}

/* Both kinds of record begin with misses. */
static bool misses_are_possible(struct span payload)
{
    return payload.bytes[PIN] <= STORE_TRIES && payload.bytes[PUK] <= STORE_TRIES;
}

static bool record_is_well_formed(const struct record *record)
{
    struct span payload = record->payload;
    struct access access;

    if (record->id == MISSES_ID)
        return payload.length == sizeof(struct misses) && misses_are_possible(payload);
    return record->id == ACCESS_ID && (payload.length == 0 || (parse_access(payload, &access) &&
                                                               misses_are_possible(payload)));
}

bool access_is_well_formed(const struct log *log)
{
    struct record record = {0};

    while (log_next(log, &record)) {
        if (!record_is_well_formed(&record))
            return false;
    }
    /* The first record is an access record, and from then on there always is one. */
    return log_is_blank(log) || log_find(log, ACCESS_ID, &record);
}

bool access_read(const struct log *log, struct access *access)
{
    struct record record, misses;

    if (!log_find(log, ACCESS_ID, &record) || !parse_access(record.payload, access))
        return false;
    if (log_find(log, MISSES_ID, &misses) && misses.whole.bytes > record.whole.bytes)
        memcpy(&access->header.misses, misses.payload.bytes, sizeof access->header.misses);
    return true;
}

static uint16_t payload_length(const struct access *access)
{
    return sizeof access->header + access->label.length + access->backup_recipient.length;
}

static enum store_status finish(struct log *log, struct record_writer *writer,
                                const struct access_header *header, const struct access *rest)
{
    record_write(writer, (struct span){(const uint8_t *)header, sizeof *header});
    record_write(writer, rest->label);
    record_write(writer, rest->backup_recipient);
    return log_commit(log, writer);
}

enum store_status access_create(struct log *log, const struct access *access)
{
    struct record_writer writer;
    enum store_status status = log_begin(log, &writer, ACCESS_ID, payload_length(access));

    return status == STORE_OK ? finish(log, &writer, &access->header, access) : status;
}

enum store_status access_rewrite(struct log *log, const struct access_header *header)
{
    struct record_writer writer;
    struct access old;

    if (!access_read(log, &old))
        return STORE_NOT_INITIALISED;

    enum store_status status = log_begin(log, &writer, ACCESS_ID, payload_length(&old));
    if (status != STORE_OK)
        return status;
    /* The log may have moved. */
    access_read(log, &old);
    return finish(log, &writer, header, &old);
}

static enum store_status write_whole(struct log *log, uint32_t id, struct span payload)
{
    struct record_writer writer;
    enum store_status status = log_begin(log, &writer, id, payload.length);

    if (status != STORE_OK)
        return status;
    record_write(&writer, payload);
    return log_commit(log, &writer);
}

enum store_status access_write_misses(struct log *log, struct misses misses)
{
    return write_whole(log, MISSES_ID, SPAN_OF(misses.of));
}

enum store_status access_destroy(struct log *log)
{
    return write_whole(log, ACCESS_ID, (struct span){0});
}
