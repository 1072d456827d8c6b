#include "audit/log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

#define SCHEMA 1

static struct {
	const char *path, *command;
	int fd;
	int failure; /* the errno of the first write that failed */
	pid_t pid;
	uid_t uid;
	const struct symbol *user;
} audit;

bool audit_is_on(void)
{
	return audit.path;
}

bool audit_has_failed(void)
{
	return __atomic_load_n(&audit.failure, __ATOMIC_ACQUIRE);
}

int audit_check(struct error *err)
{
	if (!audit_has_failed())
		return 0;
	return error_set(err, -EIO, "cannot write the audit log %s: %s", audit.path,
	                 strerror(audit.failure));
}

static void note_failure(int code)
{
	__sync_bool_compare_and_swap(&audit.failure, 0, code);
}

/* Returns 0 or an errno. */
static int write_all(int fd, struct slice bytes)
{
	while (bytes.length) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes.data, bytes.length));
		if (written <= 0)
			return written ? errno : EIO;
		bytes = slice_range(bytes, written, bytes.length);
	}
	return 0;
}

void audit_write_symbol(struct json_writer *json, const char *key, const struct symbol *symbol)
{
	json_write_string(json, key, symbol ? symbol->text : NULL);
}

void audit_write_address(struct json_writer *json, const char *key, uint64_t address)
{
	char text[24];
	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	json_write_string(json, key, text);
}

void audit_write_bytes(struct json_writer *json, const char *key, const void *bytes, size_t size)
{
	struct buffer text = { 0 };
	for (size_t i = 0; i < size; i++)
		buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
	json_write_slice(json, key, buffer_slice(&text));
	buffer_free(&text);
}

static void write_process(struct json_writer *json, const struct audit_process *process)
{
	json_write_int(json, "pid", process->pid);
	json_write_object(json, "process");
	audit_write_symbol(json, "name", process->name);
	if (process->start_ticks) {
		audit_write_symbol(json, "executable", process->executable);
		json_write_int(json, "uid", process->uid);
		json_write_int(json, "start_ticks", (int64_t)process->start_ticks);
	}
	json_write_object_end(json);
}

struct json_writer *audit_begin_at(struct audit_entry *entry, const char *event,
                                   const struct audit_process *process, int64_t time_ns)
{
	if (!audit_is_on())
		return NULL;
	*entry = (struct audit_entry){ 0 };
	struct json_writer *json = &entry->json;
	json->out = buffer_open(&entry->line);
	json_write_object(json, NULL);
	json_write_string(json, "time", timestamp_text(time_ns).text);
	json_write_string(json, "event", event);
	json_write_object(json, "by");
	json_write_int(json, "pid", audit.pid);
	json_write_int(json, "uid", audit.uid);
	audit_write_symbol(json, "user", audit.user);
	json_write_string(json, "command", audit.command);
	json_write_object_end(json);
	if (process)
		write_process(json, process);
	return json;
}

struct json_writer *audit_begin(struct audit_entry *entry, const char *event,
                                const struct audit_process *process)
{
	return audit_begin_at(entry, event, process, unix_ns());
}

void audit_end(struct audit_entry *entry)
{
	json_write_object_end(&entry->json);
	json_write_line_end(&entry->json);
	fclose(entry->json.out);
	if (!audit_has_failed())
		note_failure(write_all(audit.fd, buffer_slice(&entry->line)));
	if (audit_has_failed())
		write_all(STDERR_FILENO, buffer_slice(&entry->line));
	buffer_free(&entry->line);
}

/* The first line of a small file; empty if there is none. */
static struct short_text first_line_of(const char *path)
{
	struct short_text line = { "" };
	FILE *file = fopen(path, "re");
	if (file && fgets(line.text, sizeof(line.text), file))
		line.text[strcspn(line.text, "\n")] = '\0';
	if (file)
		fclose(file);
	return line;
}

static void write_start(const char *version)
{
	char host[HOST_NAME_MAX + 1] = "";
	gethostname(host, HOST_NAME_MAX);
	struct audit_entry entry;
	struct json_writer *json = audit_begin(&entry, "start", NULL);
	json_write_int(json, "schema", SCHEMA);
	json_write_string(json, "version", version);
	json_write_string(json, "host", host);
	json_write_string(json, "boot_id", first_line_of("/proc/sys/kernel/random/boot_id").text);
	int64_t login_uid = 0;
	if (slice_to_int(slice_of(first_line_of("/proc/self/loginuid").text), &login_uid) &&
	    login_uid != (uid_t)-1)
		json_write_int(json, "login_uid", login_uid);
	if (getenv("SUDO_USER"))
		json_write_string(json, "sudo_user", getenv("SUDO_USER"));
	audit_end(&entry);
}

/* A disk that filled up may have left half a line, which must not spoil the next. */
static void end_torn_line(const char *path, int fd, off_t size)
{
	int reader = size ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	if (reader < 0)
		return;
	char last = '\n';
	if (pread(reader, &last, 1, size - 1) == 1 && last != '\n')
		note_failure(write_all(fd, slice_of("\n")));
	close(reader);
}

/* Its addresses would undo the randomisation of a process's layout. */
static int make_private(const char *path, int fd, struct error *err)
{
	struct stat file;
	if (fstat(fd, &file))
		return error_from_errno(err, "cannot open the audit log %s", path);
	if (!S_ISREG(file.st_mode))
		return 0;
	if ((file.st_mode & (S_IRWXG | S_IRWXO)) && fchmod(fd, file.st_mode & S_IRWXU))
		return error_from_errno(err, "cannot make the audit log %s private", path);
	end_torn_line(path, fd, file.st_size);
	return 0;
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* A write that fails must not end Pythia before it has restored the code. Unlike an ignored signal,
 * a caught one is back to its default in a program that Pythia starts. */
static void survive(int signal)
{
	struct sigaction action;
	if (!sigaction(signal, NULL, &action) && action.sa_handler == SIG_DFL)
		sigaction(signal, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
}

int audit_open(const char *path, const char *command, const char *version, struct error *err)
{
	survive(SIGXFSZ);
	survive(SIGPIPE);
	/* Without waiting for a reader, if it is a FIFO. */
	int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
	              S_IRUSR | S_IWUSR);
	if (fd < 0)
		return error_from_errno(err, "cannot open the audit log %s", path);
	fcntl(fd, F_SETFL, O_APPEND);
	int rc = make_private(path, fd, err);
	if (rc) {
		close(fd);
		return rc;
	}

	const struct passwd *user = getpwuid(getuid());
	audit.path = path;
	audit.command = command;
	audit.fd = fd;
	audit.pid = getpid();
	audit.uid = getuid();
	audit.user = user ? symbol_of(user->pw_name) : NULL;
	write_start(version);
	return audit_check(err);
}

int audit_close(int exit_status, struct error *err)
{
	struct audit_entry entry;
	if (!audit_begin(&entry, "end", NULL))
		return 0;
	json_write_int(&entry.json, "exit_status", audit_has_failed() ? EXIT_FAILURE : exit_status);
	audit_end(&entry);
	if (fdatasync(audit.fd) && errno != EINVAL && errno != EROFS)
		note_failure(errno);
	close(audit.fd);
	int rc = audit_check(err);
	audit.path = NULL;
	return rc;
}
