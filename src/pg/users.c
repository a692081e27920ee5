/*
 * users.c
 *		Users' keys and names, and the arguments of a mixture's sampler.
 */
#include "pg/users.h"

#include "utils/guc.h"
#include "utils/lsyscache.h"

static UserKind
user_kind(InputColumn column, Oid type)
{
	if (column.type == INPUT_TEXT)
		return column.ignores_case ? USERS_IN_ANY_CASE : USERS_BY_TEXT;
	return column.type == INPUT_INTEGER || (column.type == INPUT_NUMBER && type != MONEYOID)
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
	reader.roster = roster_create(input.name, user_kind(input, argument->type));
	reader.has_one_name = reader.keys.path != KEY_OTHER || argument->type == UUIDOID;
	reader.has_styles = input.type != INPUT_TEXT && input.type != INPUT_INTEGER &&
						argument->type != NUMERICOID && argument->type != UUIDOID;
	return reader;
}

/* The same in every connection.  With too few digits, two floats would even share a name. */
static Text
print_user(UserReader *reader, Datum user)
{
	static const char *const settings[][2] = {{"datestyle", "ISO"},
											  {"intervalstyle", "postgres"},
											  {"timezone", "UTC"},
											  {"extra_float_digits", "1"}};

	if (!reader->has_styles)
		return from_server(text_of(OutputFunctionCall(&reader->output, user)));

	int level = NewGUCNestLevel();

	for (size_t i = 0; i < COUNT_OF(settings); i++)
		set_config_option(settings[i][0], settings[i][1], PGC_USERSET, PGC_S_SESSION,
						  GUC_ACTION_SAVE, true, 0, false);

	const char *name = OutputFunctionCall(&reader->output, user);

	AtEOXact_GUC(true, level);
	return from_server(text_of(name));
}

bool
read_user(UserReader *reader, NullableDatum user, uint64_t key[2])
{
	if (key_is_missing(&reader->keys, user))
		return false;
	read_key(&reader->keys, user.value, key);
	if (reader->keeps_names && !(reader->has_one_name && roster_name(reader->roster, key).bytes))
		roster_add(reader->roster, key, print_user(reader, user.value));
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
