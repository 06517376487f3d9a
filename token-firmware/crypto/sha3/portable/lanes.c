#include "crypto/sha3/keccak.h"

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
