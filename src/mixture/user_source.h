/*
 * user_source.h
 *		Where the mixture logit gets its rows: from a formula, or from journeys.
 */
#ifndef ATTRIB_MIXTURE_USER_SOURCE_H
#define ATTRIB_MIXTURE_USER_SOURCE_H

#include "base/table.h"
#include "mixture/roster.h"

/* A row is these two numbers, and then the source's columns. */
#define ROW_OUTCOME 0
#define ROW_OFFSET 1
#define ROW_COLUMNS 2

typedef struct UserRows
{
	uint64_t key[2];
	size_t count;
	const double *rows;
} UserRows;

typedef void (*UserVisitor)(const UserRows *user, void *context);

typedef struct ColumnName
{
	Text term;
	Text level;
	bool is_unused; /* to be left out without a notice */
} ColumnName;

typedef struct UserSource UserSource;

/* A kind of source embeds this at the start of its own struct. */
struct UserSource
{
	size_t column_count;
	const ColumnName *names;

	/* The first columns, if they add up to 1: an intercept, or the indicators of channels. */
	size_t anchor_count;

	const Roster *roster;
	const char *outcome; /* for messages */
	const char *outlier_hint;

	/* Users come by their keys, which are hashes, and rows in an order that their values fix. */
	void (*scan)(const UserSource *self, UserVisitor visit, void *context);
};

#endif
