#include "node/native/annotate.h"

#include "base/text.h"
#include "base/units.h"

#define SAMPLES_MIN 4
#define SAMPLES_PART_MIN 0.6
#define HOT_NAMED_MAX 5

static const struct probed_function *function_of(const struct probes *probes, struct frame frame)
{
	uint32_t index = probes_find(probes, frame.service, frame.name);
	return index == PROBED_NONE ? NULL : &probes->functions.items[index];
}

static void blame(struct finding *finding, struct frame frame)
{
	finding->blamed = finding->place.operation = frame;
	finding->after = finding->before = (struct frame){ 0 };
	finding->has_children = false;
}

/* Nobody can change usleep(). It is its caller that the engineer has to look at. */
static void blame_caller_of_library(const struct probes *probes, struct finding *finding)
{
	const struct probed_function *function = function_of(probes, finding->blamed);
	if (!function || !function->is_library || finding->stack_count < 2)
		return;
	finding->within = finding->blamed.name;
	blame(finding, finding->stack[--finding->stack_count - 1]);
	const struct probed_function *caller = function_of(probes, finding->blamed);
	struct source_line line = { 0 };
	if (caller && caller->function)
		line = source_of_function(caller->module, caller->function);
	finding->file = line.file;
	finding->line = line.line;
}

static void insert_inlined(struct finding *finding, size_t position, const struct symbol *service,
                           const struct source_place *place)
{
	size_t count = place->inlined_count;
	if (finding->stack_count + count > FINDING_STACK_MAX || finding->stack_omitted)
		return;
	memmove(&finding->stack[position + count], &finding->stack[position],
	        (finding->stack_count - position) * sizeof(struct frame));
	for (size_t i = 0; i < count; i++)
		finding->stack[position + i] = (struct frame){ service, place->inlined[i] };
	finding->stack_count += count;
}

/* NULL if the one was not seen to call the other. */
static const struct probe *site_in_caller(const struct probes *probes,
                                          const struct probed_function *callee,
                                          const struct probed_function *caller)
{
	vec_for_each(index, &callee->probes) {
		const struct probe *probe = &probes->all.items[*index];
		const struct function *part =
			probe->call_address ? module_function_at(probe->module, probe->call_address)
					    : NULL;
		if (part && part->whole == caller->function)
			return probe;
	}
	return NULL;
}

/* Those between two functions of the stack. */
static void add_inlined_callers(const struct probes *probes, struct finding *finding,
                                size_t position)
{
	const struct probed_function *caller = function_of(probes, finding->stack[position - 1]);
	const struct probed_function *callee = function_of(probes, finding->stack[position]);
	const struct probe *site = caller && callee ? site_in_caller(probes, callee, caller) : NULL;
	if (!site)
		return;
	struct source_place place = source_at(site->module, site->call_address);
	insert_inlined(finding, position, caller->service, &place);
}

static const struct symbol *innermost(const struct source_place *place)
{
	return place->inlined_count ? place->inlined[place->inlined_count - 1] : NULL;
}

/* The line where most samples fell, and the function that was inlined there if they agree on it. */
static void add_hot_spot(const struct probes *probes, struct finding *finding)
{
	const struct probed_function *function = function_of(probes, finding->blamed);
	size_t count = function ? function->sampled_at.count : 0;
	if (count < SAMPLES_MIN || finding->is_spread || finding->unfinished)
		return;
	struct source_place *places = NEW(struct source_place, count);
	for (size_t i = 0; i < count; i++)
		places[i] = source_at(function->module, function->sampled_at.items[i]);

	const struct source_place *best = places;
	size_t best_lines = 0;
	size_t best_functions = 0;
	for (const struct source_place *place = places; place < places + count; place++) {
		size_t same_line = 0;
		size_t same_function = 0;
		for (const struct source_place *other = places; other < places + count; other++) {
			same_line += other->line.file == place->line.file &&
			             other->line.line == place->line.line;
			same_function += innermost(other) == innermost(place);
		}
		if (same_function > best_functions ||
		    (same_function == best_functions && same_line > best_lines)) {
			best = place;
			best_lines = same_line;
			best_functions = same_function;
		}
	}
	if (best->line.file && (double)best_functions >= SAMPLES_PART_MIN * (double)count) {
		finding->file = best->line.file;
		finding->line = best->line.line;
		finding->within = innermost(best) ?: finding->within;
	}
	free(places);
}

/* A callee that was too hot to probe counts as its caller's own time, but samples have seen it. */
static bool add_hot_callee(const struct probes *probes, struct finding *finding)
{
	const struct probed_function *caller = function_of(probes, finding->blamed);
	if (!caller || finding->within)
		return false;
	const struct probed_function *best = caller;
	size_t samples = caller->sampled_at.count;
	vec_for_each(callee, &probes->functions) {
		if (!callee->is_too_hot || callee->service != caller->service ||
		    !site_in_caller(probes, callee, caller))
			continue;
		samples += callee->sampled_at.count;
		best = callee->sampled_at.count > best->sampled_at.count ? callee : best;
	}
	if (best != caller && samples >= SAMPLES_MIN &&
	    (double)best->sampled_at.count >= SAMPLES_PART_MIN * (double)samples)
		finding->within = best->name;
	return finding->within != NULL;
}

