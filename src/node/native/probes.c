#include "node/native/probes.h"

#include "base/buffer.h"
#include "trace/privacy.h"

#define ALL_VALUES ((1 << (WIRE_VALUE_RESULT + 1)) - 1)

void probes_free(struct probes *probes)
{
	vec_for_each(function, &probes->functions) {
		vec_free(&function->probes);
		vec_free(&function->sampled_at);
	}
	vec_free(&probes->functions);
	vec_free(&probes->all);
	map_free(&probes->functions_by_name);
	map_free(&probes->functions_by_code);
	map_free(&probes->functions_by_point);
	map_free(&probes->by_place);
	map_free(&probes->variables_on);
}

uint32_t probes_find(const struct probes *probes, const struct symbol *service,
                     const struct symbol *name)
{
	return map_get(&probes->functions_by_name, service->hash, name->hash);
}

uint32_t probes_find_code(const struct probes *probes, const struct symbol *service,
                          const struct function *function)
{
	return map_get(&probes->functions_by_code, service->hash, (uintptr_t)function);
}

/* A function may have the name of the SDK's span within it, of its own clone, or of a static one in
 * another file. */
static const struct symbol *unused_name(struct probes *probes, const struct symbol *service,
                                        const struct symbol *name)
{
	const struct symbol *unused = name;
	struct buffer text = { 0 };
	for (unsigned count = 2;
	     collector_find_point(probes->collector, POINT_SPAN, service, unused) != PROBED_NONE;
	     count++) {
		buffer_clear(&text);
		buffer_printf(&text, "%s #%u", name->text, count);
		unused = symbol_intern(buffer_slice(&text));
	}
	buffer_free(&text);
	return unused;
}

/* A bit for each value that is hidden whatever its name. */
static uint8_t hidden_positions(void)
{
	uint8_t hidden = privacy_hides("return") << WIRE_VALUE_RESULT;
	for (char name[] = "arg0"; name[3] < '0' + WIRE_VALUE_ARGUMENTS; name[3]++)
		hidden |= privacy_hides(name) << (name[3] - '0');
	return hidden;
}

/* A parameter without a name is no variable, and so is never asked for. */
static void hide_values(struct probed_function *function)
{
	function->hidden_values = hidden_positions();
	for (size_t value = 0; value <= WIRE_VALUE_RESULT; value++) {
		struct signature *signature = &function->signature;
		struct parameter *parameter = value == WIRE_VALUE_RESULT
		                                      ? &signature->result
		                                      : &signature->arguments[value];
		if (parameter->name && privacy_hides(parameter->name->text))
			function->hidden_values |= 1 << value;
		if (function->hidden_values >> value & 1)
			*parameter = (struct parameter){ 0 };
	}
}

static void add_variables(struct probes *probes, struct probed_function *function)
{
	for (size_t value = 0; value < ARRAY_LEN(function->variables); value++) {
		const struct signature *signature = &function->signature;
		struct point point = {
			.kind = POINT_VARIABLE,
			.service = function->service,
			.name = value == WIRE_VALUE_RESULT ? signature->result.name
			                                   : signature->arguments[value].name,
			.is_found = !function->is_pinned,
		};
		function->variables[value] =
			point.name ? collector_add_point(probes->collector, point) : PROBED_NONE;
	}
}

uint32_t probes_add_function(struct probes *probes, const struct symbol *service,
                             struct module *module, const struct function *function,
                             const struct symbol *name, bool is_pinned)
{
	/* One that has no code of its own is known by its name. */
	uintptr_t code = function ? (uintptr_t)function : (uintptr_t)name;
	uint32_t index = map_get_or_add(&probes->functions_by_code, service->hash, code,
	                                probes->functions.count);
	if (index < probes->functions.count) {
		probes->functions.items[index].is_pinned |= is_pinned;
		return index;
	}

	struct probed_function fresh = {
		.service = service,
		.name = unused_name(probes, service, name),
		.module = function ? module : NULL,
		.function = function,
		.is_library = module && module_is_system(module),
		.is_pinned = is_pinned,
	};
	struct source_line line = { 0 };
	if (function && !fresh.is_library) {
		line = source_of_function(module, function);
		fresh.signature = source_signature(module, function);
	}
	struct point point = { POINT_SPAN,       service,
		               fresh.name,       line.file,
		               line.line,        .skeleton = is_pinned,
		               .is_found = true, .is_leaf = !function || fresh.is_library };
	fresh.point = collector_add_point(probes->collector, point);
	hide_values(&fresh);
	add_variables(probes, &fresh);
	map_set(&probes->functions_by_name, service->hash, fresh.name->hash, index);
	map_set(&probes->functions_by_point, fresh.point, 0, index);
	vec_push(&probes->functions, fresh);
	return index;
}

