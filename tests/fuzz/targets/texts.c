/* Small parsers of text: a server's parameters, addresses and documents, the files of /proc, and
 * the signature in a region's name. The first byte, a digit, chooses one. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "checkup/procfs.h"
#include "fuzz/checks.h"
#include "fuzz/stand_in_store.h"
#include "inject/maps.h"
#include "inject/parents.h"
#include "net/endpoint.h"
#include "node/kernel/listener.h"
#include "node/native/addresses.h"
#include "node/native/stalls/glance.h"
#include "node/procfs.h"
#include "oversight/controller.h"
#include "server/access.h"
#include "server/analyst/bookmark.h"
#include "server/analyst/reporter/history.h"
#include "server/api/parameters.h"

/* The listener splits and decodes a query. Here each line is "name=value". */
static void add_fields(struct http_request *request, struct http_fields *fields, struct slice text)
{
	while (text.length) {
		struct slice value = slice_cut(&text, '\n');
		struct slice name = slice_cut(&value, '=');
		http_request_add(request, fields, name, value);
	}
}

static bool read_parameters(struct slice text)
{
	struct http_request request = { 0 };
	add_fields(&request, &request.query, text);
	struct parameters given = { 0 };
	struct error err = { "" };
	int rc = parameters_parse(&given, &request.query, ~0U, &err);
	assert(!rc || err.message[0]);
	assert(given.max_spans <= ANALYSIS_MAX_SPANS && given.limit <= PAGE_MAX_TRACES);
	assert(rc || !given.rows.range.until_ns ||
	       given.rows.range.since_ns < given.rows.range.until_ns);
	parameters_free(&given);
	http_request_free(&request);
	return !rc;
}

static bool read_credentials(struct slice text)
{
	static const struct tokens tokens = { { "all", "control", "read", "node", "send" } };
	static const char *const name = "pythia.example";
	struct access_policy policy = { &tokens, .host_names = &name, .host_name_count = 1 };
	struct http_request request = { 0 };
	add_fields(&request, &request.headers, text);
	struct error why;
	bool is_own = access_check_site(&policy, &request, &why) == HTTP_OK;
	bool may_read = access_check_right(&policy, &request, RIGHT_READ, &why) == HTTP_OK;
	assert(may_read == !!(access_rights_of(&tokens, &request) & RIGHT_READ));
	http_request_free(&request);
	return is_own && may_read;
}

static bool read_address(struct slice text)
{
	char *address = fuzz_string(text);
	bool is_sound = !endpoint_check_address(address, &(struct error){ 0 });
	free(address);
	return is_sound;
}

static bool read_history(struct slice text)
{
	struct stand_in_store store = stand_in_store_with(&text);
	struct history history = { 0 };
	size_t unreadable = 0;
	int rc = history_load(&history, &store.store, &unreadable, &(struct error){ 0 });
	assert(!rc);
	history_update(&history, &(finding_list){ 0 }, NS_PER_S);

	struct buffer json = { 0 };
	FILE *out = buffer_open(&json);
	history_write_json(out, &history);
	fclose(out);
	check_json(&json);
	bool is_sound = history.episodes.count && !unreadable;
	buffer_free(&json);
	history_free(&history);
	return is_sound;
}

static bool read_bookmark(struct slice text)
{
	struct stand_in_store store = stand_in_store_with(&text);
	struct bookmark bookmark;
	int rc = bookmark_load(&store.store, (struct store_share){ 0 }, &bookmark,
	                       &(struct error){ 0 });
	assert(!rc && bookmark.saved_ns >= 0 && bookmark.newest_start_ns >= 0);
	assert(memchr(bookmark.cursor.text, 0, sizeof(bookmark.cursor.text)));
	return bookmark.saved_ns;
}

/* While it is set, it is the content of every file in /proc. */
static const struct slice *proc_text;

static bool is_stood_in_for(const char *path)
{
	return proc_text && slice_starts_with(slice_of(path), "/proc/");
}

static int open_proc_text(void)
{
	int fd = memfd_create("proc", MFD_CLOEXEC);
	ssize_t written = pwrite(fd, proc_text->data, proc_text->length, 0);
	assert(written == (ssize_t)proc_text->length);
	return fd;
}

STAND_IN(int, open, const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return is_stood_in_for(path) ? open_proc_text() : REAL(open)(path, flags, mode);
}

STAND_IN(FILE *, fopen, const char *path, const char *mode)
{
	return is_stood_in_for(path) ? fdopen(open_proc_text(), mode) : REAL(fopen)(path, mode);
}

static bool read_as_maps(pid_t pid)
{
	struct maps maps = { 0 };
	int rc = maps_read(&maps, pid, pid);
	assert(!rc);
	vec_for_each(mapping, &maps.mappings) {
		const struct mapping *found = maps_at(&maps, mapping->start);
		assert(!found || (found->start <= mapping->start && mapping->start < found->end));
	}
	bool has_region = maps_region(&maps);
	maps_free(&maps);
	procfs_maps_file(pid, STDOUT_FILENO);
	return has_region;
}

static bool read_as_sockets(pid_t pid)
{
	static struct wire_flows flows;
	memset(flows.listening, 0, sizeof(flows.listening));
	addresses_note_listeners(pid, &flows);
	addresses_has_listener(pid);
	return flows.listening[1]; /* ports 64 to 127 */
}

/* Each file's parser gets the text. It is sound if one of them finds what it looks for. */
static bool read_proc_files(struct slice text)
{
	pid_t pid = getpid();
	struct proc_stat stat = { 0 };
	struct system_call call = { 0 };
	struct task_status status;
	proc_text = &text;
	bool is_sound = read_as_maps(pid);
	is_sound |= read_as_sockets(pid);
	is_sound |= !proc_stat(pid, pid, &stat) && stat.heap_start;
	is_sound |= proc_system_call(pid, pid, &call) && call.pc;
	is_sound |= !task_status_read(pid, &status) && procfs_own_id(pid);
	is_sound |= proc_limit(pid, "Max stack size") != LIMIT_NONE;
	procfs_name(pid);
	thread_name(pid, pid);
	thread_usage_of(pid, pid);
	thread_is_parent(pid, pid);
	yama_ptrace_scope();
	timelines_free(listener_new(0).timelines);
	proc_text = NULL;
	return is_sound;
}

/* It names a process, which is not looked at: its files are stood in for, and an expired lease
 * sends no signal. */
static bool read_signature(struct slice text)
{
	char *signature = fuzz_string(text);
	proc_text = &text;
	struct controller controller = controller_find(signature, LEASE_EXPIRED);
	proc_text = NULL;
	free(signature);
	assert((controller.pid > 0) == (controller.state != CONTROLLER_NONE));
	return controller.pid;
}

bool fuzz_texts(struct slice input)
{
	static fuzz_function *const parsers[] = {
		read_parameters, read_credentials, read_address,   read_history,
		read_bookmark,   read_proc_files,  read_signature,
	};
	size_t chosen = (fuzz_take(&input, 1) - '0') % ARRAY_LEN(parsers);
	return parsers[chosen](input);
}
