#include "client/client.h"

#include <curl/curl.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/memory.h"
#include "client/url.h"

#define MAX_REDIRECTS 5
#define CONNECT_TIMEOUT_MS 10000L

struct client {
	CURL *curl;
	char *ca_file;
	char reason[CURL_ERROR_SIZE];
};

struct transfer {
	const struct client_request *request;
	struct client_reply *reply;
	int64_t deadline_ns;
	size_t max_bytes;
	struct buffer url; /* changes with each redirect */
};

static void start_library(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct client *client_new(const char *ca_file)
{
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	pthread_once(&started, start_library);
	struct client *client = NEW(struct client, 1);
	client->curl = curl_easy_init();
	if (ca_file)
		client->ca_file = memory_duplicate(ca_file, strlen(ca_file) + 1, 1);
	return client;
}

void client_free(struct client *client)
{
	if (!client)
		return;
	curl_easy_cleanup(client->curl);
	free(client->ca_file);
	free(client);
}

bool client_header_is_valid(const char *header)
{
	size_t name_length = strcspn(header, ": \t");
	return name_length && header[name_length] == ':' && !strpbrk(header, "\r\n");
}

const char *client_reply_header(struct client *client, const char *name)
{
	struct curl_header *header;
	if (curl_easy_header(client->curl, name, 0, CURLH_HEADER, -1, &header))
		return NULL;
	return header->value;
}

static size_t receive(const char *bytes, size_t size, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct slice piece = { bytes, size * count };
	if (piece.length > transfer->max_bytes - transfer->reply->body.length)
		return 0;
	buffer_append(&transfer->reply->body, piece);
	return piece.length;
}

static int is_cancelled(void *context, curl_off_t to_receive, curl_off_t received,
                        curl_off_t to_send, curl_off_t sent)
{
	(void)to_receive, (void)received, (void)to_send, (void)sent;
	const struct transfer *transfer = context;
	return transfer->request->cancelled && *transfer->request->cancelled;
}

static void set_connection(struct client *client, const struct transfer *transfer)
{
	CURL *curl = client->curl;
	long left_ms = MAX(1, (transfer->deadline_ns - monotonic_ns()) / NS_PER_MS);
	curl_easy_setopt(curl, CURLOPT_URL, transfer->url.data);
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, left_ms);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->reason);
	if (url_is_loopback(transfer->url.data))
		curl_easy_setopt(curl, CURLOPT_PROXY, "");
	if (client->ca_file) {
		curl_easy_setopt(curl, CURLOPT_CAINFO, client->ca_file);
		curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	}
}

static void set_exchange(CURL *curl, struct transfer *transfer)
{
	const struct client_request *request = transfer->request;
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "pythia");
	if (request->method && strcmp(request->method, "GET") != 0) {
		curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
		                 (curl_off_t)request->body.length);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS,
		                 request->body.data ? request->body.data : "");
		curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	}
	if (request->accepts_compression)
		curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static struct curl_slist *list_headers(const struct transfer *transfer)
{
	const struct client_request *request = transfer->request;
	/* Otherwise a large body would wait for the server's permission. */
	struct curl_slist *list = curl_slist_append(NULL, "Expect:");
	if (!url_same_origin(request->url, transfer->url.data))
		return list;
	for (size_t i = 0; i < request->header_count; i++)
		list = curl_slist_append(list, request->headers[i]);
	return list;
}

static int errno_of(CURLcode code)
{
	switch (code) {
	case CURLE_OPERATION_TIMEDOUT:
		return -ETIMEDOUT;
	case CURLE_ABORTED_BY_CALLBACK:
		return -ECANCELED;
	case CURLE_URL_MALFORMAT:
	case CURLE_UNSUPPORTED_PROTOCOL:
		return -EINVAL;
	case CURLE_PEER_FAILED_VERIFICATION:
	case CURLE_SSL_CACERT_BADFILE:
	case CURLE_SSL_CONNECT_ERROR:
		return -EPROTO;
	case CURLE_COULDNT_CONNECT:
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_RESOLVE_PROXY:
		return -ECONNREFUSED;
	default:
		return -EIO;
	}
}

static int exchange(struct client *client, struct transfer *transfer, struct error *err)
{
	CURL *curl = client->curl;
	struct curl_slist *headers = list_headers(transfer);
	buffer_clear(&transfer->reply->body);
	curl_easy_reset(curl);
	set_connection(client, transfer);
	set_exchange(curl, transfer);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	CURLcode code = curl_easy_perform(curl);
	curl_slist_free_all(headers);
	if (code == CURLE_WRITE_ERROR)
		return error_set(err, -EFBIG, "the reply is larger than %s",
		                 bytes_text((double)transfer->max_bytes).text);
	if (code)
		return error_set(err, errno_of(code), "%s",
		                 client->reason[0] ? client->reason : curl_easy_strerror(code));

	long status = 0;
	curl_off_t retry_after_s = 0;
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after_s);
	transfer->reply->status = (int)status;
	transfer->reply->retry_after_ns = MIN(MAX(retry_after_s, 0), INT32_MAX) * NS_PER_S;
	return 0;
}

/* libcurl would follow redirects itself, but would take headers such as X-Api-Key along. */
static int follow(struct client *client, struct transfer *transfer, struct error *err)
{
	for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
		int rc = exchange(client, transfer, err);
		if (rc || !transfer->request->follows_redirects)
			return rc;
		const char *next = NULL;
		curl_easy_getinfo(client->curl, CURLINFO_REDIRECT_URL, &next);
		if (!next)
			return 0;
		buffer_clear(&transfer->url);
		buffer_append(&transfer->url, slice_of(next));
	}
	return error_set(err, -EIO, "more than %d redirects", MAX_REDIRECTS);
}

static int check(const struct client *client, const struct client_request *request,
                 struct error *err)
{
	if (!client->curl)
		return error_set(err, -EIO, "libcurl could not be started");
	for (size_t i = 0; i < request->header_count; i++) {
		if (!client_header_is_valid(request->headers[i]))
			return error_set(err, -EINVAL, "a header is not 'Name: value' on one line");
	}
	return 0;
}

int client_call(struct client *client, const struct client_request *request,
                struct client_reply *reply, struct error *err)
{
	int64_t timeout_ns = request->timeout_ns ?: CLIENT_DEFAULT_TIMEOUT_S * NS_PER_S;
	struct transfer transfer = {
		.request = request,
		.reply = reply,
		.deadline_ns = monotonic_ns() + timeout_ns,
		.max_bytes = request->max_reply_bytes ?: CLIENT_DEFAULT_MAX_BYTES,
	};
	reply->status = 0;
	buffer_append(&transfer.url, slice_of(request->url));
	int rc = check(client, request, err);
	if (!rc)
		rc = follow(client, &transfer, err);
	if (rc) {
		buffer_clear(&transfer.url);
		url_append_public(&transfer.url, request->url);
		error_wrap(err, rc, "%s", transfer.url.data);
	}
	buffer_free(&transfer.url);
	return rc;
}
