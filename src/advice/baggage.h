/* Baggage: the tuples that a request has packed on its way here.
 *
 * Each strand of a request has its own copy, in two parts. The frozen part was there when the
 * strand began, and the rest is its own. A join takes over only the own part of the branch, so
 * nothing that was packed before a fork counts twice, and tuples need no identity.
 *
 * It holds no pointer, and is valid when `length` is 0, whatever the rest is. No content can make
 * these functions, or advice, read or write outside it. */
#pragma once

#include "advice/datum.h"

#define BAGGAGE_BYTES_MAX 2040
#define BAGGAGE_TEXT_MAX ((BAGGAGE_BYTES_MAX + 8) * 4 / 3 + 8) /* as a header's value */

struct baggage {
	uint32_t length; /* of all that is in `bytes` */
	uint32_t frozen; /* of the first part */
	_Alignas(8) uint8_t bytes[BAGGAGE_BYTES_MAX];
};

struct advice_set;

static inline void baggage_clear(struct baggage *baggage)
{
	baggage->length = baggage->frozen = 0;
}

/* `from` may be changing meanwhile, or be garbage. */
void baggage_copy(struct baggage *to, const struct baggage *from);
/* A new branch's baggage is a copy, frozen. */
void baggage_freeze(struct baggage *baggage);
/* Moves the own part to `reply`, where it is the own part too. Here it stays, frozen. */
void baggage_give_back(struct baggage *baggage, struct baggage *reply);
/* Adds the own part of a branch, or of a reply. Tuples of queries that are not in the set go. */
void baggage_join(struct baggage *baggage, const struct baggage *branch,
                  const struct advice_set *set);
/* Says that tuples of any query are missing from here on. Sinks then count overflow. */
void baggage_mark_incomplete(struct baggage *baggage);

/* As the value of a member of the W3C header: no NUL is written, and the length is returned. */
size_t baggage_format(const struct baggage *baggage, char out[static BAGGAGE_TEXT_MAX]);
/* False if the text is malformed; `out` is then empty. */
bool baggage_parse(struct baggage *out, const char *text, size_t length);
