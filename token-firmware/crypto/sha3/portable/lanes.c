#include "crypto/sha3/keccak.h"
#include "pqcrypto/secret.h"

void keccak_clear(uint64_t lanes[KECCAK_LANES])
{
    pq_wipe(lanes, KECCAK_LANES * sizeof *lanes);
}

void keccak_load(uint64_t lanes[KECCAK_LANES], const uint8_t *bytes, size_t count, uint32_t tail)
{
    keccak_clear(lanes);
    keccak_xor_lanes(lanes, bytes, count);
    lanes[count] = tail;
}

void keccak_xor_lanes(uint64_t *lanes, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++, bytes += KECCAK_LANE_BYTES) {
        uint64_t lane = 0;
        for (size_t j = KECCAK_LANE_BYTES; j-- > 0;)
            lane = lane << 8 | bytes[j];
        lanes[i] ^= lane;
    }
}

void keccak_extract_lanes(uint8_t *bytes, const uint64_t *lanes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t lane = lanes[i];
        for (size_t j = 0; j < KECCAK_LANE_BYTES; j++, lane >>= 8)
            *bytes++ = (uint8_t)lane;
    }
}
