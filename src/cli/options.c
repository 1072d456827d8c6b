#include "cli/options.h"

#include "base/suggestion.h"
#include "cli/flag_values.h"
#include "cli/flags.h"
#include "cli/input.h"
#include "cli/no_inject.h"
#include "cli/output.h"
#include "page/page.h"
#include "trace/privacy.h"
#include "trace/screen_keys.h"

struct parser {
	struct options *options;
	const struct command *command;
	char *const *next;
	VEC(const struct flag *) seen;
};

static int find_flag(const struct command *command, struct slice name, const struct flag **out,
                     struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	for (size_t i = 0; flag_at(i); i++) {
		const struct flag *flag = flag_at(i);
		bool is_taken = flag_applies_to(flag, command);
		if (slice_is(name, flag->name) ||
		    (flag->short_name && slice_is(name, flag->short_name))) {
			*out = flag;
			return is_taken ? 0
			                : error_set(err, -EINVAL, "%s does not take %s",
			                            command->name, flag->name);
		}
		if (is_taken)
			suggestion_offer(&suggestion, flag->name);
	}
	if (suggestion.best)
		return error_set(err, -EINVAL, "unknown flag %.*s; did you mean %s?",
		                 SLICE_ARGS(name), suggestion.best);
	return error_set(err, -EINVAL, "unknown flag %.*s", SLICE_ARGS(name));
}

static void store(struct options *options, const struct flag *flag, const char *value)
{
	void *member = (char *)options + flag->offset;
	if (flag->store == STORE_GLOBS)
		vec_push((glob_list *)member, symbol_of(value));
	else if (flag->store == STORE_TEXTS)
		vec_push((string_list *)member, value);
	else if (value)
		*(const char **)member = value;
	else
		*(bool *)member = true;
}

static int set_value(struct parser *parser, const struct flag *flag, const char *value,
                     struct error *err)
{
	if (!value || !*value)
		return error_set(err, -EINVAL, "%s needs a value: %s", flag->name, flag->value);
	vec_for_each(earlier, &parser->seen) {
		if (*earlier == flag && !flag->repeats)
			return error_set(err, -EINVAL, "%s is given twice", flag->name);
	}
	vec_push(&parser->seen, flag);

	if (!flag->parse) {
		store(parser->options, flag, value);
		return 0;
	}
	int rc = flag->parse(parser->options, value, err);
	if (rc && flag->is_secret)
		return error_wrap(err, rc, "%s", flag->name);
	return rc ? error_wrap(err, rc, "%s '%s'", flag->name, value) : 0;
}

static int parse_flag(struct parser *parser, const char *argument, struct error *err)
{
	const char *equals = strchr(argument, '=');
	struct slice name = { argument, strcspn(argument, "=") };
	const struct flag *flag = NULL;
	int rc = find_flag(parser->command, name, &flag, err);
	if (rc || !flag)
		return rc;

	if (flag->value) {
		const char *value = equals ? equals + 1 : *parser->next;
		parser->next += !equals && value;
		return set_value(parser, flag, value, err);
	}
	if (equals)
		return error_set(err, -EINVAL, "%s takes no value", flag->name);
	vec_push(&parser->seen, flag);
	store(parser->options, flag, NULL);
	return 0;
}

static int parse_arguments(struct parser *parser, struct error *err)
{
	bool flags_ended = false;
	while (*parser->next) {
		const char *argument = *parser->next++;
		int rc = 0;
		if (!flags_ended && strcmp(argument, "--") == 0) {
			flags_ended = true;
		} else if (!flags_ended && argument[0] == '-' && argument[1]) {
			rc = parse_flag(parser, argument, err);
		} else if (parser->command->operands_end_flags ||
		           (flags_ended && (parser->command->flag_groups & FLAGS_LIVE_INPUT))) {
			parser->options->program = parser->next - 1;
			break;
		} else if (parser->command->operands_are_pids) {
			rc = parse_pids(parser->options, argument, err);
		} else {
			vec_push(&parser->options->inputs, argument);
		}
		if (rc)
			return rc;
	}
	return 0;
}

