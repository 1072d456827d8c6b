/* What worker.c and its test agree on. */
#pragma once

#define LISTENER_FD 40
#define FILE_FD 41 /* open with O_DIRECT */

#define SPIN_US 20000
#define TOUCHED_PAGES 1000
#define STORED_BYTES 1048576
#define LOADED_BYTES 262144
