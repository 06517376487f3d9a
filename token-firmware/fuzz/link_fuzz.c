/* Framing and decoding: after any bytes, loose or in a good frame, the next request is answered. */
#include <assert.h>
#include <string.h>

#include "fuzz/harness.h"
#include "link/frame.h"
#include "link/link.h"
#include "link/serial.h"
#include "token/messages.h"

static uint8_t buffer[FRAME_MAX_BYTES];
static struct frame *const frame = (struct frame *)buffer;

static void deliver(struct span bytes)
{
    harness_input = bytes;
    while (harness_input.length > 0)
        link_poll();
    /* A turn of the loop stops at the end of a frame, and one packet may hold several. */
    for (size_t i = 0; i < SERIAL_PACKET_BYTES / FRAME_OVERHEAD_BYTES; i++)
        link_poll();
}

/* The token's own encoder does for the host's. */
static void deliver_frame(struct span content)
{
    static uint8_t encoded[2 * FRAME_MAX_BYTES];
    memcpy(buffer, content.bytes, content.length);
    frame_send(frame, content.length - sizeof frame->header);
    memcpy(encoded, harness_output.bytes, harness_output.length);
    deliver((struct span){encoded, harness_output.length});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bool started;
    if (!started)
        harness_start();
    started = true;

    deliver((struct span){data, size});
    if (size >= sizeof frame->header && size <= FRAME_MAX_BYTES - FRAME_CRC_BYTES)
        deliver_frame((struct span){data, size});

    static const uint8_t get_info[] = {FRAME_VERSION, FRAME_REQUEST, 7, 0, 0, 0, 0x0A, 0};
    deliver_frame(SPAN_OF(get_info));
    struct frame_decoder decoder = {.buffer = buffer, .capacity = sizeof buffer};
    const uint8_t *next = harness_output.bytes;
    size_t length;
    bool answered = frame_decode(&decoder, &next, next + harness_output.length, &length);
    assert(answered && frame->header.kind == FRAME_REPLY && frame->header.number[0] == 7);
    assert(length > 0 && frame->body[0] >> 3 == token_Reply_info_tag);
    return 0;
}
