/* The file commands, on a file in the request's body. Nothing of it is kept. */
#include "server/api/file.h"

#include <stdatomic.h>

#include "server/api/parameters.h"
#include "server/errand.h"
#include "trace/privacy.h"

#define FILE_MAX_BYTES ((size_t)32 << 20)
#define AT_ONCE_MAX 2
#define ERROR_PREFIX "pythia: "

typedef VEC(char *) word_list;

static const char *const commands[] = { "analyze", "anomalies", "compare", "model", "query" };

/* No other flag may be passed on, as some name files or hosts. */
static const struct passed {
	const char *parameter, *flag;
	bool is_switch;
} passed[] = {
	{ "group", .flag = "--group" },
	{ "service", .flag = "--service" },
	{ "operation", .flag = "--operation" },
	{ "where", .flag = "--where" },
	{ "since", .flag = "--since" },
	{ "until", .flag = "--until" },
	{ "by", .flag = "--by" },
	{ "at", .flag = "--at" },
	{ "split", .flag = "--split" },
	{ "auto_split", "--auto-split", .is_switch = true },
	{ "cluster_on", .flag = "--cluster-on" },
	{ "min_change", .flag = "--min-change" },
	{ "what_if", .flag = "--what-if" },
	{ "explain", "--explain", .is_switch = true },
	{ "html", "--html=-", .is_switch = true },
};

static atomic_uint running;

static int add_switch(word_list *words, const char *flag, const struct http_field *field,
                      struct error *err)
{
	bool is_on = false;
	if (parameters_parse_bool(field->value, &is_on, err))
		return error_wrap(err, -EINVAL, "%s=%.100s", field->name, field->value);
	if (is_on)
		vec_push(words, (char *)flag);
	return 0;
}

static int add_flag(word_list *words, const struct http_field *field, struct arena *arena,
                    struct error *err)
{
	for (const struct passed *each = passed; each < passed + ARRAY_LEN(passed); each++) {
		if (strcmp(field->name, each->parameter) != 0)
			continue;
		if (each->is_switch)
			return add_switch(words, each->flag, field, err);
		vec_push(words, arena_printf(arena, "%s=%s", each->flag, field->value));
		return 0;
	}
	return error_set(err, -EINVAL, "this route takes no parameter %.100s", field->name);
}

static void add_privacy_flags(word_list *words, struct arena *arena)
{
	struct buffer flags = { 0 };
	privacy_write_flags(&flags);
	for (struct slice rest = buffer_slice(&flags); rest.length;)
		vec_push(words, arena_string(arena, slice_cut(&rest, '\0')));
	buffer_free(&flags);
}

static bool wants_page(const struct http_request *request)
{
	const char *value = http_query(request, "html");
	bool is_on = false;
	return value && !parameters_parse_bool(value, &is_on, &(struct error){ 0 }) && is_on;
}

static int spell_command(word_list *words, struct http_request *request, struct error *err)
{
	const char *command = http_parameter(request, "command");
	bool is_known = false;
	for (size_t i = 0; i < ARRAY_LEN(commands); i++)
		is_known |= strcmp(command, commands[i]) == 0;
	if (!is_known)
		return error_set(err, -EINVAL, "%.100s is not among the commands for a file",
		                 command);

	vec_push(words, "pythia");
	vec_push(words, (char *)command);
	if (strcmp(command, "query") == 0) {
		const char *text = http_query(request, "text") ?: "";
		bool looks_like_more = *text == '@' || *text == '-'; /* a file's name, or a flag */
		vec_push(words,
		         arena_printf(&request->arena, "%s%s", looks_like_more ? " " : "", text));
	}
	vec_push(words, "-");
	add_privacy_flags(words, &request->arena);
	vec_push(words, wants_page(request) ? "--output=/dev/null" : "--json");

	vec_for_each(field, &request->query.list) {
		if (strcmp(field->name, "text") != 0 &&
		    add_flag(words, field, &request->arena, err))
			return -EINVAL;
	}
	vec_push(words, NULL);
	return 0;
}

/* Without the warnings before it, or the advice on --help after it. */
static struct slice reason_in(const struct buffer *messages)
{
	const char *text = buffer_slice(messages).data;
	const char *line = strstr(text, "\n" ERROR_PREFIX);
	text = line ? line + 1 : text;
	if (slice_starts_with(slice_of(text), ERROR_PREFIX))
		text += strlen(ERROR_PREFIX);
	return slice_trim(
		(struct slice){ text, (strstr(text, "\nSee pythia") ?: strchr(text, 0)) - text });
}

static void run(struct server *server, const word_list *words, struct http_request *request,
                struct http_response *response)
{
	struct error err;
	struct errand errand = { .arguments = words->items, .input = request->body };
	if (errand_run(&errand, server, &err)) {
		http_fail(response, HTTP_BAD_REQUEST, "%s; try `pythia %s` on the file",
		          err.message, words->items[1]);
	} else if (errand.status) {
		http_fail(response, HTTP_BAD_REQUEST, "%.*s",
		          SLICE_ARGS(reason_in(&errand.messages)));
	} else {
		response->content_type = wants_page(request) ? MEDIA_HTML : MEDIA_JSON;
		buffer_append(&response->body, buffer_slice(&errand.output));
	}
	buffer_free(&errand.output);
	buffer_free(&errand.messages);
}

static void answer(void *server, struct http_request *request, struct http_response *response)
{
	struct error err;
	word_list words = { 0 };
	if (atomic_fetch_add(&running, 1) >= AT_ONCE_MAX)
		http_fail(response, HTTP_UNAVAILABLE, "the server is busy with %d files; try again",
		          AT_ONCE_MAX);
	else if (spell_command(&words, request, &err))
		http_fail(response, HTTP_BAD_REQUEST, "%s", err.message);
	else
		run(server, &words, request, response);
	atomic_fetch_sub(&running, 1);
	vec_free(&words);
}

void api_add_file_route(struct server *server)
{
	static const struct route route = { "POST", "/api/v1/file/{command}", RIGHT_CONTROL, answer,
		                            FILE_MAX_BYTES };
	server_add_routes(server, &route, 1, server);
}
