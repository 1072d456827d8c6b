/* In a rolling deploy all services have a service.version, and only one's varies. So two values are
 * chosen within one service, and only the services that have both put a request on a side. */
#include "analysis/compare/division.h"
#include "analysis/compare/values.h"
#include "base/text.h"
#include "base/units.h"
#include "trace/screen_keys.h"

struct choice {
	const struct symbol *key;
	struct slice values[SIDE_COUNT]; /* their data is NULL until they are chosen */
};

/* A service's two most frequent values. */
struct service_values {
	const struct service_value *first, *second;
	size_t count;
};

static struct choice parse_choice(const char *by)
{
	struct slice rest = slice_of(by);
	struct choice choice = { .key = symbol_intern(slice_trim(slice_cut(&rest, '='))) };
	if (strchr(by, '=')) {
		choice.values[SIDE_BEFORE] = slice_trim(slice_cut(&rest, ','));
		choice.values[SIDE_AFTER] = slice_trim(rest);
	}
	return choice;
}

int divide_by_attribute_check(const char *by, struct error *err)
{
	struct choice choice = parse_choice(by);
	struct slice before = choice.values[SIDE_BEFORE];
	struct slice after = choice.values[SIDE_AFTER];
	bool has_two = before.length && after.length && !slice_equals(before, after) &&
	               !memchr(after.data, ',', after.length);
	if (!choice.key->length || (strchr(by, '=') && !has_two))
		return error_set(err, -EINVAL,
		                 "expected an attribute, alone or with two values: host.name=a,b");
	return screen_check_key(symbol_slice(choice.key), err);
}

/* "1.10.2", "v7" and "2.0-rc1" are; a commit's hash is not, though it may start with a digit. */
static bool is_version(const char *text)
{
	text += text[0] == 'v';
	size_t digits = strspn(text, "0123456789");
	return digits && (!text[digits] || text[digits] == '.' || text[digits] == '-');
}

static bool is_candidate_for(const char *candidate, const char *release)
{
	size_t length = strlen(release);
	return strncmp(candidate, release, length) == 0 && candidate[length] == '-';
}

static bool is_older(const struct service_value *a, const struct service_value *b)
{
	if (is_version(a->text) && is_version(b->text))
		return is_candidate_for(a->text, b->text) ||
		       (!is_candidate_for(b->text, a->text) && strverscmp(a->text, b->text) < 0);
	if (strcmp(a->text, "true") == 0 || strcmp(b->text, "true") == 0)
		return strcmp(b->text, "true") == 0;
	return a < b;
}

static void rank_value(struct service_values *service, const struct service_value *value)
{
	service->count++;
	if (!service->first || value->request_count > service->first->request_count) {
		service->second = service->first;
		service->first = value;
	} else if (!service->second || value->request_count > service->second->request_count) {
		service->second = value;
	}
}

/* The service whose second value is the most frequent; `second` is NULL if none has two. */
static struct service_values most_divided(const struct value_survey *survey)
{
	VEC(struct service_values) services = { 0 };
	struct map positions = { 0 };
	vec_for_each(value, &survey->values) {
		uint32_t position =
			map_get_or_add(&positions, value->service->hash, 0, services.count);
		if (position >= services.count)
			vec_push(&services, (struct service_values){ 0 });
		rank_value(&services.items[position], value);
	}
	struct service_values best = { 0 };
	vec_for_each(service, &services) {
		if (service->second &&
		    (!best.second || service->second->request_count > best.second->request_count))
			best = *service;
	}
	map_free(&positions);
	vec_free(&services);
	return best;
}

static bool service_has(const struct value_survey *survey, const struct symbol *service,
                        struct slice text)
{
	return map_get(&survey->index, service->hash, slice_hash(text)) != MAP_MISSING;
}

static bool service_has_both(const struct value_survey *survey, const struct symbol *service,
                             const struct choice *choice)
{
	return service_has(survey, service, choice->values[SIDE_BEFORE]) &&
	       service_has(survey, service, choice->values[SIDE_AFTER]);
}

static void warn_of_other_values(const struct value_survey *survey, const struct choice *choice,
                                 struct service_values chosen, struct warnings *warnings)
{
	if (chosen.count > 2)
		warnings_add(warnings,
		             "%s has %s values in %s, of which the two most frequent are compared; "
		             "choose others with --by %s=A,B",
		             choice->key->text, count_text(chosen.count).text,
		             chosen.first->service->text, choice->key->text);
	struct map seen = { 0 };
	for (uint32_t i = 0; i < survey->values.count; i++) {
		const struct symbol *service = survey->values.items[i].service;
		if (map_get_or_add(&seen, service->hash, 0, i) == i ||
		    service_has_both(survey, service, choice))
			continue;
		warnings_add(warnings,
		             "%s varies in %s too, but is compared in %s; choose with --by %s=A,B",
		             choice->key->text, service->text, chosen.first->service->text,
		             choice->key->text);
		break;
	}
	map_free(&seen);
}

