#include "formats/ctf/library/traces.h"

#include <sys/resource.h>

#include "formats/ctf/files/metadata.h"
#include "formats/ctf/files/salvage.h"
#include "formats/ctf/library/causes.h"

struct member {
	const struct ctf_folder *folder;
	const struct symbol *group;
	bool is_taken;
};

struct opening {
	struct ctf_traces *traces;
	struct scratch *scratch;
	struct warnings *warnings;
	VEC(const struct ctf_folder *) group;
	VEC(const char *) paths;
};

/* All streams are open at once, and there is one for each processor, channel and process. */
static void allow_many_files(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void refuse(struct opening *opening, const char *name, const char *cause)
{
	struct error *first = &opening->traces->first_refusal;
	if (!first->message[0])
		error_set(first, 0, "%s: %s", name, cause);
	warnings_add(opening->warnings, "%s: skipped: %s", name, cause);
}

static int open_paths(struct opening *opening, struct ctf_trace *trace, struct error *err)
{
	struct ctf_traces *traces = opening->traces;
	int rc = graph_open(traces->plugin, trace->name, opening->paths.items, opening->paths.count,
	                    &trace->graph, err);
	if (!rc) {
		vec_push(&traces->list, *trace);
		traces->folder_count += opening->paths.count;
	}
	return rc;
}

static void open_group(struct opening *opening)
{
	struct ctf_trace trace = { .name = opening->group.items[0]->name };
	struct error why;
	opening->paths.count = 0;
	vec_for_each(folder, &opening->group)
		vec_push(&opening->paths, (*folder)->path);
	if (!open_paths(opening, &trace, &why))
		return;

	opening->paths.count = 0;
	vec_for_each(folder, &opening->group) {
		struct salvage salvage = { 0 };
		if (!salvage_folder(opening->traces->plugin, *folder, opening->scratch, &salvage,
		                    opening->warnings, &why))
			vec_push(&opening->paths, salvage.path);
		else if (ctf_folder_version((*folder)->path) == CTF_2)
			refuse(opening, (*folder)->name,
			       "it is CTF 2, which this libbabeltrace2 cannot read; record it as "
			       "CTF 1.8, or convert it with Babeltrace 2.1");
		else
			refuse(opening, (*folder)->name, why.message);
		trace.lacks_stream |= salvage.lacks_stream;
	}
	if (opening->paths.count && open_paths(opening, &trace, &why))
		refuse(opening, trace.name, why.message);
}

static void open_groups(struct opening *opening, struct member *members, size_t count)
{
	for (size_t first = 0; first < count; first++) {
		if (members[first].is_taken)
			continue;
		opening->group.count = 0;
		vec_push(&opening->group, members[first].folder);
		for (size_t i = first + 1; i < count && members[first].group; i++) {
			if (members[i].group != members[first].group)
				continue;
			members[i].is_taken = true;
			vec_push(&opening->group, members[i].folder);
		}
		open_group(opening);
	}
}

static struct member examine(struct opening *opening, const struct ctf_folder *folder)
{
	struct error why;
	if (ctf_folder_check(folder->path, &why)) {
		refuse(opening, folder->name, why.message);
		return (struct member){ .is_taken = true };
	}
	causes_listen(folder->name);
	const struct symbol *group = graph_group_of(opening->traces->plugin, folder->path);
	causes_stop_listening();
	return (struct member){ .folder = folder, .group = group };
}

int ctf_traces_open(struct ctf_traces *traces, struct ctf_folders *folders,
                    struct warnings *warnings, struct error *err)
{
	int rc = graph_load_plugin(&traces->plugin, err);
	if (rc)
		return rc;
	allow_many_files();

	struct opening opening = { .traces = traces,
		                   .scratch = &folders->scratch,
		                   .warnings = warnings };
	struct member *members = NEW(struct member, folders->list.count);
	for (size_t i = 0; i < folders->list.count; i++)
		members[i] = examine(&opening, &folders->list.items[i]);
	open_groups(&opening, members, folders->list.count);
	vec_free(&opening.group);
	vec_free(&opening.paths);
	free(members);
	return 0;
}

void ctf_traces_close(struct ctf_traces *traces)
{
	vec_for_each(trace, &traces->list) {
		bt_trace_put_ref(trace->description);
		graph_close(trace->graph);
	}
	vec_free(&traces->list);
	bt_plugin_put_ref(traces->plugin);
}
