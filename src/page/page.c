#include "page/page.h"

#ifdef PAGE_PATH
#define PAGE_BYTES ".incbin \"" PAGE_PATH "\"\n"
#else
#define PAGE_BYTES ""
#endif

__asm__(".pushsection .rodata\n"
        "page_start:\n" PAGE_BYTES "page_end:\n"
        ".popsection\n");
extern const char page_start[], page_end[];

struct slice page_html(void)
{
	return (struct slice){ page_start, (uintptr_t)page_end - (uintptr_t)page_start };
}

int page_check(struct error *err)
{
	if (page_html().length)
		return 0;
	return error_set(err, -ENOTSUP,
	                 "this Pythia was built without its web page (-DPYTHIA_WEB=OFF)");
}
