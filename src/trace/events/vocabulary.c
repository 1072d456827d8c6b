#include "trace/events/vocabulary.h"

#include "base/text.h"
#include "base/units.h"
#include "trace/events/templates.h"

/* Names that fall together are values of one event if there are so many, and if on average each
 * occurs in at most this share of the task's requests. The steps of a task occur in most. */
#define VARIANTS_MIN 8
#define VARIANT_MAX_SHARE 0.2
#define WORDS_TRIED 24
#define ALL_NUMBERS SIZE_MAX

struct term {
	struct log_point point;
	double task_requests;
	uint32_t family;
};

struct family {
	uint64_t row_count;
	size_t variant_count;
};

typedef VEC(struct term) term_list;

/* Estimates in how many requests each term's task occurs. */
static void count_task_requests(const struct event_log *log, const struct log_sample *sample,
                                term_list *terms)
{
	struct map counts = { 0 };
	struct map last_seen = { 0 };
	for (uint32_t i = 0; i < sample->requests.count; i++) {
		const struct row_chain *rows = &log->requests.items[sample->indices.items[i]].rows;
		for (struct row_cursor at = row_cursor_at(&log->store, rows);
		     row_cursor_next(&at);) {
			uint64_t task = log->points.items[at.row.point].task_name->hash;
			if (map_get(&last_seen, task, 0) == i)
				continue;
			map_set(&last_seen, task, 0, i);
			map_set(&counts, task, 0, map_get_or_add(&counts, task, 0, 0) + 1);
		}
	}
	double scale = (double)log->requests.count / (double)MAX(sample->requests.count, 1);
	vec_for_each(term, terms)
		term->task_requests =
			scale * map_get_or_add(&counts, term->point.task_name->hash, 0, 0);
	map_free(&counts);
	map_free(&last_seen);
}

static bool blank_out(struct buffer *out, const struct term *term, size_t word)
{
	struct slice name = symbol_slice(term->point.name);
	buffer_clear(out);
	return word == ALL_NUMBERS ? template_without_numbers(out, name)
	                           : template_without_word(out, name, word);
}

static bool is_one_event(const struct family *family, double task_requests)
{
	double variants = (double)family->variant_count;
	return variants >= VARIANTS_MIN &&
	       (double)family->row_count <= VARIANT_MAX_SHARE * variants * task_requests;
}

static void merge_variants(term_list *terms, size_t word)
{
	struct family *families = NEW(struct family, terms->count);
	struct map by_template = { 0 };
	struct map names = { 0 };
	struct buffer text = { 0 };
	for (uint32_t i = 0; i < terms->count; i++) {
		struct term *term = &terms->items[i];
		uint64_t task = term->point.task_name->hash;
		term->family = i;
		if (!blank_out(&text, term, word))
			continue;
		term->family =
			map_get_or_add(&by_template, task, slice_hash(buffer_slice(&text)), i);
		families[term->family].row_count += term->point.row_count;
		families[term->family].variant_count +=
			map_get_or_add(&names, task, term->point.name->hash, i) == i;
	}
	vec_for_each(term, terms) {
		if (is_one_event(&families[term->family], term->task_requests) &&
		    blank_out(&text, term, word))
			term->point.name = symbol_intern(buffer_slice(&text));
	}
	buffer_free(&text);
	map_free(&names);
	map_free(&by_template);
	free(families);
}

static int compare_names(const void *left, const void *right)
{
	const struct log_point *a = left;
	const struct log_point *b = right;
	int order = strcmp(a->task_name->text, b->task_name->text);
	order = order ? order : strcmp(a->name->text, b->name->text);
	return order ? order : COMPARE(a->name->hash, b->name->hash);
}

static int compare_frequency(const void *left, const void *right)
{
	const struct log_point *a = left;
	const struct log_point *b = right;
	return a->row_count != b->row_count ? COMPARE(b->row_count, a->row_count)
	                                    : compare_names(a, b);
}

static uint32_t point_named(struct map *by_name, const struct log_point *point, uint32_t fresh)
{
	return map_get_or_add(by_name, point->task_name->hash, point->name->hash, fresh);
}

static void gather_points(struct event_log *log, const term_list *terms)
{
	struct map by_name = { 0 };
	log->points.count = 0;
	vec_for_each(term, terms) {
		uint32_t index = point_named(&by_name, &term->point, log->points.count);
		if (index == log->points.count)
			vec_push(&log->points, term->point);
		else
			log->points.items[index].row_count += term->point.row_count;
	}
	map_free(&by_name);
}

static void drop_rarest(struct event_log *log, struct warnings *warnings)
{
	if (log->points.count <= POINTS_MAX)
		return;
	vec_sort(&log->points, compare_frequency);
	uint64_t rows = 0;
	for (size_t i = POINTS_MAX; i < log->points.count; i++)
		rows += log->points.items[i].row_count;
	const struct log_point *example = &log->points.items[POINTS_MAX];
	warnings_add(warnings,
	             "the log has %s different events, and only the %s most frequent were kept: "
	             "%s row%s set aside, such as \"%s\" of %s; --log-pattern can cut a message "
	             "down to its constant part",
	             count_text(log->points.count).text, count_text(POINTS_MAX).text,
	             count_text(rows).text, plural(rows), example->name->text,
	             example->task_name->text);
	log->points.count = POINTS_MAX;
}

static void number_points(struct event_log *log, const term_list *terms)
{
	struct map by_name = { 0 };
	vec_sort(&log->points, compare_names);
	vec_for_each(point, &log->points) {
		point_named(&by_name, point, point - log->points.items);
		if (!log->tasks.count || vec_last(&log->tasks)->name != point->task_name)
			vec_push(&log->tasks, (struct log_task){ .name = point->task_name });
		point->task = log->tasks.count - 1;
	}
	log->renumbered = NEW(uint32_t, terms->count);
	for (size_t i = 0; i < terms->count; i++)
		log->renumbered[i] = point_named(&by_name, &terms->items[i].point, POINT_NONE);
	map_free(&by_name);
}

void vocabulary_settle(struct event_log *log, const struct log_sample *sample,
                       struct warnings *warnings)
{
	term_list terms = { 0 };
	vec_for_each(point, &log->points)
		vec_push(&terms, (struct term){ .point = *point });
	count_task_requests(log, sample, &terms);
	merge_variants(&terms, ALL_NUMBERS);
	for (size_t word = 0; word < WORDS_TRIED; word++)
		merge_variants(&terms, word);

	gather_points(log, &terms);
	drop_rarest(log, warnings);
	number_points(log, &terms);
	vec_free(&terms);
}
