/* The W3C baggage header: a list of `key=value;property` members, of which `pythia` is ours. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MEMBER_KEY "pythia"

struct member {
	const char *text; /* NULL for none */
	size_t length;
};

/* The value of our member in a header, which may be NULL. Several are joined by nobody's intent, so
 * the last one counts. */
struct member members_find_own(const char *header);

/* Like snprintf(), but it writes only whole members. */
struct header_writer {
	char *out;
	size_t size;
	size_t length; /* written */
	size_t needed; /* for all */
};

struct header_writer members_start(char *out, size_t size);
/* A member that has a control character could forge a header, and is left out. */
void members_copy(struct header_writer *writer, const char *header, bool with_own);
bool members_has_room_for_own(const struct header_writer *writer, size_t length);
void members_add_own(struct header_writer *writer, struct member value);
