/* The steps of a job. Their work is short sleeps. */
#pragma once

#include "job.h"

void wait_for_turn(int job_id, int niceness);
void stage_input(int job_id, int size);
int run_program(int job_id, enum job_kind kind, int size); /* returns the bytes of output */

/* Takes about this long, and a little longer for some jobs. */
void work(int job_id, int micros);
