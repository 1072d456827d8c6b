#include "node/hunt/spell.h"

/* A return address lies behind its call, and may be in the next line or function. */
struct hunt_frame hunt_frame_at(const struct target *target, uint64_t address, bool is_innermost)
{
	struct code code = code_at(target, address - !is_innermost);
	return (struct hunt_frame){ code.function ? code.function->name : NULL, code_is_own(code),
		                    code };
}
