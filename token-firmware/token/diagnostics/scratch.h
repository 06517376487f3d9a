/* The flash that holds public matrices for the `flash` strategy. */
#ifndef TOKEN_DIAGNOSTICS_SCRATCH_H
#define TOKEN_DIAGNOSTICS_SCRATCH_H

#include "pqcrypto/mldsa.h"
#include "token/messages.h"

/* Writes the matrix that `rho` expands to, unless it is there already. */
status scratch_hold_matrix(const mldsa_matrix **matrix, mldsa_set set, const uint8_t *rho,
                           mldsa_workspace *workspace);

#endif
