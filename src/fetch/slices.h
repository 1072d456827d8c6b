/* Jaeger and Tempo answer a search with its first matches, which are no fair sample. So the time
 * is searched in slices, newest first, and one that comes back full is searched again in parts. */
#pragma once

#include "fetch/remote.h"

/* The matches that a search asks for. Servers may quietly allow fewer than is asked, but not
 * fewer than this, which is Jaeger's default. */
#define SLICE_TRACES 100

struct search {
	const char *service, *operation; /* exact names, or NULL */
	int64_t since_ns, until_ns;      /* whole ticks */
	bool is_narrowest;
};

/* A slice that is full, and could be narrower, is thrown away. */
static inline bool search_is_kept(const struct search *search, size_t match_count)
{
	return match_count < SLICE_TRACES || search->is_narrowest;
}

struct search_api {
	int64_t tick_ns;   /* the narrowest slice */
	int64_t widest_ns; /* a multiple of that */
	/* Counts the matches, and keeps their traces if search_is_kept(). */
	int (*search)(struct remote *remote, const struct search *search, size_t *match_count,
	              struct error *err);
};

/* Searches each of the services, which may be NULL for all. */
int slices_fetch(struct remote *remote, const struct search_api *api, const char *const *services,
                 size_t service_count, struct trace_set *set, struct error *err);

/* The name, or NULL if it is a pattern, which a server cannot be asked for. */
const char *exact_name(const char *name);
