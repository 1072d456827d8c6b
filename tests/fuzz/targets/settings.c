/* What people type: the configuration, and the values of flags and of the API's parameters. */
#include "advice/numeral.h"
#include "analysis/compare/compare.h"
#include "analysis/model/change.h"
#include "base/text.h"
#include "base/units.h"
#include "client/url.h"
#include "config/config.h"
#include "formats/read.h"
#include "fuzz/target.h"
#include "trace/condition.h"
#include "trace/selector_values.h"

bool fuzz_config(struct slice input)
{
	struct config config = config_default();
	struct error err = { "" };
	int rc = config_parse(&config, input, &err);
	assert(!rc || err.message[0]);
	if (!rc) {
		assert(config.thresholds.cov >= 0 && config.thresholds.min_impact_ns >= 0);
		vec_for_each(expectation, &config.expectations)
			assert(expectation->name || expectation->by);
		vec_for_each(queue, &config.queues)
			assert(queue->enqueue && queue->enqueue_key <= QUEUE_KEY_RETURN &&
			       queue->dequeue && queue->dequeue_key <= QUEUE_KEY_RETURN);
		patterns_name_point(&config.ignored, SYMBOL("db"), SYMBOL("query"));
		globs_name_point(&config.pinned, SYMBOL("db"), SYMBOL("query"));
	}
	config_free(&config);
	return !rc;
}

static void check_escaping(struct slice input)
{
	struct buffer encoded = { 0 }, decoded = { 0 };
	url_encode(&encoded, input);
	url_decode(&decoded, buffer_slice(&encoded));
	assert(slice_equals(buffer_slice(&decoded), input));
	url_decode(&decoded, input);

	buffer_clear(&encoded);
	text_escape(&encoded, input);
	struct slice shown = buffer_slice(&encoded);
	assert(utf8_is_valid(shown) && strcspn(shown.data, "\033\r\n") == shown.length);
	buffer_free(&encoded);
	buffer_free(&decoded);
}

static bool check_timestamp(struct slice input)
{
	int64_t ns = 0, again_ns = 0;
	if (!timestamp_parse(input, &ns))
		return false;
	bool is_taken = timestamp_parse(slice_of(timestamp_text(ns).text), &again_ns);
	assert(ns < 0 || (is_taken && again_ns == ns - ns % NS_PER_MS));
	return true;
}

static bool parse_flag_values(const char *text)
{
	struct error err;
	int64_t ns = 0;
	double rate = 1;
	bool is_sound = !selector_parse_rate(text, &rate, &err);
	assert(!is_sound || (rate > 0 && rate <= 1));
	is_sound |= !selector_parse_time(text, &ns, &err);
	is_sound |= !change_parse(text, &(struct change){ 0 }, &err);
	is_sound |= !min_change_parse(text, &(struct min_change){ 0 }, &err);
	is_sound |= !formats_check_column(text, &err);
	return is_sound | (url_split(text).host.length > 0);
}

bool fuzz_values(struct slice input)
{
	check_escaping(input);
	trace_id_parse(input);
	span_id_parse(input);
	numeral_parse(input.data, input.length);

	char *text = fuzz_string(input);
	int64_t ns = 0;
	bool is_sound = parse_flag_values(text);
	is_sound |= check_timestamp(input);
	is_sound |= duration_parse(input, &ns);
	is_sound |= !condition_parse(input, &(struct condition){ 0 }, &(struct error){ 0 });
	free(text);
	return is_sound;
}
