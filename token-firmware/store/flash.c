#include "store/flash.h"

#include <string.h>

struct span flash_sector(const struct flash *flash, unsigned sector)
{
    const uint8_t *base = flash->hardware->flash;
    size_t unit = flash->hardware->flash_unit;

    if (sector < 4)
        return (struct span){base + sector * unit, unit};
    if (sector == 4)
        return (struct span){base + 4 * unit, 4 * unit};
    return (struct span){base + (sector - 4) * 8 * unit, 8 * unit};
}

bool flash_is_filled(const uint8_t *from, const uint8_t *to, uint32_t word)
{
    for (; from < to; from += FLASH_WORD) {
        if (flash_word(from) != word)
            return false;
    }
    return true;
}

void flash_erase(struct flash *flash, unsigned sector)
{
    const struct store_hardware *hardware = flash->hardware;
    struct span erased = flash_sector(flash, sector);

    if (flash->health != STORE_OK)
        return;
    if (!hardware->erase(hardware->context, sector) ||
        !flash_is_filled(erased.bytes, span_end(erased), FLASH_ERASED))
        flash->health = STORE_FLASH_FAILED;
}

void flash_program(struct flash *flash, const uint8_t *at, uint32_t word)
{
    const struct store_hardware *hardware = flash->hardware;

    if (flash->health != STORE_OK)
        return;
    if (!hardware->program(hardware->context, at - hardware->flash, word) || flash_word(at) != word)
        flash->health = STORE_FLASH_FAILED;
}

void flash_copy(struct flash *flash, const uint8_t *to, struct span from)
{
    for (size_t i = 0; i < from.length; i += FLASH_WORD)
        flash_program(flash, to + i, flash_word(from.bytes + i));
}

enum mark mark_at(const uint8_t *at)
{
    uint32_t word = flash_word(at);

    if (word == FLASH_ERASED)
        return MARK_UNSET;
    if (word == MARK)
        return MARK_SET;
    return (word & MARK) == MARK ? MARK_TORN : MARK_DAMAGED;
}

enum store_status preamble_check(const uint8_t *at, const char *magic)
{
    uint32_t guarded = flash_word(at + FLASH_WORD);
    uint16_t version = (uint16_t)guarded;

    if (memcmp(at, magic, FLASH_WORD) != 0 || !guard_is_whole(guarded) ||
        version < FLASH_FORMAT_VERSION)
        return STORE_DAMAGED;
    return version > FLASH_FORMAT_VERSION ? STORE_NEWER_FORMAT : STORE_OK;
}

void preamble_encode(uint8_t preamble[PREAMBLE_BYTES], const char *magic)
{
    uint32_t version = guard(FLASH_FORMAT_VERSION);

    for (unsigned i = 0; i < FLASH_WORD; i++) {
        preamble[i] = magic[i];
        preamble[FLASH_WORD + i] = version >> 8 * i;
    }
}
