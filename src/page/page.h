/* The front end in web/, as the one HTML file that the build makes of it. */
#pragma once

#include "base/error.h"
#include "base/slice.h"

/* Fails if Pythia was built without it. */
int page_check(struct error *err);
/* It ends within its body, so that elements can be appended. */
struct slice page_html(void);
