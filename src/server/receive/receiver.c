#include "server/receive/receiver.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "formats/json/parser.h"
#include "formats/message.h"
#include "server/receive/admission.h"
#include "server/receive/replies.h"

#define MAX_BODY_BYTES ((size_t)32 << 20)
#define LOG_INTERVAL_NS (10 * NS_PER_S)

_Static_assert(HTTP_BODY_PADDING >= JSON_PADDING, "the parser reads ahead");

struct receiver {
	struct store *store;
	struct quotas *quotas;
	struct metric *stored_spans, *rejected_spans, *store_failures;
	_Atomic int64_t quiet_until_ns;
};

/* One request. */
struct delivery {
	struct receiver *receiver;
	bool is_zipkin;
	struct admission admission;
	struct decoded decoded;
};

struct receiver *receiver_new(struct store *store, struct quotas *quotas, struct metrics *metrics)
{
	struct receiver *receiver = NEW(struct receiver, 1);
	receiver->store = store;
	receiver->quotas = quotas;
	receiver->stored_spans = metrics_counter(metrics, "pythia_received_spans_total",
	                                         "Spans that were stored and acknowledged.");
	receiver->rejected_spans = metrics_counter(metrics, "pythia_rejected_spans_total",
	                                           "Spans that were invalid, in valid requests.");
	receiver->store_failures = metrics_counter(metrics, "pythia_receive_store_failures_total",
	                                           "Requests refused because the store failed.");
	return receiver;
}

void receiver_free(struct receiver *receiver)
{
	free(receiver);
}

static int decode(struct delivery *delivery, const struct http_request *request, struct error *err)
{
	enum body_encoding encoding = encoding_of(request);
	enum message_format format = MESSAGE_OTLP_PROTOBUF;
	if (delivery->is_zipkin) /* whose default is JSON */
		format = encoding == ENCODING_PROTOBUF ? MESSAGE_ZIPKIN_PROTOBUF
		                                       : MESSAGE_ZIPKIN_JSON;
	else if (encoding == ENCODING_JSON)
		format = MESSAGE_OTLP_JSON;
	else if (encoding == ENCODING_OTHER)
		return error_set(err, -ENOTSUP, "Content-Type must be %s or %s", MEDIA_PROTOBUF,
		                 MEDIA_JSON);

	const struct decoded *decoded = &delivery->decoded;
	int rc = message_decode(format, request->body, &delivery->admission.gate,
	                        &delivery->decoded, err);
	if (rc || decoded->batch.spans.count)
		return rc;
	/* Zipkin has no partial success by which to say so. */
	if (decoded->problem_count && (delivery->is_zipkin || !decoded->skipped_spans))
		return error_set(err, -EINVAL, "%s", decoded->problems[0]);
	return 0;
}

static int store(struct delivery *delivery, struct error *err)
{
	struct receiver *receiver = delivery->receiver;
	const struct span_batch *batch = &delivery->decoded.batch;
	if (!batch->spans.count ||
	    !store_add_spans(receiver->store, batch->spans.items, batch->spans.count, err))
		return 0;
	metric_add(receiver->store_failures, 1);
	if (monotonic_ns() > receiver->quiet_until_ns) {
		receiver->quiet_until_ns = monotonic_ns() + LOG_INTERVAL_NS;
		log_line("asking senders to try again, as spans cannot be stored: %s",
		         err->message);
	}
	return error_wrap(err, -EAGAIN, "the spans cannot be stored now; try again");
}

static void add_sentence(struct buffer *notice, const char *text)
{
	buffer_printf(notice, "%s%s", notice->length ? "; " : "", text);
}

static void acknowledge(struct delivery *delivery, const struct http_request *request,
                        struct http_response *response)
{
	const struct decoded *decoded = &delivery->decoded;
	metric_add(delivery->receiver->stored_spans, (double)decoded->batch.spans.count);
	metric_add(delivery->receiver->rejected_spans, (double)decoded->skipped_spans);
	if (delivery->is_zipkin) {
		response->status = HTTP_ACCEPTED;
		return;
	}
	struct buffer *notice = &delivery->admission.notice;
	for (size_t i = 0; i < MIN(decoded->problem_count, PROBLEMS_SHOWN); i++)
		add_sentence(notice, decoded->problems[i]);
	/* Unknown keys beside the spans are to be ignored. */
	if (decoded->foreign && (!decoded->understood || encoding_of(request) != ENCODING_JSON)) {
		add_sentence(notice, "skipped what looks like ");
		buffer_append(notice, slice_of(decoded->first_foreign));
	}
	reply_with_success(request, response, decoded->skipped_spans, buffer_slice(notice));
}

static enum http_status status_for(int rc)
{
	if (rc == -ENOTSUP)
		return HTTP_UNSUPPORTED_TYPE;
	if (rc == -E2BIG)
		return HTTP_TOO_LARGE;
	return rc == -EAGAIN ? HTTP_UNAVAILABLE : HTTP_BAD_REQUEST;
}

static void receive(struct receiver *receiver, bool is_zipkin, const struct http_request *request,
                    struct http_response *response)
{
	struct delivery delivery = { .receiver = receiver, .is_zipkin = is_zipkin };
	admission_init(&delivery.admission, receiver->quotas, request->body.length);
	struct error err;
	int rc = decode(&delivery, request, &err);
	if (!rc)
		rc = store(&delivery, &err);
	if (rc)
		reply_with_failure(request, response, status_for(rc), err.message);
	else
		acknowledge(&delivery, request, response);
	decoded_free(&delivery.decoded);
	admission_free(&delivery.admission);
}

static void receive_otlp(void *receiver, struct http_request *request,
                         struct http_response *response)
{
	receive(receiver, false, request, response);
}

static void receive_zipkin(void *receiver, struct http_request *request,
                           struct http_response *response)
{
	receive(receiver, true, request, response);
}

void receiver_add_http_routes(struct receiver *receiver, struct routes *routes)
{
	static const struct route table[] = {
		{ "POST", "/v1/traces", RIGHT_SEND, receive_otlp, MAX_BODY_BYTES },
		{ "POST", "/api/v2/spans", RIGHT_SEND, receive_zipkin, MAX_BODY_BYTES },
	};
	routes_add(routes, table, ARRAY_LEN(table), receiver);
}

void receiver_add_grpc_routes(struct receiver *receiver, struct routes *routes)
{
	static const struct route export = {
		"POST",         "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
		RIGHT_SEND,     receive_otlp,
		MAX_BODY_BYTES,
	};
	routes_add(routes, &export, 1, receiver);
}
