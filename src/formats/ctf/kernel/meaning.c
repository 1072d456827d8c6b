#include "formats/ctf/kernel/meaning.h"

#include "base/memory.h"

static const struct {
	const char *name;
	enum role role;
} names[] = {
	{ "sched_switch", ROLE_SWITCH },
	{ "sched_waking", ROLE_WAKING },
	{ "sched_wakeup", ROLE_WAKEUP },
	{ "sched_wakeup_new", ROLE_FIRST_WAKEUP },
	{ "sched_process_fork", ROLE_FORK },
	{ "sched_process_exec", ROLE_EXEC },
	{ "lttng_statedump_process_state", ROLE_DUMP },
	{ "lttng_statedump_process_pid_ns", ROLE_DUMP },
	{ "sys_enter", ROLE_CALL },
	{ "sys_exit", ROLE_RETURN },
	{ "exit_syscall", ROLE_RETURN },
	{ "page_fault_user", ROLE_FAULT },
	{ "x86_exceptions_page_fault_user", ROLE_FAULT },
	{ "block_rq_insert", ROLE_DISK_INSERT },
	{ "block_rq_issue", ROLE_DISK_ISSUE },
	{ "block_rq_complete", ROLE_DISK_COMPLETE },
	{ "netif_receive_skb", ROLE_PACKET },
	{ "net_if_receive_skb", ROLE_PACKET },
	{ "irq_handler_entry", ROLE_INTERRUPT },
	{ "irq_handler_exit", ROLE_INTERRUPT_END },
	{ "softirq_entry", ROLE_SOFT_INTERRUPT },
	{ "softirq_exit", ROLE_INTERRUPT_END },
	{ "irq_softirq_entry", ROLE_SOFT_INTERRUPT },
	{ "irq_softirq_exit", ROLE_INTERRUPT_END },
	{ "hrtimer_expire_entry", ROLE_TIMER },
	{ "hrtimer_expire_exit", ROLE_INTERRUPT_END },
	{ "timer_hrtimer_expire_entry", ROLE_TIMER },
	{ "timer_hrtimer_expire_exit", ROLE_INTERRUPT_END },
}, call_prefixes[] = {
	{ "syscall_entry_", ROLE_CALL },
	{ "syscall_exit_", ROLE_RETURN },
	{ "sys_enter_", ROLE_CALL },
	{ "sys_exit_", ROLE_RETURN },
	{ "sys_", ROLE_CALL }, /* before LTTng 2.6 */
};

struct meaning meaning_of(const char *name)
{
	const char *colon = strchr(name, ':');
	if (colon)
		name = colon + 1;
	if (slice_starts_with(slice_of(name), "compat_"))
		name += strlen("compat_");

	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		if (strcmp(name, names[i].name) == 0)
			return (struct meaning){ .role = names[i].role };
	}
	for (size_t i = 0; i < ARRAY_LEN(call_prefixes); i++) {
		const char *prefix = call_prefixes[i].name;
		if (slice_starts_with(slice_of(name), prefix))
			return (struct meaning){ call_prefixes[i].role,
				                 symbol_of(name + strlen(prefix)) };
	}
	return (struct meaning){ .role = ROLE_NONE };
}
