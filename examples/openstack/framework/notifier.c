#include "framework/notifier.h"

#include "framework/task.h"
#include "framework/work.h"

static void build_payload(const struct request *request)
{
	PYTHIA_SPAN(span, "build payload");
	PYTHIA_INT(&span, "user_id", request->user);
	work_ms(2);
}

/* The broker's pace is erratic, but no request waits for it: a diagnosis should pass it over. */
static void publish(const struct request *request)
{
	PYTHIA_SPAN(span, "publish to broker");
	unsigned attempts = 1 + request->serial % 7;
	PYTHIA_INT(&span, "attempts", attempts);
	work_ms(25 * attempts);
	PYTHIA_EVENT(event, "broker confirmed");
}

static bool send_notification(const struct request *request)
{
	PYTHIA_SPAN(span, "send notification");
	build_payload(request);
	publish(request);
	return true;
}

void notify(const struct request *request)
{
	task_detach(send_notification, request);
}
