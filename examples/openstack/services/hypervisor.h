/* The compute service's driver for virtual machines. */
#pragma once

#include <stdbool.h>

#include "request.h"

bool hypervisor_create_disk(const struct request *request);
void hypervisor_spawn(const struct request *request);
void hypervisor_destroy(const struct request *request);
