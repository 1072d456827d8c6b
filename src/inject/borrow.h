/* Finds a thread that can be borrowed, with as few stops as it can. */
#pragma once

#include "inject/borrowed.h"

typedef int borrowed_work(struct borrowed *thread, void *context, struct error *err);

/* Runs `work` once, with a thread that is fit for that use. -EAGAIN if none was, for a moment. */
int borrow_thread(struct target *target, enum thread_use use, borrowed_work *work, void *context,
                  struct error *err);
