#include "inject/agent.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "inject/borrow.h"
#include "inject/handover.h"
#include "wire/agent.h"

#define LIBRARY_NAME "libpythia.so.1"
#define COPY_STEP_BYTES (1 << 20)
#ifndef MFD_EXEC
#define MFD_EXEC 0x10
#endif

enum descriptor {
	REGION,
	LIBRARY,
};

struct injection {
	struct target *target;
	int ours[HANDOVER_COUNT], theirs[HANDOVER_COUNT];
	uint64_t dlopen, dlerror;
};

static int create_executable_memfd(void)
{
	int fd = memfd_create(LIBRARY_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING | MFD_EXEC);
	if (fd < 0 && errno == EINVAL) /* before Linux 6.3, all are */
		fd = memfd_create(LIBRARY_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);
	return fd;
}

static bool copy_and_seal(int to, int from)
{
	ssize_t copied;
	do
		copied = sendfile(to, from, NULL, COPY_STEP_BYTES);
	while (copied > 0);
	int seals = F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;
	return copied == 0 && fcntl(to, F_ADD_SEALS, seals) == 0;
}

int agent_library_open(const char *path, int *out_fd, struct error *err)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return error_from_errno(err, "cannot open %s", path);
	int status = 0;
	int copy = create_executable_memfd();
	if (copy >= 0 && copy_and_seal(copy, file)) {
		*out_fd = copy;
	} else {
		status = error_from_errno(err, "cannot copy %s into memory", path);
		if (copy >= 0)
			close(copy);
	}
	close(file);
	return status;
}

static int call_dlopen(struct borrowed *thread, const struct injection *injection, const char *name,
                       int flags, borrowed_caller *call)
{
	int status = target_write(injection->target, thread->scratch, name, strlen(name) + 1);
	return status ?: call(thread, injection->dlopen, ARGUMENTS(thread->scratch, flags));
}

static int explain_dlopen(struct borrowed *thread, const struct injection *injection,
                          struct error *err)
{
	if (thread->failed_errno)
		error_set(err, 0, "its system call %ld failed: %s", thread->failed_system_call,
		          strerror(thread->failed_errno));
	else
		error_set(err, 0,
		          "its C library may be older than the one that Pythia was built for");
	/* The message is not for the program to find. */
	borrowed_call(thread, injection->dlerror, ARGUMENTS(0));
	return error_wrap(err, -ELIBACC, "process %d could not load libpythia",
	                  injection->target->pid);
}

static int load(struct borrowed *thread, const struct injection *injection, struct error *err)
{
	struct target *target = injection->target;
	int fd = injection->theirs[LIBRARY];
	/* Without privileges, this view is the only way to read the file once it is closed. */
	struct stat file = { 0 };
	fstat(injection->ours[LIBRARY], &file);
	long view = borrowed_system_call(thread, SYS_mmap,
	                                 ARGUMENTS(0, file.st_size, PROT_READ, MAP_PRIVATE, fd));
	/* The loader knows a library by its name, and the program may have used the plain one. */
	char path[48];
	snprintf(path, sizeof(path), "/proc/%s/./fd/%d",
	         target->living_tid == target->pid ? "self" : "thread-self", fd);
	call_dlopen(thread, injection, path, RTLD_NOW, borrowed_call);
	int status = target_read_maps(target, err);
	if (!status && !target->agent) { /* once more, to see why */
		call_dlopen(thread, injection, path, RTLD_NOW, borrowed_call_watched);
		status = target_read_maps(target, err);
	}
	if (status || target->agent)
		return status;
	status = explain_dlopen(thread, injection, err);
	if (view > 0)
		borrowed_system_call(thread, SYS_munmap, ARGUMENTS(view, file.st_size));
	return status;
}

static int read_word(const struct target *target, size_t offset)
{
	int32_t word = 0;
	target_read(target, target->agent + offset, &word, sizeof(word));
	return word;
}

