/*
 * users.h
 *		Reads the user column of a mixture's source, and the arguments that its fits share.
 */
#ifndef ATTRIB_PG_USERS_H
#define ATTRIB_PG_USERS_H

#include "pg/key.h"
#include "pg/options.h"
#include "pg/source.h"

#include "mixture/mixture_fit.h"

typedef struct UserReader
{
	KeyReader keys;
	FmgrInfo output;
	bool keeps_names;
	bool has_one_name; /* equal values print alike */
	bool has_styles;   /* settings may change how they print */
	Roster *roster;
} UserReader;

/* `column` counts among those of the scan. */
extern UserReader user_reader_create(const ScanCall *call, size_t column, bool keeps_names);

/* Returns false for a NULL or blank user. */
extern bool read_user(UserReader *reader, NullableDatum user, uint64_t key[2]);

/* Reads components, chains, seed and options, from argument `first` on. */
extern MixtureOptions read_mixture_arguments(FunctionCallInfo fcinfo, int first, bool keeps_model,
											 OptionGroup more);

#endif
