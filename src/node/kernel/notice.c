#include "node/kernel/notice.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "node/region.h"

int notice_open(struct notice *notice, int followed_fd, struct error *err)
{
	/* The name must hold its own descriptor's number, so that is reserved first. */
	int fd = fcntl(followed_fd, F_DUPFD_CLOEXEC, 0);
	char prefix[48];
	snprintf(prefix, sizeof(prefix), NOTICE_NAME "%d:%d:", fd, followed_fd);
	int file = fd < 0 ? -1 : memfd_create(region_signed_name(prefix).text, MFD_CLOEXEC);
	void *mapping = MAP_FAILED;
	if (file >= 0 && dup3(file, fd, O_CLOEXEC) == fd && !fcntl(fd, F_SETFL, O_APPEND))
		mapping = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	int rc = mapping == MAP_FAILED ? error_from_errno(err, "cannot post a notice of eBPF") : 0;
	if (file >= 0)
		close(file);
	if (rc && fd >= 0)
		close(fd);
	*notice = (struct notice){ .mapping = rc ? NULL : mapping, .fd = fd };
	return rc;
}

void notice_close(struct notice *notice)
{
	if (!notice->mapping)
		return;
	munmap(notice->mapping, 1);
	close(notice->fd);
	notice->mapping = NULL;
}

bool notice_take_order(struct notice *notice, struct notice_order *out)
{
	if (pread(notice->fd, out, sizeof(*out), notice->read_bytes) != sizeof(*out))
		return false;
	notice->read_bytes += (off_t)sizeof(*out);
	return true;
}
