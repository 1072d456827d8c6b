#include "runtime/agent/channel.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/tcp.h>
#include <string.h>
#include <sys/un.h>

#include "runtime/agent/agent.h"
#include "runtime/mapping.h"

struct channel *channels;
uint32_t channels_epoch;

/* One end of a socket. IPv4 addresses are mapped into IPv6, as a dual-stack peer sees them. */
struct end {
	sa_family_t family; /* AF_INET6, AF_UNIX, or 0 if there is none */
	uint16_t port;
	struct in6_addr host;
	char path[sizeof(((struct sockaddr_un *)0)->sun_path) + 1];
};

bool channels_prepare(void)
{
	channels = channels ?: mapping_sparse(CHANNELS_MAX * sizeof(*channels));
	channels_epoch++;
	return channels != NULL;
}

/* An abstract name is spelled with @ for each NUL, as /proc does. */
static void read_path(struct end *end, const struct sockaddr_un *address, socklen_t size)
{
	size_t length = size - offsetof(struct sockaddr_un, sun_path);
	length = length < sizeof(address->sun_path) ? length : sizeof(address->sun_path);
	if (length && address->sun_path[0])
		length = strnlen(address->sun_path, length);
	for (size_t i = 0; i < length; i++)
		end->path[i] = address->sun_path[i] ?: '@';
}

static struct end end_of(const struct sockaddr *address, socklen_t size)
{
	struct end end = { 0 };
	sa_family_t family = size >= sizeof(sa_family_t) ? address->sa_family : AF_UNSPEC;
	if (family == AF_INET && size >= sizeof(struct sockaddr_in)) {
		const struct sockaddr_in *inet = (const struct sockaddr_in *)address;
		end = (struct end){ .family = AF_INET6, .port = ntohs(inet->sin_port) };
		end.host.s6_addr16[5] = 0xffff;
		end.host.s6_addr32[3] = inet->sin_addr.s_addr;
	} else if (family == AF_INET6 && size >= sizeof(struct sockaddr_in6)) {
		const struct sockaddr_in6 *inet = (const struct sockaddr_in6 *)address;
		end = (struct end){ AF_INET6, ntohs(inet->sin6_port), .host = inet->sin6_addr };
	} else if (family == AF_UNIX) {
		end.family = AF_UNIX;
		read_path(&end, (const struct sockaddr_un *)address, size);
	}
	return end;
}

static struct end own_end(int fd)
{
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	bool failed = getsockname(fd, (struct sockaddr *)&address, &size);
	return end_of((struct sockaddr *)&address, failed ? 0 : size);
}

static struct end far_end(int fd, struct peer peer)
{
	if (peer.address) {
		bool is_there = peer.length <= sizeof(struct sockaddr_storage) &&
		                agent_can_read(peer.address, peer.length);
		return end_of(peer.address, is_there ? peer.length : 0);
	}
	struct sockaddr_storage address = { 0 };
	socklen_t size = sizeof(address);
	bool failed = getpeername(fd, (struct sockaddr *)&address, &size);
	return end_of((struct sockaddr *)&address, failed ? 0 : size);
}

static bool is_on_this_host(const struct end *far, const struct end *own)
{
	return IN6_IS_ADDR_LOOPBACK(&far->host) || IN6_ARE_ADDR_EQUAL(&far->host, &own->host) ||
	       (IN6_IS_ADDR_V4MAPPED(&far->host) &&
	        (far->host.s6_addr[12] == 127 || !far->host.s6_addr32[3]));
}

static bool is_listened_on(uint16_t port, bool was_accepted)
{
	uint64_t *word = &process.region->flows.listening[port / 64];
	uint64_t bit = UINT64_C(1) << port % 64;
	if (was_accepted && !(wire_load(word) & bit))
		__atomic_fetch_or(word, bit, __ATOMIC_RELEASE);
	return wire_load(word) & bit;
}

static void identify_tcp(struct channel *channel, const struct end *own, const struct end *far,
                         bool is_server)
{
	const struct end *client = is_server ? far : own;
	const struct end *server = is_server ? own : far;
	channel->kind = is_server ? CHANNEL_ACCEPTED : CHANNEL_DIALLED;
	channel->port = server->port;
	channel->key = wire_hash_bytes(&client->host, sizeof(client->host)) +
	               ((uint64_t)client->port << 16 | server->port);
	channel->is_remote = !is_on_this_host(far, own);
	if (!is_server && !channel->is_remote)
		channel->destination = wire_address(WIRE_ADDRESS_TCP, far->port);
}

/* The two ends of a Unix socket know nothing that is theirs alone: only the listener's path, or
 * the process that made the pair. */
static void identify_unix(struct channel *channel, int fd, const struct end *own,
                          const struct end *far, bool is_server)
{
	const char *path = is_server ? own->path : far->path;
	channel->is_key_shared = true;
	if (*path) {
		channel->kind = is_server ? CHANNEL_ACCEPTED : CHANNEL_DIALLED;
		channel->key = wire_address(WIRE_ADDRESS_UNIX, wire_hash_bytes(path, strlen(path)));
		channel->destination = is_server ? 0 : channel->key;
		return;
	}
	struct ucred maker = { 0 };
	socklen_t size = sizeof(maker);
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &maker, &size);
	channel->kind = CHANNEL_PEER;
	channel->key = wire_mix(maker.pid);
}

