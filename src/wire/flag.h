/* A yes or no in shared memory. Any process can write any byte there, and a bool that holds more
 * than 1 is undefined behaviour in whoever reads it. */
#pragma once

#include <stdint.h>

typedef uint8_t wire_flag;
