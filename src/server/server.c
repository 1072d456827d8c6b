#include "base/clock.h"
#include "base/log.h"
#include "base/workers.h"
#include "server/heritage.h"
#include "server/state.h"
#include "store/folder.h"

static int open_doors(struct server *server, struct error *err)
{
	const struct server_options *options = &server->options;
	const char *addresses[] = { options->api_address, options->otlp_http_address,
		                    options->otlp_grpc_address, options->zipkin_address };
	for (enum door_purpose purpose = 0; purpose < DOOR_COUNT; purpose++) {
		struct door *door = &server->doors[purpose];
		if (!addresses[purpose] ||
		    (purpose != DOOR_API && !(options->roles & ROLE_RECEIVER)))
			continue;
		int rc = door_open(door, purpose, addresses[purpose], err);
		if (rc)
			return rc;
		if (!door->endpoint.is_loopback && options->is_loopback_only)
			return error_set(
				err, -EPERM,
				"%s %s is beyond loopback; to see the page from elsewhere, "
				"forward its port with ssh -L",
				door_flag(purpose), addresses[purpose]);
		if (!door->endpoint.is_loopback && !options->certificate_file &&
		    !options->is_tls_waived)
			return error_set(
				err, -EPERM,
				"%s %s is beyond loopback, where tokens would travel in the "
				"clear; give --tls-cert and --tls-key, or waive that with --no-tls",
				door_flag(purpose), addresses[purpose]);
	}
	return 0;
}

static int open_parts(struct server *server, struct error *err)
{
	const struct server_options *options = &server->options;
	int rc = 0;
	if (options->certificate_file)
		rc = tls_identity_load(&server->identity, options->certificate_file,
		                       options->key_file, err);
	if (!rc)
		rc = open_doors(server, err);
	if (!rc)
		rc = folder_make(options->data_folder, err);
	if (!rc)
		rc = tokens_load(&server->tokens, options->data_folder, err);
	if (!rc)
		rc = store_open(options->store_url ?: options->data_folder, &server->store, err);
	if (!rc)
		rc = heritage_review(server->store, &server->has_unscreened_data, err);
	if (!rc && server->has_unscreened_data)
		log_line("warning: " HERITAGE_WARNING);
	return rc;
}

static void sweep_traffic(void *context)
{
	struct server *server = context;
	while (server_wait(server, NS_PER_S))
		traffic_sweep(server->traffic);
}

int server_open(const struct server_options *options, struct server **out, struct error *err)
{
	id_forget_text();
	struct server *server = NEW(struct server, 1);
	server->options = *options;
	pthread_mutex_init(&server->lock, NULL);
	pthread_cond_init(&server->stopping, NULL);
	server->metrics = metrics_new();
	server->traffic = traffic_new();
	server->quotas = quotas_new(server->metrics);
	int rc = open_parts(server, err);
	if (rc) {
		server_close(server);
		return rc;
	}

	server->receiver = receiver_new(server->store, server->quotas, server->metrics);
	receiver_add_http_routes(server->receiver, &server->doors[DOOR_OTLP_HTTP].routes);
	receiver_add_http_routes(server->receiver, &server->doors[DOOR_ZIPKIN].routes);
	receiver_add_grpc_routes(server->receiver, &server->doors[DOOR_OTLP_GRPC].routes);
	server_add_task(server, sweep_traffic, server);
	*out = server;
	return 0;
}

static void *run_task(void *context)
{
	const struct hook *task = context;
	task->call(task->context);
	return NULL;
}

int server_listen(struct server *server, struct error *err)
{
	server_add_status_routes(server);
	vec_for_each(task, &server->tasks) {
		int rc = workers_start_quiet(&task->thread, run_task, task, err);
		if (rc)
			return rc;
		server->started_tasks++;
	}

	const struct server_options *options = &server->options;
	const struct tls_identity *identity = options->certificate_file ? &server->identity : NULL;
	struct access_policy policy = {
		.tokens = &server->tokens,
		.host_names = options->host_names,
		.host_name_count = options->host_name_count,
	};
	int rc = 0;
	for (struct door *door = server->doors; door < server->doors + DOOR_COUNT && !rc; door++) {
		if (door->is_open)
			rc = door_listen(door, policy, identity, server->traffic, server->metrics,
			                 err);
	}
	return rc;
}

void server_close(struct server *server)
{
	if (!server)
		return;
	pthread_mutex_lock(&server->lock);
	server->is_stopping = true;
	pthread_cond_broadcast(&server->stopping);
	pthread_mutex_unlock(&server->lock);

	traffic_drain(server->traffic);
	for (size_t i = 0; i < DOOR_COUNT; i++)
		door_close(&server->doors[i]);
	for (size_t i = 0; i < server->started_tasks; i++)
		pthread_join(server->tasks.items[i].thread, NULL);
	for (size_t i = server->stops.count; i > 0; i--)
		server->stops.items[i - 1].call(server->stops.items[i - 1].context);

	vec_free(&server->tasks);
	vec_free(&server->stops);
	receiver_free(server->receiver);
	store_close(server->store);
	quotas_free(server->quotas);
	traffic_free(server->traffic);
	metrics_free(server->metrics);
	tls_identity_free(&server->identity);
	free(server);
}

const struct server_options *server_options(const struct server *server)
{
	return &server->options;
}

struct store *server_store(const struct server *server)
{
	return server->store;
}

struct metrics *server_metrics(const struct server *server)
{
	return server->metrics;
}

const struct routes *server_routes(const struct server *server)
{
	return &server->doors[DOOR_API].routes;
}

void server_add_routes(struct server *server, const struct route *table, size_t count,
                       void *context)
{
	routes_add(&server->doors[DOOR_API].routes, table, count, context);
}

void server_add_task(struct server *server, void (*run)(void *context), void *context)
{
	vec_push(&server->tasks, (struct hook){ .call = run, .context = context });
}

void server_at_stop(struct server *server, void (*stop)(void *context), void *context)
{
	vec_push(&server->stops, (struct hook){ .call = stop, .context = context });
}

bool server_wait(struct server *server, int64_t ns)
{
	int64_t until_ns = monotonic_ns() + ns;
	struct timespec until = { until_ns / NS_PER_S, until_ns % NS_PER_S };
	pthread_mutex_lock(&server->lock);
	while (!server->is_stopping && monotonic_ns() < until_ns)
		pthread_cond_clockwait(&server->stopping, &server->lock, CLOCK_MONOTONIC, &until);
	bool goes_on = !server->is_stopping;
	pthread_mutex_unlock(&server->lock);
	return goes_on;
}

void server_get_warnings(struct server *server, struct warnings *warnings)
{
	quotas_get_warnings(server->quotas, warnings);
	if (server->has_unscreened_data)
		warnings_add(warnings, HERITAGE_WARNING);
}
