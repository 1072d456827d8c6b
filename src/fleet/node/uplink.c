#include "fleet/node/uplink.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/workers.h"
#include "client/client.h"
#include "fleet/node/clock.h"

#define CALL_TIMEOUT_NS (3 * NS_PER_S)
#define PAUSE_NS (50 * NS_PER_MS)
#define IDLE_CALL_INTERVAL_NS (500 * NS_PER_MS)
#define BYTES_PER_CALL ((size_t)2 << 20)
#define REFUSAL_SHOWN_BYTES 200

struct uplink {
	const struct node_options *options;
	pthread_t thread;
	uint64_t sequence;

	/* The thread's. */
	struct client *client;
	struct buffer url, authorization, body;
	struct client_reply reply;
	struct server_clock clock;
	uint64_t identity;
	bool was_reached, has_tried;

	pthread_mutex_t lock; /* guards the rest */
	bool should_stop;
	struct buffer status, orders;
	VEC(struct buffer) queue;
	size_t queued_bytes;
	uint64_t removed, dropped; /* from the queue's head; and of those, the ones not sent */
	int64_t heard_ns;
	int refusal;
	struct error refusal_cause;
};

static void remove_oldest(struct uplink *uplink)
{
	uplink->queued_bytes -= uplink->queue.items[0].length;
	buffer_free(&uplink->queue.items[0]);
	vec_remove_first(&uplink->queue, 1);
	uplink->removed++;
}

/* Returns the place in the queue's history up to which the body has the dispatches. */
static uint64_t write_body(struct uplink *uplink)
{
	pthread_mutex_lock(&uplink->lock);
	struct node_call call = {
		.version = FLEET_VERSION,
		.identity = uplink->identity,
		.status = buffer_slice(&uplink->status),
		.dropped_dispatches = uplink->dropped,
	};
	server_clock_describe(&uplink->clock, &call);
	for (size_t i = 0, bytes = 0; i < uplink->queue.count && bytes < BYTES_PER_CALL; i++) {
		vec_push(&call.dispatches, (struct blob){ buffer_slice(&uplink->queue.items[i]) });
		bytes += uplink->queue.items[i].length;
	}
	buffer_clear(&uplink->body);
	codec_encode(&node_call_layout, &call, &uplink->body);
	uint64_t end = uplink->removed + call.dispatches.count;
	pthread_mutex_unlock(&uplink->lock);
	vec_free(&call.dispatches);
	return end;
}

static int post(struct uplink *uplink, struct error *err)
{
	const char *headers[] = { uplink->authorization.data,
		                  "Content-Type: application/x-protobuf" };
	struct client_request request = {
		.method = "POST",
		.url = uplink->url.data,
		.headers = headers,
		.header_count = ARRAY_LEN(headers),
		.body = buffer_slice(&uplink->body),
		.timeout_ns = CALL_TIMEOUT_NS,
	};
	int rc = client_call(uplink->client, &request, &uplink->reply, err);
	int status = uplink->reply.status;
	if (rc || status == 200)
		return rc == -EINVAL ? -EACCES : rc;
	struct slice text = buffer_slice(&uplink->reply.body);
	bool is_final = status == 401 || status == 403 || status == 409;
	return error_set(err, is_final ? -EACCES : -EAGAIN, "the server answers %d: %.*s", status,
	                 SLICE_ARGS(slice_trim(
				 slice_range(text, 0, MIN(text.length, REFUSAL_SHOWN_BYTES)))));
}

static int exchange(struct uplink *uplink, struct error *err)
{
	int64_t sent_ns = monotonic_ns();
	int rc = post(uplink, err);
	if (rc)
		return rc;
	struct orders orders = { 0 };
	if (codec_decode(&orders_layout, buffer_slice(&uplink->reply.body), &orders) &&
	    orders.received_ns)
		server_clock_note(&uplink->clock, sent_ns, &orders, monotonic_ns());
	else
		rc = error_set(err, -EBADMSG, "the answer is not that of a Pythia server");
	codec_free(&orders_layout, &orders);
	return rc;
}

static void call_server(struct uplink *uplink)
{
	uint64_t end = write_body(uplink);
	struct error err;
	int rc = exchange(uplink, &err);
	if (!rc && !uplink->was_reached)
		log_line("connected to the server");
	else if (rc && rc != -EACCES && (uplink->was_reached || !uplink->has_tried))
		log_line("cannot reach the server, and keeps trying: %s", err.message);
	uplink->was_reached = !rc;
	uplink->has_tried = true;

	pthread_mutex_lock(&uplink->lock);
	while (!rc && uplink->removed < end)
		remove_oldest(uplink);
	if (!rc) {
		buffer_clear(&uplink->orders);
		buffer_append(&uplink->orders, buffer_slice(&uplink->reply.body));
		uplink->heard_ns = monotonic_ns();
	} else if (rc == -EACCES) {
		uplink->refusal = rc;
		uplink->refusal_cause = err;
	}
	pthread_mutex_unlock(&uplink->lock);
}

