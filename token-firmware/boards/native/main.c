/*
 * token --flash FILE
 *
 * Prints the path of a pty that stands for the serial port, and serves it until standard input
 * closes.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "boards/native/native.h"
#include "link/link.h"
#include "link/serial.h"
#include "token/board.h"
#include "token/token.h"

#define IDLE_MS 5

static int port;
static bool is_dropping;

static void map_flash(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT, 0600);
    if (file < 0)
        err(EXIT_FAILURE, "%s", path);
    bool is_new = lseek(file, 0, SEEK_END) == 0;
    if (is_new && ftruncate(file, NATIVE_FLASH_BYTES) != 0)
        err(EXIT_FAILURE, "%s", path);
    if (lseek(file, 0, SEEK_END) != NATIVE_FLASH_BYTES)
        errx(EXIT_FAILURE, "%s is not a flash file of this program", path);

    native_flash = mmap(NULL, NATIVE_FLASH_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (native_flash == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    if (is_new)
        memset(native_flash, 0xFF, NATIVE_FLASH_BYTES);
}

/* We keep the host's end open too, so that the port outlives each program that uses it. */
static void open_port(void)
{
    struct termios raw = {.c_cflag = CREAD};
    cfmakeraw(&raw);
    int host_end;
    if (openpty(&port, &host_end, NULL, &raw, NULL) != 0 || fcntl(port, F_SETFL, O_NONBLOCK) != 0 ||
        puts(ttyname(host_end)) == EOF || fflush(stdout) != 0)
        err(EXIT_FAILURE, "pty");
}

size_t serial_read(uint8_t packet[SERIAL_PACKET_BYTES])
{
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = port, .events = POLLIN}};
    poll(sources, 2, IDLE_MS);
    if (sources[0].revents && read(STDIN_FILENO, packet, SERIAL_PACKET_BYTES) <= 0)
        exit(EXIT_SUCCESS);
    ssize_t length = read(port, packet, SERIAL_PACKET_BYTES);
    return length > 0 ? (size_t)length : 0;
}

void serial_write(const uint8_t *bytes, size_t length)
{
    while (length > 0 && !is_dropping) {
        ssize_t written = write(port, bytes, length);
        if (written > 0) {
            bytes += written;
            length -= written;
        } else {
            struct pollfd sink = {.fd = port, .events = POLLOUT};
            is_dropping = poll(&sink, 1, SERIAL_PATIENCE_MS) <= 0;
        }
    }
}

void serial_flush(void)
{
    is_dropping = false;
}

void serial_drain(void)
{
    /* A pty cannot tell, and forgets what was not read when we exit. */
    usleep(100 * 1000);
}

bool serial_was_reset(void)
{
    return false;
}

bool board_random(uint32_t *word)
{
    return getentropy(word, sizeof *word) == 0;
}

uint32_t board_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void board_restart(void)
{
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], "--flash") != 0)
        errx(EXIT_FAILURE, "usage: token --flash FILE");
    map_flash(argv[2]);
    token_start();
    open_port();
    for (;;)
        link_poll();
}
