#include "node/outside/allowance.h"

#include <math.h>

#include "base/memory.h"
#include "base/units.h"

#define HEADROOM 0.8 /* for what is borrowed, and for the error of the costs */
#define STAKE_MIN_S 0.5
#define STAKE_MAX_S 8.0
#define SAVINGS_IN_STAKES_MAX 4
#define ADMITTING_MIN_NS (10 * NS_PER_MS)

struct allowance allowance_start(int64_t now_ns)
{
	return (struct allowance){ .savings_s = STAKE_MIN_S,
		                   .stake_s = STAKE_MIN_S,
		                   .now_ns = now_ns,
		                   .phase_began_ns = now_ns };
}

static void enter(struct allowance *allowance, enum window_phase phase)
{
	int64_t lasted_ns = allowance->now_ns - allowance->phase_began_ns;
	if (allowance->phase == WINDOW_ADMITTING) {
		allowance->admitted_ns = lasted_ns;
		allowance->paused_ns = 0;
	} else {
		allowance->paused_ns += lasted_ns;
	}
	allowance->phase = phase;
	allowance->phase_began_ns = allowance->now_ns;
}

enum window_phase allowance_step(struct allowance *allowance, int64_t now_ns, double spent_s,
                                 bool has_open_requests)
{
	double saved_s = HEADROOM * (double)(now_ns - allowance->now_ns) / NS_PER_S;
	double savings_s = fmin(allowance->savings_s + saved_s - spent_s,
	                        SAVINGS_IN_STAKES_MAX * allowance->stake_s);
	allowance->savings_s = savings_s;
	allowance->now_ns = now_ns;

	if (allowance->phase != WINDOW_ADMITTING && savings_s >= allowance->stake_s)
		enter(allowance, WINDOW_ADMITTING);
	else if (allowance->phase == WINDOW_ADMITTING && savings_s < 0 &&
	         now_ns - allowance->phase_began_ns >= ADMITTING_MIN_NS)
		enter(allowance, WINDOW_LINGERING);
	if (allowance->phase == WINDOW_LINGERING &&
	    (!has_open_requests || savings_s < -allowance->stake_s))
		enter(allowance, WINDOW_CLOSED);
	return allowance->phase;
}

void allowance_widen(struct allowance *allowance)
{
	allowance->stake_s = fmin(2 * allowance->stake_s, STAKE_MAX_S);
}

/* Until it has lasted longer, a window is taken to last as long as the one before. */
double allowance_weight(const struct allowance *allowance)
{
	if (allowance->phase != WINDOW_ADMITTING)
		return 0;
	if (!allowance->admitted_ns)
		return 1;
	int64_t lasts_ns =
		MAX(allowance->admitted_ns, allowance->now_ns - allowance->phase_began_ns);
	return 1 + (double)allowance->paused_ns / (double)lasts_ns;
}
