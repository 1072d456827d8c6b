#include "formats/ctf/library/causes.h"

#include <babeltrace2/babeltrace.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/slice.h"
#include "base/text.h"

/* The library leaks when it refuses metadata, and is unloaded before a suppression could match. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IGNORE_LEAKS(on) ((on) ? __lsan_disable() : __lsan_enable())
#else
#define IGNORE_LEAKS(on) ((void)0)
#endif

#define LOG_HEAD_BYTES 1024

static const int fatal_signals[] = { SIGABRT, SIGBUS, SIGSEGV, SIGFPE };

static struct {
	int log, standard_error;
	volatile sig_atomic_t is_listening;
	const char *trace_name;
	struct buffer last_words; /* made beforehand, as a crash may leave the heap locked */
	struct sigaction previous[ARRAY_LEN(fatal_signals)];
} state;

static void restore_signals(void)
{
	for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
		sigaction(fatal_signals[i], &state.previous[i], NULL);
}

static void report_crash(int signal)
{
	if (state.is_listening &&
	    write(state.standard_error, state.last_words.data, state.last_words.length))
		_exit(EXIT_FAILURE);
	restore_signals();
	raise(signal);
}

int causes_begin(struct error *err)
{
	state.log = memfd_create("log", MFD_CLOEXEC);
	if (state.log < 0)
		return error_from_errno(err, "cannot make a file for libbabeltrace2's log");
	state.standard_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	struct sigaction action = { .sa_handler = report_crash };
	for (size_t i = 0; i < ARRAY_LEN(fatal_signals); i++)
		sigaction(fatal_signals[i], &action, &state.previous[i]);
	return 0;
}

void causes_end(void)
{
	restore_signals();
	close(state.log);
	close(state.standard_error);
	buffer_free(&state.last_words);
	state.trace_name = NULL;
}

static void prepare_last_words(const char *trace_name)
{
	state.trace_name = trace_name;
	buffer_clear(&state.last_words);
	buffer_printf(&state.last_words, "pythia: ");
	text_escape(&state.last_words, slice_of(trace_name));
	buffer_printf(
		&state.last_words,
		": this CTF trace is damaged in a way that crashes libbabeltrace2; leave it out\n");
}

void causes_listen(const char *trace_name)
{
	if (trace_name != state.trace_name)
		prepare_last_words(trace_name);
	lseek(state.log, 0, SEEK_SET);
	dup2(state.log, STDERR_FILENO);
	state.is_listening = true;
	IGNORE_LEAKS(true);
}

void causes_stop_listening(void)
{
	IGNORE_LEAKS(false);
	state.is_listening = false;
	dup2(state.standard_error, STDERR_FILENO);
}

/* "DATE TIME PID TID E TAG PLACE [source] Cannot do this: addr=0x1, ..." gives "Cannot do this". */
static struct slice gist_of(struct slice line)
{
	const char *start = memmem(line.data, line.length, "] ", 2);
	if (start)
		line = slice_range(line, start + 2 - line.data, line.length);
	const char *detail = memchr(line.data, '=', line.length);
	const char *end = detail ? memrchr(line.data, ':', detail - line.data) : NULL;
	if (end)
		line.length = end - line.data;
	return slice_range(line, 0, line.length - slice_ends_with(line, "."));
}

void cause_take(struct error *why)
{
	char head[LOG_HEAD_BYTES];
	off_t written = lseek(state.log, 0, SEEK_CUR);
	ssize_t length = pread(state.log, head, MIN(written, LOG_HEAD_BYTES), 0);
	struct slice log = { head, MAX(length, 0) };
	const bt_error *error = bt_current_thread_take_error();
	if (!log.length && error && bt_error_get_cause_count(error))
		log = slice_of(
			bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)));

	struct slice gist = gist_of(slice_cut(&log, '\n'));
	error_set(why, 0, "libbabeltrace2 says: %.*s", SLICE_ARGS(gist));
	if (error)
		bt_error_release(error);
}
