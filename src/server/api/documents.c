/* The answers that are ready before anybody asks. */
#include "base/json_writer.h"
#include "server/api/call.h"

#define MEDIA_YAML "application/yaml"

extern const char openapi_text[]; /* made by the build, from docs/openapi.yaml */

static int answer_published(struct call *call, bool (*copy)(struct analyst *, struct buffer *))
{
	call->response->content_type = MEDIA_JSON;
	if (copy(call->analyst, &call->response->body))
		return 0;
	return error_set(&call->err, -EAGAIN, "the first report is not ready yet");
}

int answer_latest_report(struct call *call)
{
	return answer_published(call, analyst_copy_report);
}

int answer_findings(struct call *call)
{
	return answer_published(call, analyst_copy_findings);
}

int answer_expectations(struct call *call)
{
	const struct held_config *held = analyst_config_hold(call->analyst);
	call->response->content_type = MEDIA_YAML;
	buffer_append(&call->response->body, slice_of(held->text));
	analyst_config_release(held);
	return 0;
}

int replace_expectations(struct call *call)
{
	int rc = analyst_config_replace(call->analyst, call->request->body, &call->err);
	call->response->status = HTTP_NO_CONTENT;
	if (rc == -EINVAL)
		call->status = HTTP_BAD_REQUEST;
	return rc ? error_wrap(&call->err, rc, "the configuration") : 0;
}

int answer_routes(struct call *call)
{
	struct json_writer json = { .out = call_respond_json(call) };
	json_write_object(&json, NULL);
	json_write_array(&json, "routes");
	vec_for_each(bound, &server_routes(call->server)->list) {
		json_write_object(&json, NULL);
		json_write_string(&json, "method", bound->route->method);
		json_write_string(&json, "path", bound->route->pattern);
		json_write_object_end(&json);
	}
	json_write_array_end(&json);
	json_write_object_end(&json);
	json_write_line_end(&json);
	return fclose(json.out);
}

int answer_openapi(struct call *call)
{
	call->response->content_type = MEDIA_YAML;
	buffer_append(&call->response->body, slice_of(openapi_text));
	return 0;
}
