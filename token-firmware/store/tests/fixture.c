#include "store/tests/fixture.h"

#include <string.h>

struct store store;
struct model model;

enum store_status mount(void)
{
    model.unlocked = false;
    return store_mount(&store, &chip.hardware, true);
}

void start_blank(uint32_t flash_unit)
{
    chip_replace(flash_unit);
    model = model_new(flash_unit);
    REQUIRE(mount() == STORE_OK);
}

void start_initialised(uint32_t flash_unit)
{
    start_blank(flash_unit);
    REQUIRE(
        act((struct operation){INIT, THE_PUK, THE_PIN, .seed = 10,
                               .length = STORE_MAX_RECIPIENT_BYTES * flash_unit / STORE_FLASH_UNIT,
                               .second_length = STORE_MAX_LABEL_BYTES}) == STORE_OK);
}

enum store_status act(struct operation operation)
{
    enum store_status status = perform(&store, &operation);

    REQUIRE(status == model_apply(&model, &operation));
    return status;
}

enum store_status add_key(unsigned name, size_t public_length, size_t secret_length)
{
    return act((struct operation){ADD_KEY, .name = name, .seed = 100 * name,
                                  .length = public_length, .second_length = secret_length});
}

enum store_status set_certificate(unsigned name, size_t length)
{
    return act((struct operation){SET_CERTIFICATE, .name = name, .seed = 100 * name + 50,
                                  .length = length});
}

void leave_update_key(const uint8_t hash[STORE_HASH_BYTES])
{
    static const uint8_t preamble[] = {'P', 'Q', 'U', 'K', 0x01, 0x00, 0xFE, 0xFF};
    const size_t checked = sizeof preamble + STORE_HASH_BYTES;
    uint8_t *block = chip_sector(4);

    memcpy(block, preamble, sizeof preamble);
    memcpy(block + sizeof preamble, hash, STORE_HASH_BYTES);
    sha3_256(block + checked, block, checked);
}
