#include "fleet/node/node.h"

#include "audit/log.h"
#include "base/clock.h"
#include "base/log.h"
#include "fleet/node/choice.h"
#include "fleet/node/status.h"
#include "node/dismissals.h"
#include "trace/privacy.h"

#define IDLE_PAUSE_NS (100 * NS_PER_MS)
#define SURVEY_INTERVAL_NS (500 * NS_PER_MS)
#define RETRY_INTERVAL_S 60

struct node {
	struct post post;
	struct buffer encoded_orders;
	struct orders orders;
	bool has_orders;
	struct map failures; /* from a process to the second at which it could not be entered */
	int64_t surveyed_ns;
};

static void leave_processes(struct node *node, const char *reason)
{
	if (!node->post.live)
		return;
	post_close(&node->post, &node->orders);
	log_line("detached from all processes: %s", reason);
}

/* Probes and gates were set up under the former policy, so all processes are entered anew. */
static void adopt_privacy(struct node *node)
{
	if (privacy_obeys(node->orders.privacy))
		return;
	leave_processes(node, "the server hides more values");
	privacy_adopt_flags(node->orders.privacy);
}

static void take_orders(struct node *node)
{
	uint64_t generation = node->orders.generation;
	if (uplink_take_orders(node->post.uplink, &node->encoded_orders)) {
		codec_free(&orders_layout, &node->orders);
		node->has_orders = codec_decode(&orders_layout, buffer_slice(&node->encoded_orders),
		                                &node->orders);
		adopt_privacy(node);
	}
	if (node->orders.generation != generation) {
		leave_processes(node, "the server says so");
		map_clear(&node->failures);
		warnings_free(&node->post.warnings);
	}
	if (uplink_silence_ns(node->post.uplink) > node->post.options->patience_ns) {
		node->has_orders = false;
		leave_processes(node, "the server stays away");
	}
}

static bool is_traced(const struct post *post, pid_t pid)
{
	traced_list processes = { 0 };
	if (post->live)
		live_plane_list_processes(post->live, &processes);
	bool is_found = false;
	vec_for_each(process, &processes)
		is_found |= process->pid == pid;
	vec_free(&processes);
	return is_found;
}

static void enter(struct node *node, pid_t pid)
{
	uint64_t program = procfs_program_id(pid);
	uint32_t now_s = monotonic_ns() / NS_PER_S;
	uint32_t failed_s = map_get(&node->failures, pid, program);
	if (is_traced(&node->post, pid) || dismissals_cover(pid) ||
	    (failed_s != MAP_MISSING && now_s - failed_s < RETRY_INTERVAL_S))
		return;
	struct error err;
	if (post_enter(&node->post, pid, &err)) {
		log_line("%s", err.message);
		warnings_add(&node->post.warnings, "%s", err.message);
	} else {
		log_line("attached to %s (%d)", procfs_name(pid).text, pid);
	}
	if (!is_traced(&node->post, pid))
		map_set(&node->failures, pid, program, now_s);
}

static void survey(struct node *node)
{
	if (monotonic_ns() - node->surveyed_ns < SURVEY_INTERVAL_NS)
		return;
	pid_list chosen = { 0 };
	if (node->has_orders)
		chosen = choice_list_processes(node->post.options, &node->orders);
	vec_for_each(pid, &chosen)
		enter(node, *pid);
	vec_free(&chosen);
	status_publish(&node->post, &node->orders);
	node->surveyed_ns = monotonic_ns();
}

int node_run(const struct node_options *options, struct error *err)
{
	struct node node = { .post.options = options };
	int rc = uplink_start(options, &node.post.uplink, err);
	while (!rc && !options->should_stop()) {
		take_orders(&node);
		survey(&node);
		if (node.post.live)
			post_serve(&node.post, &node.orders);
		else
			sleep_ns(IDLE_PAUSE_NS);
		for (const char *news; (news = dismissals_take_news());)
			log_line("%s", news);
		rc = audit_check(err) ?: uplink_refusal(node.post.uplink, err);
	}
	leave_processes(&node, "the node is stopping");
	if (node.post.uplink)
		status_publish(&node.post, &node.orders);
	uplink_stop(node.post.uplink);
	warnings_free(&node.post.warnings);
	map_free(&node.failures);
	codec_free(&orders_layout, &node.orders);
	buffer_free(&node.encoded_orders);
	return rc;
}
