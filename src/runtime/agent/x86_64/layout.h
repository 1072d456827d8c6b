/* The numbers that stubs.S shares with C, which checks them. */
#pragma once

#define LAYOUT_SLOTS 32768
#define LAYOUT_RETURN_STUBS 8192
#define LAYOUT_STUB_BYTES 32
#define LAYOUT_SLOT_BYTES 64
#define LAYOUT_FIRST_SLOT 3104    /* in struct wire_agent */
#define LAYOUT_THREAD_RECORDED 18 /* in struct thread */
#define LAYOUT_THREAD_DEPTH 97
#define LAYOUT_THREAD_AWAITED 98
#define LAYOUT_VECTOR_BYTES 2752 /* of XSAVE, up to AVX-512 */
#define LAYOUT_VECTOR_MASK 0xe7
