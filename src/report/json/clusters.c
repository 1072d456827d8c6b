#include "report/json/clusters.h"

#include "report/json/parts.h"

static void write_trait(struct json_writer *json, const struct cluster_trait *trait)
{
	json_write_object(json, NULL);
	json_write_string(json, "metric", trait->metric);
	json_write_place(json, trait->place);
	if (trait->is_time) {
		json_write_time(json, "median_us", trait->median);
		json_write_time(json, "baseline_median_us", trait->baseline_median);
	} else {
		json_write_double(json, "median", trait->median);
		json_write_double(json, "baseline_median", trait->baseline_median);
	}
	json_write_object_end(json);
}

static void write_cluster(struct json_writer *json, const struct request_cluster *cluster)
{
	json_write_object(json, NULL);
	json_write_symbol(json, "group", cluster->group);
	json_write_bool(json, "baseline", cluster->is_baseline);
	json_write_bool(json, "slow", cluster->is_slow);
	json_write_bool(json, "cut", cluster->is_cut);
	json_write_latency(json, &cluster->latency);
	json_write_array(json, "traits");
	for (size_t i = 0; i < cluster->trait_count; i++)
		write_trait(json, &cluster->traits[i]);
	json_write_array_end(json);
	json_write_array(json, "trace_ids");
	for (size_t i = 0; i < cluster->trace_id_count; i++)
		json_write_string(json, NULL, cluster->trace_ids[i]);
	json_write_array_end(json);
	json_write_object_end(json);
}

void json_write_clusters(struct json_writer *json, const struct request_clusters *clusters)
{
	json_write_array(json, "clusters");
	vec_for_each(cluster, &clusters->all)
		write_cluster(json, cluster);
	json_write_array_end(json);
}
