#include "analysis/variables/bins.h"

#include <math.h>

#include "base/text.h"
#include "stats/split.h"

#define SLOW_OVER_FASTEST 3
#define CONSISTENT_COV_MAX 0.5
#define BIN_COUNT_MIN 3
#define VALUES_NAMED_MAX 3
#define VALUE_BYTES_MAX 40

/* The coding's rows, put in order by `keys` and cut by `split`. */
struct binning {
	const struct coding *coding;
	double *keys;
	double *category_keys; /* NULL for a quantity */
	struct split split;
};

/* Four digits, or all of the whole part. */
static void label_number(struct buffer *label, double number)
{
	if (fabs(number) < 1000)
		buffer_printf(label, "%.4g", number);
	else
		buffer_printf(label, "%.15g", round(number));
}

static void label_range(struct buffer *label, const struct binning *binning, size_t bin)
{
	double lowest = binning->split.lowest_keys[bin];
	double highest = lowest;
	for (size_t i = 0; i < binning->coding->count; i++) {
		if (split_bin_of(&binning->split, binning->keys[i]) == bin)
			highest = fmax(highest, binning->keys[i]);
	}
	label_number(label, lowest);
	if (highest > lowest) {
		buffer_printf(label, " to ");
		label_number(label, highest);
	}
}

void category_label(struct buffer *label, const struct category *category)
{
	struct buffer text = { 0 };
	if (category->value)
		attribute_format(category->value, &text);
	else
		buffer_append(&text, slice_of(category->is_pool ? "(rare values)" : "(absent)"));
	buffer_append(label, text.length ? utf8_truncate(buffer_slice(&text), VALUE_BYTES_MAX)
	                                 : slice_of("\"\""));
	if (text.length > VALUE_BYTES_MAX)
		buffer_append(label, slice_of("..."));
	buffer_free(&text);
}

static void label_categories(struct buffer *label, const struct binning *binning, size_t bin)
{
	size_t named = 0;
	size_t unnamed = 0;
	for (size_t i = 0; i < binning->coding->levels.count; i++) {
		if (split_bin_of(&binning->split, binning->category_keys[i]) != bin)
			continue;
		if (named == VALUES_NAMED_MAX || label->length > VALUE_BYTES_MAX / 2) {
			unnamed++;
			continue;
		}
		buffer_append(label, slice_of(named++ ? ", " : ""));
		category_label(label, &binning->coding->levels.items[i]);
	}
	if (unnamed)
		buffer_printf(label, " and %zu more", unnamed);
}

static void label_bin(struct bin *out, const struct binning *binning, size_t bin)
{
	struct buffer label = { 0 };
	out->is_unrecorded = bin == binning->split.bin_count;
	if (out->is_unrecorded)
		buffer_append(&label, slice_of("(not recorded)"));
	else if (binning->category_keys)
		label_categories(&label, binning, bin);
	else
		label_range(&label, binning, bin);
	struct slice text = utf8_truncate(buffer_slice(&label), sizeof(out->label) - 1);
	snprintf(out->label, sizeof(out->label), "%.*s", SLICE_ARGS(text));
	buffer_free(&label);
}

static void measure_bin(struct bin *out, const struct cohort *cohort, const uint8_t *bins,
                        size_t bin)
{
	double *weights = NEW(double, cohort->count);
	for (size_t i = 0; i < cohort->count; i++) {
		weights[i] = bins[i] == bin ? cohort->latency.weights[i] : 0;
		out->count += bins[i] == bin;
	}
	struct moments moments =
		sample_moments((struct sample){ cohort->latency.values, weights, cohort->count });
	out->mean_ns = moments.mean;
	out->cov = moments_cov(moments);
	free(weights);
}

static void mark_consistently_slow(struct finding *finding)
{
	double fastest_ns = INFINITY;
	for (size_t i = 0; i < finding->bin_count; i++)
		fastest_ns = fmin(fastest_ns, finding->bins[i].mean_ns);
	for (struct bin *bin = finding->bins; bin < finding->bins + finding->bin_count; bin++)
		bin->is_consistently_slow = bin->mean_ns >= SLOW_OVER_FASTEST * fastest_ns &&
		                            bin->cov <= CONSISTENT_COV_MAX;
}

/* Categories have no order of their own, and take that of their mean latencies. */
static struct binning choose_bins(const struct cohort *cohort, const struct coding *coding)
{
	struct sample_list rows = coding_pick(coding, cohort->latency);
	struct sample latency = sample_list_view(&rows);
	struct binning binning = { .coding = coding, .keys = NEW(double, coding->count) };
	if (!coding->numbers)
		binning.category_keys = category_means(coding_predictor(coding), latency);
	for (size_t i = 0; i < coding->count; i++)
		binning.keys[i] = coding->numbers ? coding->numbers[i]
		                                  : binning.category_keys[coding->categories[i]];

	size_t max_bins = FINDING_BINS_MAX - (coding->count < cohort->count);
	binning.split = split_by_key(binning.keys, latency, max_bins, BIN_COUNT_MIN);
	sample_list_free(&rows);
	return binning;
}

uint8_t *bins_make(const struct cohort *cohort, const struct coding *coding,
                   struct finding *finding)
{
	struct binning binning = choose_bins(cohort, coding);
	uint8_t *bins = NEW(uint8_t, cohort->count);
	memset(bins, (int)binning.split.bin_count, cohort->count);
	for (size_t i = 0; i < coding->count; i++)
		bins[coding->members[i]] = split_bin_of(&binning.split, binning.keys[i]);

	if (binning.split.bin_count > 1)
		finding->bin_count = binning.split.bin_count + (coding->count < cohort->count);
	for (size_t bin = 0; bin < finding->bin_count; bin++) {
		label_bin(&finding->bins[bin], &binning, bin);
		measure_bin(&finding->bins[bin], cohort, bins, bin);
	}
	mark_consistently_slow(finding);
	free(binning.keys);
	free(binning.category_keys);
	return bins;
}