static bool choose_values(const struct value_survey *survey, struct choice *choice,
                          struct warnings *warnings)
{
	struct service_values service = most_divided(survey);
	if (!service.second)
		return false;
	bool is_in_order = is_older(service.first, service.second);
	choice->values[SIDE_BEFORE] =
		slice_of((is_in_order ? service.first : service.second)->text);
	choice->values[SIDE_AFTER] = slice_of((is_in_order ? service.second : service.first)->text);
	warn_of_other_values(survey, choice, service, warnings);
	return true;
}

/* For each request, a bit for each side whose value it passes. The caller frees them. */
static uint8_t *mark_requests(const struct value_survey *survey, const struct choice *choice,
                              size_t request_count)
{
	bool any_has_both = false;
	vec_for_each(value, &survey->values)
		any_has_both |= service_has_both(survey, value->service, choice);

	uint8_t *marks = NEW(uint8_t, request_count);
	vec_for_each(sighting, &survey->sightings) {
		const struct service_value *value = &survey->values.items[sighting->value];
		if (any_has_both && !service_has_both(survey, value->service, choice))
			continue;
		for (enum side side = 0; side < SIDE_COUNT; side++)
			marks[sighting->request] |= slice_is(choice->values[side], value->text)
			                            << side;
	}
	return marks;
}

/* Returns whether both sides have requests. */
static bool assign(struct divider *divider, const struct value_survey *survey,
                   const struct choice *choice)
{
	static const enum side sides[] = { SIDE_NEITHER, SIDE_BEFORE, SIDE_AFTER, SIDE_NEITHER };
	size_t count = divider->selection->requests.count;
	size_t by_marks[ARRAY_LEN(sides)] = { 0 };
	uint8_t *marks = mark_requests(survey, choice, count);
	for (size_t i = 0; i < count; i++) {
		divider->chosen[i] = sides[marks[i]];
		by_marks[marks[i]]++;
	}
	free(marks);

	size_t neither = by_marks[0];
	size_t both = by_marks[ARRAY_LEN(sides) - 1];
	if (neither + both)
		warnings_add(
			&divider->report->warnings,
			"%s request%s left out: %s pass neither %s %.*s nor %.*s, and %s pass both",
			count_text(neither + both).text, plural(neither + both),
			count_text(neither).text, choice->key->text,
			SLICE_ARGS(choice->values[SIDE_BEFORE]),
			SLICE_ARGS(choice->values[SIDE_AFTER]), count_text(both).text);
	return by_marks[1 << SIDE_BEFORE] && by_marks[1 << SIDE_AFTER];
}

static void name_side(struct side_summary *side, const struct symbol *key, struct slice value)
{
	side_summary_name(side, symbol_intern(value)->text, "%s=%.*s", key->text,
	                  SLICE_ARGS(value));
}

static void warn_of_values(const struct value_survey *survey, const struct symbol *key,
                           const char *problem, struct warnings *warnings)
{
	struct buffer values = { 0 };
	value_survey_describe(survey, &values);
	warnings_add(warnings, "%s: the values of %s are %s", problem, key->text, values.data);
	buffer_free(&values);
}

static void divide(struct divider *divider, const struct value_survey *survey, struct choice choice)
{
	struct warnings *warnings = &divider->report->warnings;
	if (!choice.values[SIDE_BEFORE].data && !choose_values(survey, &choice, warnings)) {
		for (size_t i = 0; i < divider->selection->requests.count; i++)
			divider->chosen[i] = SIDE_NEITHER;
		warn_of_values(survey, choice.key, "no service has two values to compare",
		               warnings);
		return;
	}
	name_side(&divider->report->comparison->before, choice.key, choice.values[SIDE_BEFORE]);
	name_side(&divider->report->comparison->after, choice.key, choice.values[SIDE_AFTER]);
	if (!assign(divider, survey, &choice))
		warn_of_values(survey, choice.key, "a side has no requests", warnings);
}

int divide_by_attribute(struct divider *divider, const char *by, struct error *err)
{
	struct choice choice = parse_choice(by);
	struct value_survey survey = value_survey_take(divider->selection, choice.key);
	divider->key = choice.key;
	int rc =
		survey.values.count ? 0 : attribute_is_unknown(divider->selection, choice.key, err);
	if (!rc)
		divide(divider, &survey, choice);
	value_survey_free(&survey);
	return rc;
}
