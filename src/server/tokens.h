/* The tokens in the data folder, and the rights of each. Once loaded, any thread may read them. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

#define TOKEN_COUNT 5
#define TOKEN_MAX_BYTES 256

struct tokens {
	char texts[TOKEN_COUNT]
		  [TOKEN_MAX_BYTES + 1]; /* padded with zeros; the first has every right */
};

/* Makes those that are missing. */
int tokens_load(struct tokens *tokens, const char *folder, struct error *err);
/* Of enum right; 0 for an unknown token. Its time tells nothing of the tokens. */
unsigned tokens_rights_of(const struct tokens *tokens, struct slice offered);
const char *tokens_file_for(unsigned right); /* the narrowest that has it */
