/*
 * predict.c
 *		The function predict, which opens each of its models once.
 *
 * A join can bring another model on every row, so all are kept until they fill
 * attrib.work_mem.  A model is known by its TOAST pointer, or else by its digest.
 */
#include "pg/pg.h"

#include "access/detoast.h"
#include "utils/memutils.h"

#include "model/model.h"
#include "pg/record.h"

enum
{
	MODEL,
	INPUT,
	KIND,
	UNSEEN
};

typedef struct Scorer
{
	Text names[3]; /* of the model, the kind and the choice for unseen levels */
	Predictor *predictor;
	RecordReader *reader;
} Scorer;

/* The fn_extra.  All but its context lies in that. */
typedef struct Scorers
{
	MemoryContext context;
	InputRow input; /* of the first row */
	Dictionary *keys;
	Scorer **by_code;
	size_t capacity;
	const Scorer *last;
} Scorers;

static inline Text
model_name(Datum model)
{
	Pointer stored = DatumGetPointer(model);

	if (VARATT_IS_EXTERNAL_ONDISK(stored))
		return (Text){stored, TOAST_POINTER_SIZE};

	Text bytes = bytes_of(model);

	return (Text){bytes.bytes, Min(bytes.length, ENVELOPE_SIZE)};
}

static bool
have_same_fields(const Predictor *a, const Predictor *b)
{
	bool are_same = a->field_count == b->field_count;

	for (size_t i = 0; are_same && i < a->field_count; i++)
		are_same = a->fields[i].type == b->fields[i].type &&
				   a->fields[i].may_be_null == b->fields[i].may_be_null &&
				   a->fields[i].keeps_case == b->fields[i].keeps_case &&
				   text_equal(a->fields[i].column, b->fields[i].column);
	return are_same;
}

static Scorer *
create_scorer(FunctionCallInfo fcinfo, Scorers *scorers, const Text *names)
{
	static const char *const unseen_choices[] = {"error", "null", NULL};
	bool unseen_is_null =
		choose("choice for unseen levels:", from_server(names[2]), unseen_choices) == 1;
	MemoryContext outer = MemoryContextSwitchTo(scorers->context);
	const Model *model =
		model_decode(bytes_of(PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(MODEL)))));
	Scorer *scorer = NEW(Scorer);

	if (!scorers->input.columns)
		scorers->input = record_columns(PG_GETARG_DATUM(INPUT));
	for (size_t i = 0; i < COUNT_OF(scorer->names); i++)
		scorer->names[i] = text_copy(names[i]);
	scorer->predictor = model_predictor(
		model, (PredictRequest){from_server(scorer->names[1]), unseen_is_null, scorers->input});
	scorer->reader =
		scorers->last && have_same_fields(scorers->last->predictor, scorer->predictor)
			? scorers->last->reader
			: record_reader_create(scorer->predictor->fields, scorer->predictor->field_count);
	MemoryContextSwitchTo(outer);
	return scorer;
}

static void
forget_scorers(Scorers *scorers)
{
	*scorers = (Scorers){scorers->context};
	MemoryContextReset(scorers->context);

	MemoryContext outer = MemoryContextSwitchTo(scorers->context);

	scorers->by_code = NEW_ARRAY(Scorer *, 0);
	scorers->keys = dictionary_create();
	MemoryContextSwitchTo(outer);
}

static const Scorer *
find_scorer(FunctionCallInfo fcinfo, Scorers *scorers, const Text *names)
{
	Writer key = writer_create();

	for (size_t i = 0; i < COUNT_OF(scorers->last->names); i++)
		write_text(&key, names[i]);

	uint32_t code = scorers->keys ? dictionary_find(scorers->keys, writer_text(&key)) : NO_CODE;

	if (code != NO_CODE)
		return scorers->by_code[code];
	if (!scorers->keys || MemoryContextMemAllocated(scorers->context, false) > host_row_budget())
		forget_scorers(scorers);

	Scorer *scorer = create_scorer(fcinfo, scorers, names);

	RESERVE(scorers->by_code, scorers->capacity, scorers->keys->count + 1);
	return scorers->by_code[dictionary_code(scorers->keys, writer_text(&key))] = scorer;
}

static inline Text
text_or(FunctionCallInfo fcinfo, int n, Text fallback)
{
	return ARG_IS_DEFAULT(n) ? fallback : bytes_of(PG_GETARG_DATUM(n));
}

PG_FUNCTION_INFO_V1(attrib_predict);
Datum
attrib_predict(PG_FUNCTION_ARGS)
{
	Scorers *scorers = fcinfo->flinfo->fn_extra;

	if (PG_ARGISNULL(MODEL) || PG_ARGISNULL(INPUT))
		PG_RETURN_NULL();
	if (UNLIKELY(!scorers))
	{
		MemoryContext parent = fcinfo->flinfo->fn_mcxt;

		scorers = MemoryContextAllocZero(parent, sizeof *scorers);
		scorers->context = AllocSetContextCreate(parent, "attrib models", ALLOCSET_DEFAULT_SIZES);
		fcinfo->flinfo->fn_extra = scorers;
	}

	Text names[] = {model_name(PG_GETARG_DATUM(MODEL)), text_or(fcinfo, KIND, TEXT("response")),
					text_or(fcinfo, UNSEEN, TEXT("error"))};
	const Scorer *scorer = scorers->last;

	if (!scorer || !text_equal(names[0], scorer->names[0]) ||
		!text_equal(names[1], scorer->names[1]) || !text_equal(names[2], scorer->names[2]))
		scorer = scorers->last = find_scorer(fcinfo, scorers, names);

	const FieldValue *values = record_read(scorer->reader, PG_GETARG_DATUM(INPUT));
	double prediction = values ? scorer->predictor->predict(scorer->predictor, values) : NAN;

	if (isnan(prediction))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(prediction);
}
