#include "analysis/compare/compare.h"
#include "analysis/compare/division.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"

static enum division division_of(const struct options *options)
{
	struct compare_plan plan = { .by = options->by,
		                     .at_ns = options->at_ns,
		                     .condition = &options->split };
	return compare_plan_division(&plan, options->auto_split);
}

static int check_sides(const struct options *options, struct error *err)
{
	const char *const *inputs = options->inputs.items;
	int ways = !!options->by + !!options->at_ns + !!options->split.key + options->auto_split;
	if (ways > 1)
		return error_set(err, -EINVAL,
		                 "choose one of --by, --at, --split and --auto-split");
	if (!ways && options->inputs.count != 2)
		return error_set(
			err, -EINVAL,
			"compare needs two inputs, BEFORE and AFTER, or one of --by, --at, "
			"--split and --auto-split");
	if (!ways && strcmp(inputs[0], "-") == 0 && strcmp(inputs[1], "-") == 0)
		return error_set(err, -EINVAL, "only one side can be standard input");
	if (options->cluster_on.count && !options->auto_split)
		return error_set(err, -EINVAL, "--cluster-on goes with --auto-split");
	return 0;
}

static int check_flags(const struct options *options, struct error *err)
{
	struct min_change min_change;
	if (options->min_change && min_change_parse(options->min_change, &min_change, err))
		return error_wrap(err, -EINVAL, "--min-change %s", options->min_change);
	if (options->by && divide_by_attribute_check(options->by, err))
		return error_wrap(err, -EINVAL, "--by %s", options->by);
	return check_sides(options, err);
}

/* The report then counts the traces and repairs of both inputs. */
static int load_before(struct second_input *before, const struct options *options,
                       struct input *input, struct error *err)
{
	const char *path = options->before;
	*before = (struct second_input){
		.label = "before",
		.paths = { .items = &path, .count = 1 },
		.selector = options->selector,
	};
	int rc = second_input_load(before, input, options, err);
	struct report *report = &input->report;
	report->trace_count += before->set.traces.count;
	report->span_count += before->set.record_count;
	skew_add(&report->skew, &before->skew);
	return rc;
}

static int compare(const struct options *options, struct input *input, struct error *err)
{
	struct second_input before = { 0 };
	struct compare_plan plan = {
		.division = division_of(options),
		.min_change = MIN_CHANGE_DEFAULT,
		.before = &before.selection,
		.at_ns = options->at_ns,
		.by = options->by,
		.condition = &options->split,
		.metrics = { options->cluster_on.items, options->cluster_on.count },
	};
	int rc = options->min_change ? min_change_parse(options->min_change, &plan.min_change, err)
	                             : 0;
	if (!rc && plan.division == DIVISION_INPUTS) {
		plan.input_names[SIDE_BEFORE] =
			input_public_name(options->before, &input->set.arena);
		plan.input_names[SIDE_AFTER] =
			input_public_name(options->inputs.items[0], &input->set.arena);
		rc = load_before(&before, options, input, err);
	}
	if (!rc) {
		progress_stage(input->progress, "comparing", 0);
		rc = compare_requests(&plan, &input->selection, &input->config, &input->report,
		                      err);
	}
	progress_hide(input->progress);
	if (rc)
		output_warnings(&input->report.warnings);
	else
		rc = input_conclude(options, input, err);
	second_input_free(&before);
	return rc;
}

static int run(const struct options *options, struct error *err)
{
	if (division_of(options) != DIVISION_INPUTS)
		return input_use(options, compare, err);
	struct options two = *options;
	two.before = options->inputs.items[0];
	two.inputs = (string_list){ .items = options->inputs.items + 1, .count = 1 };
	return input_use(&two, compare, err);
}

const struct command command_compare = {
	.name = "compare",
	.operands = "BEFORE AFTER | INPUT...",
	.summary = "Find what differs between two versions, two periods, or fast and slow requests",
	.example = "main.jsonl branch.jsonl --fail-on-finding",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_COMPARE,
	.check_flags = check_flags,
	.run = run,
};
