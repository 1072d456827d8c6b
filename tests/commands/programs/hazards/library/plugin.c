#include <dlfcn.h>

long plugin_call_back(long (*function)(long), long argument);
int plugin_finds_itself(void);

long plugin_call_back(long (*function)(long), long argument)
{
	return function(argument) + 1;
}

/* Only a caller within this library finds its symbols so, and this may be a tail call. */
__attribute__((noinline)) static void *find(const char *name)
{
	return dlsym(RTLD_DEFAULT, name);
}

int plugin_finds_itself(void)
{
	return find("plugin_call_back") == (void *)plugin_call_back;
}
