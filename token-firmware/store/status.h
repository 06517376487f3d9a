/* How a call into any layer of the store ended. */
#ifndef STORE_STATUS_H
#define STORE_STATUS_H

enum store_status {
    STORE_OK,

    /* The flash is not what this firmware wrote, and is left as it is. */
    STORE_DAMAGED,
    STORE_NEWER_FORMAT,
    /* An erase or a write failed. The next mount treats it as a power cut. */
    STORE_FLASH_FAILED,
    STORE_RANDOM_FAILED,

    STORE_NOT_INITIALISED,
    STORE_ALREADY_INITIALISED,
    STORE_LOCKED,
    STORE_WRONG_PIN,
    STORE_PIN_BLOCKED,
    STORE_WRONG_PUK,
    /* That was the last try of the PUK: the store has been reset. */
    STORE_ERASED,

    STORE_NOT_FOUND,
    STORE_NAME_TAKEN,
    STORE_FULL,
    STORE_BAD_LENGTH,
    /* A record passes its checksum but not its seal, so it was changed on purpose. */
    STORE_TAMPERED,
};

#endif
