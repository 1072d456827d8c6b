#include "assemble/entries.h"

static struct trace entry_at(const struct trace *whole, uint32_t root)
{
	struct trace entry = *whole;
	entry.spans += root;
	entry.span_count = entry.spans[0].descendants + 1;
	entry.spans[0].flags &= ~SPAN_ORPHAN;
	for (uint32_t i = 1; i < entry.span_count; i++)
		entry.spans[i].parent -= root;
	return entry;
}

void entries_assemble(struct trace_set *set)
{
	/* They could only be about entries and unfinished spans, which are both expected here. */
	struct warnings repairs = { 0 };
	trace_set_assemble(set, &repairs);
	warnings_free(&repairs);

	size_t whole_count = set->traces.count;
	for (size_t i = 0; i < whole_count; i++) {
		struct trace whole = set->traces.items[i];
		trace_for_each_root(root, &whole) {
			struct trace entry = entry_at(&whole, root);
			if (root == 0)
				set->traces.items[i] = entry;
			else
				vec_push(&set->traces, entry);
		}
	}
	if (set->traces.count > whole_count)
		vec_sort(&set->traces, trace_compare_starts);
}
