/* The log of a command that keeps running. Any thread may write to it. */
#pragma once

/* A line on standard error, with the time, and with users' text escaped. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);
