#include "formats/ctf/host.h"

#include "trace/screen.h"

#define UUID_BYTES 16

static bool is_same_boot(bt_uuid a, bt_uuid b)
{
	return a && b && memcmp(a, b, UUID_BYTES) == 0;
}

/* Programs in a container have a host name of their own, but the kernel's boot id. Two kernels are
 * one only if both agree. */
static uint32_t find_host(const struct hosts *hosts, const struct host *wanted, bool is_kernel)
{
	uint32_t best = MAP_MISSING;
	for (uint32_t i = 0; i < hosts->list.count; i++) {
		const struct host *host = &hosts->list.items[i];
		bool same_boot = is_same_boot(host->boot, wanted->boot);
		bool same_name = host->name == wanted->name;
		if (same_boot && same_name)
			return i;
		bool has_kernel = host->kernel.translator.timelines;
		if (!is_kernel && has_kernel && (same_boot || (same_name && best == MAP_MISSING)))
			best = i;
	}
	return best;
}

static void admit(struct hosts *hosts, const struct ctf_trace *trace, struct membership *membership,
                  const struct read_options *options)
{
	struct host host = {
		.name = environment_text(trace->description, "hostname")
		                ?: environment_text(trace->description, "host"),
		.boot = trace->clock ? bt_clock_class_get_uuid(trace->clock) : NULL,
		.executions.start_pattern = options->start_event,
		.executions.end_pattern = options->end_event,
	};
	membership->host = find_host(hosts, &host, membership->is_kernel);
	if (membership->host == MAP_MISSING) {
		membership->host = hosts->list.count;
		vec_push(&hosts->list, host);
	}
}

void hosts_make(struct hosts *hosts, const struct ctf_traces *traces,
                const struct read_options *options, struct warnings *warnings)
{
	hosts->traces = traces;
	hosts->memberships = NEW(struct membership, traces->list.count);
	for (size_t i = 0; i < traces->list.count; i++) {
		const struct ctf_trace *trace = &traces->list.items[i];
		struct membership *membership = &hosts->memberships[i];
		membership->is_kernel = trace->description && is_kernel_trace(trace);
		if (!membership->is_kernel)
			continue;
		admit(hosts, trace, membership, options);
		kernel_add_trace(&hosts->list.items[membership->host].kernel, trace, warnings);
	}
	for (size_t i = 0; i < traces->list.count; i++) {
		if (traces->list.items[i].description && !hosts->memberships[i].is_kernel)
			admit(hosts, &traces->list.items[i], &hosts->memberships[i], options);
	}
}

static const struct resource *resource_of(const struct host *host, const struct symbol *service,
                                          int32_t pid)
{
	struct attribute attributes[2];
	uint32_t count = 0;
	if (pid)
		attributes[count++] = attribute_int(SYMBOL("process.pid"), pid);
	if (host->name)
		attributes[count++] =
			attribute_borrowed(SYMBOL("host.name"), symbol_slice(host->name));
	return resource_intern(service, (struct attributes){ attributes, count });
}

/* Its pid is left out of the thread's key, since the trace may tell it only later. */
static struct origin kernel_origin(struct host *host, const struct ctf_event *event)
{
	struct translator *translator = &host->kernel.translator;
	struct task task = translator_task_of(translator, event);
	const struct symbol *leader =
		task.pid ? tasks_get(&translator->tasks, task.pid)->task.name : NULL;
	return (struct origin){
		.tid = task.pid && task.inner_tid ? task.inner_tid : task.tid,
		.resource = resource_of(host, leader ?: task.name, task.pid),
	};
}

static struct program *program_of(struct host *host, int32_t pid)
{
	uint32_t index = map_get_or_add(&host->program_by_pid, pid, 0, host->programs.count);
	if (index == host->programs.count)
		vec_push(&host->programs, (struct program){ .outer_pid = pid });
	return &host->programs.items[index];
}

/* Where the event does not name its thread, or names it as a container knows it, the kernel's trace
 * tells who had the processor. */
