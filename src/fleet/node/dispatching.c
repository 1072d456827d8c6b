#include "fleet/node/dispatching.h"

#include "formats/write.h"
#include "trace/privacy.h"

static void add_points(struct dispatch *dispatch, const struct observation *observation,
                       size_t known)
{
	for (uint32_t i = 0; i < observation->point_count; i++) {
		const struct point *point = &observation->points[i];
		if (i >= known || point->is_withdrawn || point->records_per_s > 0)
			vec_push(&dispatch->points, (struct listed_point){ i, *point });
	}
}

static void add_sightings(struct dispatch *dispatch, const struct observation *observation)
{
	for (size_t i = 0; i < observation->sighting_count; i++) {
		const struct sighting *sighting = &observation->sightings[i];
		struct stack_sighting copy = { .caller = sighting->caller };
		if (sighting->trace)
			copy.trace = sighting->trace->spans[0].trace;
		for (size_t j = 0; j < sighting->point_count; j++)
			vec_push(&copy.points, (struct point_number){ sighting->points[j] });
		vec_push(&dispatch->sightings, copy);
	}
}

/* The caller frees the bytes. */
static struct slice encode_spans(const struct observation *observation)
{
	char *bytes = NULL;
	size_t length = 0;
	FILE *out = observation->trace_count ? open_memstream(&bytes, &length) : NULL;
	if (out) {
		trace_writer_find("otlp-proto")
			->write(out, observation->traces, observation->trace_count);
		fclose(out);
	}
	return (struct slice){ bytes, length };
}

void dispatching_send(struct post *post, const struct observation *observation,
                      const struct orders *orders)
{
	struct buffer privacy = { 0 };
	privacy_write_flags(&privacy);
	struct dispatch dispatch = {
		.plane = post->plane,
		.revision = post->revision,
		.epoch_ns = live_plane_epoch_ns(post->live),
		.settled_ns = observation->settled_ns,
		.switched_ns = observation->switched_ns,
		.usage = observation->usage,
		.can_explore = observation->can_explore,
		.spans = encode_spans(observation),
		.missed_advice = post->queries.missed,
		.privacy = buffer_slice(&privacy),
	};
	add_points(&dispatch, observation, orders->plane == post->plane ? orders->points_known : 0);
	add_sightings(&dispatch, observation);
	vec_for_each(tally, &post->tallies)
		vec_push(&dispatch.tallies, (struct blob){ buffer_slice(tally) });
	uplink_send(post->uplink, &dispatch);

	vec_for_each(tally, &post->tallies)
		buffer_free(tally);
	post->tallies.count = 0;
	free((char *)dispatch.spans.data);
	buffer_free(&privacy);
	codec_free(&dispatch_layout, &dispatch);
}
