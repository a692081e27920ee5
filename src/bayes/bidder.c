/*
 * bidder.c
 *		Scores a row for a known user by their profile, and otherwise for a stranger.
 *
 * A user is found by key, as the fit told users apart.  Where that disagrees with
 * the name, the name holds: an identifier may be an integer in one table and text
 * in another, and an enum's key changes when it is restored.
 */
#include "bayes/bidder.h"

#include "bayes/score.h"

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
};

static UserIndex
index_users(const Profiles *profiles, Field field, FieldList *fields)
{
	UserIndex index = {field_list_add(fields, field), dictionary_create(),
					   NEW_ARRAY(uint32_t, profiles->count)};

	for (uint32_t user = 0; user < profiles->count; user++)
	{
		Text entry = field.type == FIELD_KEY ? key_bytes(profiles->keys + 2 * (size_t) user)
											 : text_trim(profiles->names[user]);

		index.users[dictionary_code(index.entries, entry)] = user;
		host_check_interrupts();
	}
	return index;
}

/* Text can spell a user of any type, as segments() and journey_covariates() do. */
static bool
can_find_by_name(const Mixture *mixture, InputRow input, Text user_column)
{
	InputType type = input.columns[input_find(input, user_column)].type;

	return mixture->has_labels || type == INPUT_TEXT || type == INPUT_INTEGER;
}

Bidder *
bidder_create(const Model *model, const Mixture *mixture, PredictRequest request, Text user_column,
			  FieldList *fields)
{
	static const char *const kinds[] = {"response", "population", NULL};
	Bidder *bidder = NEW(Bidder);

	*bidder = (Bidder){mixture->basis, draw_lanes(mixture->draws, kernels_up_to(MOST_LANES)),
					   .by_key.field = NO_SLOT, .by_name.field = NO_SLOT};
	if (choose("kind of prediction", request.kind, kinds) == 0)
		bidder->profiles = model_profiles(model, mixture->draws.shape);
	if (bidder->profiles.count == 0)
		return bidder;
	bidder->spread = mean_draw(profile_draws(mixture->draws, bidder->profiles.count));
	bidder->by_key = index_users(&bidder->profiles, (Field){user_column, FIELD_KEY, true}, fields);
	if (can_find_by_name(mixture, request.input, user_column))
		bidder->by_name =
			index_users(&bidder->profiles, (Field){user_column, FIELD_LABEL, true}, fields);
	return bidder;
}

static uint32_t
look_up(const UserIndex *index, Text entry)
{
	uint32_t code = dictionary_find(index->entries, entry);

	return code == NO_CODE ? NO_CODE : index->users[code];
}

static uint32_t
find_user(const Bidder *bidder, const FieldValue *values)
{
	bool has_name = bidder->by_name.field != NO_SLOT;

	if (bidder->by_key.field == NO_SLOT || (has_name && !values[bidder->by_name.field].label.bytes))
		return NO_CODE;

	uint32_t user = look_up(&bidder->by_key, key_bytes(values[bidder->by_key.field].key));

	if (!has_name)
		return user;

	Text name = values[bidder->by_name.field].label;

	if (user != NO_CODE && text_equal(name, text_trim(bidder->profiles.names[user])))
		return user;

	uint32_t namesake = look_up(&bidder->by_name, name);

	return namesake == NO_CODE ? user : namesake;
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
