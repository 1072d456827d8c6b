#include "node/native/addresses.h"

#include <dirent.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "base/vec.h"
#include "wire/ring.h"

struct listener {
	uint64_t inode, address;
};

typedef VEC(struct listener) listener_list;

/* The start of the line's field with this number, from 0. */
static const char *field(const char *line, int number)
{
	line += strspn(line, " ");
	for (; number; number--) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	return line;
}

/* Returns false once no more can come: TCP's listeners are first in their table. */
static bool read_row(const char *line, enum wire_address_kind kind, listener_list *out)
{
	if (kind == WIRE_ADDRESS_UNIX) {
		const char *path = field(line, 7);
		size_t length = strcspn(path, "\n");
		uint64_t address = wire_address(kind, wire_hash_bytes(path, length));
		if (length)
			vec_push(out,
			         (struct listener){ strtoull(field(line, 6), NULL, 10), address });
		return true;
	}
	const char *port = strchr(field(line, 1), ':');
	if (!port || (kind == WIRE_ADDRESS_TCP && strtoul(field(line, 3), NULL, 16) != TCP_LISTEN))
		return false;
	vec_push(out,
	         (struct listener){ strtoull(field(line, 9), NULL, 10),
	                            wire_address(kind, (uint16_t)strtoul(port + 1, NULL, 16)) });
	return true;
}

static void read_table(pid_t pid, const char *name, enum wire_address_kind kind, listener_list *out)
{
	char path[64], line[512];
	snprintf(path, sizeof(path), "/proc/%d/net/%s", pid, name);
	FILE *table = fopen(path, "re");
	if (!table)
		return;
	bool has_more = fgets(line, sizeof(line), table); /* the header */
	while (has_more && fgets(line, sizeof(line), table))
		has_more = read_row(line, kind, out);
	fclose(table);
}

void addresses_note_listeners(pid_t pid, struct wire_flows *flows)
{
	listener_list listeners = { 0 };
	read_table(pid, "tcp", WIRE_ADDRESS_TCP, &listeners);
	read_table(pid, "tcp6", WIRE_ADDRESS_TCP, &listeners);
	vec_for_each(listener, &listeners) {
		uint16_t port = wire_address_value(listener->address);
		__atomic_fetch_or(&flows->listening[port / 64], UINT64_C(1) << port % 64,
		                  __ATOMIC_RELEASE);
	}
	vec_free(&listeners);
}

static bool is_destination(const struct wire_flows *flows, uint64_t address)
{
	return wire_load(&flows->destinations[wire_mix(address) % WIRE_DESTINATIONS]) == address;
}

static listener_list list_listeners(pid_t pid, bool with_ports)
{
	listener_list listeners = { 0 };
	read_table(pid, "unix", WIRE_ADDRESS_UNIX, &listeners);
	if (with_ports) {
		read_table(pid, "tcp", WIRE_ADDRESS_TCP, &listeners);
		read_table(pid, "tcp6", WIRE_ADDRESS_TCP, &listeners);
		read_table(pid, "udp", WIRE_ADDRESS_UDP, &listeners);
		read_table(pid, "udp6", WIRE_ADDRESS_UDP, &listeners);
	}
	return listeners;
}

/* 0 unless the link is of this kind, as in "pipe:[4711]". */
static uint64_t inode_of(const char *link, const char *kind)
{
	return strncmp(link, kind, strlen(kind)) == 0 ? strtoull(link + strlen(kind), NULL, 10) : 0;
}

/* With `flows`, only what requests have sent to counts, and then pipes do too. With an `address`,
 * only that does. */
static bool can_be_reached(pid_t pid, bool with_ports, const struct wire_flows *flows,
                           uint64_t address)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	DIR *descriptors = opendir(path);
	if (!descriptors)
		return false;

	struct map sockets = { 0 };
	listener_list listeners = list_listeners(pid, with_ports);
	vec_for_each(listener, &listeners) {
		if (flows ? is_destination(flows, listener->address)
		          : !address || listener->address == address)
			map_set(&sockets, listener->inode, 0, 0);
	}
	vec_free(&listeners);

	bool found = false;
	for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
		char link[64] = "";
		if (readlinkat(dirfd(descriptors), entry->d_name, link, sizeof(link) - 1) < 0)
			continue;
		uint64_t socket = inode_of(link, "socket:[");
		uint64_t pipe = inode_of(link, "pipe:[");
		found = (socket && map_get(&sockets, socket, 0) != MAP_MISSING) ||
		        (pipe && flows &&
		         is_destination(flows, wire_address(WIRE_ADDRESS_PIPE, pipe)));
	}
	map_free(&sockets);
	closedir(descriptors);
	return found;
}

bool addresses_is_destination(pid_t pid, bool in_same_network, const struct wire_flows *flows)
{
	return can_be_reached(pid, in_same_network, flows, 0);
}

bool addresses_has_listener(pid_t pid)
{
	return can_be_reached(pid, true, NULL, 0);
}

bool addresses_has_port(pid_t pid, uint16_t port)
{
	return can_be_reached(pid, true, NULL, wire_address(WIRE_ADDRESS_TCP, port));
}
