/* Known-answer tests, run at every boot. */
#ifndef TOKEN_SELF_TEST_H
#define TOKEN_SELF_TEST_H

#include <stdbool.h>

/* Overwrites all of token/memory.h. */
bool self_test_passes(void);

#endif
