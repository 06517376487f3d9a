/* Bytes that belong to someone else. */
#ifndef STORE_SPAN_H
#define STORE_SPAN_H

#include <stddef.h>
#include <stdint.h>

struct span {
    const uint8_t *bytes;
    size_t length;
};

static inline const uint8_t *span_end(struct span span)
{
    return span.bytes + span.length;
}

#endif
