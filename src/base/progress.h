/* One line on standard error that shows how far long work has come. It appears only on a terminal,
 * and only once the work has taken a while. Every function accepts NULL, and any thread may call
 * progress_advance(). */
#pragma once

#include <stdint.h>

struct progress;

struct progress *progress_new(void); /* NULL if standard error is no terminal */
void progress_free(struct progress *progress);

/* Starts a stage, such as "reading". `total` is 0 if unknown: the amount then shows as bytes. */
void progress_stage(struct progress *progress, const char *label, uint64_t total);
void progress_advance(struct progress *progress, uint64_t amount);
void progress_hide(struct progress *progress); /* before printing anything else */
