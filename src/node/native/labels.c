#include "node/native/labels.h"

#include "node/call_span.h"
#include "node/decode.h"
#include "trace/privacy.h"
#include "trace/sampling.h"

static void weigh(struct trace *trace, struct span *span, uint64_t shift, struct arena *arena)
{
	if (span != trace->spans || !shift || shift > SAMPLE_SHIFT_MAX)
		return;
	trace->weight = (double)(UINT64_C(1) << shift);
	sampling_mark(span, trace->weight, arena);
}

static uint32_t function_of(struct crew *crew, struct span *span)
{
	const struct symbol *service = span->resource->service;
	const struct attribute *callee =
		attributes_find(span->attributes, raw_value_key(WIRE_VALUE_CALLEE));
	if (!callee)
		return probes_find(crew->probes, service, span->name);

	const struct attribute *pid =
		attributes_find(span->resource->attributes, SYMBOL("process.pid"));
	struct scope scope = { crew->probes, service,
		               crew_target_for(crew, service, pid ? (pid_t)pid->integer : 0) };
	uint32_t function = scope.target ? discover_callee(scope, callee->integer) : PROBED_NONE;
	if (function != PROBED_NONE)
		span->name = crew->probes->functions.items[function].name;
	return function;
}

/* An address explains nothing, and would tell of the process's layout. A register that has held one
 * is a pointer or spare, so its small values mean nothing either. */
static bool is_pointer(struct probed_function *function, enum wire_value value,
                       struct parameter parameter, uint64_t bits)
{
	if (parameter.is_guess && bits >> 40 && !(bits >> 47))
		function->pointer_values |= 1 << value;
	return function->pointer_values >> value & 1;
}

static int64_t narrowed(struct parameter parameter, uint64_t bits)
{
	unsigned unused = parameter.bytes && parameter.bytes < 8 ? 64 - 8 * parameter.bytes : 0;
	return parameter.is_signed ? (int64_t)(bits << unused) >> unused
	                           : (int64_t)(bits << unused >> unused);
}

static struct parameter parameter_for(const struct crew *crew, uint32_t function,
                                      enum wire_value value)
{
	if (function == PROBED_NONE || value > WIRE_VALUE_RESULT)
		return (struct parameter){ 0 };
	const struct signature *signature = &crew->probes->functions.items[function].signature;
	return value == WIRE_VALUE_RESULT ? signature->result : signature->arguments[value];
}

static bool needs_no_label(enum wire_value value)
{
	if (value == WIRE_VALUE_REQUEST_BYTES)
		return !privacy_hides(REQUEST_BYTES_KEY->text);
	return value == WIRE_VALUE_COUNT || value == WIRE_VALUE_EXCHANGE;
}

static void label_span(struct crew *crew, struct trace *trace, struct span *span,
                       struct arena *arena)
{
	uint32_t function = function_of(crew, span);
	struct attribute *items = (struct attribute *)span->attributes.items;
	uint32_t kept = 0;
	for (uint32_t i = 0; i < span->attributes.count; i++) {
		enum wire_value value = raw_value_of(items[i].key);
		struct parameter parameter = parameter_for(crew, function, value);
		if (needs_no_label(value))
			items[kept++] = items[i];
		else if (value == WIRE_VALUE_SAMPLE_SHIFT)
			weigh(trace, span, items[i].integer, arena);
		else if (parameter.name && !is_pointer(&crew->probes->functions.items[function],
		                                       value, parameter, items[i].integer))
			items[kept++] = attribute_int(parameter.name,
			                              narrowed(parameter, items[i].integer));
	}
	span->attributes.count = kept;
}

static void name_call_after_callee(struct crew *crew, struct span *call, const struct span *callee,
                                   struct arena *arena)
{
	if (call->kind != SPAN_KIND_CLIENT || call->attributes.count ||
	    !is_name_of_call(call->name))
		return;
	map_set(&crew->followed_calls, call->resource->service->hash, call->name->hash, 0);
	call_name_after_service(call, callee->resource->service, arena);
}

static bool is_searched_sdk_point(const struct crew *crew, const struct observation *observation,
                                  const struct span *span)
{
	const struct symbol *service = span->resource->service;
	uint32_t point =
		collector_find_point(crew->probes->collector, POINT_SPAN, service, span->name);
	return point < observation->point_count && !observation->points[point].skeleton &&
	       !globs_name_point(&crew->options->config->pinned, service, span->name);
}

static bool is_searched(struct crew *crew, const struct observation *observation,
                        const struct span *span)
{
	const struct symbol *service = span->resource->service;
	uint32_t function = probes_find(crew->probes, service, span->name);
	if (function != PROBED_NONE)
		return !crew->probes->functions.items[function].is_pinned;
	if (map_get(&crew->searched_points, service->hash, span->name->hash) == MAP_MISSING)
		map_set(&crew->searched_points, service->hash, span->name->hash,
		        is_searched_sdk_point(crew, observation, span));
	return map_get(&crew->searched_points, service->hash, span->name->hash);
}

void labels_apply(struct crew *crew, const struct observation *observation, struct trace *trace,
                  struct arena *arena)
{
	for (uint32_t i = 0; i < trace->span_count; i++) {
		struct span *span = &trace->spans[i];
		/* By its probe, and so before an indirect call is renamed. */
		span->flags |= is_searched(crew, observation, span) ? SPAN_SEARCHED : 0;
		if (span->attributes.count)
			label_span(crew, trace, span, arena);
		if (i && span->kind == SPAN_KIND_SERVER &&
		    crew_has_hooked(crew, trace->spans[span->parent].resource->service))
			name_call_after_callee(crew, &trace->spans[span->parent], span, arena);
	}
}
