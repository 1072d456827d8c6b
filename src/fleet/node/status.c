#include "fleet/node/status.h"

#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#include "trace/privacy.h"

static void add_text(blob_list *list, const char *text, struct arena *arena)
{
	vec_push(list, (struct blob){ slice_of(arena_string(arena, slice_of(text))) });
}

/* By these the server tells whose host a call goes to. */
static void add_addresses(blob_list *list, struct arena *arena)
{
	struct ifaddrs *first = NULL;
	if (getifaddrs(&first))
		return;
	for (const struct ifaddrs *each = first; each; each = each->ifa_next) {
		int family = each->ifa_addr ? each->ifa_addr->sa_family : AF_UNSPEC;
		socklen_t size = family == AF_INET ? sizeof(struct sockaddr_in)
		                                   : sizeof(struct sockaddr_in6);
		char text[NI_MAXHOST];
		if ((family == AF_INET || family == AF_INET6) &&
		    !(each->ifa_flags & IFF_LOOPBACK) &&
		    !getnameinfo(each->ifa_addr, size, text, sizeof(text), NULL, 0, NI_NUMERICHOST))
			add_text(list, text, arena);
	}
	freeifaddrs(first);
}

static void add_costs(const struct live_plane *live, struct node_status *status)
{
	struct instrumentation costs = { 0 };
	live_plane_count_costs(live, &costs);
	status->longest_pause_ns = costs.longest_pause_ns;
	status->kernel_events = costs.kernel_events;
	status->kernel_events_lost = costs.kernel_events_lost;
}

/* The server's report says itself what the server hides. */
static void warn_of_own_privacy(struct slice servers_flags, struct warnings *warnings)
{
	if (privacy_is_met_by(servers_flags))
		return;
	struct buffer hidden = { 0 };
	privacy_describe(&hidden);
	warnings_add(warnings, "this node hides %s", hidden.data);
	buffer_free(&hidden);
}

void status_publish(struct post *post, const struct orders *orders)
{
	char host[HOST_NAME_MAX + 1] = "";
	gethostname(host, HOST_NAME_MAX);
	struct node_status status = { .host = symbol_of(host) };
	struct arena arena = { 0 };
	add_addresses(&status.addresses, &arena);
	vec_for_each(glob, &post->options->allowed)
		add_text(&status.allowed, (*glob)->text, &arena);

	/* The plane's have counts in them, so only the latest are wanted. */
	struct warnings warnings = { 0 };
	traced_list processes = { 0 };
	warnings_add_all(&warnings, &post->warnings);
	if (post->live) {
		warn_of_own_privacy(orders->privacy, &warnings);
		live_plane_warn(post->live, &warnings);
		live_plane_list_processes(post->live, &processes);
		add_costs(post->live, &status);
	}
	vec_for_each(text, &warnings.texts)
		add_text(&status.warnings, *text, &arena);
	vec_for_each(process, &processes)
		vec_push(&status.processes,
		         (struct named_process){ process->pid, process->service });

	uplink_set_status(post->uplink, &status);
	codec_free(&node_status_layout, &status);
	vec_free(&processes);
	warnings_free(&warnings);
	arena_free(&arena);
}
