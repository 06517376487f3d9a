#include "crypto/mlkem/encoding.h"
#include "crypto/mlkem/parameters.h"
#include "pqcrypto/secret.h"

typedef struct {
    const uint8_t *next;
    uint32_t bits;
    unsigned count; /* below 8 between calls */
} bit_reader;

static uint32_t read_bits(bit_reader *reader, unsigned d)
{
    for (; reader->count < d; reader->count += 8)
        reader->bits |= (uint32_t)*reader->next++ << reader->count;
    uint32_t value = reader->bits & ((1U << d) - 1);
    reader->bits >>= d;
    reader->count -= d;
    return value;
}

static int16_t decompress(uint32_t y, unsigned d)
{
    return (int16_t)((y * MLKEM_Q + (1U << d) / 2) >> d);
}

void mlkem_decode(mlkem_poly *f, const uint8_t *in)
{
    bit_reader reader = {.next = in};
    for (unsigned i = 0; i < MLKEM_N; i++)
        f->coefficients[i] = (int16_t)read_bits(&reader, 12);
}

void mlkem_decompress(mlkem_poly *f, const uint8_t *in, unsigned d)
{
    bit_reader reader = {.next = in};
    for (unsigned i = 0; i < MLKEM_N; i++)
        f->coefficients[i] = decompress(read_bits(&reader, d), d);
}

void mlkem_add_message(mlkem_poly *f, const uint8_t m[MLKEM_MESSAGE_BYTES])
{
    bit_reader reader = {.next = m};
    for (unsigned i = 0; i < MLKEM_N; i++)
        f->coefficients[i] += decompress(pq_opaque(read_bits(&reader, 1)), 1);
}
