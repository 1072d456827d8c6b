#include "runtime/process.h"

#include <errno.h>
#include <unistd.h>

#include "runtime/agent/agent.h"

struct process process;

static uint64_t identity_of(uint64_t slot, uint32_t serial)
{
	return (uint64_t)wire_load(&process.service) << 48 | slot << 32 | serial;
}

static uint64_t take_slot(struct wire_region *region)
{
	/* A child that cannot see /proc, as after chroot(), is most likely where its parent was. */
	static uint64_t pid_namespace;
	int saved_errno = errno;
	pid_namespace = wire_pid_namespace() ?: pid_namespace;
	errno = saved_errno;

	static pid_t last_pid;
	pid_t pid = getpid();
	pid_t forked_from = last_pid == pid ? 0 : last_pid;
	last_pid = pid;
	for (uint32_t slot = 0; slot < WIRE_PROCESSES; slot++) {
		struct wire_process *entry = &region->processes[slot];
		if (!wire_claim(&entry->pid, pid))
			continue;
		uint32_t serial = wire_add(&region->serials_used, 1) + 1;
		entry->service = wire_load(&process.service);
		entry->executable = process.executable;
		entry->pid_namespace = pid_namespace;
		entry->forked_from = forked_from;
		agent.serial = serial;
		wire_store(&entry->serial, serial);
		return identity_of(slot, serial);
	}
	return 0;
}

static uint64_t identity_if_any(uint64_t word)
{
	return word == PROCESS_JOINING ? 0 : word;
}

uint64_t process_join(void)
{
	if (!agent_may_call_system() || wire_load(&agent.dismissal.is_done))
		return identity_if_any(wire_load(process.identity));
	uint64_t identity = __sync_val_compare_and_swap(process.identity, 0, PROCESS_JOINING);
	if (identity)
		return identity_if_any(identity);

	identity = take_slot(process.region);
	wire_store(process.identity, identity);
	return identity;
}

void process_announce_service(void)
{
	uint64_t identity = process_join();
	if (!identity)
		return;
	uint16_t slot = identity_slot(identity);
	wire_store(&process.region->processes[slot].service, wire_load(&process.service));
	wire_store(process.identity, identity_of(slot, identity_serial(identity)));
}
