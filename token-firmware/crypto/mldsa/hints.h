/* The hints at the end of a signature: omega positions, then where each row's positions end. */
#ifndef MLDSA_HINTS_H
#define MLDSA_HINTS_H

#include "crypto/mldsa/parameters.h"

enum { MLDSA_HINT_WORDS = MLDSA_N / 32 }; /* for each row, as mldsa_make_hints writes them */

/*
 * HintBitPack (Algorithm 20) of k rows of secret hints. With more than omega it returns false, and
 * nothing else about them becomes public.
 */
bool mldsa_pack_hints(const mldsa_parameters *p, uint8_t *packed, const uint32_t *hints);

/* The checks of HintBitUnpack (Algorithm 21), which leave each set of hints one encoding. */
bool mldsa_hints_well_formed(const mldsa_parameters *p, const uint8_t *packed);

/* Moves each hinted coefficient of a row to where HighBits gives UseHint (Algorithm 40). */
void mldsa_use_hints(const mldsa_parameters *p, mldsa_poly *w, const uint8_t *packed, size_t row);

#endif