static uint64_t code_key(const struct probes *probes, const struct probe *probe)
{
	const struct symbol *service = probes->functions.items[probe->named_by].service;
	return hash_pair(service->hash, (uintptr_t)probe->module);
}

static uint64_t place_key(uint64_t start, enum wire_slot_kind kind)
{
	return start << 2 | kind;
}

static bool add_probe(struct probes *probes, struct probe probe)
{
	struct probed_function *function = &probes->functions.items[probe.named_by];
	uint64_t code = code_key(probes, &probe);
	uint64_t place = place_key(probe.window.start, probe.kind);
	if (probe.window.obstacle)
		return false;

	uint32_t index = map_get(&probes->by_place, code, place);
	if (index == MAP_MISSING && WIRE_BUILTIN_COUNT + probes->all.count == WIRE_PROBES) {
		probes->ran_out = true;
		return false;
	}
	if (index == MAP_MISSING) {
		index = probes->all.count;
		map_set(&probes->by_place, code, place, index);
		vec_push(&probes->all, probe);
		collector_name_probe(probes->collector, WIRE_BUILTIN_COUNT + index, function->name);
	}
	vec_for_each(known, &function->probes) {
		if (*known == index)
			return true;
	}
	vec_push(&function->probes, index);
	return true;
}

bool probes_add_site(struct probes *probes, uint32_t function, struct module *module,
                     const struct call_site *site)
{
	struct probe probe = {
		.kind = WIRE_SLOT_CALL,
		.module = module,
		.window = site->window,
		.call_address = site->address,
		.named_by = function,
		.is_indirect = !site->target && !site->import,
	};
	return !site->is_tail && add_probe(probes, probe);
}

bool probes_add_entry(struct probes *probes, uint32_t function, struct module *module,
                      const struct function *code)
{
	return add_probe(probes,
	                 (struct probe){ WIRE_SLOT_ENTRY, module, site_of_entry(module, code),
	                                 .named_by = function });
}

/* A probe of the other kind that needs some of the same bytes; or NULL. */
static const struct probe *find_rival(const struct probes *probes, const struct probe *probe)
{
	enum wire_slot_kind kind = probe->kind == WIRE_SLOT_CALL ? WIRE_SLOT_ENTRY : WIRE_SLOT_CALL;
	struct window window = probe->window;
	for (uint64_t start = window.start - MIN(window.start, WIRE_WINDOW_MAX);
	     start < window.start + window.length; start++) {
		uint32_t index =
			map_get(&probes->by_place, code_key(probes, probe), place_key(start, kind));
		if (index != MAP_MISSING &&
		    start + probes->all.items[index].window.length > window.start)
			return &probes->all.items[index];
	}
	return NULL;
}

/* A function's entry and its first call may need the same bytes, and the entry gets them. The
 * callee is then probed at its own entry too, which may displace another call in its turn. */
static void settle_overlaps(struct probes *probes)
{
	while (probes->settled_count < probes->all.count) {
		const struct probe *probe = &probes->all.items[probes->settled_count++];
		const struct probe *rival = find_rival(probes, probe);
		if (!rival)
			continue;
		const struct probe *site = probe->kind == WIRE_SLOT_CALL ? probe : rival;
		const struct probed_function *callee = &probes->functions.items[site->named_by];
		if (!site->is_indirect && callee->function)
			probes_add_entry(probes, site->named_by, callee->module, callee->function);
	}
}

void probes_switch(struct probes *probes, struct point_switch change)
{
	uint32_t index = map_get(&probes->functions_by_point, change.point, 0);
	if (index != MAP_MISSING)
		probes->functions.items[index].gate =
			wire_gate(change.on, MIN(change.sample_shift, SAMPLE_SHIFT_MAX));
	else if (change.on)
		map_set(&probes->variables_on, change.point, 0, 0);
	else
		map_remove(&probes->variables_on, change.point, 0);
}

static struct wire_probe *shared_probe(const struct probes *probes, size_t index)
{
	return &collector_region(probes->collector)->shared->probes[WIRE_BUILTIN_COUNT + index];
}

