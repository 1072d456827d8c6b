/* Only x86-64 code can be patched. */
#include "runtime/agent/probe.h"

#ifndef __x86_64__
bool probes_prepare(void)
{
	return false;
}

void probes_close_all(void)
{
}
#endif
