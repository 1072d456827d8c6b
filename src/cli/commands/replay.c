#include "control/replay.h"

#include "analysis/unused/unused.h"
#include "cli/command.h"
#include "cli/drive.h"
#include "cli/input.h"

static void show_progress(void *context, const struct observation *observation)
{
	progress_advance(context, observation->trace_count);
}

/* A recording is short beside a running system, so it is played until the search is over. */
static int play(const struct options *options, struct input *input, struct error *err)
{
	const struct trace *requests = input->selection.requests.items;
	size_t count = input->selection.requests.count;
	struct replay *replay = replay_new(requests, count);
	struct driver driver = {
		.loop = drive_new_loop(options, &input->config),
		.plane = replay_as_plane(replay),
		.on_observation = show_progress,
		.context = input->progress,
	};
	int rc = 0;
	do {
		progress_stage(input->progress, "replaying", count);
		rc = drive(&driver, err);
	} while (!rc && loop_is_searching(driver.loop) && replay_rewind(replay));

	loop_report(driver.loop, &input->report);
	input->report.instrumentation->passes = replay_passes(replay);
	unused_operations_find(requests, count, &input->config, &input->report);
	progress_hide(input->progress);
	loop_free(driver.loop);
	replay_free(replay);
	return rc;
}

static int replay_input(const struct options *options, struct input *input, struct error *err)
{
	return play(options, input, err) ?: input_conclude(options, input, err);
}

static int run(const struct options *options, struct error *err)
{
	return input_use(options, replay_input, err);
}

const struct command command_replay = {
	.name = "replay",
	.operands = "INPUT...",
	.summary = "Run the loop on recorded traces, and learn which spans never mattered",
	.example = "traces/ --strategy binary",
	.flag_groups = FLAGS_INPUT | FLAGS_JSON | FLAGS_DIAGNOSIS | FLAGS_LOOP,
	.run = run,
};
