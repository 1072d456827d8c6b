/* What a URL's query says. It borrows the request's texts. */
#pragma once

#include "analysis/compare/compare.h"
#include "net/http.h"
#include "store/requests.h"

#define ANALYSIS_MAX_SPANS 250000
#define PAGE_MAX_TRACES 10000

/* A route takes some of these, and refuses the others. */
enum parameter_group {
	TAKES_ROWS = 1 << 0,  /* what request rows can decide */
	TAKES_SPANS = 1 << 1, /* what needs the spans */
	TAKES_SKEW = 1 << 2,
	TAKES_READING = 1 << 3,
	TAKES_BASELINE = 1 << 4,
	TAKES_COMPARE = 1 << 5,
	TAKES_MODEL = 1 << 6,
	TAKES_EXPLAIN = 1 << 7,
	TAKES_FORMAT = 1 << 8,
	TAKES_PAGE = 1 << 9,
	TAKES_ORDER = 1 << 10,
	TAKES_STEPS = 1 << 11,
	TAKES_FINDING = 1 << 12,
	TAKES_INPUT = TAKES_ROWS | TAKES_SPANS | TAKES_SKEW | TAKES_READING,
};

/* A place in a search's order: past `skip` of the rows whose key is at most `bound`. New rows do
 * not move it. A zeroed one is the beginning. */
struct page {
	int64_t bound;
	size_t skip;
};

typedef VEC(const char *) text_list;

/* Zero where nothing was said. */
struct parameters {
	struct request_filter rows;
	struct selector selector; /* without the times, which are in `rows` */
	bool no_skew_correction;
	size_t max_spans;
	struct time_range baseline;

	const char *by;
	int64_t at_ns;
	struct condition split;
	bool auto_split;
	text_list cluster_on;
	const char *min_change;

	text_list what_ifs;
	const char *trace;
	bool explain;
	const char *format;

	enum request_order order;
	size_t limit, steps;
	struct page page;

	uint32_t finding_id;
};

/* `taken` is of enum parameter_group. They must be freed either way. */
int parameters_parse(struct parameters *parameters, const struct http_fields *query, unsigned taken,
                     struct error *err);
void parameters_free(struct parameters *parameters);
/* An empty value is true, as in ?explain. */
int parameters_parse_bool(const char *value, bool *out, struct error *err);
