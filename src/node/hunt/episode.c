#include "node/hunt/episode.h"

struct episode *episode_new(const struct spell *spell)
{
	struct episode *episode = NEW(struct episode, 1);
	struct hunt_sample *samples =
		ARENA_NEW(&episode->arena, struct hunt_sample, spell->sample_count);
	for (size_t i = 0; i < spell->sample_count; i++) {
		struct hunt_sample sample = spell->samples[i];
		sample.weight_ns = MAX(sample.weight_ns, 1);
		if (sample.depth)
			sample.frames = arena_duplicate(&episode->arena, sample.frames,
			                                sample.depth, sizeof(*sample.frames));
		samples[i] = sample;
	}
	episode->spell = *spell;
	episode->spell.samples = samples;
	return episode;
}

struct episode *episode_pooled(const struct spell *first, const struct spell *second)
{
	VEC(struct hunt_sample) samples = { 0 };
	for (size_t i = 0; i < first->sample_count; i++)
		vec_push(&samples, first->samples[i]);
	for (size_t i = 0; i < second->sample_count; i++)
		vec_push(&samples, second->samples[i]);
	struct spell both = *first;
	both.samples = samples.items;
	both.sample_count = samples.count;
	for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++)
		both.waits_ns[kind] += second->waits_ns[kind];
	struct episode *episode = episode_new(&both);
	vec_free(&samples);
	return episode;
}

void episode_free(struct episode *episode)
{
	if (episode)
		arena_free(&episode->arena);
	free(episode);
}

int64_t spell_overlap_ns(const struct spell *spell, int64_t start_ns, int64_t end_ns)
{
	return MAX(MIN(spell->end_ns, end_ns) - MAX(spell->start_ns, start_ns), 0);
}

static bool is_for_processor(enum wait_kind wait)
{
	return wait == WAIT_RUNQUEUE || wait == WAIT_THROTTLED;
}

bool sample_shows(const struct hunt_sample *sample, enum wait_kind wait)
{
	return sample->wait == wait ||
	       (sample->wait == WAIT_CPU && (is_for_processor(wait) || wait == WAIT_PAGE_FAULT));
}

bool hunt_frame_is_shown(const struct hunt_sample *sample, size_t level)
{
	const struct hunt_frame *frames = sample->frames;
	bool is_start_up = !level && sample->depth > 1 && !frames[1].is_own;
	return frames[level].is_own && !is_start_up;
}

static void share_out(const struct spell *spell, double shares[static WAIT_KIND_COUNT])
{
	double total_ns = 0;
	for (enum wait_kind kind = 0; kind < WAIT_KIND_COUNT; kind++) {
		shares[kind] = (double)spell->waits_ns[kind];
		total_ns += shares[kind];
	}
	for (size_t i = 0, count = total_ns > 0 ? 0 : spell->sample_count; i < count; i++) {
		shares[spell->samples[i].wait] += (double)spell->samples[i].weight_ns;
		total_ns += (double)spell->samples[i].weight_ns;
	}
	for (enum wait_kind kind = 0; total_ns > 0 && kind < WAIT_KIND_COUNT; kind++)
		shares[kind] /= total_ns;
}

/* A busy host stretches every stall. It is the cause only of one that would else have been none. */
static enum wait_kind chief_wait(const double *shares, int64_t length_ns, int64_t threshold_ns)
{
	double own_share = 1 - shares[WAIT_RUNQUEUE] - shares[WAIT_THROTTLED];
	bool is_slow_anyway = own_share * (double)length_ns >= (double)threshold_ns;
	enum wait_kind chief = WAIT_UNKNOWN;
	for (enum wait_kind kind = WAIT_CPU; kind < WAIT_KIND_COUNT; kind++) {
		if (shares[kind] > shares[chief] && !(is_slow_anyway && is_for_processor(kind)))
			chief = kind;
	}
	return chief;
}

static const struct symbol *usual_system_call(const struct spell *spell, enum wait_kind wait)
{
	const struct symbol *usual = NULL;
	size_t most = 0;
	for (size_t i = 0; i < spell->sample_count; i++) {
		const struct symbol *call = spell->samples[i].system_call;
		size_t count = 0;
		for (size_t j = i; j < spell->sample_count; j++)
			count += spell->samples[j].wait == wait &&
			         spell->samples[j].system_call == call;
		usual = count > most ? call : usual;
		most = MAX(most, count);
	}
	return usual;
}

struct wait_summary spell_wait(const struct spell *spell, int64_t threshold_ns)
{
	struct wait_summary wait = { .request_count = 1 };
	share_out(spell, wait.shares);
	wait.kind = chief_wait(wait.shares, spell_ns(spell), threshold_ns);
	wait.system_call = usual_system_call(spell, wait.kind);
	if (wait.kind == WAIT_LOCK || is_for_processor(wait.kind))
		wait.blocker = spell->blocker;
	return wait;
}
