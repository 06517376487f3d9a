#include "pqcrypto/secret.h"

#include <string.h>

void pq_wipe(void *bytes, size_t length)
{
    memset(bytes, 0, length);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

uint32_t pq_differ(const void *left, const void *right, size_t length)
{
    const uint8_t *a = left;
    const uint8_t *b = right;
    uint32_t difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= a[i] ^ b[i];
    return 0U - (pq_opaque(0U - difference) >> 31);
}
