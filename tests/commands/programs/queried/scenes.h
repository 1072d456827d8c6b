/* What an SDK program can do to a query. Each scene takes a number. */
#pragma once

#include <pythia/pythia.h>

void play_random(long seed);
void play_headers(long unused);
void play_calls(long count);
void play_late_values(long unused);
void play_groups(long count);
void play_full_baggage(long count);
void play_open_spans(long count);
void play_signals(long count);
void play_traps(long unused);
void play_lines(long unused);
void play_orders(long unused);
void play_nested(long depth);

/* A call to a server on this same thread, with nothing but the headers in between. */
void call_with_headers(void (*serve)(void *context), void *context);
