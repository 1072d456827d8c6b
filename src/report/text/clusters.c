#include "report/text/clusters.h"

#include "base/text.h"
#include "base/units.h"
#include "report/text/parts.h"
#include "result/numbers.h"

#define TRAITS_SHOWN 2
#define GROUPS_SHOWN 5
#define DURATION_WIDTH 9

static struct short_text value_text(const struct cluster_trait *trait, double value)
{
	return trait->is_time ? duration_text(value) : amount_text(value);
}

static void write_row(FILE *out, const struct request_cluster *cluster)
{
	fprintf(out, "%9s  ", count_text(cluster->latency.count).text);
	text_write_duration(out, cluster->latency.p50_ns, DURATION_WIDTH);
	int indent = (int)strlen(" Requests  ") + DURATION_WIDTH + (int)strlen("slow  ");
	fputs(cluster->is_slow ? "slow  " : "fast  ", out);
	if (!cluster->trait_count)
		fputs(cluster->is_baseline ? "(the baseline)\n" : "(no single metric)\n", out);
	for (size_t i = 0; i < MIN(cluster->trait_count, TRAITS_SHOWN); i++) {
		const struct cluster_trait *trait = &cluster->traits[i];
		text_print_line(out, "%*s%s: %s, against %s", i ? indent : 0, "", trait->metric,
		                value_text(trait, trait->median).text,
		                value_text(trait, trait->baseline_median).text);
	}
}

static void write_group(FILE *out, const struct request_cluster *clusters, size_t count)
{
	if (clusters[count - 1].is_cut)
		text_print_line(out,
		                "No distinct kinds in %s, but a wide spread: cut in two by latency",
		                clusters->group->text);
	else
		text_print_line(out, "%zu clusters in %s", count, clusters->group->text);
	fprintf(out, "%9s  %-*sSide  What sets it apart\n", "Requests", DURATION_WIDTH, "Median");
	for (size_t i = 0; i < count; i++)
		write_row(out, &clusters[i]);
	fputc('\n', out);
}

void text_write_clusters(FILE *out, const struct request_clusters *clusters, bool has_enough)
{
	size_t divided = 0;
	size_t whole = 0;
	for (size_t first = 0, end = 0; first < clusters->all.count; first = end) {
		for (end = first + 1; end < clusters->all.count; end++) {
			if (clusters->all.items[end].is_baseline)
				break;
		}
		if (end == first + 1)
			whole++;
		else if (divided++ < GROUPS_SHOWN)
			write_group(out, &clusters->all.items[first], end - first);
	}
	if (divided > GROUPS_SHOWN)
		fprintf(out, "And clusters in %zu more group%s; --json lists all.\n\n",
		        divided - GROUPS_SHOWN, plural(divided - GROUPS_SHOWN));
	if (whole && divided)
		fprintf(out, "No clusters in the other %zu group%s.\n\n", whole, plural(whole));
	else if (whole && has_enough)
		fputs("No clusters: within each group, the requests are all of one kind.\n\n", out);
}
