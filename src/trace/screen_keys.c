#include "trace/screen_keys.h"

#include "trace/privacy.h"
#include "trace/wait.h"

/* By their text, as a server's stand-ins for keys are no symbols. */
static bool is_among(const char *key, const struct symbol *const *keys, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(key, keys[i]->text) == 0)
			return true;
	}
	return false;
}

static bool is_metric(const char *key)
{
	for (enum span_metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (strcmp(key, metric_key(metric)->text) == 0)
			return true;
	}
	return false;
}

static bool tells_of_wait(const char *key)
{
	const struct symbol *keys[] = {
		WAIT_KEY,
		SYSTEM_CALL_KEY,
		BLOCKER_NAME_KEY,
		BLOCKER_PID_KEY,
		BLOCKER_TID_KEY,
		BLOCKER_TRACE_KEY,
		BLOCKER_TRACED_KEY,
		BLOCKER_WAIT_KEY,
		DISK_READS_KEY,
		DISK_WRITES_KEY,
		DISK_BYTES_KEY,
		DISK_SEEKS_KEY,
		DISK_SEEK_BYTES_KEY,
		SYMBOL("thread.id"),
		SYMBOL("folded"),
	};
	return is_among(key, keys, ARRAY_LEN(keys));
}

/* What Pythia measures itself, and what traces are put together and weighed by. */
static bool is_structure(const char *key, enum key_owner owner)
{
	const struct symbol *of_span[] = { SYMBOL("pythia.exchange"), CUT_OFF_KEY,
		                           SYMBOL("sampler.type"), SYMBOL("sampler.param") };
	const struct symbol *of_resource[] = { SYMBOL("service.name"), SYMBOL("process.pid"),
		                               SYMBOL("process.executable.name"), TRACER_KEY };
	return ((owner & OF_SPAN) &&
	        (is_metric(key) || is_among(key, of_span, ARRAY_LEN(of_span)))) ||
	       ((owner & OF_KERNEL_SPAN) && tells_of_wait(key)) ||
	       ((owner & OF_RESOURCE) && is_among(key, of_resource, ARRAY_LEN(of_resource))) ||
	       (owner == OF_FORK && strcmp(key, BRANCH_KEY->text) == 0);
}

/* Where the code is, and on whose clock it ran. These go only if a glob names them. */
static bool is_place(const char *key, enum key_owner owner)
{
	const struct symbol *in_source[] = { SYMBOL("code.file.path"), SYMBOL("code.filepath"),
		                             SYMBOL("code.line.number"), SYMBOL("code.lineno") };
	return ((owner & OF_SPAN) && is_among(key, in_source, ARRAY_LEN(in_source))) ||
	       ((owner & OF_RESOURCE) && resource_key_names_host(key));
}

bool screen_drops(const char *key, enum key_owner owner)
{
	bool is_hidden = privacy_redacts(key) || (privacy_hides_all() && !is_place(key, owner));
	return is_hidden && !is_structure(key, owner);
}

bool screen_drops_key(const char *key)
{
	bool is_of_span_itself = strcmp(key, "error") == 0 || strcmp(key, "span.kind") == 0;
	return !is_of_span_itself && screen_drops(key, OF_ANY);
}

int screen_check_key(struct slice key, struct error *err)
{
	if (slice_is(key, "duration") || slice_is(key, "service") || slice_is(key, "operation"))
		return 0;
	struct buffer name = { 0 };
	buffer_printf(&name, "%.*s%s", SLICE_ARGS(key), slice_is(key, "host") ? ".name" : "");
	int rc = screen_drops_key(name.data) ? error_set(err, -EINVAL, "%s hides the values of %s",
	                                                 privacy_flag_for(name.data), name.data)
	                                     : 0;
	buffer_free(&name);
	return rc;
}
