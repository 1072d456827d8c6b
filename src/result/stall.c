#include "result/stall.h"

const char *stall_sign_name(enum stall_sign sign)
{
	static const char *const names[] = {
		[STALL_IN_REQUEST] = "in_request",
		[STALL_HOLDS_UP] = "holds_up",
		[STALL_AMONG_SERVERS] = "among_servers",
		[STALL_NO_ANSWERS] = "no_answers",
		[STALL_ALONE] = "alone",
		[STALL_SLOW_REQUEST] = "slow_request",
		[STALL_OUTSIDE_REQUEST] = "outside_request",
		[STALL_LONG_TURN] = "long_turn",
		[STALL_QUEUED_BEHIND] = "queued_behind",
		[STALL_IN_QUEUE] = "in_queue",
		[STALL_SET_ASIDE] = "set_aside",
	};
	return names[sign];
}
