/*
 * predict.c
 *		The function predict, which opens each of its models once.
 *
 * A join can bring another model on every row, so all predictors are kept until they
 * fill attrib.work_mem.  A model is known by its TOAST pointer, or else by its digest.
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
	Predictor *predictor;
	RecordReader *reader;
} Scorer;

typedef struct ScorerKey
{
	char model[INTALIGN(Max(TOAST_POINTER_SIZE, ENVELOPE_SIZE))];
	uint32_t kind; /* this and the next are codes of words */
	uint32_t unseen;
} ScorerKey;

/* The fn_extra.  All but its context lies in that. */
typedef struct Scorers
{
	MemoryContext context;
	size_t model_bytes; /* in its children, for the predictors that need their models */
	InputRow input;     /* of the first row */
	Dictionary *words;
	Dictionary *keys;
	Scorer *by_code;
	size_t capacity;
	ScorerKey last_key;
	Scorer last;
} Scorers;

static ALWAYS_INLINE uint32_t
word_code(Dictionary *words, uint32_t last, Text word)
{
	return LIKELY(last < words->count && is_entry(words->entries[last], word))
			   ? last
			   : dictionary_code(words, word);
}

static inline Text
text_or(FunctionCallInfo fcinfo, int n, Text fallback)
{
	return ARG_IS_DEFAULT(n) ? fallback : bytes_of(PG_GETARG_DATUM(n));
}

static ALWAYS_INLINE ScorerKey
key_of(FunctionCallInfo fcinfo, Scorers *scorers)
{
	Pointer stored = PG_GETARG_POINTER(MODEL);
	ScorerKey key = {.kind = word_code(scorers->words, scorers->last_key.kind,
									   text_or(fcinfo, KIND, TEXT("response"))),
					 .unseen = word_code(scorers->words, scorers->last_key.unseen,
										 text_or(fcinfo, UNSEEN, TEXT("error")))};

	if (VARATT_IS_EXTERNAL_ONDISK(stored))
		memcpy(key.model, stored, TOAST_POINTER_SIZE);
	else
	{
		Text bytes = bytes_of(PG_GETARG_DATUM(MODEL));

		memcpy(key.model, bytes.bytes, Min(bytes.length, ENVELOPE_SIZE));
	}
	return key;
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

static Predictor *
open_model(Scorers *scorers, Datum datum, PredictRequest request)
{
	Arena *opened = arena_create();
	Arena *outer = arena_enter(opened);
	const Model *model = model_decode(bytes_of(PointerGetDatum(PG_DETOAST_DATUM_COPY(datum))));

	arena_enter(outer);

	Predictor *predictor = model_predictor(model, request);

	if (predictor->outlives_model)
		arena_destroy(opened);
	else
		scorers->model_bytes += MemoryContextMemAllocated((MemoryContext) opened, false);
	return predictor;
}

static Scorer
create_scorer(FunctionCallInfo fcinfo, Scorers *scorers, ScorerKey key)
{
	static const char *const unseen_choices[] = {"error", "null", NULL};
	const Text *words = scorers->words->entries;
	bool unseen_is_null =
		choose("choice for unseen levels:", from_server(words[key.unseen]), unseen_choices) == 1;
	MemoryContext outer = MemoryContextSwitchTo(scorers->context);

	if (!scorers->input.columns)
		scorers->input = record_columns(PG_GETARG_DATUM(INPUT));

	Predictor *predictor =
		open_model(scorers, PG_GETARG_DATUM(MODEL),
				   (PredictRequest){from_server(words[key.kind]), unseen_is_null, scorers->input});
	Scorer scorer = {predictor, scorers->last.reader};

	if (!scorer.reader || !have_same_fields(scorers->last.predictor, predictor))
		scorer.reader = record_reader_create(predictor->fields, predictor->field_count);
	MemoryContextSwitchTo(outer);
	return scorer;
}

static void
forget_scorers(Scorers *scorers)
{
	*scorers = (Scorers){scorers->context};
	MemoryContextReset(scorers->context);

	MemoryContext outer = MemoryContextSwitchTo(scorers->context);

	scorers->by_code = NEW_ARRAY(Scorer, 0);
	scorers->words = dictionary_create();
	scorers->keys = dictionary_create();
	MemoryContextSwitchTo(outer);
}

static void
switch_scorer(FunctionCallInfo fcinfo, Scorers *scorers, ScorerKey key)
{
	Text name = {(const char *) &key, sizeof key};
	uint32_t code = dictionary_find(scorers->keys, name);

	if (UNLIKELY(code == NO_CODE))
	{
		if (MemoryContextMemAllocated(scorers->context, false) + scorers->model_bytes >
			host_row_budget())
		{
			forget_scorers(scorers);
			key = key_of(fcinfo, scorers);
		}

		Scorer scorer = create_scorer(fcinfo, scorers, key);

		RESERVE(scorers->by_code, scorers->capacity, scorers->keys->count + 1);
		scorers->by_code[code = dictionary_code(scorers->keys, name)] = scorer;
	}
	scorers->last = scorers->by_code[code];
	scorers->last_key = key;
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
		forget_scorers(scorers);
		fcinfo->flinfo->fn_extra = scorers;
	}

	ScorerKey key = key_of(fcinfo, scorers);

	if (!scorers->last.predictor || memcmp(&key, &scorers->last_key, sizeof key) != 0)
		switch_scorer(fcinfo, scorers, key);

	Scorer scorer = scorers->last;
	const FieldValue *values = record_read(scorer.reader, PG_GETARG_DATUM(INPUT));
	double prediction = values ? scorer.predictor->predict(scorer.predictor, values) : NAN;

	if (isnan(prediction))
		PG_RETURN_NULL();
	PG_RETURN_FLOAT8(prediction);
}
