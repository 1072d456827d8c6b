/* What the server and its neighbours share. A failure ends the program. */
#pragma once

#include <stdint.h>

#define EXIT_USAGE 2

double parse_number(const char *name, const char *text, double least, double most);
int64_t now_us(void);

static inline __attribute__((always_inline)) uint64_t scramble(uint64_t value)
{
	value = (value ^ (value >> 31)) * 0x9e3779b97f4a7c15 + 1;
	return value ^ (value >> 29);
}

double draw_fraction(uint64_t *random);
int64_t draw_around(uint64_t *random, int64_t mean); /* within a quarter of it */

/* How long to rest after `busy_us`, so as to be busy for `share` of the time. */
int64_t draw_rest_us(uint64_t *random, int64_t busy_us, double share);

void start_thread(void *(*run)(void *), void *argument);
int connect_to_loopback(int port);

/* Prints a free port of loopback, and gives each connection to it a thread. */
_Noreturn void serve_connections(void (*serve)(int connection));
