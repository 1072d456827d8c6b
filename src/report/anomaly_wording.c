#include "base/units.h"
#include "report/wording.h"

void wording_clue(struct buffer *out, const struct ranked_flow *flow)
{
	frame_describe(out, flow->suspect);
	switch (flow->clue) {
	case CLUE_TIME:
		buffer_printf(out, " took a larger part of the time");
		break;
	case CLUE_EXTRA_CALL:
		if (flow->missing.name)
			buffer_printf(out, " ran in place of %s", flow->missing.name->text);
		else
			buffer_printf(out, " ran, where it usually does not");
		break;
	case CLUE_MISSING_CALL:
		buffer_printf(out, " did not call %s", flow->missing.name->text);
		break;
	case CLUE_UNFINISHED:
		buffer_printf(out, " never returned");
		break;
	case CLUE_RARE_TYPE:
		if (flow->score >= ANOMALY_SCORE_MIN)
			buffer_printf(out, " is a type of request that hardly ever comes");
		else
			buffer_printf(out, " has too few requests of its type to compare");
		break;
	}
}

void wording_anomaly_cause(struct buffer *out, const struct finding *finding)
{
	const struct anomaly *anomaly = &finding->anomaly;
	bool is_one = anomaly->flow_count == 1;
	buffer_printf(out, "%s ", leading_count_text(anomaly->flow_count).text);
	if (!finding->other_group_count)
		buffer_printf(out, "%s ", finding->group->text);
	buffer_printf(out, "%s unusual because ", is_one ? "request is" : "requests are");
	if (anomaly->worst.clue == CLUE_TIME) {
		frame_describe(out, finding->blamed);
		buffer_printf(out, " took %s, against %s in a similar request",
		              duration_text(finding->tail_ns).text,
		              duration_text(finding->usual_ns).text);
	} else {
		wording_clue(out, &anomaly->worst);
	}
	buffer_append_char(out, '.');
}

void wording_anomaly_next_step(struct buffer *out, const struct finding *finding)
{
	const struct ranked_flow *flow = &finding->anomaly.worst;
	const char *operation = finding->blamed.name->text;
	switch (flow->clue) {
	case CLUE_TIME:
		buffer_printf(out, "Find what %s waited for or worked on in this request.",
		              operation);
		break;
	case CLUE_EXTRA_CALL:
		buffer_printf(out,
		              "Find the condition that leads to %s, and why this request met it.",
		              operation);
		break;
	case CLUE_MISSING_CALL:
		buffer_printf(out,
		              "Find the condition under which %s skips %s, and why it held here.",
		              operation, flow->missing.name->text);
		break;
	case CLUE_UNFINISHED:
		buffer_printf(
			out,
			"Unless the recording ended just then, %s crashed or hangs in %s: look "
			"for a core dump, or take its stack.",
			finding->blamed.service->text, operation);
		return;
	case CLUE_RARE_TYPE:
		buffer_printf(out, "Find out who sent it.");
		break;
	}
	buffer_printf(out, " If that is as it should be, pass such a trace to --good.");
}
