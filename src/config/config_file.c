/* Reads the configuration from YAML. Every mistake is an error with its line, since a setting that
 * is silently ignored would be trusted. */
#include <math.h>
#include <yaml.h>

#include "base/buffer.h"
#include "base/units.h"
#include "config/config.h"

#define NESTING_MAX 16

struct reader {
	yaml_document_t document;
	struct config *config;
	struct error *err;
};

/* Reads one node into whatever the table or the caller chose as `target`. */
typedef int node_reader(struct reader *reader, yaml_node_t *node, void *target);

struct key {
	const char *name;
	node_reader *read;
	size_t offset; /* of its target, within the mapping's */
};

static int at_line(struct reader *reader, const yaml_node_t *node, int code)
{
	return code ? error_wrap(reader->err, code, "line %zu", node->start_mark.line + 1) : 0;
}

static int expected(struct reader *reader, const yaml_node_t *node, const char *what)
{
	return at_line(reader, node, error_set(reader->err, -EINVAL, "expected %s", what));
}

/* Empty for a list or a mapping. */
static struct slice text_of(const yaml_node_t *node)
{
	if (node->type != YAML_SCALAR_NODE)
		return slice_of("");
	return (struct slice){ (const char *)node->data.scalar.value, node->data.scalar.length };
}

/* Empty, or YAML's null, which is how programs write an empty setting. */
static bool is_blank(const yaml_node_t *node)
{
	if (node->type != YAML_SCALAR_NODE)
		return false;
	struct slice text = text_of(node);
	bool is_plain = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	return !text.length || (is_plain && (slice_is(text, "~") || slice_is_nocase(text, "null")));
}

static int unknown_key(struct reader *reader, const yaml_node_t *node, const struct key *keys)
{
	struct buffer known = { 0 };
	for (const struct key *key = keys; key->name; key++)
		buffer_printf(&known, "%s%s", known.length ? ", " : "", key->name);
	error_set(reader->err, -EINVAL, "unknown key '%.*s'; the keys here are %s",
	          SLICE_ARGS(text_of(node)), known.data);
	buffer_free(&known);
	return at_line(reader, node, -EINVAL);
}

static int read_mapping(struct reader *reader, yaml_node_t *node, const struct key *keys,
                        void *target)
{
	if (is_blank(node))
		return 0;
	if (node->type != YAML_MAPPING_NODE)
		return expected(reader, node, "lines of the form 'key: value'");

	unsigned seen = 0;
	for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
	     pair < node->data.mapping.pairs.top; pair++) {
		yaml_node_t *name = yaml_document_get_node(&reader->document, pair->key);
		const struct key *key = keys;
		while (key->name && !slice_is(text_of(name), key->name))
			key++;
		if (!key->name)
			return unknown_key(reader, name, keys);
		if (seen & 1U << (key - keys))
			return expected(reader, name, "each key only once");
		seen |= 1U << (key - keys);

		yaml_node_t *value = yaml_document_get_node(&reader->document, pair->value);
		int rc = key->read(reader, value, (char *)target + key->offset);
		if (rc)
			return rc;
	}
	return 0;
}

/* A single item may stand for a list of one. */
static int read_list(struct reader *reader, yaml_node_t *node, node_reader *read_item, void *target)
{
	if (node->type != YAML_SEQUENCE_NODE)
		return is_blank(node) ? 0 : read_item(reader, node, target);
	for (yaml_node_item_t *item = node->data.sequence.items.start;
	     item < node->data.sequence.items.top; item++) {
		int rc =
			read_item(reader, yaml_document_get_node(&reader->document, *item), target);
		if (rc)
			return rc;
	}
	return 0;
}

static int read_name(struct reader *reader, yaml_node_t *node, void *target)
{
	*(const struct symbol **)target = symbol_intern(text_of(node));
	return text_of(node).length ? 0
	                            : expected(reader, node, "a name; quote one that holds ': '");
}

static int read_pattern(struct reader *reader, yaml_node_t *node, void *target)
{
	if (!text_of(node).length)
		return expected(reader, node, "a regular expression; quote one that holds ': '");
	return at_line(reader, node, pattern_compile(text_of(node), target, reader->err));
}

