#include "crypto/mldsa/matrix.h"

#include "crypto/mldsa/compact.h"
#include "crypto/mldsa/sample.h"

/*
 * One entry of the matrix, which is used a block at a time, in whole runs of MLDSA_RUN. Whatever
 * uses a block is not inlined, so that its buffer and the permutation take turns on the stack.
 */
typedef struct {
    sha3_state sampler;
    size_t done;
    size_t held; /* coefficients sampled beyond `done`, short of a run */
    int32_t rest[MLDSA_RUN - 1];
} entry_reader;

typedef struct {
    size_t start, count; /* the count may be 0 */
    int32_t values[MLDSA_UNIFORM_BLOCK + MLDSA_RUN - 1];
} block;

#define USES_BLOCK static __attribute__((noinline)) void

static void begin_entry(entry_reader *entry, const uint8_t *rho, size_t row, size_t column)
{
    mldsa_uniform_begin(&entry->sampler, rho, row, column);
    entry->done = entry->held = 0;
}

static inline bool next_block(entry_reader *entry)
{
    if (entry->done == MLDSA_N)
        return false;
    keccak_f1600(entry->sampler.lanes);
    return true;
}

static inline __attribute__((always_inline)) bool read_block(entry_reader *entry, block *b)
{
    size_t start = entry->done;
    size_t held = entry->held;
    for (size_t i = 0; i < held; i++)
        b->values[i] = entry->rest[i];
    held += mldsa_uniform_block(&b->values[held], entry->sampler.lanes, MLDSA_N - start - held);

    size_t count = held - held % MLDSA_RUN;
    entry->done = start + count;
    entry->held = held - count;
    for (size_t i = count; i < held; i++)
        entry->rest[i - count] = b->values[i];
    b->start = start;
    b->count = count;
    return count > 0;
}

USES_BLOCK place_block(entry_reader *entry, int32_t *out, size_t stride)
{
    block b;
    if (read_block(entry, &b))
        mldsa_place_entries(&out[b.start * stride], stride, b.values, b.count);
}

void mldsa_expand_pair(const mldsa_parameters *p, int32_t *pair, size_t columns, const uint8_t *rho,
                       size_t row)
{
    entry_reader entry;
    for (size_t i = 0; i < 2 * p->l; i++)
        for (begin_entry(&entry, rho, row + i % 2, i / 2); next_block(&entry);)
            place_block(&entry, &pair[i], 2 * columns);
}

USES_BLOCK add_block(entry_reader *entry, mldsa_poly *sum, const mldsa_compact_poly *factor)
{
    block b;
    if (read_block(entry, &b))
        mldsa_accumulate(&sum->coefficients[b.start], b.values,
                         &factor->words[mldsa_compact_offset(b.start)], b.count);
}

void mldsa_add_row_product(const mldsa_parameters *p, mldsa_poly *sum, const uint8_t *rho,
                           size_t row, const mldsa_compact_poly *vector)
{
    entry_reader entry;
    for (size_t column = 0; column < p->l; column++)
        for (begin_entry(&entry, rho, row, column); next_block(&entry);)
            add_block(&entry, sum, &vector[column]);
    mldsa_reduce(sum);
}

USES_BLOCK add_block_compact(entry_reader *entry, mldsa_compact_poly *sum, const mldsa_poly *factor)
{
    block b;
    if (read_block(entry, &b))
        mldsa_accumulate_compact(&sum->words[mldsa_compact_offset(b.start)], b.values,
                                 &factor->coefficients[b.start], b.count);
}

void mldsa_add_column_product(const mldsa_parameters *p, mldsa_compact_poly *sums,
                              const uint8_t *rho, size_t column, const mldsa_poly *factor)
{
    entry_reader entry;
    for (size_t row = 0; row < p->k; row++)
        for (begin_entry(&entry, rho, row, column); next_block(&entry);)
            add_block_compact(&entry, &sums[row], factor);
}
