#include "node/hunt/kinship.h"

#define SHARE_MIN (1.0 / 3)
#define SIGNIFICANCE 0.05

/* Where a thread was when it lost its processor is chance. */
static bool is_starved(const struct wait_summary *wait)
{
	return wait->kind == WAIT_RUNQUEUE || wait->kind == WAIT_THROTTLED;
}

static bool wait_alike(const struct wait_summary *a, const struct wait_summary *b)
{
	return a->kind == b->kind ||
	       (!is_starved(a) && !is_starved(b) &&
	        (a->shares[b->kind] >= SHARE_MIN || b->shares[a->kind] >= SHARE_MIN));
}

/* Whether the other spent much of its time at one's place too, or has too few samples to tell. */
static bool may_share_haunt(struct suspect one, struct proportion other)
{
	return (double)other.hits >= SHARE_MIN * (double)other.total ||
	       hypergeometric_tail(blame_count(one.spell, one.haunt), other) > SIGNIFICANCE;
}

bool are_akin(struct suspect a, struct suspect b)
{
	if (a.finding->blamed.service != b.finding->blamed.service ||
	    a.finding->stall.sign != b.finding->stall.sign ||
	    !wait_alike(&a.finding->wait, &b.finding->wait))
		return false;
	if (is_starved(&a.finding->wait))
		return true;
	if (!a.haunt.function || !b.haunt.function)
		return false;
	struct proportion a_at_b = blame_count(a.spell, b.haunt);
	struct proportion b_at_a = blame_count(b.spell, a.haunt);
	return (a_at_b.hits || b_at_a.hits) && may_share_haunt(a, b_at_a) &&
	       may_share_haunt(b, a_at_b);
}
