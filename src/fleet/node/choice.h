/* Which of the processes that a node may enter it should. */
#pragma once

#include "fleet/node/node.h"
#include "fleet/protocol/messages.h"
#include "node/procfs.h"

pid_list choice_list_processes(const struct node_options *options, const struct orders *orders);
