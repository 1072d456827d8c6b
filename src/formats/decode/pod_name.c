#include "formats/decode/pod_name.h"

#define DIGITS "0123456789"
/* Without vowels, so that it spells no word: this is what tells t2dbm from "proxy". */
#define GENERATED "bcdfghjklmnpqrstvwxz2456789"
#define SUFFIX_LENGTH 5
#define HASH_MIN_LENGTH 6
#define HASH_MAX_LENGTH 10

static size_t count_from(struct slice text, const char *alphabet)
{
	size_t count = 0;
	for (size_t i = 0; i < text.length; i++)
		count += text.data[i] && strchr(alphabet, text.data[i]);
	return count;
}

/* Takes off what follows the last dash. Empty if there is none. */
static struct slice take_last_part(struct slice *name)
{
	const char *dash = name->length ? memrchr(name->data, '-', name->length) : NULL;
	if (!dash || dash == name->data)
		return slice_of("");
	struct slice part = slice_range(*name, dash + 1 - name->data, name->length);
	name->length = dash - name->data;
	return part;
}

/* Older versions wrote the template's hash in decimal, and some tools write it in hex. */
static bool is_template_hash(struct slice part)
{
	if (part.length < HASH_MIN_LENGTH || part.length > HASH_MAX_LENGTH)
		return false;
	return count_from(part, GENERATED) == part.length ||
	       (count_from(part, DIGITS) && count_from(part, DIGITS "abcdef") == part.length);
}

struct slice pod_workload(struct slice pod)
{
	struct slice owner = pod;
	struct slice suffix = take_last_part(&owner);
	struct slice deployment = owner;
	if (suffix.length == SUFFIX_LENGTH && is_template_hash(take_last_part(&deployment)))
		return deployment;

	bool is_generated =
		suffix.length == SUFFIX_LENGTH && count_from(suffix, GENERATED) == suffix.length;
	bool is_ordinal = suffix.length && count_from(suffix, DIGITS) == suffix.length;
	return is_generated || is_ordinal ? owner : pod;
}
