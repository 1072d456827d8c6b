#include "net/traffic.h"

#include <linux/sockios.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/memory.h"

/* Large requests leave the last quarter of the budget to the others. */
#define LARGE_CLAIM_BYTES ((size_t)4 << 20)
#define LARGE_BUDGET_BYTES (TRAFFIC_BUDGET_BYTES / 4 * 3)

#define SLOW_UPLOAD_NS NS_PER_S /* from then on, it yields to requests that need room */
#define ROOM_WAIT_NS (2 * NS_PER_S)
#define UPLOAD_DEADLINE_NS (30 * NS_PER_S)
#define IDLE_DEADLINE_NS (120 * NS_PER_S)
#define DRAIN_NS (2 * NS_PER_S)
#define RECHECK_NS (100 * NS_PER_MS)
#define FILES_PER_CONNECTION 4 /* leaves enough for the store, and for those being closed */

struct traffic {
	size_t max_connections;
	pthread_mutex_t lock; /* guards the rest, and all visitors and claims */
	pthread_cond_t released;
	LIST_HEAD(, visitor) visitors;
	LIST_HEAD(, claim) claims;
	struct traffic_figures figures; /* its connections are those not cut */
	bool is_closed;
};

struct traffic *traffic_new(void)
{
	struct rlimit files = { 0 };
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);

	struct traffic *traffic = NEW(struct traffic, 1);
	traffic->max_connections =
		MIN(TRAFFIC_MAX_CONNECTIONS, files.rlim_cur / FILES_PER_CONNECTION);
	pthread_mutex_init(&traffic->lock, NULL);
	pthread_cond_init(&traffic->released, NULL);
	return traffic;
}

void traffic_free(struct traffic *traffic)
{
	free(traffic);
}

struct traffic_figures traffic_figures(struct traffic *traffic)
{
	pthread_mutex_lock(&traffic->lock);
	struct traffic_figures figures = traffic->figures;
	pthread_mutex_unlock(&traffic->lock);
	return figures;
}

/* A sender that faces a full window would else wait for minutes. But a reset would lose what is
 * still to be sent of an answer. */
static void reset_when_closed(int fd)
{
	int unsent_bytes = 0;
	struct linger at_once = { .l_onoff = 1, .l_linger = 0 };
	if (ioctl(fd, SIOCOUTQNSD, &unsent_bytes) || !unsent_bytes)
		setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
}

/* Its own thread then finds the socket closed, and cleans up. */
static void cut(struct visitor *visitor)
{
	if (visitor->is_cut || visitor->is_served)
		return;
	visitor->is_cut = true;
	visitor->traffic->figures.connections--;
	visitor->traffic->figures.cut_connections++;
	reset_when_closed(visitor->fd);
	shutdown(visitor->fd, SHUT_RDWR);
}

static void wait_for_release(struct traffic *traffic)
{
	int64_t until_ns = monotonic_ns() + RECHECK_NS;
	struct timespec until = { until_ns / NS_PER_S, until_ns % NS_PER_S };
	pthread_cond_clockwait(&traffic->released, &traffic->lock, CLOCK_MONOTONIC, &until);
}

void traffic_sweep(struct traffic *traffic)
{
	pthread_mutex_lock(&traffic->lock);
	int64_t now_ns = monotonic_ns();
	for (struct claim *claim = LIST_FIRST(&traffic->claims); claim;
	     claim = LIST_NEXT(claim, entry)) {
		if (claim->is_arriving && now_ns - claim->began_ns > UPLOAD_DEADLINE_NS)
			cut(claim->visitor);
	}
	for (struct visitor *visitor = LIST_FIRST(&traffic->visitors); visitor;
	     visitor = LIST_NEXT(visitor, entry)) {
		if (now_ns - visitor->waiting_since_ns > IDLE_DEADLINE_NS)
			cut(visitor);
	}
	pthread_mutex_unlock(&traffic->lock);
}

void traffic_drain(struct traffic *traffic)
{
	pthread_mutex_lock(&traffic->lock);
	traffic->is_closed = true;
	int64_t until_ns = monotonic_ns() + DRAIN_NS;
	while (!LIST_EMPTY(&traffic->claims) && monotonic_ns() < until_ns)
		wait_for_release(traffic);
	for (struct visitor *visitor = LIST_FIRST(&traffic->visitors); visitor;
	     visitor = LIST_NEXT(visitor, entry)) {
		visitor->is_served = false;
		cut(visitor);
	}
	pthread_mutex_unlock(&traffic->lock);
}

/* Of the peer with the most waiting connections, the one that has waited longest. */
static struct visitor *find_most_wasteful(struct traffic *traffic)
{
	struct map counts = { 0 };
	uint32_t most = 0;
	const char *peer = "";
	for (struct visitor *visitor = LIST_FIRST(&traffic->visitors); visitor;
	     visitor = LIST_NEXT(visitor, entry)) {
		uint64_t key = slice_hash(slice_of(visitor->peer.text));
		uint32_t count = map_get_or_add(&counts, key, 0, 0);
		count += !visitor->is_cut && !visitor->is_served;
		map_set(&counts, key, 0, count);
		if (count > most) {
			most = count;
			peer = visitor->peer.text;
		}
	}
	map_free(&counts);

