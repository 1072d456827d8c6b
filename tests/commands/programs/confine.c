/* confine [--forbid SYSCALL] COMMAND...
 *
 * Runs a command as systemd runs Debian's redis-server.service, in what matters to injection:
 * NoNewPrivileges, RestrictAddressFamilies, MemoryDenyWriteExecute and SystemCallFilter. Like
 * systemd, it loads a filter for each. */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <unistd.h>

#define STATUS_FAILED 125

/* @system-service without @privileged and @resources, as of systemd 252 on x86-64. */
static char allowed_calls[] =
	"accept accept4 access add_key alarm arch_prctl bind brk capget chdir chmod clock_getres "
	"clock_gettime clock_nanosleep clone clone3 close close_range connect copy_file_range "
	"creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_ctl_old epoll_pwait "
	"epoll_pwait2 epoll_wait epoll_wait_old eventfd eventfd2 execve execveat exit exit_group "
	"faccessat faccessat2 fadvise64 fallocate fchdir fchmod fchmodat fcntl fdatasync "
	"fgetxattr flistxattr flock fork fremovexattr fsetxattr fstat fstatfs fsync ftruncate "
	"futex futex_waitv futimesat get_mempolicy get_robust_list get_thread_area getcpu getcwd "
	"getdents getdents64 getegid geteuid getgid getgroups getitimer getpeername getpgid "
	"getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage "
	"getsid getsockname getsockopt gettid gettimeofday getuid getxattr inotify_add_watch "
	"inotify_init inotify_init1 inotify_rm_watch io_cancel io_destroy io_getevents "
	"io_pgetevents io_setup io_submit io_uring_enter io_uring_register io_uring_setup ioctl "
	"ioprio_get kcmp keyctl kill lgetxattr link linkat listen listxattr llistxattr "
	"lremovexattr lseek lsetxattr lstat madvise membarrier memfd_create mkdir mkdirat mknod "
	"mknodat mlock mlock2 mlockall mmap mprotect mq_getsetattr mq_notify mq_open "
	"mq_timedreceive mq_timedsend mq_unlink mremap msgctl msgget msgrcv msgsnd msync munlock "
	"munlockall munmap name_to_handle_at nanosleep newfstatat open openat openat2 pause "
	"personality pidfd_open pidfd_send_signal pipe pipe2 poll ppoll prctl pread64 preadv "
	"preadv2 prlimit64 process_madvise process_vm_readv process_vm_writev pselect6 pwrite64 "
	"pwritev pwritev2 read readahead readlink readlinkat readv recvfrom recvmmsg recvmsg "
	"remap_file_pages removexattr rename renameat renameat2 request_key restart_syscall "
	"rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo rt_sigreturn "
	"rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sched_get_priority_max "
	"sched_get_priority_min sched_getaffinity sched_getattr sched_getparam "
	"sched_getscheduler sched_rr_get_interval sched_yield select semctl semget semop "
	"semtimedop sendfile sendmmsg sendmsg sendto set_robust_list set_thread_area "
	"set_tid_address setfsgid setgid setitimer setns setpgid setregid setresgid setsid "
	"setsockopt setxattr shmat shmctl shmdt shmget shutdown sigaltstack signalfd signalfd4 "
	"socket socketpair splice stat statfs statx symlink symlinkat sync sync_file_range "
	"syncfs sysinfo tee tgkill time timer_create timer_delete timer_getoverrun timer_gettime "
	"timer_settime timerfd_create timerfd_gettime timerfd_settime times tkill truncate umask "
	"uname unlink unlinkat unshare userfaultfd utime utimensat utimes vfork vmsplice wait4 "
	"waitid write writev";

static void require(int rc, const char *what)
{
	if (rc >= 0)
		return;
	fprintf(stderr, "confine: %s: %s\n", what, strerror(-rc));
	exit(STATUS_FAILED);
}

static scmp_filter_ctx new_filter(uint32_t default_action)
{
	scmp_filter_ctx filter = seccomp_init(default_action);
	require(filter ? 0 : -ENOMEM, "cannot make a filter");
	return filter;
}

static void load(scmp_filter_ctx filter)
{
	require(seccomp_load(filter), "cannot load a filter");
	seccomp_release(filter);
}

static void restrict_address_families(void)
{
	scmp_filter_ctx filter = new_filter(SCMP_ACT_ALLOW);
	uint32_t fail = SCMP_ACT_ERRNO(EAFNOSUPPORT);
	for (int family = 0; family < AF_INET6; family++) {
		if (family != AF_UNIX && family != AF_INET)
			require(seccomp_rule_add(filter, fail, SCMP_SYS(socket), 1,
			                         SCMP_A0(SCMP_CMP_EQ, family, 0)),
			        "socket");
	}
	require(seccomp_rule_add(filter, fail, SCMP_SYS(socket), 1,
	                         SCMP_A0(SCMP_CMP_GT, AF_INET6, 0)),
	        "socket");
	load(filter);
}

static void deny_flags(scmp_filter_ctx filter, const char *call, unsigned flags)
{
	require(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), seccomp_syscall_resolve_name(call),
	                         1, SCMP_A2(SCMP_CMP_MASKED_EQ, flags, flags)),
	        call);
}

static void deny_write_execute(void)
{
	scmp_filter_ctx filter = new_filter(SCMP_ACT_ALLOW);
	deny_flags(filter, "mmap", PROT_WRITE | PROT_EXEC);
	deny_flags(filter, "mprotect", PROT_EXEC);
	deny_flags(filter, "pkey_mprotect", PROT_EXEC);
	deny_flags(filter, "shmat", SHM_EXEC);
	load(filter);
}

static void filter_system_calls(const char *forbidden)
{
	scmp_filter_ctx filter = new_filter(SCMP_ACT_KILL_PROCESS);
	for (const char *name = strtok(allowed_calls, " "); name; name = strtok(NULL, " ")) {
		int number = seccomp_syscall_resolve_name(name);
		if (number != __NR_SCMP_ERROR && strcmp(name, forbidden) != 0)
			require(seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0), name);
	}
	load(filter);
}

int main(int argc, char **argv)
{
	const char *forbidden = "";
	char **command = argv + 1;
	if (argc > 2 && strcmp(argv[1], "--forbid") == 0) {
		forbidden = argv[2];
		command += 2;
		require(seccomp_syscall_resolve_name(forbidden) == __NR_SCMP_ERROR ? -ENOSYS : 0,
		        forbidden);
	}
	if (!*command) {
		fputs("usage: confine [--forbid SYSCALL] COMMAND...\n", stderr);
		return STATUS_FAILED;
	}

	require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ? -errno : 0, "no_new_privs");
	restrict_address_families();
	deny_write_execute();
	filter_system_calls(forbidden);
	execvp(command[0], command);
	fprintf(stderr, "confine: %s: %s\n", command[0], strerror(errno));
	return STATUS_FAILED;
}
