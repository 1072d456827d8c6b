#include "hdfs.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BLOCK_BYTES (4 * MEGABYTE)

static int block_file; /* stands for all of a node's blocks */

static uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static void read_block(struct connections *connections, const struct call *call)
{
	(void)connections;
	PYTHIA_SERVER(request, "DataTransferProtocol.readBlock", call->traceparent, call->baggage);
	char packet[PACKET_BYTES];
	for (struct range left = call->range; left.length;) {
		ssize_t length = pread(block_file, packet, lesser(left.length, sizeof(packet)),
		                       (off_t)(left.offset % BLOCK_BYTES));
		if (length <= 0)
			err(EXIT_FAILURE, "cannot read a block");
		PYTHIA_EVENT(metric, "DataNodeMetrics.incrBytesRead");
		PYTHIA_INT(&metric, "delta", length);
		rpc_send_packet(call, packet, length);
		left = (struct range){ left.offset + length, left.length - length };
	}
	rpc_end_reply(call, &request);
}

void hdfs_run_data_node(int listener)
{
	FILE *file = tmpfile();
	for (uint64_t word = 0; file && word < BLOCK_BYTES / sizeof(word); word++)
		fwrite(&(uint64_t){ word * word * 0x9e3779b97f4a7c15 }, sizeof(word), 1, file);
	if (!file || fflush(file))
		err(EXIT_FAILURE, "cannot write a block");
	block_file = fileno(file);
	rpc_serve(listener, read_block);
}

uint64_t hdfs_read(struct connections *connections, struct range range, rpc_sink *sink,
                   void *context)
{
	PYTHIA_SKELETON(request, "ClientProtocols");
	PYTHIA_STRING(&request, "protocol", "HDFS");
	uint64_t total = 0;
	while (range.length) {
		uint64_t block = range.offset / BLOCK_BYTES;
		uint64_t length = lesser(range.length, (block + 1) * BLOCK_BYTES - range.offset);
		total += rpc_call(connections, SERVER_DATA_NODE + block % DATA_NODES,
		                  (struct range){ range.offset, length }, sink, context);
		range = (struct range){ range.offset + length, range.length - length };
	}
	return total;
}
