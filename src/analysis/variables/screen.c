#include "analysis/variables/screen.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

#define MOST 0.9
#define DURATION_TOLERANCE 0.02
#define ROUNDED_VALUE_MIN 10

/* Words are parted by punctuation or a capital: "user.id", "userId". */
static bool ends_with_word(const struct symbol *name, const char *word)
{
	size_t length = strlen(word);
	if (name->length < length || strcasecmp(name->text + name->length - length, word) != 0)
		return false;
	const unsigned char *start = (const unsigned char *)name->text + name->length - length;
	return name->length == length || !isalnum(start[-1]) ||
	       (isupper(start[0]) && islower(start[-1]));
}

static bool ends_with_any(const struct symbol *name, const char *const *words)
{
	while (*words && !ends_with_word(name, *words))
		words++;
	return *words != NULL;
}

static bool is_named_as_duration(const struct symbol *name)
{
	static const char *const parts[] = { "duration", "latency", "elapsed", "response_time",
		                             "responsetime" };
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		if (strcasestr(name->text, parts[i]))
			return true;
	}
	return ends_with_word(name, "took");
}

static bool equals_in_unit(double value, double unit_ns, double duration_ns)
{
	double rounding_ns = value >= ROUNDED_VALUE_MIN ? unit_ns : 0;
	return fabs(value * unit_ns - duration_ns) <=
	       fmax(DURATION_TOLERANCE * duration_ns, rounding_ns);
}

static bool restates_in_unit(const struct candidate *candidate, const double *place_ns,
                             double unit_ns)
{
	size_t equal = 0;
	size_t different = 0;
	vec_for_each(reading, &candidate->readings) {
		double value = 0;
		if (!attribute_to_number(reading->value, &value))
			continue;
		if (equals_in_unit(value, unit_ns, (double)reading->owner_ns) ||
		    equals_in_unit(value, unit_ns, place_ns[reading->member]))
			equal++;
		else
			different++;
	}
	return equal && (double)equal >= MOST * (double)(equal + different);
}

bool candidate_varies(const struct candidate *candidate)
{
	const struct reading *first = candidate->readings.items;
	vec_for_each(reading, &candidate->readings) {
		if (!reading->value != !first->value)
			return true;
		if (reading->value &&
		    attribute_hash(reading->value) != attribute_hash(first->value))
			return true;
	}
	return false;
}

bool candidate_restates_duration(const struct candidate *candidate, const double *place_ns)
{
	static const char *const time_words[] = {
		"ns",      "us",     "ms",     "s",     "sec",  "secs",
		"seconds", "millis", "micros", "nanos", "time", NULL,
	};
	static const double units_ns[] = { 1, 1e3, 1e6, 1e9 };
	if (candidate->source != VARIABLE_ATTRIBUTE)
		return false;
	if (is_named_as_duration(candidate->name))
		return true;
	/* A measured time is the effect too; a limit on time is a setting, and may be a cause. */
	if (ends_with_any(candidate->name, time_words) &&
	    !strcasestr(candidate->name->text, "timeout"))
		return true;
	for (size_t i = 0; i < ARRAY_LEN(units_ns); i++) {
		if (restates_in_unit(candidate, place_ns, units_ns[i]))
			return true;
	}
	return false;
}

bool candidate_is_quantity(const struct candidate *candidate)
{
	static const char *const label_words[] = {
		"id", "uuid", "pid", "tid", "port", "code", "status", "version", "timestamp", NULL,
	};
	if (candidate->source == VARIABLE_PROCESS || ends_with_any(candidate->name, label_words))
		return false;

	size_t count = 0;
	size_t rises = 0;
	double previous = 0;
	vec_for_each(reading, &candidate->readings) {
		double value = 0;
		if (!reading->value)
			continue;
		if (!attribute_to_number(reading->value, &value))
			return false;
		rises += count++ && value > previous;
		previous = value;
	}
	/* A backlog that grows without end rises too, but not at every single arrival. */
	bool only_rises = rises + 1 >= count;
	return count && (!only_rises || candidate->source != VARIABLE_ATTRIBUTE);
}

bool candidate_names_instance(const struct candidate *candidate)
{
	static const char *const words[] = {
		"uuid", "guid", "pid", "tid", "port", "timestamp", "thread.id", NULL,
	};
	static const char *const process_words[] = { "id", "uid", "time", NULL };
	return ends_with_any(candidate->name, words) ||
	       (candidate->source == VARIABLE_PROCESS &&
	        ends_with_any(candidate->name, process_words));
}