static int check_version(const struct target *target, bool may_be_unset, struct error *err)
{
	int version = read_word(target, offsetof(struct wire_agent, version));
	if (version == WIRE_AGENT_VERSION || (may_be_unset && !version))
		return 0;
	return error_set(err, -EPROTO,
	                 "process %d holds version %d of Pythia's agent, not %d: restart it",
	                 target->pid, version, WIRE_AGENT_VERSION);
}

static int start(struct borrowed *thread, const struct injection *injection, struct error *err)
{
	const struct target *target = injection->target;
	const struct mapped_module *library = target_agent_library(target);
	uint64_t function = library ? mapped_export(library, WIRE_AGENT_START_SYMBOL) : 0;
	if (!function)
		return error_set(err, -EPROTO, "the agent in process %d cannot be started",
		                 target->pid);
	borrowed_call(thread, function, ARGUMENTS(injection->theirs[REGION]));
	int failure = read_word(target, offsetof(struct wire_agent, status));
	if (failure == EBUSY)
		return error_set(err, -EBUSY, "another Pythia is attached to process %d",
		                 target->pid);
	if (failure)
		return error_set(err, -EIO, "the agent in process %d did not start: %s",
		                 target->pid, strerror(failure));
	return check_version(target, false, err);
}

static int load_and_start(struct borrowed *thread, void *context, struct error *err)
{
	struct injection *injection = context;
	const struct target *target = injection->target;
	int status = handover(thread, injection->ours, injection->theirs, err);
	if (status)
		return status;
	if (!target->agent)
		status = load(thread, injection, err);
	else if (!read_word(target, offsetof(struct wire_agent, version)))
		/* Another thread may still be loading it. This waits for the loader's lock. */
		call_dlopen(thread, injection, LIBRARY_NAME, RTLD_NOW | RTLD_NOLOAD, borrowed_call);
	if (!status)
		status = start(thread, injection, err);
	for (size_t i = 0; i < HANDOVER_COUNT; i++)
		borrowed_system_call(thread, SYS_close, ARGUMENTS(injection->theirs[i]));
	return status;
}

static bool maps_libc(const struct target *target)
{
	vec_for_each(mapping, &target->maps.mappings) {
		if ((mapping->protection & PROT_EXEC) && strstr(mapping->name, "/libc.so"))
			return true;
	}
	return false;
}

static int find_dlopen(struct injection *injection, struct error *err)
{
	const struct target *target = injection->target;
	const struct mapped_module *libc = target_libc(target);
	if (!libc && !target_export(target, "_rtld_global"))
		return error_set(err, -ENOTSUP, "process %d is not dynamically linked with glibc",
		                 target->pid);
	if (!libc && maps_libc(target))
		return error_set(err, -ENOENT,
		                 "the C library of process %d was replaced: restart it, or be root",
		                 target->pid);
	if (!libc)
		return error_set(err, -EAGAIN, "process %d is still starting", target->pid);
	/* Before glibc 2.34 they are in libdl. */
	bool is_in_libc = mapped_export(libc, "dlopen");
	injection->dlopen =
		is_in_libc ? mapped_export(libc, "dlopen") : target_export(target, "dlopen");
	injection->dlerror =
		is_in_libc ? mapped_export(libc, "dlerror") : target_export(target, "dlerror");
	if (!injection->dlopen || !injection->dlerror)
		return error_set(err, -ENOTSUP, "process %d has no dlopen()", target->pid);
	return 0;
}

static int check_state(const struct target *target, struct error *err)
{
	struct proc_stat stat;
	if (proc_stat(target->pid, target->living_tid, &stat) == 0 && stat.state == 'T')
		return error_set(err, -EAGAIN, "process %d is stopped", target->pid);
	return target->agent ? check_version(target, true, err) : 0;
}

int agent_inject(struct target *target, int library_fd, int region_fd, struct error *err)
{
	struct injection injection = {
		.target = target,
		.ours = { [REGION] = region_fd, [LIBRARY] = library_fd },
	};
	int status = target_read_maps(target, err);
	if (!status)
		status = check_state(target, err);
	if (!status)
		status = find_dlopen(&injection, err);
	if (!status)
		status = borrow_thread(target, USE_FUNCTIONS, load_and_start, &injection, err);
	return status;
}