/* A flag for the other kind of input would be silently without effect. */
static int check_kind_of_input(const struct parser *parser, struct error *err)
{
	const struct options *options = parser->options;
	size_t texts = parser->command->flag_groups & FLAGS_QUERY ? 1 : 0;
	int kinds = (options->inputs.count > texts) + (options->pids.count > 0) +
	            (options->program != NULL);
	if (kinds > 1)
		return error_set(err, -EINVAL, "choose one of an input, --pid and -- COMMAND");
	bool is_live = options_are_live(options);
	vec_for_each(flag, &parser->seen) {
		if ((*flag)->group & (is_live ? FLAGS_INPUT | FLAGS_TRACE : FLAGS_PROCESSES))
			return error_set(err, -EINVAL, "%s is for %s", (*flag)->name,
			                 is_live ? "recorded traces" : "--pid and -- COMMAND");
	}
	return 0;
}

/* For a command that does not check its operands by itself. */
static int check_input(const struct options *options, const struct command *command,
                       struct error *err)
{
	const struct selector *selector = &options->selector;
	if (command->operands_end_flags && !options->program)
		return error_set(err, -EINVAL, "%s needs a command to start", command->name);
	if ((command->flag_groups & FLAGS_QUERY) && !options->inputs.count)
		return error_set(err, -EINVAL, "%s needs the text of a query, or @FILE",
		                 command->name);
	if (!options_are_live(options) && !options->inputs.count)
		return error_set(err, -EINVAL, "%s needs an input: a file, a folder or -",
		                 command->name);
	if ((command->flag_groups & FLAGS_CONVERT) && !options->writer)
		return error_set(err, -EINVAL, "%s needs --to FORMAT", command->name);
	if (!options->start_event != !options->end_event)
		return error_set(err, -EINVAL, "--start-event and --end-event go together");
	if (selector->until_ns && selector->since_ns >= selector->until_ns)
		return error_set(err, -EINVAL, "--since must be before --until");
	struct read_options reading = input_read_options(options, NULL, NULL);
	if (options->log_pattern && formats_check_log_pattern(&reading, err))
		return -EINVAL;
	return 0;
}

static int check_whole(const struct options *options, const struct command *command,
                       struct error *err)
{
	int rc = output_check_flags(options, err) ?: no_inject_check_flags(options, err);
	if (!rc && options->html)
		rc = page_check(err);
	if (!rc && command->check_operands)
		rc = command->check_operands(options, err);
	else if (!rc)
		rc = check_input(options, command, err);
	return rc || !command->check_flags ? rc : command->check_flags(options, err);
}

/* Before the other checks, some of which refuse what would read a hidden value. */
static int set_privacy(const struct options *options, struct error *err)
{
	if (options->no_values)
		privacy_hide_all();
	vec_for_each(glob, &options->redacted)
		privacy_hide_named(*glob);
	vec_for_each(condition, &options->selector.conditions) {
		if (screen_check_key(symbol_slice(condition->key), err))
			return error_wrap(err, -EINVAL, "--where");
	}
	if (options->split.key && screen_check_key(symbol_slice(options->split.key), err))
		return error_wrap(err, -EINVAL, "--split");
	return 0;
}

int options_parse(struct options *options, const struct command *command, char *const *arguments,
                  struct error *err)
{
	*options = (struct options){ .command = command->name,
		                     .strategy = strategy_at(0),
		                     .budget = BUDGET_DEFAULT };
	struct parser parser = { .options = options, .command = command, .next = arguments };
	int rc = parse_arguments(&parser, err);
	if (!rc && (command->flag_groups & FLAGS_LIVE_INPUT))
		rc = check_kind_of_input(&parser, err);
	vec_free(&parser.seen);
	if (rc || options->help || options->version)
		return rc;
	return set_privacy(options, err) ?: check_whole(options, command, err);
}

void options_free(struct options *options)
{
	vec_free(&options->inputs);
	vec_free(&options->pids);
	vec_free(&options->queries);
	vec_free(&options->node.allowed);
	vec_free(&options->node.attached);
	vec_free(&options->good);
	vec_free(&options->redacted);
	vec_free(&options->headers);
	vec_free(&options->host_names);
	vec_free(&options->cluster_on);
	vec_free(&options->what_ifs);
	vec_free(&options->columns);
	vec_free(&options->probes);
	vec_free(&options->probed_bodies);
	vec_free(&options->requests);
	vec_free(&options->spread_to);
	vec_free(&options->selector.conditions);
}
