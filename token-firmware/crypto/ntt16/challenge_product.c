#include "crypto/ntt16/challenge_product.h"

void ntt16_forward_residues(ntt16_residues *f)
{
    ntt16_forward_769(f->mod_769);
    ntt16_forward_3329(f->mod_3329);
}

void ntt16_challenge_times_s(int16_t out[NTT16_N], const int16_t c_hat[NTT16_N],
                             const int16_t s_hat[NTT16_N])
{
    ntt16_multiply_769(out, c_hat, s_hat);
    ntt16_inverse_769(out);
}

void ntt16_challenge_times_t(int32_t out[NTT16_N], const ntt16_residues *c_hat,
                             const ntt16_residues *t_hat, ntt16_residues *scratch)
{
    ntt16_multiply_769(scratch->mod_769, c_hat->mod_769, t_hat->mod_769);
    ntt16_inverse_769(scratch->mod_769);
    ntt16_dot_3329(scratch->mod_3329, c_hat->mod_3329, t_hat->mod_3329, 1);
    ntt16_inverse_3329(scratch->mod_3329);
    ntt16_crt(out, scratch->mod_769, scratch->mod_3329);
}
