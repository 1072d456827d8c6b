/* Does one chore after another until it is ended. Each returns the CPU time that it took, in
 * microseconds by its thread's own clock. With an argument, chores make a storm of system calls. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PAGES 300
#define PAGE_BYTES 4096
#define READ_BYTES 5000
#define STORM_CALLS 20000

static long cpu_us(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void compute(void)
{
	for (volatile unsigned step = 0; step < 3000000; step++)
		continue;
}

static void touch_fresh_memory(void)
{
	size_t size = (size_t)PAGES * PAGE_BYTES;
	char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t offset = 0; memory != MAP_FAILED && offset < size; offset += PAGE_BYTES)
		memory[offset] = 1;
	munmap(memory, size);
}

__attribute__((noinline)) static long chore(int zeroes, int calls)
{
	long start_us = cpu_us();
	static char bytes[READ_BYTES];
	compute();
	touch_fresh_memory();
	if (read(zeroes, bytes, sizeof(bytes)) < 0)
		return -1;
	for (int call = 0; call < calls; call++)
		syscall(SYS_getppid);
	if (!calls)
		usleep(5000);
	return cpu_us() - start_us;
}

int main(int count, char **arguments)
{
	int zeroes = open("/dev/zero", O_RDONLY);
	for (long done = 1; chore(zeroes, count > 1 ? STORM_CALLS : 0) >= 0; done++) {
		FILE *progress = count > 1 ? fopen(arguments[1], "w") : NULL;
		if (progress) {
			fprintf(progress, "%ld", done);
			fclose(progress);
		}
	}
	return 1;
}
