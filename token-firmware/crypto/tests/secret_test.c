#include "crypto/tests/support.h"
#include "pqcrypto/secret.h"

enum { MAX_OFFSET = 3, MAX_LENGTH = 70, SIZE = MAX_OFFSET + MAX_LENGTH + 1 };

static void wiping_clears_exactly_the_bytes_given(size_t offset, size_t length)
{
    _Alignas(4) uint8_t bytes[SIZE];
    memset(bytes, 0xFF, sizeof bytes);
    pq_wipe(bytes + offset, length);
    for (size_t i = 0; i < SIZE; i++)
        CHECK(bytes[i] == (i >= offset && i < offset + length ? 0 : 0xFF));
}

static void a_change_to_any_byte_in_range_is_a_difference(size_t offset, size_t length)
{
    _Alignas(4) uint8_t left[SIZE];
    _Alignas(4) uint8_t right[SIZE];
    random_bytes(left, sizeof left);
    memcpy(right + offset, left, length);
    for (size_t i = 0; i <= length; i++) {
        uint8_t bit = (uint8_t)(1U << random_between(0, 7));
        left[i] ^= bit;
        CHECK(pq_differ(left, right + offset, length) == (i < length ? UINT32_MAX : 0));
        left[i] ^= bit;
    }
}

int main(void)
{
    for (size_t offset = 0; offset <= MAX_OFFSET; offset++) {
        for (size_t length = 0; length <= MAX_LENGTH; length++) {
            wiping_clears_exactly_the_bytes_given(offset, length);
            a_change_to_any_byte_in_range_is_a_difference(offset, length);
        }
    }
    return test_status();
}
