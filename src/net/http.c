#include "net/http.h"

#include "base/json_writer.h"

static const char *find_field(const struct http_fields *fields, const char *name)
{
	vec_for_each(field, &fields->list) {
		if (strcmp(field->name, name) == 0)
			return field->value;
	}
	return NULL;
}

const char *http_header(const struct http_request *request, const char *name)
{
	return find_field(&request->headers, name);
}

const char *http_query(const struct http_request *request, const char *name)
{
	return find_field(&request->query, name);
}

const char *http_parameter(const struct http_request *request, const char *name)
{
	return find_field(&request->parameters, name);
}

struct slice http_media_type(const struct http_request *request)
{
	const char *header = http_header(request, "content-type");
	struct slice rest = slice_of(header ? header : "");
	return slice_trim(slice_cut(&rest, ';'));
}

char *http_request_add(struct http_request *request, struct http_fields *fields, struct slice name,
                       struct slice value)
{
	char *copy = arena_string(&request->arena, name);
	vec_push(&fields->list, (struct http_field){ copy, arena_string(&request->arena, value) });
	return copy;
}

void http_request_free(struct http_request *request)
{
	vec_free(&request->headers.list);
	vec_free(&request->query.list);
	vec_free(&request->parameters.list);
	arena_free(&request->arena);
}

FILE *http_respond(struct http_response *response, enum http_status status,
                   const char *content_type)
{
	response->status = status;
	response->content_type = content_type;
	buffer_clear(&response->body);
	return buffer_open(&response->body);
}

void http_fail(struct http_response *response, enum http_status status, const char *format, ...)
{
	struct buffer message = { 0 };
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);

	struct json_writer json = { .out = http_respond(response, status, MEDIA_JSON) };
	json_write_object(&json, NULL);
	json_write_slice(&json, "error", buffer_slice(&message));
	json_write_object_end(&json);
	json_write_line_end(&json);
	fclose(json.out);
	buffer_free(&message);
}

void http_response_add_header(struct http_response *response, const char *name, const char *value)
{
	vec_push(&response->headers.list, (struct http_field){ name, value });
}

void http_response_free(struct http_response *response)
{
	vec_free(&response->headers.list);
	buffer_free(&response->body);
}
