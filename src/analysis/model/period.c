#include "analysis/model/period.h"

static void get(const void *context, size_t request, struct execution *out)
{
	const struct period *period = context;
	period->whole->get(period->whole->context, period->requests.items[request], out);
}

static struct id_text id(const void *context, size_t request)
{
	const struct period *period = context;
	return period->whole->id(period->whole->context, period->requests.items[request]);
}

void period_make(struct period *period, const struct execution_source *whole, int64_t since_ns,
                 int64_t until_ns)
{
	*period = (struct period){ .source = *whole, .whole = whole };
	if (!since_ns && !until_ns)
		return;

	struct execution execution = { 0 };
	for (size_t request = 0; request < whole->request_count; request++) {
		whole->get(whole->context, request, &execution);
		int64_t start_ns = INT64_MAX;
		vec_for_each(activity, &execution.activities)
			start_ns = MIN(start_ns, activity->start_ns);
		if (execution.activities.count && start_ns >= since_ns &&
		    (!until_ns || start_ns < until_ns))
			vec_push(&period->requests, request);
	}
	vec_free(&execution.activities);
	period->source.request_count = period->requests.count;
	period->source.context = period;
	period->source.get = get;
	period->source.id = id;
}

void period_free(struct period *period)
{
	vec_free(&period->requests);
}
