/* When the eBPF programs may be attached. The budget is saved up while they are not, and spent
 * while they are, so a server that costs little is watched all the time. It reads no clock.
 *
 * A window admits no new request once the savings are gone, but stays open on credit for those that
 * are under way. Else the slow ones, which matter most, would be the ones to go missing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum window_phase {
	WINDOW_CLOSED,
	WINDOW_ADMITTING,
	WINDOW_LINGERING,
};

/* Amounts are in seconds of the budget. */
struct allowance {
	enum window_phase phase;
	double savings_s;
	double stake_s; /* what a window starts with, and what it may then borrow */
	int64_t now_ns, phase_began_ns;
	int64_t paused_ns, admitted_ns; /* before this window; in the one before it */
};

struct allowance allowance_start(int64_t now_ns);

/* `spent_s` is since the last step. Returns the phase to be in. */
enum window_phase allowance_step(struct allowance *allowance, int64_t now_ns, double spent_s,
                                 bool has_open_requests);
/* For when a window was too short for its requests: the next ones are longer, and rarer. */
void allowance_widen(struct allowance *allowance);
/* The time that each moment of the current window stands for; 0 unless it admits requests. */
double allowance_weight(const struct allowance *allowance);
