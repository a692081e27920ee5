/*
 * users.c
 *		Users' keys and names, and the arguments of a mixture's sampler.
 */
#include "pg/users.h"

#include "utils/lsyscache.h"

static UserKind
user_kind(const Argument *argument, InputType type)
{
	if (type == INPUT_TEXT)
		return name_reader_create(argument)->is_loose ? USERS_IN_ANY_CASE : USERS_BY_TEXT;
	return type == INPUT_INTEGER || (type == INPUT_NUMBER && argument->type != MONEYOID)
			   ? USERS_BY_NUMBER
			   : USERS_BY_KEY;
}

UserReader
user_reader_create(const ScanCall *call, size_t column, bool keeps_names)
{
	const Argument *argument = &call->arguments[column];
	InputColumn input = row_columns(call->columns).columns[column];
	UserReader reader = {key_reader_create(argument), .keeps_names = keeps_names};
	Oid output;
	bool is_varlena;

	getTypeOutputInfo(argument->type, &output, &is_varlena);
	fmgr_info(output, &reader.output);
	reader.roster = roster_create(input.name, user_kind(argument, input.type));
	return reader;
}

bool
read_user(UserReader *reader, NullableDatum user, uint64_t key[2])
{
	if (key_is_missing(&reader->keys, user))
		return false;
	read_key(&reader->keys, user.value, key);

	/* An integer prints in only one way. */
	if (reader->keeps_names &&
		!(reader->keys.path == KEY_INTEGER && roster_name(reader->roster, key).bytes))
		roster_add(reader->roster, key,
				   from_server(text_of(OutputFunctionCall(&reader->output, user.value))));
	return true;
}

MixtureOptions
read_mixture_arguments(FunctionCallInfo fcinfo, int first, bool keeps_model, OptionGroup more)
{
	MixtureOptions options = default_mixture_options;

	if (!ARG_IS_DEFAULT(first))
		options.components =
			(size_t) require_range("components", PG_GETARG_INT32(first), 1, MOST_COMPONENTS);
	if (!ARG_IS_DEFAULT(first + 1))
		options.chains =
			(size_t) require_range("chains", PG_GETARG_INT32(first + 1), 1, MOST_CHAINS);
	if (!ARG_IS_DEFAULT(first + 2))
		options.seed = (uint64_t) PG_GETARG_INT64(first + 2);
	options.keeps_model = keeps_model;
	OPTIONS_READ(ARG_OR_NULL(first + 3), {mixture_options, &options}, more);

	/* The rows that a fit returns say nothing of single users. */
	options.users &= keeps_model;
	return options;
}
