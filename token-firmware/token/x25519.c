#include "token/x25519.h"

#include <stddef.h>

#include "pqcrypto/secret.h"

/*
 * A number mod p = 2^255 - 19, in limbs so short that sums of their products fit in 32 bits: the
 * M3's long multiply is not constant-time. Between operations, every limb is below 1.5 * 2^13 and
 * the number is below 2p.
 */
enum { LIMBS = 20, BITS = 13, MASK = (1 << BITS) - 1 };
enum { TOP_BITS = 255 - BITS * (LIMBS - 1), TOP_MASK = (1 << TOP_BITS) - 1 };

/* 2^260 mod p: what the limb after the last is worth. */
enum { WRAP = 19 << (BITS * LIMBS - 255) };

typedef struct {
    uint32_t limbs[LIMBS];
} field;

static void propagate(uint32_t *limbs, size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        limbs[i + 1] += limbs[i] >> BITS;
        limbs[i] &= MASK;
    }
}

/* Takes limbs below 2^28. */
static void reduce(field *a)
{
    propagate(a->limbs, LIMBS);
    a->limbs[0] += 19 * (a->limbs[LIMBS - 1] >> TOP_BITS);
    a->limbs[LIMBS - 1] &= TOP_MASK;
    propagate(a->limbs, 2);
}

static void add(field *sum, const field *a, const field *b)
{
    for (size_t i = 0; i < LIMBS; i++)
        sum->limbs[i] = a->limbs[i] + b->limbs[i];
    reduce(sum);
}

/* Adds 2 * (2^260 - WRAP), a multiple of p, so that no limb goes below zero. */
static void subtract(field *difference, const field *a, const field *b)
{
    for (size_t i = 0; i < LIMBS; i++)
        difference->limbs[i] = a->limbs[i] + 2 * (i == 0 ? MASK + 1 - WRAP : MASK) - b->limbs[i];
    reduce(difference);
}

static void multiply(field *product, const field *a, const field *b)
{
    /* A column stays below 20 * (1.5 * 2^13)^2 < 2^32. */
    uint32_t wide[2 * LIMBS] = {0};
    for (size_t i = 0; i < LIMBS; i++) {
#pragma GCC unroll 20
        for (size_t j = 0; j < LIMBS; j++)
            wide[i + j] += a->limbs[i] * b->limbs[j];
    }
    propagate(wide, 2 * LIMBS);
    for (size_t i = 0; i < LIMBS; i++)
        product->limbs[i] = wide[i] + WRAP * wide[LIMBS + i];
    reduce(product);
}

/* a^(p - 2). All of the exponent's 255 bits are ones but bits 2 and 4. */
static void invert(field *inverse, const field *a)
{
    *inverse = *a;
    for (int bit = 253; bit >= 0; bit--) {
        multiply(inverse, inverse, inverse);
        if (bit != 2 && bit != 4)
            multiply(inverse, inverse, a);
    }
}

static void swap_if(uint32_t bit, field *a, field *b)
{
    uint32_t mask = pq_opaque(0U - bit);
    for (size_t i = 0; i < LIMBS; i++) {
        uint32_t difference = mask & (a->limbs[i] ^ b->limbs[i]);
        a->limbs[i] ^= difference;
        b->limbs[i] ^= difference;
    }
}

static void decode(field *a, const uint8_t bytes[X25519_BYTES])
{
    uint32_t *limb = a->limbs;
    uint32_t window = 0;
    unsigned held = 0;
    for (size_t i = 0; i < X25519_BYTES; i++) {
        window |= (uint32_t)bytes[i] << held;
        held += 8;
        if (held >= BITS) {
            *limb++ = window & MASK;
            window >>= BITS;
            held -= BITS;
        }
    }
    *limb = window & TOP_MASK;
}

/* a >= p just if a + 19 has bit 255, and then a - p is the bits below it. */
static void encode(uint8_t bytes[X25519_BYTES], field *a)
{
    field minus_p = *a;
    minus_p.limbs[0] += 19;
    propagate(minus_p.limbs, LIMBS);
    propagate(a->limbs, LIMBS);
    swap_if(minus_p.limbs[LIMBS - 1] >> TOP_BITS, a, &minus_p);
    a->limbs[LIMBS - 1] &= TOP_MASK;

    const uint32_t *limb = a->limbs;
    uint32_t window = 0;
    unsigned held = 0;
    for (size_t i = 0; i < X25519_BYTES; i++) {
        if (held < 8) {
            window |= *limb++ << held;
            held += BITS;
        }
        bytes[i] = (uint8_t)window;
        window >>= 8;
        held -= 8;
    }
}

struct ladder {
    field x1, x2, z2, x3, z3;
};

/* Section 5's step, with its names. */
static void climb(struct ladder *l)
{
    static const field a24 = {{121665 & MASK, 121665 >> BITS}};
    field a, b, da, cb, e;

    add(&a, &l->x2, &l->z2);
    subtract(&b, &l->x2, &l->z2);
    subtract(&da, &l->x3, &l->z3);
    multiply(&da, &da, &a);
    add(&cb, &l->x3, &l->z3);
    multiply(&cb, &cb, &b);

    add(&l->x3, &da, &cb);
    multiply(&l->x3, &l->x3, &l->x3);
    subtract(&l->z3, &da, &cb);
    multiply(&l->z3, &l->z3, &l->z3);
    multiply(&l->z3, &l->z3, &l->x1);

    multiply(&a, &a, &a);
    multiply(&b, &b, &b);
    subtract(&e, &a, &b);
    multiply(&l->x2, &a, &b);
    multiply(&l->z2, &a24, &e);
    add(&l->z2, &l->z2, &a);
    multiply(&l->z2, &l->z2, &e);
}

void x25519(uint8_t result[X25519_BYTES], const uint8_t scalar[X25519_BYTES],
            const uint8_t point[X25519_BYTES])
{
    struct ladder l = {.x2 = {{1}}, .z3 = {{1}}};
    decode(&l.x1, point);
    l.x3 = l.x1;

    for (int index = 254; index >= 0; index--) {
        /* Clamping sets the top bit and clears the lowest three. */
        uint32_t bit = index == 254 ? 1 : index < 3 ? 0 : scalar[index >> 3] >> (index & 7) & 1;
        swap_if(bit, &l.x2, &l.x3);
        swap_if(bit, &l.z2, &l.z3);
        climb(&l);
        swap_if(bit, &l.x2, &l.x3);
        swap_if(bit, &l.z2, &l.z3);
    }

    invert(&l.z3, &l.z2);
    multiply(&l.x2, &l.x2, &l.z3);
    encode(result, &l.x2);
    pq_wipe(&l, sizeof l);
}

void x25519_public_key(uint8_t result[X25519_BYTES], const uint8_t scalar[X25519_BYTES])
{
    static const uint8_t base_point[X25519_BYTES] = {9};
    x25519(result, scalar, base_point);
}
