/* Each of these writes to `token_output`, and sets the length of the result's output. */
#ifndef TOKEN_DIAGNOSTICS_OPERATIONS_H
#define TOKEN_DIAGNOSTICS_OPERATIONS_H

#include "pqcrypto/mldsa.h"
#include "pqcrypto/mlkem.h"
#include "token/diagnostics/measure.h"

status diagnose_mldsa(struct measurement *measurement, mldsa_set set);
status diagnose_mlkem(struct measurement *measurement, mlkem_set set);
status diagnose_kernel(struct measurement *measurement);

#endif
