/* Ctrl-C, SIGTERM and SIGHUP as a request to stop and report. */
#pragma once

#include <stdbool.h>

/* SIGHUP stays ignored under nohup. */
void interrupt_catch(void);
bool interrupt_was_requested(void);