static void annotate_finding(const struct probes *probes, struct finding *finding)
{
	if (finding->place.callee.name)
		return;
	blame_caller_of_library(probes, finding);
	finding->is_call =
		slice_starts_with(symbol_slice(finding->blamed.name), "call ") && !finding->file;
	finding->is_function = function_of(probes, finding->blamed) != NULL;
	for (size_t position = finding->stack_count; position-- > 1;)
		add_inlined_callers(probes, finding, position);
	if (!add_hot_callee(probes, finding))
		add_hot_spot(probes, finding);
}

static void warn_of_hot_pins(const struct probes *probes, struct warnings *warnings)
{
	struct buffer names = { 0 };
	size_t count = 0;
	vec_for_each(function, &probes->functions) {
		if (function->is_pinned && function->was_too_hot && count++ < HOT_NAMED_MAX)
			buffer_printf(&names, "%s%s", names.length ? ", " : "",
			              function->name->text);
	}
	if (count)
		warnings_add(warnings,
		             "only a sample was recorded of %zu function%s called too often for "
		             "the budget: %s%s",
		             count, plural(count), names.data,
		             count > HOT_NAMED_MAX ? ", ..." : "");
	buffer_free(&names);
}

static void warn_of_obstacles(const struct probes *probes, struct warnings *warnings)
{
	size_t count = 0;
	const struct probed_function *first = NULL;
	vec_for_each(function, &probes->functions) {
		if (!function->is_pinned || function->probes.count || !function->function)
			continue;
		/* Start-up code and the like are no functions that anybody means. */
		if (site_of_entry(function->module, function->function).obstacle !=
		            OBSTACLE_NO_FUNCTION ||
		    function->role)
			first = count++ ? first : function;
	}
	if (first)
		warnings_add(warnings, "%zu function%s could not be probed, such as %s: %s", count,
		             plural(count), first->name->text,
		             obstacle_text(site_of_entry(first->module, first->function).obstacle));
}

static void warn_of_unmatched(const struct probes *probes, const glob_list *globs, const char *flag,
                              struct warnings *warnings)
{
	vec_for_each(glob, globs) {
		bool matches = false;
		vec_for_each(function, &probes->functions)
			matches |= function->role &&
			           globs_name_point(&(glob_list){ .items = glob, .count = 1 },
			                            function->service, function->name);
		if (!matches)
			warnings_add(warnings, "no function matches %s '%s'", flag, (*glob)->text);
	}
}

static void warn(const struct crew *crew, struct warnings *warnings)
{
	const struct probes *probes = crew->probes;
	warn_of_hot_pins(probes, warnings);
	warn_of_obstacles(probes, warnings);
	warn_of_unmatched(probes, &crew->options->requests, "--request", warnings);
	vec_for_each(queue, &crew->options->config->queues) {
		const struct symbol *names[] = { queue->enqueue, queue->dequeue };
		warn_of_unmatched(probes, &(glob_list){ .items = names, .count = 2 }, "the queue's",
		                  warnings);
	}
	if (probes->ran_out)
		warnings_add(warnings, "some functions were not probed: the limit is %d probes",
		             WIRE_PROBES);

	const struct wire_flows *flows = &collector_region(probes->collector)->shared->flows;
	uint32_t encrypted = wire_load(&flows->encrypted);
	uint32_t multiplexed = wire_load(&flows->multiplexed);
	if (encrypted)
		warnings_add(
			warnings,
			"%s connection%s encrypted by other means than a shared OpenSSL: such "
			"requests are named by their port, and not followed to other processes",
			count_text(encrypted).text, encrypted == 1 ? " was" : "s were");
	if (multiplexed)
		warnings_add(
			warnings,
			"%s connection%s multiplexed (HTTP/2, or several requests' calls at once) "
			"and left out; name the function that serves a request with --request",
			count_text(multiplexed).text, multiplexed == 1 ? " was" : "s were");
}

/* The search space is the programs' call sites, of which few ever become points. */
static void count_sites(const struct crew *crew, struct instrumentation *loop)
{
	size_t sites = 0;
	vec_for_each(program, &crew->programs)
		sites += sites_census(*program).total;
	size_t functions = crew->probes->functions.count;
	loop->available =
		MAX(loop->available, loop->available + sites - MIN(functions, loop->available));
	loop->peak_enabled = MAX(loop->peak_enabled, crew->peak_probes);
	loop->longest_pause_ns = crew->longest_pause_ns;
}

/* Made before the peer was entered. The same time has since been judged in more detail. */
static void drop_findings_on_followed_calls(const struct crew *crew, struct report *report)
{
	size_t kept = 0;
	vec_for_each(finding, &report->findings) {
		struct frame frame = finding->blamed;
		if (map_get(&crew->followed_calls, frame.service->hash, frame.name->hash) ==
		    MAP_MISSING)
			report->findings.items[kept++] = *finding;
	}
	report->findings.count = kept ?: report->findings.count;
}

void annotate_report(struct crew *crew, struct report *report)
{
	drop_findings_on_followed_calls(crew, report);
	vec_for_each(finding, &report->findings)
		annotate_finding(crew->probes, finding);
	warn(crew, &report->warnings);
	count_sites(crew, report->instrumentation);
}
