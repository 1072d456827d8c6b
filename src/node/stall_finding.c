#include "node/stall_finding.h"

#include "base/buffer.h"

const struct symbol *stall_group_of(struct frame type)
{
	if (!type.name)
		return NULL;
	struct buffer text = { 0 };
	buffer_printf(&text, "%s %s", type.service->text, type.name->text);
	const struct symbol *group = symbol_intern(buffer_slice(&text));
	buffer_free(&text);
	return group;
}

bool stall_is_ignored(const struct finding *finding, const struct config *config)
{
	for (size_t i = 0; i < finding->stack_count; i++) {
		struct frame frame = finding->stack[i];
		if (patterns_name_point(&config->ignored, frame.service, frame.name))
			return true;
	}
	return false;
}

void stall_add_to_report(struct finding finding, struct report *report)
{
	vec_for_each(group, &report->groups) {
		if (group->name == finding.group)
			finding.latency = group->latency;
	}
	findings_add(&report->findings, &finding);
	report->verdict = VERDICT_FOUND;
}
