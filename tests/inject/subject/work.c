/* The scenes that compute, and check what they get. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "subject.h"

#define BLOCKS 64
#define BLOCK_BYTES_MAX 5000
#define ADDITIONS 20000
#define LANES 8

typedef uint64_t lanes __attribute__((vector_size(LANES * sizeof(uint64_t))));

static volatile uint64_t stride = 3;

/* The sums stay in the widest registers that there are. */
__attribute__((target_clones("avx512f", "avx2", "default"))) static void add_vectors(void)
{
	const lanes step = (lanes){ 1, 2, 3, 4, 5, 6, 7, 8 } * stride;
	lanes sum = { 0 }, sum_of_sums = { 0 };
	for (int i = 0; i < ADDITIONS; i++) {
		sum ^= step;
		sum_of_sums += sum;
	}
	for (int i = 0; i < LANES; i++)
		REQUIRE(sum_of_sums[i] == step[i] * ADDITIONS / 2);
}

static OWN_FRAME void add_long_doubles(void)
{
	long double sum = 0;
	for (int i = 0; i < ADDITIONS / 10; i++)
		sum += (long double)stride;
	REQUIRE(sum * 10 == (long double)stride * ADDITIONS);
}

static OWN_FRAME void compute(void)
{
	volatile int *error = &errno;
	*error = ERANGE;
	add_vectors();
	add_long_doubles();
	REQUIRE(*error == ERANGE);
}

static void end_well(int number)
{
	(void)number;
	_exit(0);
}

/* One thread and no system call. */
void scene_spin(void)
{
	signal(SIGTERM, end_well);
	answer();
	for (;;)
		compute();
}

struct block {
	unsigned char *bytes;
	size_t size;
};

static OWN_FRAME void check_block(const struct block *block)
{
	for (size_t i = 0; i < block->size; i += 64)
		REQUIRE(block->bytes[i] == (unsigned char)block->size);
	free(block->bytes);
}

static OWN_FRAME void fill_block(struct block *block, size_t size)
{
	*block = (struct block){ malloc(size), size };
	REQUIRE(block->bytes);
	memset(block->bytes, (int)size, size);
}

/* Called through pointers, so that their windows have several instructions. */
static const struct operations {
	void (*check)(const struct block *block);
	void (*fill)(struct block *block, size_t size);
} operations = { check_block, fill_block }, *volatile chosen = &operations;

static OWN_FRAME void allocate(void)
{
	static _Thread_local unsigned seed;
	struct block blocks[BLOCKS] = { 0 };
	for (size_t i = 0; i < 8 * (size_t)BLOCKS; i++) {
		struct block *block = &blocks[rand_r(&seed) % BLOCKS];
		chosen->check(block);
		chosen->fill(block, 1 + rand_r(&seed) % BLOCK_BYTES_MAX);
	}
	for (size_t i = 0; i < BLOCKS; i++)
		chosen->check(&blocks[i]);
}

static void *work_once(void *unused)
{
	allocate();
	compute();
	return unused;
}

static _Noreturn void *work(void *unused)
{
	for (;;)
		work_once(unused);
}

static _Noreturn void *come_and_go(void *unused)
{
	for (;;) {
		pthread_t thread;
		REQUIRE(pthread_create(&thread, NULL, work_once, unused) == 0);
		pthread_join(thread, NULL);
	}
}

static void on_timer(int number)
{
	(void)number;
	add_long_doubles();
}

static int serve_from_libc(const void *a, const void *b)
{
	serve();
	return a != b;
}

/* The main thread serves where it cannot be borrowed, so the workers have to be. */
void scene_busy(void)
{
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = on_timer }, NULL);
	start_thread(work);
	start_thread(work);
	start_thread(come_and_go);
	sigset_t timer;
	sigemptyset(&timer);
	sigaddset(&timer, SIGPROF);
	pthread_sigmask(SIG_BLOCK, &timer, NULL);
	setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);
	int numbers[2] = { 0 };
	qsort(numbers, 2, sizeof(int), serve_from_libc);
}
