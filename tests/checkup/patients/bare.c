/* A program without a C library, for 32 and 64 bits. It says "ready" and waits for its input to
 * end. */

#ifdef __i386__
enum {
	EXIT = 1,
	READ = 3,
	WRITE = 4,
	PRCTL = 172
};
#else
enum {
	READ = 0,
	WRITE = 1,
	EXIT = 60,
	PRCTL = 157
};
#endif

#define PR_SET_PTRACER 0x59616d61
#define PR_SET_PTRACER_ANY (-1)

static void call(long number, long a, long b, long c)
{
#ifdef __i386__
	__asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
#else
	__asm__ volatile("syscall"
	                 : "+a"(number)
	                 : "D"(a), "S"(b), "d"(c)
	                 : "rcx", "r11", "memory");
#endif
}

/* Exporting this, under the version in old_glibc.map, passes it off as an old glibc. */
const char *gnu_get_libc_version(void);
const char *gnu_get_libc_version(void)
{
	return "2.31";
}

void _start(void);
void _start(void)
{
	static const char ready[] = "ready\n";
	char byte;
	call(PRCTL, PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0);
	call(WRITE, 1, (long)ready, sizeof(ready) - 1);
	call(READ, 0, (long)&byte, 1);
	call(EXIT, 0, 0, 0);
}
