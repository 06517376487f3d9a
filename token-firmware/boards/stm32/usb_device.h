/* What the token is to a USB host: a CDC-ACM serial port. Nothing here touches a register. */
#ifndef BOARDS_USB_DEVICE_H
#define BOARDS_USB_DEVICE_H

#include <stdbool.h>

#include <libopencm3/usb/usbd.h>

enum {
    USB_DATA_OUT = 0x01,
    USB_DATA_IN = 0x82,
    /* Hosts insist on this endpoint. We never write to it. */
    USB_NOTIFY_IN = 0x83,
    USB_NOTIFY_BYTES = 16,
};

/* `on_change` is told when the endpoints must be set up, or when they are gone. */
usbd_device *usb_device_start(const usbd_driver *driver, const char *serial,
                              void (*on_change)(bool configured));

#endif
