/* Jaeger's logs can be half of a file, and only conversion wants them. Finding where they end costs
 * a tenth of parsing them. */
#pragma once

#include "base/buffer.h"

/* Appends `text` with the lists of logs emptied, and returns true; or appends nothing, if it finds
 * none. It knows them only as Jaeger itself writes them. JSON_SCAN_BLOCK bytes after the text must
 * be readable. */
bool json_prune_logs(struct buffer *out, struct slice text);
