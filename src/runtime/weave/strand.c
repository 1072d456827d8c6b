#include "runtime/weave/strand.h"

_Static_assert(sizeof(struct strand) <= sizeof(((struct occurrence *)0)->texts),
               "a strand is set aside in an occurrence");

void strand_fork(struct baggage *branch)
{
	struct weaver *weaver = thread.weaver ? weaver_get() : NULL;
	if (!weaver) {
		baggage_clear(branch);
		return;
	}
	weave_view(weaver, branch);
	baggage_freeze(branch);
}

void strand_join(const struct baggage *branch)
{
	struct weaver *weaver = branch->length > branch->frozen ? weaver_get() : NULL;
	if (weaver)
		baggage_join(&weaver->strand.baggage, branch, &weaver->set);
}

static void copy_strand(struct strand *to, const struct strand *from)
{
	to->open_count = from->open_count;
	if (to->open_count)
		memcpy(to->open, from->open, sizeof(to->open));
	baggage_copy(&to->baggage, &from->baggage);
}

void strand_swap(struct strand *other)
{
	struct weaver *weaver = weaver_to_carry(!strand_is_empty(other));
	if (!weaver)
		return;
	copy_strand(&weaver->scratch, other);
	copy_strand(other, &weaver->strand);
	copy_strand(&weaver->strand, &weaver->scratch);
}

static struct strand *strand_in(struct occurrence *occurrence)
{
	return (struct strand *)occurrence->texts;
}

occurrence_id strand_set_aside(void)
{
	struct weaver *weaver = weaver_held();
	if (!weaver || strand_is_empty(&weaver->strand))
		return 0;
	occurrence_id aside = occurrence_take(weaver);
	copy_strand(strand_in(occurrence_at(aside)), &weaver->strand);
	strand_clear(&weaver->strand);
	return aside;
}

void strand_take_back(occurrence_id aside)
{
	struct weaver *weaver = weaver_to_carry(aside);
	if (weaver)
		strand_clear(&weaver->strand);
	if (weaver && occurrence_find(aside))
		copy_strand(&weaver->strand, strand_in(occurrence_at(aside)));
	else if (weaver && aside)
		baggage_mark_incomplete(&weaver->strand.baggage);
	strand_discard(aside);
}

void strand_discard(occurrence_id aside)
{
	if (occurrence_find(aside))
		occurrence_release(weaver_held(), aside);
}
