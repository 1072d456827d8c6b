#include "result/stall.h"

const char *stall_sign_name(enum stall_sign sign)
{
	static const char *const names[] = {
		[STALL_IN_REQUEST] = "in_request",
		[STALL_HOLDS_UP] = "holds_up",
		[STALL_AMONG_SERVERS] = "among_servers",
		[STALL_NO_ANSWERS] = "no_answers",
		[STALL_ALONE] = "alone",
	};
	return names[sign];
}
