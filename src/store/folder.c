#include "store/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/slice.h"

/* Takes over `parent_fd`. A new folder survives a power cut only once its parent is synced. */
static int enter(int parent_fd, const char *name)
{
	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT && (!mkdirat(parent_fd, name, 0700) || errno == EEXIST)) {
		fsync(parent_fd);
		fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	}
	int cause = errno;
	close(parent_fd);
	errno = cause;
	return fd;
}

/* Opens the deepest part of the path that exists, and makes the rest. */
static int open_or_make(char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 || errno != ENOENT || !*path)
		return fd;
	char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	if (slash && slash != path) {
		*slash = '\0';
		fd = open_or_make(path);
	} else {
		fd = open(slash ? "/" : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	}
	return fd < 0 || !*name ? fd : enter(fd, name);
}

static int claim(int folder_fd, const char *name, struct error *err)
{
	if (flock(folder_fd, LOCK_EX | LOCK_NB)) {
		if (errno != EWOULDBLOCK)
			return error_from_errno(err, "cannot lock the folder");
		return error_set(err, -EBUSY,
		                 "another server is using this folder; stop it, or choose another");
	}
	/* SQLite would let everyone read it, and gives its log the same mode. */
	int fd = openat(folder_fd, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", name);
	close(fd);
	fsync(folder_fd);
	return 0;
}

/* Returns its descriptor, or a negative errno. */
static int open_folder(const char *folder, struct error *err)
{
	char *path = memory_duplicate(folder, strlen(folder) + 1, 1);
	int fd = open_or_make(path);
	if (fd < 0)
		fd = error_from_errno(err, "%s: cannot use it as a folder", folder);
	free(path);
	return fd;
}

int folder_make(const char *folder, struct error *err)
{
	int fd = open_folder(folder, err);
	if (fd >= 0)
		close(fd);
	return MIN(fd, 0);
}

int folder_claim(const char *folder, const char *name, int *lock_fd, struct error *err)
{
	int fd = open_folder(folder, err);
	if (fd < 0)
		return fd;
	int rc = claim(fd, name, err);
	if (rc) {
		close(fd);
		return error_wrap(err, rc, "%s", folder);
	}
	*lock_fd = fd;
	return 0;
}
