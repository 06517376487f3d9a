#include "crypto/mlkem/pke.h"

#include <assert.h>
#include <string.h>

#include "crypto/mlkem/encoding.h"
#include "crypto/mlkem/sample.h"
#include "crypto/ntt16/ntt16.h"
#include "pqcrypto/secret.h"
#include "pqcrypto/sha3.h"

static_assert(MLKEM_1024 * 4095 * NTT16_SMALL_OUTPUT_BOUND <= NTT16_DOT_BOUND,
              "a row of the key times the transform of noise");
static_assert(MLKEM_1024 * 4095 * (MLKEM_Q + NTT16_FORWARD_GROWTH(MLKEM_Q)) <= NTT16_DOT_BOUND,
              "s-hat times the transform of u");
static_assert(MLKEM_Q / 2 + MLKEM_ETA2 <= MLKEM_COMPRESS_BOUND, "a coefficient of u");

/* The workspace: two polynomials, a vector of k, and for a packed key a row of k. */
enum { PRODUCT, ADDEND, VECTOR };

static mlkem_poly *row_buffer(unsigned k, mlkem_workspace *workspace)
{
    return &workspace->polys[VECTOR + k];
}

static void dot(unsigned k, mlkem_poly *out, const mlkem_poly *a, const mlkem_poly *b)
{
    ntt16_dot_3329(out->coefficients, (const int16_t *)a, (const int16_t *)b, k);
}

/* NTT(SamplePolyCBD_eta1(PRF_eta1(seed, nonce))) */
static void sample_transformed(unsigned k, mlkem_poly *out, const uint8_t *seed, unsigned nonce)
{
    mlkem_sample_cbd(out, seed, (uint8_t)nonce, mlkem_eta1(k));
    ntt16_forward_small_3329(out->coefficients, mlkem_eta1(k));
}

const mlkem_poly *mlkem_pke_keygen(unsigned k, uint8_t *ek, mlkem_poly *rows,
                                   const uint8_t d[MLKEM_SYMBOL_BYTES], mlkem_workspace *workspace)
{
    mlkem_poly *product = &workspace->polys[PRODUCT];
    mlkem_poly *e_hat = &workspace->polys[ADDEND];
    mlkem_poly *s_hat = &workspace->polys[VECTOR];
    mlkem_poly *a_hat = row_buffer(k, workspace);

    alignas(4) uint8_t seeds[SHA3_512_BYTES];
    const uint8_t *rho = seeds;
    const uint8_t *sigma = seeds + MLKEM_SYMBOL_BYTES;
    memcpy(seeds, d, MLKEM_SYMBOL_BYTES);
    seeds[MLKEM_SYMBOL_BYTES] = (uint8_t)k;
    sha3_512(seeds, seeds, MLKEM_SYMBOL_BYTES + 1);
    pq_mark_public(rho, MLKEM_SYMBOL_BYTES);

    for (unsigned i = 0; i < k; i++)
        sample_transformed(k, &s_hat[i], sigma, i);
    for (unsigned i = 0; i < k; i++) {
        for (unsigned j = 0; j < k; j++) {
            mlkem_sample_ntt(&a_hat[j], rho, (uint8_t)j, (uint8_t)i);
            if (rows != NULL)
                rows[j * k + i] = a_hat[j];
        }
        dot(k, product, a_hat, s_hat);
        sample_transformed(k, e_hat, sigma, k + i);
        mlkem_encode_sum(ek + i * MLKEM_POLY_BYTES, product, e_hat);
    }
    memcpy(ek + k * MLKEM_POLY_BYTES, rho, MLKEM_SYMBOL_BYTES);
    pq_mark_public(ek, MLKEM_EK_BYTES(k));
    pq_wipe(seeds, sizeof seeds);
    return s_hat;
}

void mlkem_pke_expand_row(unsigned k, mlkem_poly *row, const uint8_t *ek, unsigned i)
{
    const uint8_t *rho = ek + k * MLKEM_POLY_BYTES;
    for (unsigned j = 0; j < k; j++) {
        if (i < k)
            mlkem_sample_ntt(&row[j], rho, (uint8_t)i, (uint8_t)j);
        else
            mlkem_decode(&row[j], ek + j * MLKEM_POLY_BYTES);
    }
}

