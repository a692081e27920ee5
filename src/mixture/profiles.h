/*
 * profiles.h
 *		What a model keeps about each user.  assess.h describes a profile.
 */
#ifndef ATTRIB_MIXTURE_PROFILES_H
#define ATTRIB_MIXTURE_PROFILES_H

#include "mixture/assess.h"
#include "mixture/basis.h"

typedef struct Profiles
{
	size_t count; /* 0 if the model keeps none */
	size_t length;
	const Text *names;
	const int64_t *keys;   /* two for each user */
	const int64_t *floats; /* by their bits */
} Profiles;

/* Codes rows of a UserSource, which are `row_length` numbers apart, as one more user. */
extern void user_list_add_rows(UserList *list, const Basis *basis, const double *rows, size_t count,
							   size_t row_length);

extern void require_room_for_profiles(size_t users, MixtureShape shape);

/* Those that the profiles of so many users average over.  Stored profiles depend on this rule. */
extern MixtureDraws profile_draws(MixtureDraws draws, size_t users);

/* Scans the source, which has this many users. */
extern void model_put_profiles(Model *model, const UserSource *source, size_t users,
							   const Basis *basis, MixtureDraws draws, uint64_t seed);
extern Profiles model_profiles(const Model *model, MixtureShape shape);

static inline int64_t
float_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof bits);
	return bits;
}

static inline float
profile_value(const Profiles *profiles, size_t user, size_t index)
{
	uint32_t bits = (uint32_t) profiles->floats[user * profiles->length + index];
	float value;

	memcpy(&value, &bits, sizeof value);
	return value;
}

#endif
