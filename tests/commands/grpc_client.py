"""Raw gRPC calls, through Node's HTTP/2 client."""

import base64
import json
import os
import struct
import subprocess
from pathlib import Path

from waiting import GIVE_UP_S

SCRIPT = Path(__file__).with_name("grpc_calls.js")
EXPORT = {
    ":method": "POST",
    ":path": "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    "content-type": "application/grpc",
    "te": "trailers",
}


def framed(message, is_compressed=False):
    return struct.pack(">BI", is_compressed, len(message)) + message


def call_all(server, calls, **environment):
    """Takes (body, further headers) for each call, and returns (headers and trailers, body)."""
    wanted = [{"headers": EXPORT | headers, "body": base64.b64encode(body).decode()}
              for body, headers in calls]
    output = subprocess.check_output(
        ["node", SCRIPT, server.urls["OTLP/gRPC"]],
        input=json.dumps(wanted).encode(), env=os.environ | environment, timeout=GIVE_UP_S)
    return [(answer["headers"], base64.b64decode(answer["body"])) for answer in json.loads(output)]


def statuses(server, *calls, **environment):
    return [int(headers["grpc-status"]) for headers, _ in call_all(server, calls, **environment)]
