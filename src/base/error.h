/* A function that can fail returns 0 or a negative errno, and says why in a struct error. Each
 * layer puts its own context in front: "traces.json: line 3: the span has no id". */
#pragma once

#include <errno.h>

struct error {
	char message[1024];
};

/* Both return `code`. */
__attribute__((format(printf, 3, 4))) int error_set(struct error *err, int code, const char *format,
                                                    ...);
__attribute__((format(printf, 3, 4))) int error_wrap(struct error *err, int code,
                                                     const char *format, ...);
/* The text, then ": " and what errno says. Returns -errno. */
__attribute__((format(printf, 2, 3))) int error_from_errno(struct error *err, const char *format,
                                                           ...);
