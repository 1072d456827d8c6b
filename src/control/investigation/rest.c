#include "control/investigation/rest.h"

#define FIRST_REST_REQUESTS 2048
#define LONGEST_REST_REQUESTS (UINT64_C(1) << 40)
#define WORSE_FACTOR 2

static uint64_t key_of(const struct finding *lead)
{
	return hash_pair(hash_pair(finding_id(lead), lead->group->hash), lead->tentative);
}

static struct rest *find_rest(const struct investigation *investigation, const struct finding *lead)
{
	vec_for_each(rest, &investigation->rests) {
		if (rest->key == key_of(lead))
			return rest;
	}
	return NULL;
}

void rest_begin(const struct scene *scene, struct investigation *investigation,
                const struct finding *lead)
{
	struct rest *rest = find_rest(investigation, lead);
	if (!rest) {
		vec_push(&investigation->rests, (struct rest){ .key = key_of(lead) });
		rest = vec_last(&investigation->rests);
	}
	rest->impact_ns = fmax(rest->impact_ns, lead->impact_ns);
	/* A recording has nothing new to show a second search. */
	rest->length = scene->period_ns ? LONGEST_REST_REQUESTS
	                                : MIN(MAX(2 * rest->length, FIRST_REST_REQUESTS),
	                                      LONGEST_REST_REQUESTS);
	rest->until = investigation->request_count + rest->length;
}

bool rest_covers(const struct investigation *investigation, const struct finding *lead)
{
	const struct rest *rest = find_rest(investigation, lead);
	return rest && investigation->request_count < rest->until &&
	       lead->impact_ns < WORSE_FACTOR * rest->impact_ns;
}
