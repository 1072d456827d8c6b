/* A cell that holds many attributes: a JSON object, Jaeger's list of tags, or a ClickHouse map,
 * {'key':'value'}. */
#pragma once

#include "formats/decode/decoder.h"

typedef void map_entry_reader(struct decoder *decoder, struct attribute attribute);

/* Calls `add` for each entry. False if the cell is none of these. */
bool cell_read_map(struct decoder *decoder, struct slice cell, map_entry_reader *add);