static uint64_t datagram_address(const struct end *end)
{
	if (end->family == AF_UNIX)
		return wire_address(WIRE_ADDRESS_UNIX,
		                    wire_hash_bytes(end->path, strlen(end->path)));
	return wire_address(WIRE_ADDRESS_UDP, end->port);
}

/* Its key is its own address, and its letters go under their destination's. */
static void identify_datagram(struct channel *channel, const struct end *own, const struct end *far)
{
	channel->kind = CHANNEL_DATAGRAM;
	channel->is_key_shared = true;
	channel->port = own->port;
	channel->key = datagram_address(own);
	channel->has_spoken = true;
	if (far->family == AF_UNIX || (far->family && is_on_this_host(far, own)))
		channel->destination = datagram_address(far);
}

static void identify_socket(struct channel *channel, int fd, bool was_accepted, struct peer peer)
{
	int type = SOCK_STREAM;
	socklen_t size = sizeof(type);
	if (!was_accepted)
		getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size);
	struct end own = own_end(fd);
	/* The path that was dialled may be relative, or a link; the kernel's is the listener's. */
	struct end far = far_end(fd, own.family == AF_UNIX && type != SOCK_DGRAM ? NO_PEER : peer);
	bool is_pair = own.family == AF_UNIX && !*own.path && !*far.path;

	if (own.family && type == SOCK_DGRAM && !is_pair)
		identify_datagram(channel, &own, &far);
	else if (own.family == AF_UNIX)
		identify_unix(channel, fd, &own, &far, was_accepted || (*own.path && !*far.path));
	else if (own.family && far.family && type == SOCK_STREAM)
		identify_tcp(channel, &own, &far,
		             !peer.address && is_listened_on(own.port, was_accepted));
}

void channel_identify(struct channel *channel, int fd, bool was_accepted, struct peer peer)
{
	int saved_errno = errno;
	*channel = (struct channel){ .epoch = channels_epoch, .kind = CHANNEL_IGNORED };
	struct stat file = { .st_mode = S_IFSOCK };
	if (!agent_may_call_system() || (!was_accepted && !peer.address && fstat(fd, &file))) {
		channel->kind = CHANNEL_UNKNOWN;
	} else if (S_ISSOCK(file.st_mode)) {
		identify_socket(channel, fd, was_accepted, peer);
	} else if (S_ISFIFO(file.st_mode)) {
		channel->kind = CHANNEL_PEER;
		channel->key = channel->destination = wire_address(WIRE_ADDRESS_PIPE, file.st_ino);
	}
	channel->may_be_midway = channel->kind == CHANNEL_ACCEPTED && !was_accepted;
	errno = saved_errno;
}

/* Both ends know how many bytes of replies the connection has carried, however late they began to
 * watch it, and whatever their clocks say. */
uint64_t channel_exchange(const struct channel *channel, int fd)
{
	if (!channel->is_remote || !process.region->flows.marks_exchanges ||
	    !agent_may_call_system())
		return 0;
	int saved_errno = errno;
	struct tcp_info info = { 0 };
	bool failed = getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) });
	errno = saved_errno;
	uint64_t replied = channel->kind == CHANNEL_DIALLED
	                           ? info.tcpi_bytes_received
	                           : info.tcpi_bytes_sent - info.tcpi_bytes_retrans;
	return failed ? 0 : wire_mix(wire_mix(channel->key) + replied) | 1;
}

static char *append(char *out, const char *limit, const char *text)
{
	while (*text && out < limit)
		*out++ = *text++;
	*out = '\0';
	return out;
}

static char *append_number(char *out, const char *limit, unsigned number, unsigned base)
{
	char digits[12] = "";
	char *first = &digits[sizeof(digits) - 1];
	do {
		*--first = "0123456789abcdef"[number % base];
		number /= base;
	} while (number);
	return append(out, limit, first);
}

/* By hand, since inet_ntop() calls sprintf(), which a signal handler may not. */
static char *append_host(char *out, const char *limit, const struct in6_addr *host)
{
	if (IN6_IS_ADDR_LOOPBACK(host))
		return append(out, limit, "[::1]");
	if (IN6_IS_ADDR_V4MAPPED(host)) {
		for (int i = 12; i < 16; i++)
			out = append_number(append(out, limit, i > 12 ? "." : ""), limit,
			                    host->s6_addr[i], 10);
		return out;
	}
	for (int i = 0; i < 8; i++)
		out = append_number(append(out, limit, i ? ":" : "["), limit,
		                    ntohs(host->s6_addr16[i]), 16);
	return append(out, limit, "]");
}

void channel_name_peer(int fd, struct peer peer, char *out, size_t size)
{
	int saved_errno = errno;
	bool may_ask = agent_may_call_system();
	struct end far = may_ask ? far_end(fd, peer) : (struct end){ 0 };
	const char *limit = out + size - 1;
	if (!may_ask)
		append(out, limit, "a peer");
	else if (far.family == AF_INET6)
		append_number(append(append_host(out, limit, &far.host), limit, ":"), limit,
		              far.port, 10);
	else if (far.family == AF_UNIX)
		append(out, limit, *far.path ? far.path : "socket pair");
	else
		append(out, limit, "pipe");
	errno = saved_errno;
}
