/* The loader looks at who calls it. */
#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

#include "hazards.h"

KEPT static void *find_next(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

CASE(dlopen)
{
	CHECK(find_next("getpid") == (void *)getpid);
	/* A call that seemed to come from libpythia would not find this. */
	CHECK(find_next("pythia_agent") == dlsym(RTLD_DEFAULT, "pythia_agent"));
	for (long round = 0; round < 5; round++) {
		void *plugin = dlopen(plugin_path, RTLD_LAZY);
		CHECK(plugin);
		long (*call_back)(long (*)(long), long) = dlsym(plugin, "plugin_call_back");
		int (*finds_itself)(void) = dlsym(plugin, "plugin_finds_itself");
		CHECK(call_back && call_back(opaque, opaque(round)) == round + 1);
		CHECK(finds_itself && finds_itself());
		CHECK(dlclose(plugin) == 0);
	}
}
