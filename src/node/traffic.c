#include "node/traffic.h"

#include "base/text.h"
#include "base/units.h"

void traffic_warn(struct obscure_traffic traffic, struct warnings *warnings)
{
	bool has_agent = !traffic.is_seen_from_outside;
	if (traffic.has_too_many_names)
		warnings_add(warnings, "there were too many request types or peers to name them "
		                       "all; the rest are counted together");
	if (traffic.encrypted)
		warnings_add(warnings, "%s %s%s encrypted%s, and named by the port",
		             count_text(traffic.encrypted).text,
		             has_agent ? "connection" : "request", plural_was(traffic.encrypted),
		             has_agent
		                     ? " by other means than a shared OpenSSL, and so not followed "
		                       "to other processes"
		                     : "");
	if (traffic.multiplexed)
		warnings_add(warnings,
		             "%s connection%s multiplexed (HTTP/2, or several requests' calls at "
		             "once) and left out%s",
		             count_text(traffic.multiplexed).text, plural_was(traffic.multiplexed),
		             has_agent ? "; name the function that serves a request with --request"
		                       : "");
}