static int add_pattern(struct reader *reader, yaml_node_t *node, void *target)
{
	pattern_list *patterns = target;
	vec_push(patterns, NULL);
	return read_pattern(reader, node, vec_last(patterns));
}

static int add_glob(struct reader *reader, yaml_node_t *node, void *target)
{
	glob_list *globs = target;
	vec_push(globs, NULL);
	return read_name(reader, node, vec_last(globs));
}

static int read_patterns(struct reader *reader, yaml_node_t *node, void *target)
{
	return read_list(reader, node, add_pattern, target);
}

static int read_globs(struct reader *reader, yaml_node_t *node, void *target)
{
	return read_list(reader, node, add_glob, target);
}

static int add_expectation(struct reader *reader, yaml_node_t *node, void *target)
{
	static const struct key keys[] = {
		{ "name", read_name, offsetof(struct expectation, name) },
		{ "requests", read_pattern, offsetof(struct expectation, requests) },
		{ "path", read_patterns, offsetof(struct expectation, path) },
		{ "by", read_name, offsetof(struct expectation, by) },
		{ 0 },
	};
	struct config *config = target;
	vec_push(&config->expectations, (struct expectation){ 0 });
	struct expectation *expectation = vec_last(&config->expectations);
	int rc = read_mapping(reader, node, keys, expectation);
	if (!rc && !expectation->by && !(expectation->name && expectation->path.count))
		return expected(reader, node,
		                "an expectation with 'by', or with 'name' and 'path'");
	return rc;
}

static int read_expectations(struct reader *reader, yaml_node_t *node, void *target)
{
	return read_list(reader, node, add_expectation, target);
}

static int read_queue_key(struct reader *reader, yaml_node_t *node, void *target)
{
	static const char *const names[] = {
		"arg0", "arg1", "arg2", "arg3", "arg4", "arg5", [QUEUE_KEY_RETURN] = "return"
	};
	for (size_t key = 0; key < ARRAY_LEN(names); key++) {
		*(uint8_t *)target = key;
		if (slice_is(text_of(node), names[key]))
			return 0;
	}
	return expected(reader, node, "arg0 to arg5, or return");
}

static int add_queue(struct reader *reader, yaml_node_t *node, void *target)
{
	static const struct key keys[] = {
		{ "enqueue", read_name, offsetof(struct queue, enqueue) },
		{ "enqueue_key", read_queue_key, offsetof(struct queue, enqueue_key) },
		{ "dequeue", read_name, offsetof(struct queue, dequeue) },
		{ "dequeue_key", read_queue_key, offsetof(struct queue, dequeue_key) },
		{ 0 },
	};
	struct queue queue = { .enqueue_key = 1, .dequeue_key = QUEUE_KEY_RETURN };
	int rc = read_mapping(reader, node, keys, &queue);
	if (!rc && (!queue.enqueue || !queue.dequeue))
		return expected(reader, node, "a queue with 'enqueue' and 'dequeue'");
	if (!rc && queue.enqueue_key == QUEUE_KEY_RETURN)
		return expected(
			reader, node,
			"an argument as 'enqueue_key': by its return, the item may be gone");
	vec_push(&((struct config *)target)->queues, queue);
	return rc;
}

static int read_queues(struct reader *reader, yaml_node_t *node, void *target)
{
	return read_list(reader, node, add_queue, target);
}

static int read_ratio(struct reader *reader, yaml_node_t *node, void *target)
{
	double *ratio = target;
	bool valid = slice_to_double(text_of(node), ratio) && isfinite(*ratio) && *ratio > 0;
	return valid ? 0 : expected(reader, node, "a number above 0, such as 0.3");
}

static int read_count(struct reader *reader, yaml_node_t *node, void *target)
{
	int64_t count = 0;
	if (!slice_to_int(text_of(node), &count) || count < 5 || count > 4000)
		return expected(reader, node, "a whole number from 5 to 4000");
	*(size_t *)target = count;
	return 0;
}

static int read_duration(struct reader *reader, yaml_node_t *node, void *target)
{
	int64_t ns = 0;
	if (!duration_parse(text_of(node), &ns))
		return expected(reader, node, "a duration with its unit, such as 5ms");
	*(double *)target = (double)ns;
	return 0;
}

