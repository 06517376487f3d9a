#include "boards/stm32/usb_device.h"

#include <stdalign.h>
#include <string.h>

#include <libopencm3/usb/cdc.h>

#include "link/serial.h"

enum { CONTROL_INTERFACE, DATA_INTERFACE, INTERFACES };
enum { MANUFACTURER = 1, PRODUCT, SERIAL, STRINGS = SERIAL };
/* The old libopencm3 has no name for this request. */
enum { CDC_GET_LINE_CODING = 0x21 };

static const struct usb_device_descriptor device_descriptor = {
    .bLength = USB_DT_DEVICE_SIZE,
    .bDescriptorType = USB_DT_DEVICE,
    .bcdUSB = 0x0200,
    .bDeviceClass = USB_CLASS_CDC,
    .bMaxPacketSize0 = 64,
    .idVendor = USB_VENDOR,
    .idProduct = USB_PRODUCT,
    .bcdDevice = VERSION_MAJOR << 8 | (VERSION_MINOR % 10) << 4 | VERSION_PATCH % 10,
    .iManufacturer = MANUFACTURER,
    .iProduct = PRODUCT,
    .iSerialNumber = SERIAL,
    .bNumConfigurations = 1,
};

#define ENDPOINT(address, type, bytes, interval)                                                   \
    {                                                                                              \
        .bLength = USB_DT_ENDPOINT_SIZE, .bDescriptorType = USB_DT_ENDPOINT,                       \
        .bEndpointAddress = (address), .bmAttributes = (type), .wMaxPacketSize = (bytes),          \
        .bInterval = (interval),                                                                   \
    }

static const struct usb_endpoint_descriptor control_endpoints[] = {
    ENDPOINT(USB_NOTIFY_IN, USB_ENDPOINT_ATTR_INTERRUPT, USB_NOTIFY_BYTES, 255),
};

static const struct usb_endpoint_descriptor data_endpoints[] = {
    ENDPOINT(USB_DATA_OUT, USB_ENDPOINT_ATTR_BULK, SERIAL_PACKET_BYTES, 0),
    ENDPOINT(USB_DATA_IN, USB_ENDPOINT_ATTR_BULK, SERIAL_PACKET_BYTES, 0),
};

#define FUNCTIONAL(type, subtype)                                                                  \
    .bFunctionLength = sizeof(struct type), .bDescriptorType = CS_INTERFACE,                       \
    .bDescriptorSubtype = (subtype)

static const struct __attribute__((packed)) {
    struct usb_cdc_header_descriptor header;
    struct usb_cdc_call_management_descriptor calls;
    struct usb_cdc_acm_descriptor acm;
    struct usb_cdc_union_descriptor interfaces;
} functional_descriptors = {
    .header = {FUNCTIONAL(usb_cdc_header_descriptor, USB_CDC_TYPE_HEADER), .bcdCDC = 0x0110},
    .calls = {FUNCTIONAL(usb_cdc_call_management_descriptor, USB_CDC_TYPE_CALL_MANAGEMENT),
              .bDataInterface = DATA_INTERFACE},
    /* We accept the requests about line coding and control lines. */
    .acm = {FUNCTIONAL(usb_cdc_acm_descriptor, USB_CDC_TYPE_ACM), .bmCapabilities = 0x02},
    .interfaces = {FUNCTIONAL(usb_cdc_union_descriptor, USB_CDC_TYPE_UNION),
                   .bControlInterface = CONTROL_INTERFACE,
                   .bSubordinateInterface0 = DATA_INTERFACE},
};

static const struct usb_interface_descriptor control_interface = {
    .bLength = USB_DT_INTERFACE_SIZE,
    .bDescriptorType = USB_DT_INTERFACE,
    .bInterfaceNumber = CONTROL_INTERFACE,
    .bNumEndpoints = 1,
    .bInterfaceClass = USB_CLASS_CDC,
    .bInterfaceSubClass = USB_CDC_SUBCLASS_ACM,
    /* Not "AT commands", which would invite modem managers. */
    .bInterfaceProtocol = USB_CDC_PROTOCOL_NONE,
    .endpoint = control_endpoints,
    .extra = &functional_descriptors,
    .extralen = sizeof functional_descriptors,
};

static const struct usb_interface_descriptor data_interface = {
    .bLength = USB_DT_INTERFACE_SIZE,
    .bDescriptorType = USB_DT_INTERFACE,
    .bInterfaceNumber = DATA_INTERFACE,
    .bNumEndpoints = 2,
    .bInterfaceClass = USB_CLASS_DATA,
    .endpoint = data_endpoints,
};

static const struct usb_interface interfaces[INTERFACES] = {
    {.num_altsetting = 1, .altsetting = &control_interface},
    {.num_altsetting = 1, .altsetting = &data_interface},
};

