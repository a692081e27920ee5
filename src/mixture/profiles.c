/*
 * profiles.c
 *		Describes every user of a source, in batches, and keeps the results.
 */
#include "mixture/profiles.h"

#include "base/tasks.h"

#define PROFILE_ROUNDS 1
#define MANY_USERS 100000

/* A batch ends at this many numbers. */
#define BATCH_NUMBERS ((size_t) 1 << 23)

/* In a stored model: for a float, and for a key with a usual name. */
#define BYTES_PER_FLOAT 5
#define BYTES_PER_USER 60

typedef struct Profiler
{
	const Roster *roster;
	const Basis *basis;
	size_t row_length;
	MixtureDraws draws;
	uint64_t seed;
	UserList batch;
	size_t count; /* with the batch */
	Text *names;
	int64_t *keys;
	int64_t *floats;
} Profiler;

void
user_list_add_rows(UserList *list, const Basis *basis, const double *rows, size_t count,
				   size_t row_length)
{
	float *coded = user_list_add(list, count);

	for (const double *row = rows; row < rows + count * row_length; row += row_length)
	{
		basis_code(basis, row[ROW_OFFSET], row + ROW_COLUMNS, 2 * row[ROW_OUTCOME] - 1, coded);
		coded += 1 + basis->width;
	}
	host_check_interrupts();
}

void
require_room_for_profiles(size_t users, MixtureShape shape)
{
	size_t most = VALUE_MAX_SIZE / (BYTES_PER_USER + BYTES_PER_FLOAT * profile_length(shape));

	if (users > most)
		FAIL(PROBLEM_PAST_LIMIT, "too many users to keep in a model",
			 formatted("There are %zu, and %zu of this size fit.", users, most),
			 "Set the option \"users\" to false, or fit the users that are still active.");
}

MixtureDraws
profile_draws(MixtureDraws draws, size_t users)
{
	return thin_draws(draws, users > MANY_USERS ? 32 : SCORING_DRAWS);
}

static void
finish_batch(Profiler *job)
{
	size_t length = profile_length(job->draws.shape);
	int64_t *floats = job->floats + (job->count - job->batch.count) * length;
	Arena *scratch = arena_create();
	Arena *outer = arena_enter(scratch);
	Assessment assessment =
		assess_users(cohort_create(&job->batch, kernels_up_to(MOST_LANES)->lanes), job->draws,
					 PROFILE_ROUNDS, job->seed + job->count);

	for (size_t i = 0; i < job->batch.count * length; i++)
		floats[i] = float_bits(assessment.profiles[i]);
	arena_enter(outer);
	arena_destroy(scratch);
	job->batch.count = 0;
}

static void
add_user(const UserRows *user, void *context)
{
	Profiler *job = context;

	if (job->batch.starts[job->batch.count] * job->row_length > BATCH_NUMBERS)
		finish_batch(job);
	job->names[job->count] = roster_name(job->roster, user->key);
	memcpy(job->keys + 2 * job->count++, user->key, sizeof user->key);
	user_list_add_rows(&job->batch, job->basis, user->rows, user->count, job->row_length);
}

void
model_put_profiles(Model *model, const UserSource *source, size_t users, const Basis *basis,
				   MixtureDraws draws, uint64_t seed)
{
	require_room_for_profiles(users, draws.shape);

	Model *section = model_section(model, "users");
	size_t floats = users * profile_length(draws.shape);
	Profiler job = {source->roster,
					basis,
					ROW_COLUMNS + source->column_count,
					profile_draws(draws, users),
					seed,
					user_list_create(basis->width),
					0,
					NEW_ARRAY(Text, users),
					NEW_ARRAY(int64_t, 2 * users),
					NEW_ARRAY(int64_t, floats)};

	progress_stage("describing users", users);
	source->scan(source, add_user, &job);
	finish_batch(&job);
	model_put_texts(section, "names", job.names, users);
	model_put_integers(section, "keys", job.keys, 2 * users);
	model_put_integers(section, "profiles", job.floats, floats);
}

Profiles
model_profiles(const Model *model, MixtureShape shape)
{
	const Model *section = model_section(model, "users");
	size_t length = profile_length(shape);

	if (!model_has(section, "names"))
		return (Profiles){0};

	TextList names = model_names(section, "names", ANY_COUNT);

	return (Profiles){
		names.count, length, names.items,
		model_integers(section, "keys", 2 * names.count, INT64_MIN, INT64_MAX).items,
		model_integers(section, "profiles", names.count * length, 0, UINT32_MAX).items};
}
