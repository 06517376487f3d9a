/* STM32F407VG on the STM32F4DISCOVERY. */
#ifndef BOARDS_WIRING_H
#define BOARDS_WIRING_H

#define CLOCK_HZ 168000000U
#define CLOCK_SETTINGS rcc_hse_8mhz_3v3[RCC_CLOCK_3V3_168MHZ]
#define CLOCK_WAIT_STATES 5
/* The board has a crystal. */
#define CLOCK_IS_EXTERNAL false

#define BUTTON_CLOCK RCC_GPIOA
#define BUTTON_PORT GPIOA
#define BUTTON_PIN GPIO0

#define LED_CLOCK RCC_GPIOD
#define LED_PORT GPIOD
#define LED_GREEN_PIN GPIO12
#define LED_BLUE_PIN GPIO15
#define LED_RED_PIN GPIO14

/* This chip's flash cannot feed unrolled code at full speed. */
#define KERNELS_RUN_FROM_SRAM true

#endif
