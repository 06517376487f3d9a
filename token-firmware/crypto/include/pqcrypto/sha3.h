/*
 * SHA-3 and SHAKE (FIPS 202). Time and addresses depend only on lengths, and buffers may have any
 * alignment. Nothing here marks a value secret or public: an output is as secret as the input.
 */
#ifndef PQCRYPTO_SHA3_H
#define PQCRYPTO_SHA3_H

#include <stddef.h>
#include <stdint.h>

enum {
    SHA3_256_BYTES = 32,
    SHA3_512_BYTES = 64,
    SHAKE128_RATE = 168,
    SHAKE256_RATE = 136,
    KECCAK_LANES = 25,
};

/* A hash in progress. It may be copied. Wipe it with pq_wipe if it has absorbed a secret. */
typedef struct {
    uint64_t lanes[KECCAK_LANES]; /* the order of a lane's bits is the back end's choice */
    uint8_t rate;
    uint8_t position; /* bytes of this block already absorbed or squeezed */
    uint8_t suffix;   /* domain bits and the first bit of padding; 0 once squeezing */
} sha3_state;

void sha3_256_init(sha3_state *state);
void sha3_512_init(sha3_state *state);
void shake128_init(sha3_state *state);
void shake256_init(sha3_state *state);

/* Appends to the input. Not allowed after the first sha3_squeeze. */
void sha3_absorb(sha3_state *state, const void *input, size_t length);

/* Ends the input, if need be, and gives the next bytes of output. */
void sha3_squeeze(sha3_state *state, void *output, size_t length);

/* One call each. They wipe their state, and the output may overlap the input. */
void sha3_256(uint8_t digest[SHA3_256_BYTES], const void *input, size_t length);
void sha3_512(uint8_t digest[SHA3_512_BYTES], const void *input, size_t length);
void shake128(void *output, size_t output_length, const void *input, size_t length);
void shake256(void *output, size_t output_length, const void *input, size_t length);

#endif
