/* All that the token needs from hardware. Each folder under boards/ implements it. */
#ifndef TOKEN_BOARD_H
#define TOKEN_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* The flash, mapped into memory. Offsets count bytes from here, and are multiples of 4. */
const uint8_t *board_flash(void);
bool board_flash_erase(unsigned sector);
/* Fails unless the word then reads back. */
bool board_flash_program(uint32_t offset, uint32_t word);

/* Gives 32 raw bits, or fails if the generator is not healthy. */
bool board_random(uint32_t *word);

enum board_led { BOARD_LED_GREEN, BOARD_LED_BLUE, BOARD_LED_RED };

void board_set_led(enum board_led led, bool lit);
bool board_button_is_down(void);
bool board_button_was_down_at_power_up(void);

/* Wraps around, and loses time unless it is called every 25 s. */
uint32_t board_milliseconds(void);
/* Due every 5 s. */
void board_feed_watchdog(void);

#define BOARD_SERIAL_LENGTH 24

const char *board_serial(void);
/* Whether read-out protection keeps debuggers from the flash. */
bool board_is_locked(void);
/* The hash in the trailer of the running image (token/image.h). */
const uint8_t *board_image_hash(void);

/* Zeroes what finished calls have left on the stack and in registers. */
void board_wipe_stack(void);
/* Wipes all RAM first. */
_Noreturn void board_restart(void);

/* For measurements. */

const volatile uint32_t *board_cycle_counter(void);
/* These two describe full speed. */
uint32_t board_clock_hz(void);
unsigned board_wait_states(void);
/* Slows the core, and board_milliseconds, until the flash needs no wait states; or undoes that. */
void board_use_zero_wait_states(bool slow);
/* The stack's lowest word, or NULL where the stack is not ours to paint. */
uint32_t *board_stack_bottom(void);

#endif