static int read_thresholds(struct reader *reader, yaml_node_t *node, void *target)
{
	static const struct key keys[] = {
		{ "cov", read_ratio, offsetof(struct thresholds, cov) },
		{ "min_requests", read_count, offsetof(struct thresholds, min_requests) },
		{ "min_impact", read_duration, offsetof(struct thresholds, min_impact_ns) },
		{ 0 },
	};
	return read_mapping(reader, node, keys, target);
}

static int read_document(struct reader *reader)
{
	static const struct key keys[] = {
		{ "expectations", read_expectations, 0 },
		{ "ignore", read_patterns, offsetof(struct config, ignored) },
		{ "pin", read_globs, offsetof(struct config, pinned) },
		{ "ban", read_globs, offsetof(struct config, banned) },
		{ "queues", read_queues, 0 },
		{ "thresholds", read_thresholds, offsetof(struct config, thresholds) },
		{ 0 },
	};
	return read_mapping(reader, yaml_document_get_root_node(&reader->document), keys,
	                    reader->config);
}

static void start_parser(yaml_parser_t *parser, struct slice text)
{
	yaml_parser_initialize(parser);
	yaml_parser_set_input_string(parser, (const unsigned char *)text.data, text.length);
}

/* For a bad byte, libyaml gives only the offset. */
static size_t problem_line(const yaml_parser_t *parser, struct slice text)
{
	if (parser->error != YAML_READER_ERROR)
		return parser->problem_mark.line + 1;
	size_t line = 1;
	for (size_t i = 0; i < MIN(parser->problem_offset, text.length); i++)
		line += text.data[i] == '\n';
	return line;
}

/* Done first, as libyaml takes quadratic time to load deep nesting. */
static int check_syntax(struct slice text, struct error *err)
{
	yaml_parser_t parser;
	start_parser(&parser, text);
	int rc = 0;
	int depth = 0;
	for (yaml_event_type_t type = YAML_NO_EVENT; !rc && type != YAML_STREAM_END_EVENT;) {
		yaml_event_t event;
		if (!yaml_parser_parse(&parser, &event)) {
			rc = error_set(err, -EINVAL, "line %zu: not YAML: %s",
			               problem_line(&parser, text), parser.problem);
			break;
		}
		type = event.type;
		depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
		depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
		if (depth > NESTING_MAX)
			rc = error_set(err, -E2BIG, "line %zu: nested deeper than %d levels",
			               event.start_mark.line + 1, NESTING_MAX);
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return rc;
}

static int read_documents(struct config *config, struct slice text, struct error *err)
{
	struct reader reader = { .config = config, .err = err };
	yaml_parser_t parser;
	start_parser(&parser, text);
	int rc = 0;
	for (bool more = true; more && !rc;) {
		if (!yaml_parser_load(&parser, &reader.document)) {
			rc = error_set(err, -EINVAL, "line %zu: %s", parser.problem_mark.line + 1,
			               parser.problem);
			break;
		}
		more = yaml_document_get_root_node(&reader.document) != NULL;
		rc = more ? read_document(&reader) : 0;
		yaml_document_delete(&reader.document);
	}
	yaml_parser_delete(&parser);
	return rc;
}

int config_read_file(const char *path, struct buffer *text, struct error *err)
{
	FILE *file = fopen(path, "rbe");
	if (!file)
		return error_from_errno(err, "cannot open it");
	text->length =
		fread(buffer_reserve(text, CONFIG_BYTES_MAX + 1), 1, CONFIG_BYTES_MAX + 1, file);
	int rc = ferror(file) ? error_from_errno(err, "cannot read it") : 0;
	fclose(file);
	if (text->length > CONFIG_BYTES_MAX)
		return error_set(err, -EFBIG, "larger than %zu KiB", CONFIG_BYTES_MAX / 1024);
	return rc;
}

int config_parse(struct config *config, struct slice text, struct error *err)
{
	return check_syntax(text, err) ?: read_documents(config, text, err);
}

int config_load(struct config *config, const char *path, struct error *err)
{
	struct buffer text = { 0 };
	int rc = config_read_file(path, &text, err);
	if (!rc)
		rc = config_parse(config, buffer_slice(&text), err);
	buffer_free(&text);
	return rc ? error_wrap(err, rc, "%s", path) : 0;
}
