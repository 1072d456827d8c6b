#include "inject/priority.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

#define LOAN_PRIORITY 1
#define TRACER_PRIORITY (LOAN_PRIORITY + 1)
#define LOAN_MAX_NS (20 * NS_PER_MS)
#define SHORTEST_SLICE_NS (100 * NS_PER_US)

/* The kernel's struct sched_attr, whose header clashes with libc's. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime_ns, deadline_ns, period_ns;
};

static struct lender {
	uint32_t *futex; /* in shared memory, as its owner is in another process; NULL if closed */
	pthread_t thread;
	sem_t requests;
	int wake_signal;
	bool is_closing;
	pid_t borrower;
} lender;

bool priority_raise(void)
{
	struct scheduling urgent = { sizeof(urgent), SCHED_FIFO, .priority = TRACER_PRIORITY };
	if (syscall(SYS_sched_setattr, 0, &urgent, 0) == 0)
		return true;
	/* Anyone may ask for short slices, which are served sooner. */
	struct scheduling brief = { sizeof(brief), .runtime_ns = SHORTEST_SLICE_NS };
	syscall(SYS_sched_setattr, 0, &brief, 0);
	return false;
}

/* A signal makes the kernel read the futex again: it then waits for the new owner, or finds none.
 */
static void *wait_for_borrowers(void *unused)
{
	while (!__atomic_load_n(&lender.is_closing, __ATOMIC_ACQUIRE)) {
		if (sem_wait(&lender.requests) != 0)
			continue;
		int64_t end_ns = unix_ns() + LOAN_MAX_NS;
		struct timespec end = { end_ns / NS_PER_S, end_ns % NS_PER_S };
		syscall(SYS_futex, lender.futex, FUTEX_LOCK_PI, 0, &end);
	}
	return unused;
}

/* The lender must run to end a loan, and cannot take a processor from its borrower. */
static bool has_second_processor(void)
{
	cpu_set_t allowed;
	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

void priority_open_loans(int wake_signal)
{
	if (!has_second_processor())
		return;
	uint32_t *futex = mmap(NULL, sizeof(*futex), PROT_READ | PROT_WRITE,
	                       MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (futex == MAP_FAILED)
		return;
	lender = (struct lender){ .futex = futex, .wake_signal = wake_signal };
	sem_init(&lender.requests, 0, 0);
	if (pthread_create(&lender.thread, NULL, wait_for_borrowers, NULL) == 0) {
		pthread_setschedprio(lender.thread, LOAN_PRIORITY);
		return;
	}
	munmap(futex, sizeof(*futex));
	lender.futex = NULL;
}

void priority_close_loans(void)
{
	if (!lender.futex)
		return;
	priority_recall();
	__atomic_store_n(&lender.is_closing, true, __ATOMIC_RELEASE);
	sem_post(&lender.requests);
	pthread_join(lender.thread, NULL);
	sem_destroy(&lender.requests);
	munmap(lender.futex, sizeof(*lender.futex));
	lender.futex = NULL;
}

static void name_borrower(pid_t tid)
{
	__atomic_store_n(lender.futex, tid, __ATOMIC_SEQ_CST);
	if (lender.borrower)
		pthread_kill(lender.thread, lender.wake_signal);
	lender.borrower = tid;
}

void priority_lend(pid_t tid)
{
	if (!lender.futex || lender.borrower == tid)
		return;
	name_borrower(tid);
	sem_post(&lender.requests);
}

void priority_recall(void)
{
	if (lender.futex)
		name_borrower(0);
}
