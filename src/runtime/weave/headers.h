/* Carries baggage between processes that use the SDK, in the W3C baggage header. */
#pragma once

/* For a request that has just come in, and whose baggage is still empty. The header may be NULL. */
__attribute__((visibility("hidden"))) void headers_take_request(const char *header);
