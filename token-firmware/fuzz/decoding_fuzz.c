/*
 * The decoding of signatures, keys and ciphertexts. The input picks a parameter set and one valid
 * encoding, and lists bytes to change in it. The strategies must agree, and no forgery may pass.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/input.h"
#include "pqcrypto/mldsa.h"
#include "pqcrypto/mlkem.h"

#define SETS 3

static const mldsa_set signing_sets[SETS] = {MLDSA_44, MLDSA_65, MLDSA_87};
static const mlkem_set kem_sets[SETS] = {MLKEM_512, MLKEM_768, MLKEM_1024};
static const uint8_t zeros[MLDSA_MU_BYTES];

static struct valid {
    uint8_t public_key[MLDSA_PUBLIC_KEY_BYTES(MLDSA_87)];
    uint8_t private_key[MLDSA_PRIVATE_KEY_BYTES(MLDSA_87)];
    uint8_t signature[MLDSA_SIGNATURE_BYTES(MLDSA_87)];
    mldsa_verifying_key verifying_key;
    uint8_t ek[MLKEM_EK_BYTES(MLKEM_1024)];
    uint8_t dk[MLKEM_DK_BYTES(MLKEM_1024)];
    uint8_t ciphertext[MLKEM_CIPHERTEXT_BYTES(MLKEM_1024)];
    uint8_t shared[MLKEM_SHARED_BYTES];
} valid[SETS];

static mldsa_workspace workspace;
static mldsa_stream_workspace stream_workspace;
static mlkem_workspace kem_workspace;
static mlkem_key kem_key;

static void make_valid(size_t index)
{
    struct valid *it = &valid[index];
    mldsa_set set = signing_sets[index];
    mldsa_request request = {.mu = zeros, .rnd = zeros};
    mldsa_keygen(set, it->public_key, it->private_key, zeros, &stream_workspace);
    mldsa_sign_stream(set, it->signature, it->private_key, &request, &stream_workspace);
    mldsa_load_public_key(set, &it->verifying_key, it->public_key, &workspace);
    mlkem_keygen(kem_sets[index], it->ek, it->dk, zeros, &kem_workspace);
    mlkem_encaps_packed(kem_sets[index], it->shared, it->ciphertext, it->ek, zeros, &kem_workspace);
}

/*
 * A copy on the heap, so that any read outside it shows. Offsets count from the end, where a
 * signature has its hints.
 */
static uint8_t *changed(const uint8_t *original, size_t length, struct span changes)
{
    uint8_t *copy = memcpy(malloc(length), original, length);
    while (changes.length > 0) {
        size_t offset = take_byte(&changes);
        offset += 256 * (size_t)take_byte(&changes);
        copy[length - 1 - offset % length] = take_byte(&changes);
    }
    return copy;
}

static void try_signature(size_t index, struct span changes)
{
    const struct valid *it = &valid[index];
    mldsa_set set = signing_sets[index];
    size_t length = MLDSA_SIGNATURE_BYTES(set);
    uint8_t *signature = changed(it->signature, length, changes);
    bool same = memcmp(signature, it->signature, length) == 0;
    assert(mldsa_verify_loaded(&it->verifying_key, zeros, signature, length, &workspace) == same);
    assert(mldsa_verify_packed(set, it->public_key, zeros, signature, length, &stream_workspace) ==
           same);
    free(signature);
}

static void try_public_key(size_t index, struct span changes)
{
    static mldsa_verifying_key loaded;
    const struct valid *it = &valid[index];
    mldsa_set set = signing_sets[index];
    size_t length = MLDSA_SIGNATURE_BYTES(set);
    uint8_t *key = changed(it->public_key, MLDSA_PUBLIC_KEY_BYTES(set), changes);
    mldsa_load_public_key(set, &loaded, key, &workspace);
    assert(mldsa_verify_loaded(&loaded, zeros, it->signature, length, &workspace) ==
           mldsa_verify_packed(set, key, zeros, it->signature, length, &stream_workspace));
    free(key);
}

