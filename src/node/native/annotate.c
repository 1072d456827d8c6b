#include "node/native/annotate.h"

#include "node/call_span.h"
#include "node/native/code.h"

#define SAMPLES_MIN 4
#define SAMPLES_PART_MIN 0.6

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

/* Blames the last of so many frames of the stack for the time in the rest. */
static void blame_caller(const struct probes *probes, struct finding *finding, size_t count)
{
	finding->within = finding->blamed.name;
	finding->stack_count = count;
	blame(finding, finding->stack[count - 1]);
	const struct probed_function *caller = function_of(probes, finding->blamed);
	struct source_line line = { 0 };
	if (caller && caller->function)
		line = source_of_function(caller->module, caller->function);
	finding->file = line.file;
	finding->line = line.line;
}

/* Nobody can change usleep(). It is its caller that the engineer has to look at. */
static void blame_caller_of_library(const struct probes *probes, struct finding *finding)
{
	const struct probed_function *function = function_of(probes, finding->blamed);
	if (function && function->is_library && finding->stack_count >= 2)
		blame_caller(probes, finding, finding->stack_count - 1);
}

/* The same goes for a wait for a process that is not traced. */
static void blame_caller_of_peer(const struct probes *probes, struct finding *finding)
{
	for (size_t count = finding->stack_count - 1; count > 0; count--) {
		const struct probed_function *function =
			function_of(probes, finding->stack[count - 1]);
		if (!function)
			return;
		if (!function->is_library && function->function) {
			blame_caller(probes, finding, count);
			return;
		}
	}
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

/* How many of the places are in the same inlined function as this one, and how many on its line. */
struct agreement {
	size_t function, line;
};

static struct agreement agreement_with(const struct source_place *place,
                                       const struct source_place *places, size_t count)
{
	struct agreement agreement = { 0 };
	for (const struct source_place *other = places; other < places + count; other++) {
		agreement.function += innermost(other) == innermost(place);
		agreement.line += other->line.file == place->line.file &&
		                  other->line.line == place->line.line;
	}
	return agreement;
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
	struct agreement most = { 0 };
	for (const struct source_place *place = places; place < places + count; place++) {
		struct agreement own = agreement_with(place, places, count);
		if (own.function > most.function ||
		    (own.function == most.function && own.line > most.line)) {
			best = place;
			most = own;
		}
	}
	if (best->line.file && (double)most.function >= SAMPLES_PART_MIN * (double)count) {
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

/* Rust's Mutex and C++'s containers are compiled into the program. Their own lines tell nothing, so
 * this gives the call, and its function if that began before the request and is not on the stack.
 */
static bool add_call_of_standard_library(const struct probes *probes, struct finding *finding)
{
	const struct probed_function *callee = function_of(probes, finding->blamed);
	if (!callee || !finding->file || !source_is_standard_library(finding->file->text) ||
	    finding->stack_count < 2)
		return false;
	struct sampled_call call = callee->called_at;
	const struct function *part = call.module && !call.has_rivals
	                                      ? module_function_at(call.module, call.address)
	                                      : NULL;
	if (!part)
		return false;

	size_t position = finding->stack_count - 1;
	struct source_place place = source_at(call.module, call.address);
	if (!function_of(probes, finding->stack[position - 1])) {
		struct source_place outermost = { .inlined = { part->whole->name },
			                          .inlined_count = 1 };
		insert_inlined(finding, position, callee->service, &place);
		if (function_is_own(call.module, part->whole))
			insert_inlined(finding, position, callee->service, &outermost);
	}
	finding->file = place.line.file;
	finding->line = place.line.line;
	return true;
}

static void annotate_finding(const struct probes *probes, struct finding *finding)
{
	if (finding->place.callee.name)
		return;
	blame_caller_of_library(probes, finding);
	finding->is_call = is_name_of_call(finding->blamed.name) && !finding->file;
	if (finding->is_call)
		blame_caller_of_peer(probes, finding);
	/* An event loop's thread does other work meanwhile, so the kernel cannot tell. */
	if (finding->is_call && !finding->wait.kind)
		finding->wait = (struct wait_summary){ WAIT_NETWORK, .shares[WAIT_NETWORK] = 1 };
	finding->is_function = function_of(probes, finding->blamed) != NULL;
	size_t probed_count = finding->stack_count;
	bool has_line = add_call_of_standard_library(probes, finding);
	for (size_t position = probed_count; position-- > 1;)
		add_inlined_callers(probes, finding, position);
	if (!has_line && !add_hot_callee(probes, finding))
		add_hot_spot(probes, finding);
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

/* A library call's caller may have a finding of its own already, which then stands for both. */
static void merge_findings(finding_list *findings)
{
	finding_list merged = { 0 };
	vec_for_each(finding, findings) {
		if (!finding->within)
			findings_add(&merged, finding);
	}
	vec_for_each(finding, findings) {
		if (finding->within)
			findings_add(&merged, finding);
	}
	vec_free(findings);
	*findings = merged;
}

static void warn_of_missing_name(const struct probes *probes, const struct finding *finding,
                                 struct warnings *warnings)
{
	for (size_t i = 0; i < finding->stack_count; i++) {
		const struct probed_function *function = function_of(probes, finding->stack[i]);
		if (function && function->module && strstr(function->name->text, "+0x"))
			warnings_add(
				warnings,
				"%s is stripped, so some functions are named by their offset; "
				"for names, lines and arguments, install its -dbgsym package or "
				"build it with -g",
				module_name(function->module)->text);
	}
}

void annotate_report(struct crew *crew, struct report *report)
{
	drop_findings_on_followed_calls(crew, report);
	vec_for_each(finding, &report->findings) {
		finding->is_native = crew_has_hooked(crew, finding->blamed.service) &&
		                     !finding->place.callee.name && finding->kind != FINDING_SLOW;
		annotate_finding(crew->probes, finding);
		warn_of_missing_name(crew->probes, finding, &report->warnings);
	}
	merge_findings(&report->findings);
	count_sites(crew, report->instrumentation);
}
