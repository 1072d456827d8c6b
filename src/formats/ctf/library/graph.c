#include "formats/ctf/library/graph.h"

#include <stdio.h>

#include "base/vec.h"
#include "formats/ctf/library/causes.h"

struct port {
	bt_self_component_port_input *input;
	bt_message_iterator *iterator;
	bt_message_array_const batch; /* the messages that are yet to be handed out */
	uint64_t batch_count;
};

struct graph {
	const char *name;
	bt_graph *graph;
	VEC(struct port) ports;
	struct port *wanted; /* the one that the sink refills when the graph runs */
	bt_message_iterator_next_status status;
	struct error failure;
};

int graph_load_plugin(const bt_plugin **out, struct error *err)
{
	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", 0);
	if (bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, out) ==
	    BT_PLUGIN_FIND_STATUS_OK)
		return 0;
	bt_current_thread_clear_error();
	return error_set(err, -ENOENT, "libbabeltrace2 is installed without its ctf plugin");
}

static const bt_component_class_source *reader_of(const bt_plugin *plugin)
{
	return bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
}

const struct symbol *graph_group_of(const bt_plugin *plugin, const char *path)
{
	bt_value *question = bt_value_map_create();
	bt_value_map_insert_string_entry(question, "input", path);
	bt_value_map_insert_string_entry(question, "type", "directory");
	bt_query_executor *query = bt_query_executor_create(
		bt_component_class_source_as_component_class_const(reader_of(plugin)),
		"babeltrace.support-info", question);

	const bt_value *answer = NULL;
	const bt_value *group = NULL;
	if (bt_query_executor_query(query, &answer) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK)
		group = bt_value_map_borrow_entry_value_const(answer, "group");
	bt_current_thread_clear_error();
	const struct symbol *name = group ? symbol_of(bt_value_string_get(group)) : NULL;
	bt_value_put_ref(answer);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(question);
	return name;
}

static struct graph *graph_of(bt_self_component_sink *sink)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(sink));
}

static bt_component_class_initialize_method_status
add_ports(bt_self_component_sink *sink,
          bt_self_component_sink_configuration *configuration __attribute__((unused)),
          const bt_value *parameters __attribute__((unused)), void *context)
{
	struct graph *graph = context;
	bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), graph);
	for (size_t i = 0; i < graph->ports.count; i++) {
		char name[24];
		snprintf(name, sizeof(name), "%zu", i);
		if (bt_self_component_sink_add_input_port(sink, name, NULL,
		                                          &graph->ports.items[i].input))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

/* It never fails, for that would be the end of the whole graph. */
static bt_component_class_sink_consume_method_status refill(bt_self_component_sink *sink)
{
	struct graph *graph = graph_of(sink);
	struct port *port = graph->wanted;
	graph->status = BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
	if (port->iterator ||
	    !bt_message_iterator_create_from_sink_component(sink, port->input, &port->iterator))
		graph->status =
			bt_message_iterator_next(port->iterator, &port->batch, &port->batch_count);
	if (graph->status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		port->batch_count = 0;
	if (graph->status < 0)
		cause_take(&graph->failure);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

static bool add_sink(struct graph *graph, const bt_component_source *source)
{
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++)
		vec_push(&graph->ports, (struct port){ 0 });

	bt_component_class_sink *class = bt_component_class_sink_create("pythia", refill);
	bt_component_class_sink_set_initialize_method(class, add_ports);
	const bt_component_sink *sink = NULL;
	bool has_failed = bt_graph_add_sink_component_with_initialize_method_data(
		graph->graph, class, "sink", NULL, graph, BT_LOGGING_LEVEL_NONE, &sink);
	bt_component_class_sink_put_ref(class);

	for (size_t i = 0; i < graph->ports.count && !has_failed; i++)
		has_failed = bt_graph_connect_ports(
			graph->graph,
			bt_component_source_borrow_output_port_by_index_const(source, i),
			bt_component_sink_borrow_input_port_by_index_const(sink, i), NULL);
	return !has_failed;
}

static const bt_component_source *add_source(bt_graph *graph, const bt_plugin *plugin,
                                             const char *const *paths, size_t path_count)
{
	bt_value *parameters = bt_value_map_create();
	bt_value *inputs = NULL;
	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	for (size_t i = 0; i < path_count; i++)
		bt_value_array_append_string_element(inputs, paths[i]);

	const bt_component_source *source = NULL;
	bool has_failed = bt_graph_add_source_component(
		graph, reader_of(plugin), "source", parameters, BT_LOGGING_LEVEL_ERROR, &source);
	bt_value_put_ref(parameters);
	return has_failed ? NULL : source;
}

int graph_open(const bt_plugin *plugin, const char *name, const char *const *paths,
               size_t path_count, struct graph **out, struct error *err)
{
	struct graph *graph = NEW(struct graph, 1);
	graph->name = name;
	graph->graph = bt_graph_create(0);
	causes_listen(graph->name);
	const bt_component_source *source = add_source(graph->graph, plugin, paths, path_count);
	bool is_open = source && add_sink(graph, source);
	if (!is_open)
		cause_take(err);
	causes_stop_listening();

	if (!is_open) {
		graph_close(graph);
		return -EBADMSG;
	}
	*out = graph;
	return 0;
}

void graph_close(struct graph *graph)
{
	vec_for_each(port, &graph->ports) {
		for (uint64_t i = 0; i < port->batch_count; i++)
			bt_message_put_ref(port->batch[i]);
		bt_message_iterator_put_ref(port->iterator);
	}
	bt_graph_put_ref(graph->graph);
	vec_free(&graph->ports);
	free(graph);
}

size_t graph_stream_count(const struct graph *graph)
{
	return graph->ports.count;
}

static int run(struct graph *graph, struct port *port, struct error *err)
{
	graph->wanted = port;
	causes_listen(graph->name);
	if (bt_graph_run_once(graph->graph) < 0) {
		graph->status = BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
		cause_take(&graph->failure);
	}
	causes_stop_listening();
	return graph->status < 0 ? error_set(err, -EBADMSG, "%s", graph->failure.message) : 0;
}

int graph_next(struct graph *graph, size_t stream, const bt_message **out, struct error *err)
{
	struct port *port = &graph->ports.items[stream];
	int rc = port->batch_count ? 0 : run(graph, port, err);
	*out = NULL;
	if (port->batch_count) {
		*out = *port->batch++;
		port->batch_count--;
	}
	return rc;
}
