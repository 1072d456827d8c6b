#include "result/finding.h"

#include <stdio.h>

#include "base/map.h"

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = {
		[FINDING_VARIANCE] = "variance",     [FINDING_SLOW] = "slow",
		[FINDING_ANOMALY] = "anomaly",       [FINDING_STALL] = "stall",
		[FINDING_REGRESSION] = "regression",
	};
	return names[kind];
}

/* A service's slow links are one cause, whichever of them happens to be the slowest. */
uint32_t finding_id(const struct finding *finding)
{
	uint64_t kind = slice_hash(slice_of(finding_kind_name(finding->kind)));
	uint64_t operation = finding->place.callee.name ? 0 : finding->blamed.name->hash;
	operation += finding->regression.structure.kind + finding->stall.distinction;
	return (uint32_t)hash_pair(hash_pair(kind, finding->blamed.service->hash), operation);
}

struct short_text finding_id_text(uint32_t id)
{
	struct short_text text;
	snprintf(text.text, sizeof(text.text), "%08x", id);
	return text;
}

bool finding_passes(const struct finding *finding, struct frame frame)
{
	for (size_t i = 0; i < finding->stack_count; i++) {
		if (frame_equals(finding->stack[i], frame))
			return true;
	}
	return false;
}

static void append_frame(struct finding *finding, struct frame frame)
{
	struct frame *middle = &finding->stack[FINDING_STACK_HEAD];
	if (finding->stack_count == FINDING_STACK_MAX) {
		memmove(middle, middle + 1,
		        (--finding->stack_count - FINDING_STACK_HEAD) * sizeof(*middle));
		finding->stack_omitted++;
	}
	finding->stack[finding->stack_count++] = frame;
}

void finding_set_stack(struct finding *finding, const struct frame *innermost_first, size_t count)
{
	finding->stack_count = finding->stack_omitted = 0;
	while (count--)
		append_frame(finding, innermost_first[count]);
}

void finding_push_frame(struct finding *finding, const struct symbol *name)
{
	append_frame(finding, (struct frame){ finding->blamed.service, name });
}

void finding_add_other_group(struct finding *finding, const struct symbol *group)
{
	if (group == finding->group || finding->other_group_count == FINDING_OTHER_GROUPS_MAX)
		return;
	for (size_t i = 0; i < finding->other_group_count; i++) {
		if (finding->other_groups[i] == group)
			return;
	}
	finding->other_groups[finding->other_group_count++] = group;
}

static const struct attribute *find_either(const struct span *span, const struct symbol *key,
                                           const struct symbol *older_key)
{
	const struct attribute *value = attributes_find(span->attributes, key);
	return value ? value : attributes_find(span->attributes, older_key);
}

void finding_set_source(struct finding *finding, const struct span *span)
{
	struct slice file = attribute_slice(
		find_either(span, SYMBOL("code.file.path"), SYMBOL("code.filepath")));
	const struct attribute *line =
		find_either(span, SYMBOL("code.line.number"), SYMBOL("code.lineno"));
	double number = 0;
	if (file.length)
		finding->file = symbol_intern(file);
	if (file.length && attribute_to_number(line, &number) && number > 0 && number < UINT32_MAX)
		finding->line = (uint32_t)number;
}

bool finding_is_symptom(const struct finding *finding)
{
	return finding->waits_for_others || finding->blamed.name == SYMBOL(OTHER_REQUESTS_NAME);
}

bool finding_is_explained(const struct finding *finding)
{
	return finding->variable_count && finding->variables[0].source != VARIABLE_METRIC;
}
