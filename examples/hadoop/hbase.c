#include "hbase.h"

#include "hdfs.h"

static void pass_on(void *call, const char *bytes, size_t length)
{
	rpc_send_packet(call, bytes, length);
}

static void scan(struct connections *connections, const struct call *call)
{
	PYTHIA_SERVER(request, "RegionServer.scan", call->traceparent, call->baggage);
	hdfs_read(connections, call->range, pass_on, (void *)call);
	rpc_end_reply(call, &request);
}

void hbase_run_region_server(int listener)
{
	rpc_serve(listener, scan);
}

uint64_t hbase_scan(struct connections *connections, struct range rows)
{
	PYTHIA_SKELETON(request, "ClientProtocols");
	PYTHIA_STRING(&request, "protocol", "HBase");
	return rpc_call(connections, SERVER_REGION, rows, NULL, NULL);
}
