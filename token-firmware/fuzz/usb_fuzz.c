/* USB control transfers, through libopencm3's handlers and ours, over a driver that only checks. */
#include <assert.h>
#include <string.h>

#include <sanitizer/asan_interface.h>

#include "boards/stm32/usb_device.h"
#include "fuzz/input.h"
#include "usb_private.h"

#define PACKET_BYTES 64
/* The configuration descriptor. */
#define LONGEST_ANSWER 67

static usbd_device device;
static struct span packet;
static size_t answered;

static void check_endpoint(uint8_t address)
{
    assert((address & 0x7F) <= (USB_NOTIFY_IN & 0x7F));
}

static usbd_device *start(void)
{
    return memset(&device, 0, sizeof device);
}

static void set_address(usbd_device *usb, uint8_t address)
{
    (void)usb;
    assert(address < 128);
}

static void set_up(usbd_device *usb, uint8_t address, uint8_t type, uint16_t bytes,
                   usbd_endpoint_callback callback)
{
    (void)usb, (void)type, (void)bytes, (void)callback;
    check_endpoint(address);
}

static void reset_endpoints(usbd_device *usb)
{
    (void)usb;
}

static void set_flag(usbd_device *usb, uint8_t address, uint8_t flag)
{
    (void)usb, (void)flag;
    check_endpoint(address);
}

static uint8_t get_flag(usbd_device *usb, uint8_t address)
{
    (void)usb;
    check_endpoint(address);
    return 0;
}

static uint16_t write_packet(usbd_device *usb, uint8_t address, const void *bytes, uint16_t length)
{
    (void)usb;
    answered += length;
    assert(address == 0 && length <= PACKET_BYTES && answered <= LONGEST_ANSWER);
    assert(!__asan_region_is_poisoned((void *)bytes, length));
    return length;
}

static uint16_t read_packet(usbd_device *usb, uint8_t address, void *bytes, uint16_t length)
{
    (void)usb, (void)address;
    struct span taken = take_bytes(&packet, length);
    if (taken.length > 0)
        memcpy(bytes, taken.bytes, taken.length);
    return taken.length;
}

static void on_change(bool configured)
{
    (void)configured;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const usbd_driver driver = {
        .init = start,
        .set_address = set_address,
        .ep_setup = set_up,
        .ep_reset = reset_endpoints,
        .ep_stall_set = set_flag,
        .ep_stall_get = get_flag,
        .ep_nak_set = set_flag,
        .ep_write_packet = write_packet,
        .ep_read_packet = read_packet,
        .set_address_before_status = true,
    };
    usb_device_start(&driver, "0123456789ABCDEF01234567", on_change);
    _usbd_reset(&device);

    for (struct span input = {data, size}; input.length > 0;) {
        uint8_t choice = take_byte(&input);
        switch (choice % 4) {
        case 0:
            packet = take_bytes(&input, sizeof device.control_state.req);
            read_packet(&device, 0, &device.control_state.req, sizeof device.control_state.req);
            answered = 0;
            _usbd_control_setup(&device, 0);
            break;
        case 1:
            packet = take_bytes(&input, choice & 0x80 ? PACKET_BYTES : choice / 4);
            _usbd_control_out(&device, 0);
            break;
        case 2:
            _usbd_control_in(&device, 0);
            break;
        default:
            _usbd_reset(&device);
        }
    }
    return 0;
}
