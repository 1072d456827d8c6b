/* The few members of the kernel's types that the programs read. libbpf finds where they really are
 * when it loads. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct ns_common {
	unsigned inum;
};

struct pid_namespace {
	struct ns_common ns;
};

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned level;
	struct upid numbers[1];
};

struct cfs_rq {
	int throttle_count;
};

struct sched_entity {
	__u64 sum_exec_runtime;
	struct cfs_rq *cfs_rq;
};

struct task_struct {
	unsigned __state;
	int pid, tgid;
	unsigned in_iowait : 1;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct sched_entity se;
	char comm[16];
};

struct pt_regs {
	unsigned long orig_ax; /* x86-64 */
	int syscallno;         /* AArch64 */
};

struct block_device {
	__u32 bd_dev;
};

struct bvec_iter {
	__u64 bi_sector;
	unsigned bi_size;
};

struct bio {
	struct block_device *bi_bdev;
	unsigned bi_opf;
	struct bvec_iter bi_iter;
};

#pragma clang attribute pop

#define REQ_OP_MASK 0xff
#define REQ_OP_WRITE 1

enum softirq {
	TIMER_SOFTIRQ = 1,
	NET_TX_SOFTIRQ = 2,
	NET_RX_SOFTIRQ = 3,
	BLOCK_SOFTIRQ = 4,
	HRTIMER_SOFTIRQ = 8,
};
