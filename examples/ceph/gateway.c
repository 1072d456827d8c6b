/* The gateway, where requests start. It answers a LIST itself, and passes the others on. */
#include "disk.h"
#include "message.h"
#include "tiers.h"

#define BUCKET_COUNT 4

static unsigned find_bucket(const struct message *request)
{
	PYTHIA_SPAN(span, "find bucket");
	unsigned bucket = request->object % BUCKET_COUNT;
	PYTHIA_INT(&span, "bucket", bucket);
	PYTHIA_INT(&span, "user", request->user);
	return bucket;
}

static bool call_storage(int storage, struct message *request)
{
	PYTHIA_CLIENT(span, "call storage");
	pythia_traceparent(request->traceparent);
	bool is_answered = message_exchange(storage, request);
	if (!is_answered)
		pythia_fail(&span);
	return is_answered;
}

static bool serve_read(int storage, struct message *request)
{
	PYTHIA_SERVER(span, "READ", NULL);
	find_bucket(request);
	return call_storage(storage, request);
}

static bool serve_stat(int storage, struct message *request)
{
	PYTHIA_SERVER(span, "STAT", NULL);
	find_bucket(request);
	return call_storage(storage, request);
}

static bool serve_list(struct message *request)
{
	PYTHIA_SERVER(span, "LIST", NULL);
	unsigned bucket = find_bucket(request);
	request->answer = 0;
	for (unsigned object = 0; object < OBJECT_COUNT; object++)
		request->answer += object % BUCKET_COUNT == bucket;
	return true;
}

static bool serve(int storage, struct message *request)
{
	switch (request->operation) {
	case OPERATION_READ:
		return serve_read(storage, request);
	case OPERATION_STAT:
		return serve_stat(storage, request);
	case OPERATION_LIST:
		return serve_list(request);
	}
	return false;
}

void gateway_run(const struct lane *lane)
{
	struct message request;
	while (message_receive(lane->front, &request)) {
		if (!serve(lane->back, &request) || !message_send(lane->front, &request))
			break;
	}
}