void probes_cool(struct probes *probes)
{
	for (size_t i = 0; i < probes->all.count; i++) {
		if (!probes->all.items[i].wanted.gate ||
		    !__atomic_exchange_n(&shared_probe(probes, i)->is_hot, 0, __ATOMIC_ACQ_REL))
			continue;
		struct probed_function *function =
			&probes->functions.items[probes->all.items[i].named_by];
		function->was_too_hot = true;
		function->is_too_hot = !function->is_pinned;
		if (function->is_too_hot)
			collector_withdraw_point(probes->collector, function->point);
	}
}

static uint8_t values_of(const struct probes *probes, const struct probed_function *function)
{
	uint8_t values = 0;
	for (size_t value = 0; value < ARRAY_LEN(function->variables); value++) {
		uint32_t point = function->variables[value];
		if (point != PROBED_NONE &&
		    (function->wants_values ||
		     map_get(&probes->variables_on, point, 0) != MAP_MISSING))
			values |= 1 << value;
	}
	return values;
}

/* Of the functions that an indirect call leads to, the most densely sampled sets its gate. */
static void want(struct wire_probe *wanted, const struct probe *probe,
                 const struct probed_function *function, uint8_t values)
{
	if (probe->kind == WIRE_SLOT_ENTRY && function->advised)
		wanted->advised = function->advised;
	uint8_t gate = function->gate ?: wire_gate(function->is_pinned, 0);
	if (!gate || function->is_too_hot)
		return;
	wanted->gate = wanted->gate ? MIN(wanted->gate, gate) : gate;
	wanted->is_pinned |= function->is_pinned;
	wanted->values |= probe->is_indirect ? ALL_VALUES | 1 << WIRE_VALUE_CALLEE : values;
	if (probe->kind == WIRE_SLOT_ENTRY) {
		wanted->role = function->role;
		wanted->key = function->key;
	}
}

static bool needs_patch(struct wire_probe wanted)
{
	return wanted.gate || wanted.advised;
}

void probes_publish(struct probes *probes)
{
	settle_overlaps(probes);
	struct wire_probe *wanted = NEW(struct wire_probe, probes->all.count);
	uint8_t hidden = hidden_positions();
	vec_for_each(function, &probes->functions) {
		uint8_t values = values_of(probes, function);
		vec_for_each(index, &function->probes)
			want(&wanted[*index], &probes->all.items[*index], function, values);
	}
	for (size_t i = 0; i < probes->all.count; i++) {
		struct wire_probe *shared = shared_probe(probes, i);
		probes->revision +=
			needs_patch(wanted[i]) != needs_patch(probes->all.items[i].wanted);
		probes->all.items[i].wanted = wanted[i];
		wire_store(&shared->values, wanted[i].values & ~hidden);
		wire_store(&shared->key, wanted[i].key);
		wire_store(&shared->role, wanted[i].role);
		wire_store(&shared->is_pinned, wanted[i].is_pinned);
		wire_store(&shared->advised, wanted[i].advised);
		wire_store(&shared->gate, wanted[i].gate);
	}
	free(wanted);
}

static void list_patches_of_kind(const struct probes *probes, enum wire_slot_kind kind,
                                 const struct symbol *service, const struct target *target,
                                 patch_list *out)
{
	for (size_t i = 0; i < probes->all.count; i++) {
		const struct probe *probe = &probes->all.items[i];
		if (probe->kind != kind || !needs_patch(probe->wanted) ||
		    probes->functions.items[probe->named_by].service != service)
			continue;
		vec_for_each(mapped, &target->modules) {
			if (mapped->module == probe->module)
				vec_push(out, (struct patch){ probe->kind, *mapped, probe->window,
				                              .probe = WIRE_BUILTIN_COUNT + i });
		}
	}
}

/* Of two patches that overlap, the first is placed. */
void probes_list_patches(const struct probes *probes, const struct symbol *service,
                         const struct target *target, patch_list *out)
{
	list_patches_of_kind(probes, WIRE_SLOT_ENTRY, service, target, out);
	list_patches_of_kind(probes, WIRE_SLOT_CALL, service, target, out);
}

void probes_note_displaced(struct probes *probes, const struct patch *patch)
{
	const struct probe *probe = &probes->all.items[patch->probe - WIRE_BUILTIN_COUNT];
	probes->functions.items[probe->named_by].was_displaced |= probe->wanted.advised != 0;
}
