/*
 * warnings.h
 *		Lets a report show the warnings that were raised while it was made.
 */
#ifndef ATTRIB_BASE_WARNINGS_H
#define ATTRIB_BASE_WARNINGS_H

#include "base/host.h"

typedef struct Warnings
{
	Text items[20]; /* distinct; each is a message, its detail and its hint */
	size_t count;
	Arena *arena;
} Warnings;

/* Keeps the warnings from now until the current arena is released. */
extern Warnings *warnings_keep(void);

#endif
