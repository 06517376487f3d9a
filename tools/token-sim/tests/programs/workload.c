/* The same three regions, marked for a bare core or timed with a chip's DWT. */
#include <string.h>

#include "crypto/mldsa/kernels.h"
#include "crypto/sha3/keccak.h"

#ifdef ON_CHIP
#include "chip.h"
static uint32_t counts[3];
static uint32_t *next_count;
#define MEASURE(name, call)                                                                        \
    do {                                                                                           \
        uint32_t start = DWT_CYCCNT;                                                               \
        call;                                                                                      \
        *next_count++ = DWT_CYCCNT - start;                                                        \
    } while (0)
#else
#include "crypto/tests/support.h"
#endif

static const uint8_t zeros[MLDSA_MU_BYTES];
static uint64_t lanes[KECCAK_LANES];
static mldsa_poly poly;
static uint8_t public_key[MLDSA_PUBLIC_KEY_BYTES(MLDSA_44)];
static uint8_t private_key[MLDSA_PRIVATE_KEY_BYTES(MLDSA_44)];
static uint8_t signature[MLDSA_SIGNATURE_BYTES(MLDSA_44)];
static union {
    mldsa_stream_workspace stream;
    mldsa_packed_workspace packed;
} workspace;

static __attribute__((noinline)) void measure_all(void)
{
    mldsa_request request = {.mu = zeros, .rnd = zeros};
    mldsa_keygen(MLDSA_44, public_key, private_key, zeros, &workspace.stream);
    memset(&poly, 0, sizeof poly);

    MEASURE("keccak", keccak_f1600(lanes));
    MEASURE("ntt", mldsa_ntt(&poly));
    MEASURE("signature",
            mldsa_sign_packed(MLDSA_44, signature, private_key, &request, &workspace.packed));
}

int main(void)
{
#ifdef ON_CHIP
    enable_fpu();
    start_counter();
    next_count = counts;
    measure_all();
    return (int)counts;
#else
    measure_all();
    return 0;
#endif
}
