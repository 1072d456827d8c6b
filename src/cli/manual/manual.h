/* The manual page and the shells' completions, made from the tables of commands and flags. */
#pragma once

#include <stdio.h>

void manual_write_page(FILE *out);
void manual_write_bash(FILE *out);
void manual_write_zsh(FILE *out);
void manual_write_fish(FILE *out);
