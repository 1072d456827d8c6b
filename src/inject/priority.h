/* On a crowded machine, most of a pause is spent waiting for a processor: the tracer waits, or the
 * thread that it needs next. So the tracer takes what priority it may, and lends it to that thread.
 *
 * A loan is the kernel's priority inheritance: a thread of ours waits for a futex that names the
 * borrower as its owner. No setting of the borrower changes, and the loan ends if we die.
 *
 * Only for the tracer's thread, of which there is one at a time. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* For the rest of the calling thread's life. True if it is real-time, as loans need. */
bool priority_raise(void);

/* `wake_signal` must be unblocked, and have a handler. Loans do nothing outside these two, or where
 * they cannot be made. */
void priority_open_loans(int wake_signal);
void priority_close_loans(void);

/* It ends any other thread's loan, and runs out by itself after some milliseconds. */
void priority_lend(pid_t tid);
void priority_recall(void);
