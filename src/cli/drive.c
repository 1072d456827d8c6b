#include "cli/drive.h"

#include "report/render.h"

struct loop *drive_new_loop(const struct options *options, const struct config *config)
{
	return loop_new((struct loop_options){
		.config = config,
		.strategy = options->strategy,
		.budget = options->budget,
		.keeps_evidence = options->html && options_are_live(options),
	});
}

int drive(const struct driver *driver, struct error *err)
{
	struct observation observation = { 0 };
	while (!observation.last) {
		int rc = driver->plane->observe(driver->plane, &observation, err);
		if (rc)
			return rc;
		driver->on_observation(driver->context, &observation);

		struct decisions decisions = loop_step(driver->loop, &observation);
		driver->plane->apply(driver->plane, decisions.switches, decisions.switch_count);
		if (driver->plane->explore)
			driver->plane->explore(driver->plane, decisions.exploration);
		for (size_t i = 0; driver->shows_steps && i < decisions.step_count; i++)
			step_write_text(stderr, &decisions.steps[i], decisions.start_ns);
	}
	return 0;
}
