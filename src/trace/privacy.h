/* Which of users' values this process may know: --no-values and --redact. Sources consult it as
 * spans come in, so that no output has to.
 *
 * There is one policy for the process, and it only ever grows stricter. One thread at a time may
 * tighten it, while any reads it. */
#pragma once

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
