/* The message representative mu (FIPS 204, Algorithms 2, 3, 7 and 8). */
#include "pqcrypto/mldsa.h"

enum { PURE_SIGNATURE = 0 };

void mldsa_tr_of_public_key(mldsa_set set, uint8_t tr[MLDSA_TR_BYTES], const uint8_t *public_key)
{
    shake256(tr, MLDSA_TR_BYTES, public_key, MLDSA_PUBLIC_KEY_BYTES(set));
}

bool mldsa_mu_begin(sha3_state *hash, const uint8_t tr[MLDSA_TR_BYTES], const void *context,
                    size_t context_length)
{
    if (context_length > MLDSA_MAX_CONTEXT_BYTES)
        return false;
    const uint8_t prefix[2] = {PURE_SIGNATURE, (uint8_t)context_length};
    shake256_init(hash);
    sha3_absorb(hash, tr, MLDSA_TR_BYTES);
    sha3_absorb(hash, prefix, sizeof prefix);
    sha3_absorb(hash, context, context_length);
    return true;
}

bool mldsa_mu(uint8_t mu[MLDSA_MU_BYTES], const uint8_t tr[MLDSA_TR_BYTES], const void *context,
              size_t context_length, const void *message, size_t message_length)
{
    sha3_state hash;
    if (!mldsa_mu_begin(&hash, tr, context, context_length))
        return false;
    sha3_absorb(&hash, message, message_length);
    sha3_squeeze(&hash, mu, MLDSA_MU_BYTES);
    return true;
}
