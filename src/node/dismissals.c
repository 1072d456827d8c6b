#include "node/dismissals.h"

#include "inject/proc.h"
#include "node/procfs.h"

#define ANCESTORS_MAX 1024

static struct map dismissed; /* a set, by id and start */
static VEC(const struct symbol *) news;
static size_t news_taken;

void dismissals_add(pid_t pid, struct wire_dismissal order, struct warnings *warnings)
{
	struct proc_stat stat = { 0 };
	proc_stat(pid, pid, &stat);
	map_set(&dismissed, pid, stat.start_time, 0);

	struct buffer text = { 0 };
	buffer_printf(&text,
	              "let go of %s (%d), and will not enter it again: ", procfs_name(pid).text,
	              pid);
	if (order.by_pid)
		buffer_printf(&text, "user %u ran `pythia detach`", order.by_uid);
	else
		buffer_printf(&text, "another Pythia has taken it over");
	warnings_add(warnings, "%s", text.data);
	vec_push(&news, symbol_of(text.data));
	buffer_free(&text);
}

bool dismissals_cover(pid_t pid)
{
	struct proc_stat stat;
	for (size_t i = 0; dismissed.count && i < ANCESTORS_MAX && !proc_stat(pid, pid, &stat);
	     i++) {
		if (map_get(&dismissed, pid, stat.start_time) != MAP_MISSING)
			return true;
		pid = stat.parent;
	}
	return false;
}

const char *dismissals_take_news(void)
{
	return news_taken < news.count ? news.items[news_taken++]->text : NULL;
}
