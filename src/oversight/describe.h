/* What the answers of status, detach and a dry run have in common. */
#pragma once

#include "oversight/presence.h"

/* These write members into the object that is open. */
void describe_process_json(struct json_writer *json, const struct audit_process *process);
void describe_site_json(struct json_writer *json, const struct site *site);
void describe_controller_json(struct json_writer *json, const struct controller *controller);

const char *process_name(const struct audit_process *process);
/* The function whose time a probe measures; else the one that it is in. */
const char *site_label(const struct site *site);
/* "a, b, c and 4 more", without repeats. */
void describe_names(const name_list *names, size_t shown_max, struct buffer *out);
