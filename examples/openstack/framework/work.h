/* A stand-in for real work, which leaves the processor idle. */
#pragma once

/* Takes this long, give or take a tenth. */
void work_ms(double ms);
