/* FIPS 203, section 8. The rank k, which is 2, 3 or 4, determines the rest. */
#ifndef CRYPTO_MLKEM_PARAMETERS_H
#define CRYPTO_MLKEM_PARAMETERS_H

enum {
    MLKEM_N = 256,
    MLKEM_Q = 3329,
    MLKEM_ETA2 = 2,
    MLKEM_SYMBOL_BYTES = 32, /* each seed, hash and message */
    MLKEM_POLY_BYTES = 384,
};

static inline unsigned mlkem_eta1(unsigned k)
{
    return k == 2 ? 3 : 2;
}

static inline unsigned mlkem_du(unsigned k)
{
    return k == 4 ? 11 : 10;
}

static inline unsigned mlkem_dv(unsigned k)
{
    return k == 4 ? 5 : 4;
}

/* The length of a polynomial at d bits a coefficient. */
static inline unsigned mlkem_encoded_bytes(unsigned d)
{
    return MLKEM_N / 8 * d;
}

#endif
