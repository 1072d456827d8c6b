/* Shorthand for the tables of codec.h. The members of `struct x` are listed in `x_members`. */
#pragma once

#include "fleet/protocol/codec.h"

#define AS(message, member, type)                                                                  \
	{                                                                                          \
		MEMBER_##type, offsetof(struct message, member), NULL                              \
	}
#define LIST(message, member, layout)                                                              \
	{                                                                                          \
		MEMBER_LIST, offsetof(struct message, member), &(layout)                           \
	}
#define LAYOUT(message)                                                                            \
	{                                                                                          \
		sizeof(struct message), message##_members, ARRAY_LEN(message##_members)            \
	}
