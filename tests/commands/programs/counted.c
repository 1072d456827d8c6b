/* A batch job whose calls can be counted by hand, for queries on an unmodified program. */
#include <err.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The compiler must take nothing for granted about their arguments or results. */
#ifdef __clang__
#define OPAQUE __attribute__((noinline, optnone))
#else
#define OPAQUE __attribute__((noipa))
#endif

static volatile long sink;
static jmp_buf way_out;

OPAQUE static int scale(short amount, double factor, unsigned char offset)
{
	sink++;
	return (int)(amount * factor) + offset;
}

OPAQUE static long fibonacci(int n)
{
	long result = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
	sink = result;
	return result;
}

OPAQUE static int give_up(int code)
{
	sink++;
	if (code)
		longjmp(way_out, code);
	return 1;
}

OPAQUE static void write_rows(long rows)
{
	sink += rows;
}

OPAQUE static void finish_job(void)
{
	sink++;
}

OPAQUE static void stamp(void)
{
	sink++;
}

/* In these two, the first call lies within the first five bytes. */
OPAQUE static void sign(void)
{
	stamp();
	sink++;
}

OPAQUE static void close_books(void)
{
	sign();
	sink++;
}

static void *work(void *rows)
{
	write_rows(*(long *)rows);
	return NULL;
}

/* The first two threads are siblings, and the child's rows never come back. */
OPAQUE static void run_job(long job)
{
	long rows[] = { job, 10 * job };
	pthread_t threads[2];
	write_rows(100 * job);
	for (size_t i = 0; i < 2; i++) {
		if (pthread_create(&threads[i], NULL, work, &rows[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (size_t i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	if (!fork()) {
		write_rows(1000 * job);
		_exit(0);
	}
	wait(NULL);
	finish_job();
}

int main(void)
{
	for (short amount = -2; amount <= 2; amount++) {
		if (scale(amount, 2.0, 200) != 2 * amount + 200)
			errx(EXIT_FAILURE, "scale() went wrong");
	}
	if (fibonacci(20) != 6765)
		errx(EXIT_FAILURE, "fibonacci() went wrong");
	if (!setjmp(way_out))
		give_up(1);
	give_up(0);
	run_job(1);
	run_job(2);
	close_books();
	return EXIT_SUCCESS;
}
