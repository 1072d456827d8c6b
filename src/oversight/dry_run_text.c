#include "base/text.h"
#include "base/units.h"
#include "node/queries/live_queries.h"
#include "oversight/describe.h"
#include "oversight/dry_run.h"

#define LABEL_WIDTH 9
#define TEXT_WIDTH 86
#define PROBES_SHOWN 12

/* A labelled paragraph, broken at spaces. */
__attribute__((format(printf, 3, 4))) static void write_item(FILE *out, const char *label,
                                                             const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	for (struct slice rest = slice_trim(buffer_slice(&text)); rest.length; label = "") {
		const char *space =
			rest.length > TEXT_WIDTH ? memrchr(rest.data, ' ', TEXT_WIDTH) : NULL;
		size_t length = space ? (size_t)(space - rest.data) : rest.length;
		text_print_line(out, "  %-*s %.*s", LABEL_WIDTH, label, (int)length, rest.data);
		rest = slice_trim(slice_range(rest, length, rest.length));
	}
	buffer_free(&text);
}

static void write_checks(FILE *out, const check_list *checks)
{
	vec_for_each(check, checks) {
		if (check->outcome != CHECK_PASSED)
			write_item(out, check_outcome_name(check->outcome), "%s %s", check->finding,
			           check->advice);
	}
}

static void write_sites(FILE *out, const char *label, const char *what, const site_list *sites,
                        size_t shown_max)
{
	if (!sites->count)
		return;
	name_list names = { 0 };
	vec_for_each(site, sites)
		vec_push(&names, symbol_of(site_label(site)));
	struct buffer text = { 0 };
	describe_names(&names, shown_max, &text);
	write_item(out, label, "%s, %s: %s", count_text(sites->count).text, what, text.data);
	buffer_free(&text);
	vec_free(&names);
}

static void write_library(FILE *out, const struct rehearsal *rehearsal,
                          const struct cast_member *member)
{
	const char *library = rehearsal->options->native.library;
	if (member->role == ROLE_COMMAND)
		write_item(out, "enters",
		           "%s, through LD_PRELOAD, and a shared region; the same in every process "
		           "that it starts",
		           library);
	else if (member->has_library)
		write_item(
			out, "enters",
			"a shared region; libpythia is there, and a thread is borrowed with ptrace "
			"to start it");
	else
		write_item(
			out, "enters",
			"%s and a shared region, loaded by a thread that is borrowed with ptrace; "
			"both stay afterwards, idle",
			library);
}

static void write_footprint(FILE *out, const struct footprint *footprint)
{
	if (footprint->has_own_skeleton)
		write_item(out, "hooks", "none: it has the SDK's own requests");
	write_sites(out, "hooks", "each a five-byte jump at a library function's entry",
	            &footprint->hooks, SIZE_MAX);
	write_sites(out, "probes", "on from the start", &footprint->pinned, PROBES_SHOWN);
	write_item(out, "search",
	           "may probe %s of %s functions, and %s of %s call sites, in the same way",
	           count_text(footprint->probeable_functions).text,
	           count_text(footprint->functions).text,
	           count_text(footprint->probeable_call_sites).text,
	           count_text(footprint->call_sites).text);
	write_item(
		out, "stops",
		"all threads for a moment at each change of code, and one thread for each sample "
		"of a stack");
}

static void write_outside(FILE *out)
{
	write_item(out, "enters", "nothing, and no thread is stopped");
	write_item(out, "reads",
	           "the first KiB of each request, 16 bytes of each reply, and threads' registers "
	           "and stacks; only request types and functions' names are kept");
}

/* An earlier member with the same footprint; or NULL. */
static const struct cast_member *find_twin(const struct rehearsal *rehearsal,
                                           const struct cast_member *member)
{
	for (const struct cast_member *other = rehearsal->cast.items; other < member; other++) {
		if (other->footprint == member->footprint && other->role != ROLE_COMMAND)
			return other;
	}
	return NULL;
}

static void write_member(FILE *out, const struct rehearsal *rehearsal,
                         const struct cast_member *member)
{
	static const char *const roles[] = {
		[ROLE_NAMED] = "",
		[ROLE_DESCENDANT] = ", a descendant",
		[ROLE_PEER] = ", a peer: entered only if a request sends to it",
	};
	const struct audit_process *process = &member->process;
	if (member->role == ROLE_COMMAND)
		text_print_line(out, "%s, to be started",
		                process->executable ? process->executable->text
		                                    : process_name(process));
	else
		text_print_line(out, "%s (%d)%s", process_name(process), process->pid,
		                roles[member->role]);
	write_checks(out, &member->checks);
	if (rehearsal->options->no_inject && checkup_outcome(&member->checks) != CHECK_REFUSED)
		write_outside(out);
	if (member->footprint == FOOTPRINT_NONE)
		return;
	const struct cast_member *twin = find_twin(rehearsal, member);
	if (twin) {
		write_item(out, "the same", "as %d", twin->process.pid);
		return;
	}
	write_library(out, rehearsal, member);
	write_footprint(out, &rehearsal->footprints.items[member->footprint]);
}

static void write_kernel(FILE *out, const struct rehearsal *rehearsal)
{
	fputs("The kernel\n", out);
	write_checks(out, &rehearsal->kernel_checks);
	if (checkup_outcome(&rehearsal->kernel_checks) != CHECK_PASSED)
		return;
	name_list places = { 0 };
	vec_for_each(program, &rehearsal->programs)
		vec_push(&places, symbol_of(basename(program->section->text)));
	struct buffer text = { 0 };
	describe_names(&places, SIZE_MAX, &text);
	write_item(out, "eBPF", "up to %zu programs when they are needed, at %s", places.count,
	           buffer_slice(&text).data);
	buffer_free(&text);
	vec_free(&places);
}

static void write_rest(FILE *out, const struct dry_run *run)
{
	const struct live_queries *queries = run->rehearsal.options->queries;
	if (queries->all.count || run->files.count)
		fputs("Besides\n", out);
	vec_for_each(query, &queries->all)
		write_item(out, "query", "%s", query->plan->text);
	vec_for_each(file, &run->files) {
		if (file->obstacle)
			write_item(out, "refused", "%s cannot write %s: %s", file->flag, file->path,
			           strerror(file->obstacle));
		else
			write_item(out, "writes", "%s, for %s", file->path, file->flag);
	}
}

void dry_run_write_text(FILE *out, const struct dry_run *run)
{
	static const char *const verdicts[] = {
		[CHECK_PASSED] = "would go ahead",
		[CHECK_LIMITED] = "would go ahead, within these limits",
		[CHECK_REFUSED] = "would not be able to trace it",
	};
	vec_for_each(member, &run->rehearsal.cast)
		write_member(out, &run->rehearsal, member);
	if (rehearsal_verdict(&run->rehearsal) != CHECK_REFUSED ||
	    checkup_outcome(&run->rehearsal.kernel_checks) == CHECK_REFUSED)
		write_kernel(out, &run->rehearsal);
	write_rest(out, run);
	fprintf(out, "\nThis was a dry run, and nothing was touched. `pythia %s` %s.\n",
	        run->command, verdicts[dry_run_verdict(run)]);
}
