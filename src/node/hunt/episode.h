/* An episode: a spell that the hunter keeps for a while, with all that it points to. */
#pragma once

#include "node/hunt/spell.h"

struct episode {
	struct spell spell;
	struct arena arena;
	bool is_judged;            /* by its own length; a late request may still make it a stall */
	bool is_admitted;          /* as a stall */
	struct stall_cause *cause; /* from then on; NULL if it is ignored */
	struct id_text trace;      /* if it has become an example */
};

struct episode *episode_new(const struct spell *spell);
/* The first, with the samples and the waits of both. */
struct episode *episode_pooled(const struct spell *first, const struct spell *second);
void episode_free(struct episode *episode); /* accepts NULL */

static inline int64_t spell_ns(const struct spell *spell)
{
	return spell->end_ns - spell->start_ns;
}

int64_t spell_overlap_ns(const struct spell *spell, int64_t start_ns, int64_t end_ns);
struct wait_summary spell_wait(const struct spell *spell, int64_t threshold_ns);
/* The program's own frames are, but for its start-up code. */
bool hunt_frame_is_shown(const struct hunt_sample *sample, size_t level);
/* Whether the sample shows time of this kind. Samples of a running thread stand for several. */
bool sample_shows(const struct hunt_sample *sample, enum wait_kind wait);
