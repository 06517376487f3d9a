#include "crypto/mldsa/matrix.h"

#include "crypto/mldsa/compact.h"
#include "crypto/mldsa/sample.h"

/* Hands out one entry's coefficients as they are sampled, in whole runs of MLDSA_RUN. */
typedef struct {
    sha3_state sampler;
    int32_t values[MLDSA_UNIFORM_BLOCK + MLDSA_RUN - 1];
    size_t start, count; /* the coefficients that `values` begins with */
    size_t extra;        /* how many more it holds, short of a run */
} entry_reader;

static void begin_entry(entry_reader *reader, const uint8_t *rho, size_t row, size_t column)
{
    mldsa_uniform_begin(&reader->sampler, rho, row, column);
    reader->start = reader->count = reader->extra = 0;
}

static inline __attribute__((always_inline)) bool read_more(entry_reader *reader)
{
    reader->start += reader->count;
    if (reader->start == MLDSA_N)
        return false;
    size_t held = reader->extra;
    for (size_t i = 0; i < held; i++)
        reader->values[i] = reader->values[reader->count + i];
    do
        held += mldsa_uniform_next(&reader->sampler, &reader->values[held],
                                   MLDSA_N - reader->start - held);
    while (held < MLDSA_RUN);
    reader->extra = held % MLDSA_RUN;
    reader->count = held - reader->extra;
    return true;
}

void mldsa_expand_pair(const mldsa_parameters *p, int32_t *pair, size_t columns, const uint8_t *rho,
                       size_t row)
{
    entry_reader entry;
    size_t stride = 2 * columns;
    for (size_t i = 0; i < 2 * p->l; i++)
        for (begin_entry(&entry, rho, row + i % 2, i / 2); read_more(&entry);)
            mldsa_place_entries(&pair[entry.start * stride + i], stride, entry.values, entry.count);
}

void mldsa_add_row_product(const mldsa_parameters *p, mldsa_poly *sum, const uint8_t *rho,
                           size_t row, const mldsa_compact_poly *vector)
{
    entry_reader entry;
    for (size_t column = 0; column < p->l; column++)
        for (begin_entry(&entry, rho, row, column); read_more(&entry);)
            mldsa_accumulate(&sum->coefficients[entry.start], entry.values,
                             &vector[column].words[mldsa_compact_offset(entry.start)], entry.count);
    mldsa_reduce(sum);
}

void mldsa_add_column_product(const mldsa_parameters *p, mldsa_compact_poly *sums,
                              const uint8_t *rho, size_t column, const mldsa_poly *factor)
{
    entry_reader entry;
    for (size_t row = 0; row < p->k; row++)
        for (begin_entry(&entry, rho, row, column); read_more(&entry);)
            mldsa_accumulate_compact(&sums[row].words[mldsa_compact_offset(entry.start)],
                                     entry.values, &factor->coefficients[entry.start], entry.count);
}
