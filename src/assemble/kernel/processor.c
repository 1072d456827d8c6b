#include "assemble/kernel/processor.h"

static void begin_turn(struct processor *processor, struct task task, int64_t time_ns)
{
	if (processor->turn_count)
		processor->turns[(processor->turn_count - 1) % PROCESSOR_TURNS].period.end_ns =
			time_ns;
	processor->turns[processor->turn_count++ % PROCESSOR_TURNS] =
		(struct turn){ { time_ns, TIME_MAX_NS }, task };
}

static const struct turn *latest_turn(const struct processor *processor)
{
	return &processor->turns[(processor->turn_count + PROCESSOR_TURNS - 1) % PROCESSOR_TURNS];
}

struct task processor_occupant(const struct processor *processor)
{
	return latest_turn(processor)->task;
}

/* Switches between two threads that are not followed are not seen. The one that was last seen to
 * come and the one that now leaves then get half of the time each. */
void processor_switch(struct processor *processor, const struct kernel_event *event)
{
	const struct turn *latest = latest_turn(processor);
	if (!processor->turn_count)
		begin_turn(processor, event->task, 0);
	else if (latest->task.tid != event->task.tid)
		begin_turn(processor, event->task, (latest->period.start_ns + event->time_ns) / 2);
	begin_turn(processor, event->other, event->time_ns);

	if (event->is_throttled && event->rest == REST_RUNNABLE) {
		processor->throttled_pid = event->task.pid;
		processor->throttled_ns = event->time_ns;
	}
}

struct turn processor_busiest(const struct processor *processor, struct period period)
{
	const struct turn *turns = processor->turns;
	size_t count = MIN(processor->turn_count, PROCESSOR_TURNS);
	struct turn busiest = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (!turns[i].task.tid || !period_ns(period_within(turns[i].period, period)))
			continue;
		int64_t total_ns = 0;
		for (size_t k = i; k < count; k++) {
			if (turns[k].task.tid == turns[i].task.tid)
				total_ns += period_ns(period_within(turns[k].period, period));
		}
		if (total_ns > period_ns(busiest.period))
			busiest = (struct turn){ { 0, total_ns }, turns[i].task };
	}
	return busiest;
}