static const struct usb_config_descriptor configuration = {
    .bLength = USB_DT_CONFIGURATION_SIZE,
    .bDescriptorType = USB_DT_CONFIGURATION,
    .bNumInterfaces = INTERFACES,
    .bConfigurationValue = 1,
    .bmAttributes = USB_CONFIG_ATTR_DEFAULT,
    .bMaxPower = 200 / 2, /* mA */
    .interface = interfaces,
};

static const char *strings[STRINGS] = {"pqtoken", "Post-quantum token"};
/* libopencm3 builds descriptors here unchecked. The longest, the configuration, has 67 bytes. */
static alignas(4) uint8_t control_buffer[128];
/* Kept only to be read back: no baud rate changes anything. */
static struct usb_cdc_line_coding line_coding = {.dwDTERate = 115200, .bDataBits = 8};
static bool is_configured;
static void (*report_change)(bool configured);

static bool endpoint_exists(uint16_t address)
{
    if (address == 0x00 || address == 0x80)
        return true;
    return is_configured &&
           (address == USB_DATA_OUT || address == USB_DATA_IN || address == USB_NOTIFY_IN);
}

/* libopencm3 would follow any index that the host names, in any state. */
static bool is_safe_standard_request(const struct usb_setup_data *request)
{
    switch (request->bmRequestType & USB_REQ_TYPE_RECIPIENT) {
    case USB_REQ_TYPE_DEVICE:
        return request->bRequest != USB_REQ_GET_DESCRIPTOR ||
               request->wValue >> 8 != USB_DT_CONFIGURATION || (request->wValue & 0xFF) == 0;
    case USB_REQ_TYPE_INTERFACE:
        return is_configured && request->wIndex < INTERFACES;
    case USB_REQ_TYPE_ENDPOINT:
        return endpoint_exists(request->wIndex);
    default:
        return false;
    }
}

/* It would also answer a request that has no answer, with as much of RAM as the host asks for. */
static bool has_its_direction(const struct usb_setup_data *request)
{
    bool reads = request->bRequest == USB_REQ_GET_STATUS ||
                 request->bRequest == USB_REQ_GET_DESCRIPTOR ||
                 request->bRequest == USB_REQ_GET_CONFIGURATION ||
                 request->bRequest == USB_REQ_GET_INTERFACE;
    if (request->bmRequestType & USB_REQ_TYPE_IN)
        return reads;
    return !reads && request->wLength == 0;
}

static bool serve_class_request(const struct usb_setup_data *request, uint8_t *data,
                                uint16_t *length)
{
    enum { WRITE = USB_REQ_TYPE_CLASS | USB_REQ_TYPE_INTERFACE, READ = WRITE | USB_REQ_TYPE_IN };

    if (!is_configured || request->wIndex != CONTROL_INTERFACE)
        return false;
    switch (request->bmRequestType << 8 | request->bRequest) {
    case WRITE << 8 | USB_CDC_REQ_SET_CONTROL_LINE_STATE:
        return true;
    case WRITE << 8 | USB_CDC_REQ_SET_LINE_CODING:
        if (*length != sizeof line_coding)
            return false;
        memcpy(&line_coding, data, sizeof line_coding);
        return true;
    case READ << 8 | CDC_GET_LINE_CODING:
        if (*length > sizeof line_coding)
            *length = sizeof line_coding;
        memcpy(data, &line_coding, sizeof line_coding);
        return true;
    default:
        return false;
    }
}

static enum usbd_request_return_codes vet_request(usbd_device *device,
                                                  struct usb_setup_data *request, uint8_t **data,
                                                  uint16_t *length,
                                                  usbd_control_complete_callback *complete)
{
    (void)device;
    (void)complete;
    if ((request->bmRequestType & USB_REQ_TYPE_TYPE) != USB_REQ_TYPE_STANDARD)
        return serve_class_request(request, *data, length) ? USBD_REQ_HANDLED : USBD_REQ_NOTSUPP;
    if (has_its_direction(request) && is_safe_standard_request(request))
        return USBD_REQ_NEXT_CALLBACK;
    return USBD_REQ_NOTSUPP;
}

static void on_set_configuration(usbd_device *device, uint16_t value)
{
    /* libopencm3 has just forgotten every control callback. */
    usbd_register_control_callback(device, 0, 0, vet_request);
    is_configured = value != 0;
    report_change(is_configured);
}

static void on_bus_reset(void)
{
    is_configured = false;
    report_change(false);
}

usbd_device *usb_device_start(const usbd_driver *driver, const char *serial,
                              void (*on_change)(bool configured))
{
    strings[SERIAL - 1] = serial;
    report_change = on_change;
    usbd_device *device = usbd_init(driver, &device_descriptor, &configuration, strings, STRINGS,
                                    control_buffer, sizeof control_buffer);
    usbd_register_control_callback(device, 0, 0, vet_request);
    usbd_register_set_config_callback(device, on_set_configuration);
    usbd_register_reset_callback(device, on_bus_reset);
    return device;
}