static void *keep_calling(void *context)
{
	struct uplink *uplink = context;
	for (int64_t called_ns = 0;; sleep_ns(PAUSE_NS)) {
		pthread_mutex_lock(&uplink->lock);
		bool should_stop = uplink->should_stop;
		bool is_urgent = (uplink->queue.count || should_stop) && uplink->was_reached;
		bool may_call = uplink->status.length && !uplink->refusal;
		pthread_mutex_unlock(&uplink->lock);
		if (may_call && (is_urgent || (!should_stop && monotonic_ns() - called_ns >=
		                                                       IDLE_CALL_INTERVAL_NS))) {
			call_server(uplink);
			called_ns = monotonic_ns();
		}
		if (should_stop)
			return NULL;
	}
}

static void uplink_free(struct uplink *uplink)
{
	while (uplink->queue.count)
		remove_oldest(uplink);
	vec_free(&uplink->queue);
	struct buffer *buffers[] = { &uplink->url,    &uplink->authorization, &uplink->body,
		                     &uplink->status, &uplink->reply.body,    &uplink->orders };
	for (size_t i = 0; i < ARRAY_LEN(buffers); i++)
		buffer_free(buffers[i]);
	client_free(uplink->client);
	pthread_mutex_destroy(&uplink->lock);
	free(uplink);
}

int uplink_start(const struct node_options *options, struct uplink **out, struct error *err)
{
	struct uplink *uplink = NEW(struct uplink, 1);
	uplink->options = options;
	uplink->client = client_new(options->ca_file);
	uplink->identity = fleet_random();
	uplink->heard_ns = monotonic_ns();
	pthread_mutex_init(&uplink->lock, NULL);
	struct slice base = { options->server_url, strcspn(options->server_url, "?#") };
	base.length -= slice_ends_with(base, "/");
	buffer_printf(&uplink->url, "%.*s" FLEET_CALL_PATH, SLICE_ARGS(base));
	buffer_printf(&uplink->authorization, "Authorization: Bearer %s", options->token);
	int rc = workers_start_quiet(&uplink->thread, keep_calling, uplink, err);
	if (rc)
		uplink_free(uplink);
	else
		*out = uplink;
	return rc;
}

void uplink_stop(struct uplink *uplink)
{
	if (!uplink)
		return;
	pthread_mutex_lock(&uplink->lock);
	uplink->should_stop = true;
	pthread_mutex_unlock(&uplink->lock);
	pthread_join(uplink->thread, NULL);
	uplink_free(uplink);
}

void uplink_set_status(struct uplink *uplink, const struct node_status *status)
{
	pthread_mutex_lock(&uplink->lock);
	buffer_clear(&uplink->status);
	codec_encode(&node_status_layout, status, &uplink->status);
	pthread_mutex_unlock(&uplink->lock);
}

void uplink_send(struct uplink *uplink, struct dispatch *dispatch)
{
	struct buffer encoded = { 0 };
	dispatch->sequence = ++uplink->sequence;
	codec_encode(&dispatch_layout, dispatch, &encoded);
	pthread_mutex_lock(&uplink->lock);
	if (encoded.length > FLEET_CALL_BYTES_MAX / 2) {
		buffer_free(&encoded);
		uplink->dropped++;
	} else {
		uplink->queued_bytes += encoded.length;
		vec_push(&uplink->queue, encoded);
	}
	for (; uplink->queued_bytes > UPLINK_BUFFER_BYTES; uplink->dropped++)
		remove_oldest(uplink);
	pthread_mutex_unlock(&uplink->lock);
}

bool uplink_take_orders(struct uplink *uplink, struct buffer *orders)
{
	pthread_mutex_lock(&uplink->lock);
	bool has_new = uplink->orders.length > 0;
	if (has_new) {
		buffer_free(orders);
		*orders = uplink->orders;
		uplink->orders = (struct buffer){ 0 };
	}
	pthread_mutex_unlock(&uplink->lock);
	return has_new;
}

int64_t uplink_silence_ns(struct uplink *uplink)
{
	pthread_mutex_lock(&uplink->lock);
	int64_t heard_ns = uplink->heard_ns;
	pthread_mutex_unlock(&uplink->lock);
	return monotonic_ns() - heard_ns;
}

int uplink_refusal(struct uplink *uplink, struct error *err)
{
	pthread_mutex_lock(&uplink->lock);
	int rc = uplink->refusal;
	if (rc)
		*err = uplink->refusal_cause;
	pthread_mutex_unlock(&uplink->lock);
	return rc;
}
