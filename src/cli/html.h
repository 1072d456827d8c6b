/* --html: the report as a page. */
#pragma once

#include "cli/input.h"
#include "cli/output.h"
#include "dossier/dossier.h"

/* What a page is of, such as the names of the files. */
void html_describe_subject(struct buffer *out, const struct options *options);

/* Its report is not yet marked as diagnosed. */
struct dossier_material html_material_of(const struct input *input);

/* Does nothing without --html. It fills in the command and the subject; a command that has no
 * traces may leave out the configuration, the selection and the report too. */
int html_write(const struct options *options, struct dossier_material material, struct error *err);
/* The same, to an output that was opened beforehand, and which it closes. */
int html_write_to(struct output *output, const struct options *options,
                  struct dossier_material material, struct error *err);
