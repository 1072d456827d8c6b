/* How much each service has put into the tables of symbols and resources, which never shrink, and
 * whether it may add more. Each service has some room that no other can take; beyond that it draws
 * on a common pool, up to its caps. Any thread may call. docs/server.md states the same figures. */
#pragma once

#include "base/warnings.h"
#include "server/metrics.h"
#include "trace/resource.h"

#define OVERFLOW_NAME "(other)"

enum quota_kind {
	QUOTA_SPAN_NAMES,
	QUOTA_TEMPLATES, /* what stands for the span names beyond their cap */
	QUOTA_KEYS,
	QUOTA_RESOURCES,
	QUOTA_SERVICES, /* of the whole server */
	QUOTA_KIND_COUNT
};

struct quotas;

/* One service's. It lives as long as the quotas. */
struct account {
	const struct resource *bare_resource; /* the service, without attributes */
	struct {
		size_t count, bytes;
		bool was_exceeded;
	} used[QUOTA_KIND_COUNT]; /* the quotas' own */
};

struct quotas *quotas_new(struct metrics *metrics);
void quotas_free(struct quotas *quotas); /* accepts NULL */

/* That of the service OVERFLOW_NAME, which takes what there are too many services for. */
struct account *quotas_overflow_account(struct quotas *quotas);

/* Each of these returns NULL if there is no room, and then interns nothing. */
struct account *quotas_open_account(struct quotas *quotas, struct slice service);
const struct symbol *quotas_intern_name(struct quotas *quotas, struct account *account,
                                        enum quota_kind kind, struct slice text);
const struct resource *quotas_intern_resource(struct quotas *quotas, struct account *account,
                                              struct attributes attributes);

/* What became of those beyond a cap, as a sentence. */
void quotas_explain(const struct account *account, enum quota_kind kind, struct buffer *out);
void quotas_get_warnings(struct quotas *quotas, struct warnings *warnings);
