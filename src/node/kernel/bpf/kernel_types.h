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

struct inode {
	unsigned short i_mode;
	unsigned long i_ino;
};

struct file {
	struct inode *f_inode;
	void *private_data;
};

struct fdtable {
	unsigned max_fds;
	struct file **fd;
};

struct files_struct {
	struct fdtable *fdt;
};

struct in6_addr {
	union {
		__u8 u6_addr8[16];
	} in6_u;
};

struct sock_common {
	__u32 skc_daddr, skc_rcv_saddr;
	__u16 skc_dport, skc_num;
	unsigned short skc_family;
	struct in6_addr skc_v6_daddr;
};

struct sock {
	struct sock_common __sk_common;
	__u32 sk_max_ack_backlog;
};

struct inet_connection_sock {
	struct {
		__u32 lrcvtime;
	} icsk_ack;
};

struct unix_address {
	int len;
	struct sockaddr_un {
		char sun_path[108];
	} name[0];
};

struct unix_sock {
	struct unix_address *addr;
	struct sock *peer;
};

struct socket {
	short type;
	struct sock *sk;
};

struct task_struct {
	unsigned __state;
	int pid, tgid;
	unsigned in_iowait : 1;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct sched_entity se;
	char comm[16];
	unsigned long nvcsw, min_flt;
	struct files_struct *files;
};

struct pt_regs {
	unsigned long orig_ax; /* x86-64, as are the next */
	unsigned long ax, dx, cx, bx, si, di, bp, sp, r8, r9, r10, r11, r12, r13, r14, r15, ip;
	int syscallno; /* AArch64 */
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

#define S_IFMT 0170000
#define S_IFSOCK 0140000
#define AF_UNIX 1
#define AF_INET 2
#define AF_INET6 10
#define SOCK_DGRAM 2
#define MSG_PEEK 0x2
#define MSG_ERRQUEUE 0x2000
#define EINPROGRESS 115

#define REQ_OP_MASK 0xff
#define REQ_OP_WRITE 1

enum softirq {
	TIMER_SOFTIRQ = 1,
	NET_TX_SOFTIRQ = 2,
	NET_RX_SOFTIRQ = 3,
	BLOCK_SOFTIRQ = 4,
	HRTIMER_SOFTIRQ = 8,
};
