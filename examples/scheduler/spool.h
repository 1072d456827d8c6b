/* The queue daemon's journal, kept in memory. Any thread may write to it. */
#pragma once

#include <stdbool.h>

void spool_open(void);
void spool_log_submission(int job_id);
void spool_log_completion(int job_id, int output_bytes);
bool spool_store_output(int job_id, int bytes);
