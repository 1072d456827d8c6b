/* A target's memory. The descriptor is bound to one address space: once that is gone it transfers
 * nothing, whatever runs under the same pid. */
#include <unistd.h>

#include "inject/target.h"
#include "wire/agent.h"

static int outcome(ssize_t transferred, size_t size)
{
	if (transferred == (ssize_t)size)
		return 0;
	return transferred == 0 ? -ESRCH : -EFAULT;
}

int target_read(const struct target *target, uint64_t address, void *out, size_t size)
{
	return outcome(pread(target->memory_fd, out, size, (off_t)address), size);
}

bool target_is_taken_over(const struct target *target)
{
	uint32_t serial;
	return target->serial && target->agent &&
	       !target_read(target, target->agent + offsetof(struct wire_agent, serial), &serial,
	                    sizeof(serial)) &&
	       serial != target->serial;
}

int target_write(const struct target *target, uint64_t address, const void *bytes, size_t size)
{
	if (target_is_taken_over(target))
		return -ESTALE;
	return outcome(pwrite(target->memory_fd, bytes, size, (off_t)address), size);
}

bool target_has_ended(const struct target *target)
{
	char byte;
	return target_read(target, 0, &byte, 1) == -ESRCH;
}