/* Lines 9 to 12 and 18 of Algorithm 14. */
static void sample_y_hat(unsigned k, const uint8_t *r, mlkem_workspace *workspace)
{
    for (unsigned i = 0; i < k; i++)
        sample_transformed(k, &workspace->polys[VECTOR + i], r, i);
}

/* The rest of it, for one part of the ciphertext: u[i], or v if i is k. Returns its length. */
static unsigned encrypt_part(uint8_t *out, const mlkem_pke_key *key, unsigned i, const uint8_t *m,
                             const uint8_t *r, mlkem_workspace *workspace)
{
    unsigned k = key->k;
    mlkem_poly *product = &workspace->polys[PRODUCT];
    mlkem_poly *noise = &workspace->polys[ADDEND];
    const mlkem_poly *y_hat = &workspace->polys[VECTOR];

    if (key->rows != NULL) {
        dot(k, product, &key->rows[i * k], y_hat);
    } else {
        mlkem_pke_expand_row(k, row_buffer(k, workspace), key->ek, i);
        dot(k, product, row_buffer(k, workspace), y_hat);
    }
    ntt16_inverse_3329(product->coefficients);
    mlkem_sample_cbd(noise, r, (uint8_t)(k + i), MLKEM_ETA2);
    if (i == k)
        mlkem_add_message(noise, m);

    unsigned d = i == k ? mlkem_dv(k) : mlkem_du(k);
    mlkem_compress(out, product, noise, d);
    return mlkem_encoded_bytes(d);
}

void mlkem_pke_encrypt(uint8_t *c, const mlkem_pke_key *key, const uint8_t m[MLKEM_MESSAGE_BYTES],
                       const uint8_t r[MLKEM_SYMBOL_BYTES], mlkem_workspace *workspace)
{
    sample_y_hat(key->k, r, workspace);
    for (unsigned i = 0; i <= key->k; i++)
        c += encrypt_part(c, key, i, m, r, workspace);
}

uint32_t mlkem_pke_encryption_differs(const uint8_t *c, const mlkem_pke_key *key,
                                      const uint8_t m[MLKEM_MESSAGE_BYTES],
                                      const uint8_t r[MLKEM_SYMBOL_BYTES],
                                      mlkem_workspace *workspace)
{
    uint8_t *part = (uint8_t *)&workspace->polys[PRODUCT];
    uint32_t differs = 0;
    sample_y_hat(key->k, r, workspace);
    for (unsigned i = 0; i <= key->k; i++) {
        unsigned length = encrypt_part(part, key, i, m, r, workspace);
        differs |= pq_differ(part, c, length);
        c += length;
    }
    return differs;
}

void mlkem_pke_decrypt(uint8_t m[MLKEM_MESSAGE_BYTES], const mlkem_pke_key *key, const uint8_t *c,
                       mlkem_workspace *workspace)
{
    unsigned k = key->k;
    mlkem_poly *product = &workspace->polys[PRODUCT];
    mlkem_poly *v = &workspace->polys[ADDEND];
    mlkem_poly *u = &workspace->polys[VECTOR];

    for (unsigned i = 0; i < k; i++) {
        mlkem_decompress(&u[i], c, mlkem_du(k));
        ntt16_forward_3329(u[i].coefficients);
        c += mlkem_encoded_bytes(mlkem_du(k));
    }
    mlkem_decompress(v, c, mlkem_dv(k));

    if (key->rows != NULL) {
        dot(k, product, key->s_hat, u);
    } else {
        mlkem_poly *s_hat = row_buffer(k, workspace);
        for (unsigned i = 0; i < k; i++)
            mlkem_decode(&s_hat[i], key->dk + i * MLKEM_POLY_BYTES);
        dot(k, product, s_hat, u);
    }
    ntt16_inverse_3329(product->coefficients);
    mlkem_extract_message(m, v, product);
}
