/* The arithmetic kernels alone. Operands out of a kernel's range give a meaningless result. */
#include "crypto/mldsa/kernels.h"
#include "crypto/ntt16/challenge_product.h"
#include "crypto/sha3/keccak.h"
#include "token/diagnostics/operations.h"
#include "token/memory.h"

enum {
    STATE = KECCAK_LANES * KECCAK_LANE_BYTES,
    NARROW = sizeof(int16_t[NTT16_N]),
    WIDE = sizeof(mldsa_poly),
};

/* Operands come first, and so does the result of a kernel that works in place. */
struct operands {
    ntt16_residues first, second;
    int32_t wide_result[NTT16_N];
};

_Static_assert(sizeof(struct operands) <= sizeof TOKEN_WORKSPACE.mldsa,
               "the operands borrow the workspace");

/* Gives a kernel of one operand the type that `measure` calls. */
#define IN_PLACE(kernel)                                                                           \
    static void run_##kernel(void *operand)                                                        \
    {                                                                                              \
        kernel(operand);                                                                           \
    }

IN_PLACE(keccak_f1600)
IN_PLACE(mldsa_ntt)
IN_PLACE(mldsa_inverse_ntt)
IN_PLACE(ntt16_forward_3329)
IN_PLACE(ntt16_inverse_3329)
IN_PLACE(ntt16_forward_769)
IN_PLACE(ntt16_inverse_769)
IN_PLACE(ntt16_forward_residues)

static void run_crt(void *argument)
{
    struct operands *operands = argument;
    ntt16_crt(operands->wide_result, operands->first.mod_769, operands->first.mod_3329);
}

static void run_challenge_times_s(void *argument)
{
    int16_t *c_then_s = argument;
    ntt16_challenge_times_s(c_then_s, c_then_s, c_then_s + NTT16_N);
}

static void run_challenge_times_t(void *argument)
{
    struct operands *operands = argument;
    ntt16_challenge_times_t(operands->wide_result, &operands->first, &operands->second,
                            &operands->second);
}

struct kernel {
    void (*run)(void *);
    uint16_t input_bytes, output_bytes, output_offset;
};

#define KERNEL(name) [token_Diagnostic_Kernel_##name]
#define WIDE_RESULT WIDE, offsetof(struct operands, wide_result)

static const struct kernel kernels[] = {
    KERNEL(KECCAK_F1600) = {run_keccak_f1600, STATE, STATE, 0},
    KERNEL(NTT_8380417) = {run_mldsa_ntt, WIDE, WIDE, 0},
    KERNEL(INTT_8380417) = {run_mldsa_inverse_ntt, WIDE, WIDE, 0},
    KERNEL(NTT_3329) = {run_ntt16_forward_3329, NARROW, NARROW, 0},
    KERNEL(INTT_3329) = {run_ntt16_inverse_3329, NARROW, NARROW, 0},
    KERNEL(NTT_769) = {run_ntt16_forward_769, NARROW, NARROW, 0},
    KERNEL(INTT_769) = {run_ntt16_inverse_769, NARROW, NARROW, 0},
    KERNEL(NTT_769X3329) = {run_ntt16_forward_residues, 2 * NARROW, 2 * NARROW, 0},
    KERNEL(CRT_769X3329) = {run_crt, 2 * NARROW, WIDE_RESULT},
    KERNEL(CS_769) = {run_challenge_times_s, 2 * NARROW, NARROW, 0},
    KERNEL(CT_769X3329) = {run_challenge_times_t, 4 * NARROW, WIDE_RESULT},
};

status diagnose_kernel(struct measurement *measurement)
{
    const token_Diagnostic *request = measurement->request;
    REQUIRE((size_t)request->kernel < sizeof kernels / sizeof *kernels, UNSUPPORTED);
    const struct kernel *kernel = &kernels[request->kernel];
    REQUIRE(kernel->run && request->input.length == kernel->input_bytes, BAD_REQUEST);

    void *operands = paint(measurement, &TOKEN_WORKSPACE.mldsa, sizeof(struct operands));
    if (request->kernel == token_Diagnostic_Kernel_KECCAK_F1600) {
        /* The back end chooses the order of the bits in a lane. */
        keccak_xor_lanes(memset(operands, 0, STATE), request->input.bytes, KECCAK_LANES);
        measure(measurement, kernel->run, operands);
        keccak_extract_lanes(token_output, operands, KECCAK_LANES);
    } else {
        memcpy(operands, request->input.bytes, kernel->input_bytes);
        measure(measurement, kernel->run, operands);
        memcpy(token_output, (uint8_t *)operands + kernel->output_offset, kernel->output_bytes);
    }
    measurement->result->output.length = kernel->output_bytes;
    return OK;
}
