/* A library that the subject loads and unloads while it runs. */
#include <pythia/pythia.h>

void plugin_work(void);

void plugin_work(void)
{
	PYTHIA_SPAN(span, "plugin");
}