	struct visitor *found = NULL;
	for (struct visitor *visitor = LIST_FIRST(&traffic->visitors); visitor;
	     visitor = LIST_NEXT(visitor, entry)) {
		if (visitor->is_cut || visitor->is_served || strcmp(visitor->peer.text, peer) != 0)
			continue;
		if (!found || visitor->waiting_since_ns < found->waiting_since_ns)
			found = visitor;
	}
	return found;
}

struct visitor *visitor_enter(struct traffic *traffic, int fd)
{
	struct visitor *visitor = NEW(struct visitor, 1);
	visitor->peer = endpoint_peer_of(fd);
	visitor->traffic = traffic;
	visitor->fd = fd;
	visitor->waiting_since_ns = monotonic_ns();

	pthread_mutex_lock(&traffic->lock);
	LIST_INSERT_HEAD(&traffic->visitors, visitor, entry);
	traffic->figures.connections++;
	if (traffic->is_closed)
		cut(visitor);
	else if (traffic->figures.connections > traffic->max_connections)
		cut(find_most_wasteful(traffic) ?: visitor);
	pthread_mutex_unlock(&traffic->lock);
	return visitor;
}

void visitor_leave(struct visitor *visitor)
{
	struct traffic *traffic = visitor->traffic;
	pthread_mutex_lock(&traffic->lock);
	LIST_REMOVE(visitor, entry);
	traffic->figures.connections -= !visitor->is_cut;
	pthread_mutex_unlock(&traffic->lock);
	free(visitor);
}

void claim_open(struct claim *claim, struct visitor *visitor)
{
	struct traffic *traffic = visitor->traffic;
	*claim = (struct claim){ .visitor = visitor,
		                 .began_ns = monotonic_ns(),
		                 .is_arriving = true };
	pthread_mutex_lock(&traffic->lock);
	visitor->waiting_since_ns = claim->began_ns;
	LIST_INSERT_HEAD(&traffic->claims, claim, entry);
	pthread_mutex_unlock(&traffic->lock);
}

/* Cuts the largest slow upload that is older than `needy`, unless enough is on its way back. */
static void make_room(struct traffic *traffic, const struct claim *needy, size_t lacking_bytes)
{
	int64_t slow_before_ns = MIN(monotonic_ns() - SLOW_UPLOAD_NS, needy->began_ns);
	size_t returning_bytes = 0;
	const struct claim *largest = NULL;
	for (const struct claim *claim = LIST_FIRST(&traffic->claims); claim;
	     claim = LIST_NEXT(claim, entry)) {
		bool is_slow = claim->is_arriving && claim->began_ns < slow_before_ns &&
		               claim->visitor != needy->visitor && !claim->visitor->is_served;
		if (claim->visitor->is_cut)
			returning_bytes += claim->bytes;
		else if (is_slow && claim->bytes > (largest ? largest->bytes : 0))
			largest = claim;
	}
	if (largest && returning_bytes < lacking_bytes)
		cut(largest->visitor);
}

bool claim_grow(struct claim *claim, size_t bytes)
{
	struct traffic *traffic = claim->visitor->traffic;
	size_t *held_bytes = &traffic->figures.held_bytes;
	bool is_large = claim->bytes + bytes > LARGE_CLAIM_BYTES;
	size_t limit = is_large ? LARGE_BUDGET_BYTES : TRAFFIC_BUDGET_BYTES;
	int64_t until_ns = monotonic_ns() + ROOM_WAIT_NS;

	pthread_mutex_lock(&traffic->lock);
	while (*held_bytes + bytes > limit && !claim->visitor->is_cut &&
	       monotonic_ns() < until_ns) {
		make_room(traffic, claim, *held_bytes + bytes - limit);
		wait_for_release(traffic);
	}
	bool fits = *held_bytes + bytes <= limit && !claim->visitor->is_cut;
	if (fits) {
		*held_bytes += bytes;
		claim->bytes += bytes;
	}
	pthread_mutex_unlock(&traffic->lock);
	return fits;
}

void claim_release(struct claim *claim)
{
	struct traffic *traffic = claim->visitor->traffic;
	pthread_mutex_lock(&traffic->lock);
	traffic->figures.held_bytes -= claim->bytes;
	claim->bytes = 0;
	pthread_cond_broadcast(&traffic->released);
	pthread_mutex_unlock(&traffic->lock);
}

static void set_served(struct claim *claim, bool is_served)
{
	struct visitor *visitor = claim->visitor;
	pthread_mutex_lock(&visitor->traffic->lock);
	claim->is_arriving = false;
	visitor->is_served = is_served;
	visitor->waiting_since_ns = monotonic_ns();
	pthread_mutex_unlock(&visitor->traffic->lock);
}

void claim_begin_service(struct claim *claim)
{
	set_served(claim, true);
}

void claim_end_service(struct claim *claim)
{
	set_served(claim, false);
}

void claim_close(struct claim *claim)
{
	struct traffic *traffic = claim->visitor->traffic;
	pthread_mutex_lock(&traffic->lock);
	LIST_REMOVE(claim, entry);
	pthread_mutex_unlock(&traffic->lock);
	claim_release(claim);
}
