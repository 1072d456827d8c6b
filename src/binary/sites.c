#include "binary/sites.h"

#include "binary/slots.h"
#include "binary/survey.h"

const char *obstacle_text(enum obstacle obstacle)
{
	static const char *const texts[OBSTACLE_COUNT] = {
		[OBSTACLE_NONE] = "it can be probed",
		[OBSTACLE_NO_ROOM] = "there is no room for a jump",
		[OBSTACLE_BRANCH_TARGET] = "a branch lands in the bytes to be replaced",
		[OBSTACLE_UNMOVABLE] = "an instruction there cannot be moved",
		[OBSTACLE_CROSSES_PAGE] = "the bytes to be replaced lie on two pages",
		[OBSTACLE_RETURNS_TWICE] = "the function returns twice",
		[OBSTACLE_READS_RETURN_ADDRESS] = "the function reads its return address",
		[OBSTACLE_NO_FUNCTION] = "the code is not an ordinary function",
		[OBSTACLE_UNDECODABLE] = "the code cannot be decoded with certainty",
	};
	return obstacle < OBSTACLE_COUNT ? texts[obstacle] : "the reason is unknown";
}

static struct call_site site_from(struct module *module, const struct transfer *transfer)
{
	const struct instruction *instruction = &transfer->instruction;
	struct call_site site = {
		.address = transfer->address,
		.end = transfer->address + instruction->length,
		.target = instruction->target,
		.is_tail = instruction->kind != INSTRUCTION_CALL,
		.window.obstacle = OBSTACLE_NO_ROOM,
	};
	uint64_t slot = instruction->reference;
	if (site.target && !module_function_at(module, site.target) &&
	    module_is_stub(module, site.target)) {
		slot = code_stub_slot(module_code(module, site.target), site.target);
		site.target = 0;
	}
	if (slot)
		site.import = slot_import(module, slot);
	return site;
}

/* An indirect jump is a tail call or a switch. Where there are cases, only an epilogue tells. */
static bool is_switch(const struct module *module, const struct transfer *transfer)
{
	const struct instruction *jump = &transfer->instruction;
	if (jump->kind != INSTRUCTION_JUMP || jump->target || jump->reference ||
	    !survey_facts(module, transfer->function)->has_cases)
		return false;
	uint64_t previous = survey_previous(module, transfer->function, transfer->address);
	return !instruction_releases_stack(module_code(module, previous));
}

static uint64_t whole_start(const struct transfer *transfer)
{
	return transfer->function ? transfer->function->whole->start : UINT64_MAX;
}

static int compare_transfers(const void *left, const void *right)
{
	const struct transfer *a = left, *b = right;
	int order = COMPARE(whole_start(a), whole_start(b));
	return order ? order : COMPARE(a->address, b->address);
}

static void list_sites(struct module *module)
{
	struct survey *survey = module->survey;
	vec_sort(&survey->transfers, compare_transfers);
	vec_reserve(&survey->sites, survey->transfers.count);
	vec_for_each(transfer, &survey->transfers) {
		if (is_switch(module, transfer))
			continue;
		struct call_site site = site_from(module, transfer);
		if (transfer->function) {
			struct facts *facts = survey_facts(module, transfer->function);
			if (!facts->site_count++)
				facts->first_site = survey->sites.count;
		}
		if (!site.is_tail)
			map_set(&survey->call_by_end, site.end, 0, survey->sites.count);
		vec_push(&survey->sites, site);
	}
}

static const struct survey *survey_of(struct module *module)
{
	if (module->survey)
		return module->survey;
	survey_module(module);
	list_sites(module);
	callees_judge(module);
	vec_for_each(site, &module->survey->sites)
		if (!site->is_tail)
			site->window = window_of_call(
				module, module_function_at(module, site->address), site);
	vec_free(&module->survey->transfers);
	vec_free(&module->survey->taken);
	return module->survey;
}

const struct call_site *sites_in(struct module *module, const struct function *function,
                                 size_t *out_count)
{
	const struct survey *survey = survey_of(module);
	const struct facts *facts = survey_facts(module, function);
	*out_count = facts->site_count;
	return survey->sites.items + facts->first_site;
}

const struct call_site *site_returning_to(struct module *module, uint64_t address)
{
	const struct survey *survey = survey_of(module);
	uint32_t index = map_get(&survey->call_by_end, address, 0);
	return index == MAP_MISSING ? NULL : &survey->sites.items[index];
}

struct window site_of_entry(struct module *module, const struct function *function)
{
	survey_of(module);
	return window_of_entry(module, function);
}

struct site_census sites_census(struct module *module)
{
	struct site_census census = { 0 };
	const struct survey *survey = survey_of(module);
	vec_for_each(site, &survey->sites) {
		if (site->is_tail)
			continue;
		census.total++;
		census.by_obstacle[site->window.obstacle]++;
	}
	return census;
}
