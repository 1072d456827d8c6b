#include "fleet/node/post.h"

#include "fleet/node/dispatching.h"

static void keep_tally(void *context, const struct tally *tally)
{
	struct post *post = context;
	size_t used = wire_load(&tally->used);
	size_t size =
		offsetof(struct tally, words) + MIN(used, TALLY_WORDS) * sizeof(*tally->words);
	vec_push(&post->tallies, (struct buffer){ 0 });
	buffer_append(vec_last(&post->tallies), (struct slice){ (const char *)tally, size });
}

int post_enter(struct post *post, pid_t pid, struct error *err)
{
	if (post->live)
		return live_plane_attach(post->live, pid, err);
	post->queries = (struct live_queries){ .forward = keep_tally, .forward_context = post };
	struct live_plane_options options = {
		.pids = &pid,
		.pid_count = 1,
		.native = post->options->native,
		.queries = &post->queries,
	};
	options.native.spread_to = post->options->allowed;
	options.native.is_in_fleet = true;
	post->plane = fleet_random();
	int rc = live_plane_open(&options, &post->live, err);
	post->obedience =
		(struct obedience){ post->live, &post->queries, .warnings = &post->warnings };
	return rc;
}

static void forget_plane(struct post *post)
{
	live_plane_close(post->live);
	live_queries_free(&post->queries);
	vec_free(&post->tallies);
	obedience_free(&post->obedience);
	*post = (struct post){ post->options, post->uplink, .warnings = post->warnings };
}

void post_serve(struct post *post, const struct orders *orders)
{
	struct plane *plane = live_plane_as_plane(post->live);
	struct observation observation = { 0 };
	bool failed = plane->observe(plane, &observation, &(struct error){ 0 });
	if (!failed)
		dispatching_send(post, &observation, orders);
	if (failed || observation.last) {
		forget_plane(post);
		return;
	}
	obeying_apply(&post->obedience, &observation, orders);
	post->revision = orders->revision;
}

void post_close(struct post *post, const struct orders *orders)
{
	if (post->live)
		live_plane_stop(post->live);
	while (post->live)
		post_serve(post, orders);
}
