/* The firmware image, and its places in flash. docs/boards.md gives the format. */
#ifndef TOKEN_IMAGE_H
#define TOKEN_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    LARGE_SECTOR_BYTES = 128 * 1024,
    IMAGE_SECTORS = 2,

    FIRMWARE_SECTOR = 5,
    FIRMWARE_OFFSET = 0x20000,

    /* Staging starts with a mark, out of the scratch sector's reach, and the image follows. */
    STAGING_SECTOR = 7,
    STAGING_MARK_OFFSET = 0x60000,
    STAGED_IMAGE_OFFSET = STAGING_MARK_OFFSET + 16,
    IMAGE_MAX_BYTES = IMAGE_SECTORS * LARGE_SECTOR_BYTES - 16,

    /* The second half of staging, which diagnostics may use between updates. */
    SCRATCH_SECTOR = 8,
    SCRATCH_OFFSET = 0x80000,

    /* After the vector table, which lists no interrupts. */
    IMAGE_HEADER_OFFSET = 64,
    IMAGE_HASH_BYTES = 32,
};

#define IMAGE_MAGIC 0x31575150U /* "PQW1" */
/* The mark's value once the staged image has passed every check. It is 0 once installed. */
#define STAGING_APPROVED 0x59444552U /* "REDY" */

struct image_header {
    uint32_t magic;
    uint32_t length;  /* of the whole image, trailer included: a multiple of 4 */
    uint32_t version; /* major << 16 | minor << 8 | patch */
    char board[20];   /* padded with zeros */
};

/* Each field covers all of the image before it. */
struct image_trailer {
    uint8_t sha256[IMAGE_HASH_BYTES];
    uint32_t crc32;
};

#define IMAGE_VERSION (VERSION_MAJOR << 16 | VERSION_MINOR << 8 | VERSION_PATCH)

static inline const struct image_header *image_header(const uint8_t *image)
{
    return (const struct image_header *)(image + IMAGE_HEADER_OFFSET);
}

/* Reads at most IMAGE_MAX_BYTES, whatever the header says. */
bool image_is_whole(const uint8_t *image);

#endif
