/*
 * KMAC256 and KMACXOF256 (SP 800-185). Time and addresses depend only on lengths. The caller marks
 * the key secret, and marks public whatever output it releases.
 */
#ifndef PQCRYPTO_KMAC_H
#define PQCRYPTO_KMAC_H

#include "pqcrypto/sha3.h"

/* A keyed state may be copied, which saves the two permutations of kmac256_init. */
typedef struct {
    sha3_state sponge;
} kmac_state;

/* `customization` is the standard's S, as a C string. */
void kmac256_init(kmac_state *state, const void *key, size_t key_length, const char *customization);

/* Appends to the message. Not allowed once output has been taken. */
void kmac256_absorb(kmac_state *state, const void *message, size_t length);

/* Gives KMAC256, which depends on `length`, and wipes the state. */
void kmac256_final(kmac_state *state, void *tag, size_t length);

/* Gives the next bytes of KMACXOF256. Wipe the state with pq_wipe after the last call. */
void kmacxof256_squeeze(kmac_state *state, void *output, size_t length);

/* KMAC256 in one call. */
void kmac256(void *tag, size_t tag_length, const void *key, size_t key_length, const void *message,
             size_t message_length, const char *customization);

#endif
