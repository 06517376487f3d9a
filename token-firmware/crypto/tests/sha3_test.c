/* The expected values are from Python's hashlib and, for KMAC, from OpenSSL. */
#include "crypto/sha3/keccak.h"
#include "crypto/tests/support.h"
#include "pqcrypto/kmac.h"
#include "pqcrypto/sha3.h"

enum { MESSAGE_BYTES = 500 };

static _Alignas(uint32_t) uint8_t message[MESSAGE_BYTES];

/* SHA3-256 of the first 32 bytes of output for each length of message, up to and past a block. */
static int every_length_gives(void (*init)(sha3_state *), const char *expected)
{
    uint8_t digest[SHA3_256_BYTES];
    sha3_state all;
    sha3_256_init(&all);
    for (size_t length = 0; length <= SHAKE128_RATE + 2; length++) {
        sha3_state state;
        init(&state);
        sha3_absorb(&state, message, length);
        sha3_squeeze(&state, digest, sizeof digest);
        sha3_absorb(&all, digest, sizeof digest);
    }
    sha3_squeeze(&all, digest, sizeof digest);
    return equals_hex(digest, expected);
}

static void padding_is_right_at_every_length(void)
{
    CHECK(every_length_gives(sha3_256_init,
                             "a34796ebda8a06cca451427ea0fcdfcdce271f7a8912ad7dc820b1b7e424bfa5"));
    CHECK(every_length_gives(sha3_512_init,
                             "4c99c49fd35ebb1a6ab7da02f4a3965ae27ff4b6b8e629eef421103d14b958f9"));
    CHECK(every_length_gives(shake128_init,
                             "8c1e4e83c116ab13a19b095cefb7cf6ac7e7089328a69c018a87683bd243e44c"));
    CHECK(every_length_gives(shake256_init,
                             "64dde9e55055acf873709dd2a55a3eebc56c37ea77f3f4f9f90c916756b4a3e1"));
}

static void one_call_forms_match_known_answers(void)
{
    uint8_t output[400];
    sha3_256(output, message, sizeof message);
    CHECK(equals_hex(output, "495689a003b0b1a4ec4572335ed2d96510cac163d6cc7e83daa73d9b555a2fd5"));
    sha3_512(output, message, sizeof message);
    CHECK(equals_hex(output, "f7aca9a50e9bd1207509d43bf9f9dfc980988f2e073b2756b17f003567182174"
                             "330f2f8d04bd0527fb7f7312c8769362dbcba91c35f87f25fe0ce5b528a38e4d"));
    shake128(output, sizeof output, message, sizeof message);
    CHECK(equals_hex(&output[sizeof output - 16], "c4e6b0d7569092c5a5ac34db0962d132"));
    shake256(output, sizeof output, message, sizeof message);
    CHECK(equals_hex(&output[sizeof output - 16], "5486d373e919ae81e01155e2da5b0918"));
}

static size_t random_piece(size_t left)
{
    size_t piece = (size_t)random_between(0, random_word() & 1 ? 12 : 200);
    return piece < left ? piece : left;
}

static void pieces_and_alignment_do_not_change_the_output(void)
{
    uint8_t expected[MESSAGE_BYTES];
    shake128(expected, sizeof expected, message, sizeof message);
    for (size_t trial = 0; trial < 64; trial++) {
        uint8_t buffer[MESSAGE_BYTES + 4] = {0};
        uint8_t *bytes = &buffer[trial % 4];
        memcpy(bytes, message, sizeof message);
        sha3_state state;
        shake128_init(&state);
        for (size_t done = 0, piece; done < MESSAGE_BYTES; done += piece) {
            piece = random_piece(MESSAGE_BYTES - done);
            sha3_absorb(&state, &bytes[done], piece);
        }
        for (size_t done = 0, piece; done < MESSAGE_BYTES; done += piece) {
            piece = random_piece(MESSAGE_BYTES - done);
            sha3_squeeze(&state, &bytes[done], piece);
        }
        CHECK_BYTES(bytes, expected, sizeof expected);
        CHECK(bytes[MESSAGE_BYTES] == 0);
    }
}

static void kmac_matches_known_answers(void)
{
    const uint8_t *key = &message[0x40];
    uint8_t output[64];
    kmac256(output, sizeof output, key, 32, message, 200, "My Tagged Application");
    CHECK(equals_hex(output, "b58618f71f92e1d56c1b8c55ddd7cd188b97b4ca4d99831eb2699a837da2e4d9"
                             "70fbacfde50033aea585f1a2708510c32d07880801bd182898fe476876fc8965"));

    kmac_state state;
    kmac256_init(&state, key, 32, "My Tagged Application");
    kmac256_absorb(&state, message, 200);
    kmacxof256_squeeze(&state, output, 5);
    kmacxof256_squeeze(&state, &output[5], sizeof output - 5);
    CHECK(equals_hex(output, "d5be731c954ed7732846bb59dbe3a8e30f83e77a4bff4459f2f1c2b4ecebb8ce"
                             "67ba01c62e8ab8578d2d499bd1bb276768781190020a306a97de281dcc30305d"));
}

static void kmac_adds_no_block_after_a_key_that_fills_one(void)
{
    uint8_t tag[16];
    kmac256(tag, sizeof tag, message, SHAKE256_RATE - 5, NULL, 0, "");
    CHECK(equals_hex(tag, "3106e650cb48fe4fee57e8bb9224bf40"));
}

static void measure(void)
{
    uint64_t lanes[KECCAK_LANES] = {0};
    size_t count = SHAKE256_RATE / KECCAK_LANE_BYTES;
    MEASURE("keccak_f1600", keccak_f1600(lanes));
    MEASURE("xor 17 lanes", keccak_xor_lanes(lanes, message, count));
    MEASURE("xor 17 lanes, unaligned", keccak_xor_lanes(lanes, &message[1], count));
    MEASURE("extract 17 lanes", keccak_extract_lanes(message, lanes, count));
    MEASURE("extract 17 lanes, unaligned", keccak_extract_lanes(&message[1], lanes, count));
    MEASURE("sha3_512 of 64 bytes", sha3_512(message, message, 64));
}

int main(void)
{
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)(i % 251);
    padding_is_right_at_every_length();
    one_call_forms_match_known_answers();
    pieces_and_alignment_do_not_change_the_output();
    kmac_matches_known_answers();
    kmac_adds_no_block_after_a_key_that_fills_one();
    measure();
    return test_status();
}