/* A key that passes the check for imports must load, and belong to the same public key. */
static void try_private_key(size_t index, struct span changes)
{
    static mldsa_signing_key loaded;
    static uint8_t public_key[MLDSA_PUBLIC_KEY_BYTES(MLDSA_87)];
    const struct valid *it = &valid[index];
    mldsa_set set = signing_sets[index];
    uint8_t *key = changed(it->private_key, MLDSA_PRIVATE_KEY_BYTES(set), changes);
    mldsa_status load = mldsa_load_private_key(set, &loaded, NULL, key, &workspace);
    if (mldsa_public_key_of(set, public_key, key, &stream_workspace) == MLDSA_OK) {
        assert(load == MLDSA_OK);
        assert(memcmp(public_key, it->public_key, MLDSA_PUBLIC_KEY_BYTES(set)) == 0);
    }
    free(key);
}

static void try_ek(size_t index, struct span changes)
{
    static uint8_t ciphertexts[2][MLKEM_CIPHERTEXT_BYTES(MLKEM_1024)];
    uint8_t shared[MLKEM_SHARED_BYTES];
    mlkem_set set = kem_sets[index];
    uint8_t *ek = changed(valid[index].ek, MLKEM_EK_BYTES(set), changes);
    if (mlkem_check_ek(set, ek, MLKEM_EK_BYTES(set))) {
        mlkem_encaps_packed(set, shared, ciphertexts[0], ek, zeros, &kem_workspace);
        mlkem_load_ek(set, &kem_key, ek);
        mlkem_encaps_loaded(shared, ciphertexts[1], &kem_key, zeros, &kem_workspace);
        assert(memcmp(ciphertexts[0], ciphertexts[1], MLKEM_CIPHERTEXT_BYTES(set)) == 0);
    }
    free(ek);
}

/* Whether both strategies give the secret that was encapsulated. */
static bool decapsulates(size_t index, const uint8_t *dk, const uint8_t *ciphertext)
{
    uint8_t packed[MLKEM_SHARED_BYTES];
    uint8_t loaded[MLKEM_SHARED_BYTES];
    mlkem_decaps_packed(kem_sets[index], packed, ciphertext, dk, &kem_workspace);
    mlkem_load_dk(kem_sets[index], &kem_key, dk);
    mlkem_decaps_loaded(loaded, ciphertext, &kem_key, &kem_workspace);
    assert(memcmp(packed, loaded, sizeof packed) == 0);
    return memcmp(packed, valid[index].shared, sizeof packed) == 0;
}

static void try_dk(size_t index, struct span changes)
{
    mlkem_set set = kem_sets[index];
    uint8_t *dk = changed(valid[index].dk, MLKEM_DK_BYTES(set), changes);
    if (mlkem_check_dk(set, dk, MLKEM_DK_BYTES(set)))
        decapsulates(index, dk, valid[index].ciphertext);
    free(dk);
}

static void try_ciphertext(size_t index, struct span changes)
{
    const struct valid *it = &valid[index];
    size_t length = MLKEM_CIPHERTEXT_BYTES(kem_sets[index]);
    uint8_t *ciphertext = changed(it->ciphertext, length, changes);
    bool same = memcmp(ciphertext, it->ciphertext, length) == 0;
    assert(decapsulates(index, it->dk, ciphertext) == same);
    free(ciphertext);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const tries[])(size_t, struct span) = {
        try_signature, try_public_key, try_private_key, try_ek, try_dk, try_ciphertext};
    struct span input = {data, size};
    size_t index = take_byte(&input) % SETS;
    size_t kind = take_byte(&input) % (sizeof tries / sizeof *tries);
    if (!valid[index].verifying_key.set)
        make_valid(index);
    tries[kind](index, input);
    return 0;
}
