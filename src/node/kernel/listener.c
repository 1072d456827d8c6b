#include "node/kernel/listener.h"

#include <stdio.h>

#include "base/text.h"
#include "base/units.h"
#include "node/kernel/translate.h"

/* A program reads the clock a moment before its message can be seen. */
#define IN_FLIGHT_NS (2 * NS_PER_MS)

/* By how much this process's clock is ahead of the kernel's own. */
static int64_t time_namespace_offset_ns(void)
{
	char line[128] = "";
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	if (file && !fgets(line, sizeof(line), file))
		line[0] = '\0';
	if (file)
		fclose(file);
	char *rest = line + strcspn(line, " ");
	uint64_t seconds = strtoll(rest, &rest, 10); /* unsigned, so that no text overflows */
	return (int64_t)(seconds * NS_PER_S + strtoll(rest, NULL, 10));
}

struct tap_listener listener_new(int64_t epoch_ns)
{
	return (struct tap_listener){ timelines_new(),
		                      .epoch_ns = epoch_ns + time_namespace_offset_ns() };
}

void listener_open(struct tap_listener *listener, int64_t now_ns, unsigned sources)
{
	listener_close(listener);
	timelines_open_window(listener->timelines, now_ns, sources);
	listener->sources = sources;
	listener->whole_until_ns = now_ns;
}

void listener_close(struct tap_listener *listener)
{
	timelines_close_window(listener->timelines, listener->whole_until_ns);
	listener->sources = 0;
}

/* Returns whether there were any. Processors' messages may pass each other, with older counts. */
static bool note_losses(struct tap_listener *listener, uint32_t losses, int64_t now_ns)
{
	int32_t fresh = (int32_t)(losses - listener->losses);
	if (fresh <= 0)
		return false;
	listener->losses = losses;
	listener->lost += fresh;
	if (listener->sources)
		listener_open(listener, now_ns, listener->sources);
	return true;
}

void listener_receive(void *context, const struct tap_message *message)
{
	struct tap_listener *listener = context;
	struct kernel_event event = tap_translate(message, listener->epoch_ns);
	note_losses(listener, message->losses, event.time_ns);
	listener->whole_until_ns = MAX(listener->whole_until_ns, event.time_ns);
	timelines_add(listener->timelines, &event);
}

void listener_catch_up(struct tap_listener *listener, int64_t began_ns, int64_t ended_ns,
                       uint32_t losses)
{
	if (!note_losses(listener, losses, ended_ns))
		listener->whole_until_ns = MAX(listener->whole_until_ns, began_ns - IN_FLIGHT_NS);
}

void listener_warn(uint64_t lost, struct warnings *warnings)
{
	if (lost)
		warnings_add(
			warnings,
			"%s kernel event%s lost because Pythia could not keep up; what threads "
			"did meanwhile counts as unknown",
			count_text(lost).text, plural_was(lost));
}
