#include "fleet/hub/members.h"

#include <arpa/inet.h>

#include "base/units.h"

#define CONNECTED_NS (2 * NS_PER_S)
#define AWAITED_NS (10 * NS_PER_S)
#define REMEMBERED_NS (3600 * NS_PER_S)

void member_free(struct member *member)
{
	codec_free(&node_status_layout, &member->status);
	buffer_free(&member->encoded_status);
	vec_free(&member->points);
}

static struct member *find_or_add(struct hub *hub, uint64_t identity)
{
	vec_for_each(member, &hub->members) {
		if (member->identity == identity)
			return member;
	}
	vec_push(&hub->members, (struct member){ .identity = identity });
	return vec_last(&hub->members);
}

struct member *members_greet(struct hub *hub, const struct node_call *call, int64_t now_ns)
{
	struct buffer encoded = { 0 };
	struct node_status status = { 0 };
	buffer_append(&encoded, call->status);
	if (!codec_decode(&node_status_layout, buffer_slice(&encoded), &status) || !status.host) {
		codec_free(&node_status_layout, &status);
		buffer_free(&encoded);
		return NULL;
	}
	struct member *member = find_or_add(hub, call->identity);
	codec_free(&node_status_layout, &member->status);
	buffer_free(&member->encoded_status);
	member->status = status;
	member->encoded_status = encoded;
	member->heard_ns = now_ns;
	member->call = (struct node_call){ .dropped_dispatches = call->dropped_dispatches,
		                           .clock_offset_ns = call->clock_offset_ns,
		                           .round_trip_ns = call->round_trip_ns };
	return member;
}

bool member_is_connected(const struct member *member, int64_t now_ns)
{
	return now_ns - member->heard_ns < CONNECTED_NS;
}

bool member_is_awaited(const struct member *member, int64_t now_ns)
{
	return member->plane && member->status.processes.count &&
	       now_ns - member->heard_ns < AWAITED_NS;
}

static bool has_successor(const struct hub *hub, const struct member *member, int64_t now_ns)
{
	vec_for_each(other, &hub->members) {
		if (other->status.host == member->status.host && member_is_connected(other, now_ns))
			return true;
	}
	return false;
}

void members_forget_silent(struct hub *hub, int64_t now_ns)
{
	for (size_t i = hub->members.count; i--;) {
		struct member *member = &hub->members.items[i];
		if (member_is_connected(member, now_ns) ||
		    (now_ns - member->heard_ns < REMEMBERED_NS &&
		     !has_successor(hub, member, now_ns)))
			continue;
		member_free(member);
		*member = hub->members.items[--hub->members.count];
	}
}

/* One IPv6 address has many spellings. */
static bool parse_address(struct slice text, struct in6_addr *out)
{
	char copy[INET6_ADDRSTRLEN];
	*out = (struct in6_addr){ 0 };
	if (text.length >= sizeof(copy))
		return false;
	snprintf(copy, sizeof(copy), "%.*s", SLICE_ARGS(text));
	return inet_pton(strchr(copy, ':') ? AF_INET6 : AF_INET, copy, out) == 1;
}

const struct symbol *members_host_at(const struct hub *hub, struct slice address)
{
	struct in6_addr wanted;
	if (!parse_address(address, &wanted))
		return NULL;
	vec_for_each(member, &hub->members) {
		vec_for_each(own, &member->status.addresses) {
			struct in6_addr parsed;
			if (parse_address(own->bytes, &parsed) &&
			    IN6_ARE_ADDR_EQUAL(&parsed, &wanted))
				return member->status.host;
		}
	}
	return NULL;
}

bool members_have_host(const struct hub *hub, const struct symbol *host)
{
	vec_for_each(member, &hub->members) {
		if (member->status.host == host)
			return true;
	}
	return false;
}
