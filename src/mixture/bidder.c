/*
 * bidder.c
 *		Scores a row for a known user by their profile, and otherwise for a stranger.
 *
 * An identifier may be an integer in one table and text in another, and an enum's
 * key changes when it is restored.  So a user is sought by name, then by another
 * spelling of that name, and only then by key, as the fit told users apart.
 */
#include "mixture/bidder.h"

#include "mixture/score.h"
#include "mixture/spelling.h"

#define SPELLED_AT_ONCE 4096

/* Finds users by some of their bytes. */
typedef struct UserIndex
{
	size_t field; /* or NO_SLOT */
	Dictionary *entries;
	uint32_t *users; /* by code */
} UserIndex;

struct Bidder
{
	Basis basis;
	DrawLanes draws;
	MixtureDraws spread;
	Profiles profiles;
	UserIndex by_key;
	UserIndex by_name;
	UserKind kind; /* which names are equal, given the types of both columns */
};

static Text
key_bytes(const void *key)
{
	return (Text){key, USER_KEY_SIZE};
}

/* NO_TEXT if the name can be spelled in only one way. */
static Text
respell(const Bidder *bidder, Text name)
{
	Text spelled = bidder->kind == USERS_BY_NUMBER ? spell_number(name) : spell_uuid(name);

	return !spelled.bytes && bidder->kind == USERS_IN_ANY_CASE ? host_lower_case(name) : spelled;
}

static UserIndex
index_create(FieldList *fields, Field field, size_t most_entries)
{
	return (UserIndex){field_list_add(fields, field), dictionary_create(),
					   NEW_ARRAY(uint32_t, most_entries)};
}

/* The first user keeps an entry. */
static void
index_add(UserIndex *index, Text entry, uint32_t user)
{
	uint32_t known = index->entries->count;

	if (entry.bytes && dictionary_code(index->entries, entry) == known)
		index->users[known] = user;
	host_check_interrupts();
}

static uint32_t
index_find(const UserIndex *index, Text entry)
{
	uint32_t code = entry.bytes ? dictionary_find(index->entries, entry) : NO_CODE;

	return code == NO_CODE ? NO_CODE : index->users[code];
}

static void
index_names(Bidder *bidder)
{
	const Profiles *profiles = &bidder->profiles;

	for (uint32_t user = 0; user < profiles->count; user++)
		index_add(&bidder->by_name, text_trim(profiles->names[user]), user);
	for (uint32_t first = 0; first < profiles->count; first += SPELLED_AT_ONCE)
	{
		Arena *scratch = arena_create(), *outer = arena_enter(scratch);

		for (uint32_t user = first; user < LESSER(first + SPELLED_AT_ONCE, profiles->count); user++)
			index_add(&bidder->by_name, respell(bidder, text_trim(profiles->names[user])), user);
		arena_enter(outer);
		arena_destroy(scratch);
	}
}

static void
index_users(Bidder *bidder, InputColumn column, FieldList *fields)
{
	const Profiles *profiles = &bidder->profiles;
	bool is_number = column.type == INPUT_INTEGER || column.type == INPUT_NUMBER;

	bidder->by_key = index_create(fields, (Field){column.name, FIELD_KEY, true}, profiles->count);
	for (uint32_t user = 0; user < profiles->count; user++)
		index_add(&bidder->by_key, key_bytes(profiles->keys + 2 * (size_t) user), user);

	/* Text can spell a user of any type, as segments() and journey_covariates() do. */
	if (bidder->kind == USERS_BY_KEY && column.type != INPUT_TEXT && column.type != INPUT_INTEGER)
		return;
	if (is_number)
		bidder->kind = USERS_BY_NUMBER;
	else if (column.ignores_case && bidder->kind == USERS_BY_TEXT)
		bidder->kind = USERS_IN_ANY_CASE;
	bidder->by_name = index_create(
		fields, (Field){column.name, FIELD_LABEL, true, .keeps_case = true}, 2 * profiles->count);
	index_names(bidder);
}

Bidder *
bidder_create(const Model *model, const Mixture *mixture, PredictRequest request, Text user_column,
			  FieldList *fields)
{
	static const char *const kinds[] = {"response", "population", NULL};
	Bidder *bidder = NEW(Bidder);

	*bidder =
		(Bidder){mixture->basis, draw_lanes(mixture->draws, kernels_up_to(MOST_LANES)),
				 .by_key.field = NO_SLOT, .by_name.field = NO_SLOT, .kind = mixture->user_kind};
	if (choose("kind of prediction", request.kind, kinds) == 0)
		bidder->profiles = model_profiles(model, mixture->draws.shape);
	if (bidder->profiles.count == 0)
		return bidder;
	bidder->spread = mean_draw(profile_draws(mixture->draws, bidder->profiles.count));
	index_users(bidder, request.input.columns[input_find(request.input, user_column)], fields);
	return bidder;
}

static uint32_t
find_user(const Bidder *bidder, const FieldValue *values)
{
	if (bidder->by_key.field == NO_SLOT)
		return NO_CODE;

	uint32_t keyed = index_find(&bidder->by_key, key_bytes(values[bidder->by_key.field].key));

	if (bidder->by_name.field == NO_SLOT)
		return keyed;

	Text name = values[bidder->by_name.field].label;

	if (!name.bytes)
		return NO_CODE;
	if (keyed != NO_CODE && text_equal(name, text_trim(bidder->profiles.names[keyed])))
		return keyed;

	uint32_t user = index_find(&bidder->by_name, name);

	if (user == NO_CODE)
		user = index_find(&bidder->by_name, respell(bidder, name));
	return user == NO_CODE ? keyed : user;
}

double
bidder_score(const Bidder *bidder, const FieldValue *values, double offset, const double *columns)
{
	float row[1 + MOST_COEFFICIENTS];
	uint32_t user = find_user(bidder, values);

	basis_code(&bidder->basis, offset, columns, 1, row);
	return user == NO_CODE
			   ? score_stranger(bidder->draws, row)
			   : score_profile(bidder->draws.kernels, bidder->spread, &bidder->profiles, user, row);
}