static struct origin user_origin(struct host *host, const struct ctf_trace *trace,
                                 const struct ctf_event *event)
{
	struct task running = translator_task_on(&host->kernel.translator, event->cpu);
	int32_t running_tid = running.inner_tid ?: running.tid;
	struct origin origin = {
		.pid = (int32_t)(field_int(event->context, "vpid", 0)
		                         ?: environment_int(trace->description, "vpid")),
		.tid = (int32_t)field_int(event->context, "vtid", running_tid),
	};
	struct program *program = program_of(host, origin.pid);
	int32_t outer_pid =
		origin.tid == running_tid && running.pid ? running.pid : program->outer_pid;
	if (origin.pid)
		program->outer_pid = outer_pid;

	const struct symbol *name = environment_text(trace->description, "procname")
	                                    ?: field_symbol(event->context, "procname");
	if (name && (!program->name || !origin.pid || origin.tid == origin.pid))
		program->name = name;
	origin.resource = resource_of(host, program->name ?: running.name, outer_pid);
	return origin;
}

static void add_user_event(struct host *host, const struct ctf_trace *trace,
                           const struct ctf_event *event)
{
	if (is_jaeger_event(event)) {
		jaeger_spans_add(&host->jaeger, event, user_origin(host, trace, event));
	} else if (is_call_event(event)) {
		if (event->time_ns >= host->gap_end_ns[false])
			calls_add(&host->calls, event, user_origin(host, trace, event));
	} else if (is_image_event(event)) {
		images_add(&host->calls.images, event, user_origin(host, trace, event).pid);
	} else if (event->name == SYMBOL("lttng_ust_statedump:procname")) {
		int32_t pid = user_origin(host, trace, event).pid;
		program_of(host, pid)->name = field_symbol(event->payload, "procname");
	}
}

static void add_bound(struct host *host, const struct ctf_trace *trace, bool is_kernel,
                      const struct ctf_event *event)
{
	if (!executions_want(&host->executions, event) ||
	    event->time_ns < host->gap_end_ns[is_kernel])
		return;
	host->has_executions[is_kernel] = true;
	executions_add(&host->executions, event,
	               is_kernel ? kernel_origin(host, event) : user_origin(host, trace, event));
}

static void add_loss(struct host *host, bool is_kernel, const struct item *item)
{
	host->gap_end_ns[is_kernel] = MAX(host->gap_end_ns[is_kernel], item->gap_end_ns);
	if (host->has_executions[is_kernel])
		executions_cut(&host->executions);
	if (!is_kernel)
		calls_cut(&host->calls);
}

void hosts_add(struct hosts *hosts, const struct item *item)
{
	const struct ctf_trace *trace = &hosts->traces->list.items[item->trace];
	if (!trace->description || !item->is_timed)
		return;
	struct membership membership = hosts->memberships[item->trace];
	struct host *host = &hosts->list.items[membership.host];
	if (item->type == ITEM_LOSS)
		add_loss(host, membership.is_kernel, item);
	else if (item->type == ITEM_EVENT && host->executions.start_pattern)
		add_bound(host, trace, membership.is_kernel, &item->event);
	else if (item->type == ITEM_EVENT && !membership.is_kernel)
		add_user_event(host, trace, &item->event);

	if (membership.is_kernel)
		kernel_add(&host->kernel, trace, item);
}

void hosts_finish(struct hosts *hosts, const struct read_options *options, struct trace_set *set,
                  struct warnings *warnings)
{
	vec_for_each(host, &hosts->list) {
		struct span_batch batch = { 0 };
		jaeger_spans_finish(&host->jaeger, &batch, warnings);
		calls_finish(&host->calls, options->operation, &batch, warnings);
		executions_finish(&host->executions, &batch, warnings);
		screen_batch(&batch, 0);
		kernel_weave(&host->kernel, &batch, set);
		kernel_free(&host->kernel);
		vec_free(&host->programs);
		map_free(&host->program_by_pid);
	}
	vec_free(&hosts->list);
	free(hosts->memberships);
}
