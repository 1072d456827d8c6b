/* Which of users' values this process may know: --no-values and --redact. Sources consult it as
 * spans come in, so that no output has to. screen.h applies it to spans.
 *
 * There is one policy for the process, and it only ever grows stricter. One thread at a time may
 * tighten it, while any reads it. */
#pragma once

#include "base/buffer.h"
#include "base/symbol.h"

#define PRIVACY_PLACEHOLDER "(redacted)"
#define PRIVACY_GLOBS_MAX 256

void privacy_hide_all(void);
/* False if there are too many. Repeats do not count. */
bool privacy_hide_named(const char *glob);

bool privacy_is_on(void); /* either flag */
bool privacy_hides_all(void);
const struct symbol *privacy_glob_at(size_t index); /* NULL past the last */

/* Whether a glob matches the name, in any case. */
bool privacy_redacts(const char *name);
/* Whether the values of an argument, a variable or an attribute of this name are hidden. */
bool privacy_hides(const char *name);
/* Whether a message's text may not name its request: see wire/public_type.h. */
bool privacy_hides_request_text(void);
const char *privacy_flag_for(const char *name); /* the one that hides it, for messages */

/* What a warning may show of input that was not understood, and so could be anything. */
struct slice privacy_quote(struct slice input);
/* Appends "all values of arguments and attributes" or "the values named a, b". */
void privacy_describe(struct buffer *out);

/* The policy as it travels to other processes: its flags, each followed by a NUL. */
void privacy_write_flags(struct buffer *out);
/* Whether the first of these lists hides all that the second does. */
bool privacy_flags_cover(struct slice flags, struct slice wanted);
bool privacy_obeys(struct slice flags);     /* the policy covers them */
bool privacy_is_met_by(struct slice flags); /* they cover the policy */
/* Adds them to the policy. What it does not understand, or has no room for, hides all. */
void privacy_adopt_flags(struct slice flags);
