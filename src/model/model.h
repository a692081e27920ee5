/*
 * model.h
 *		attrib.model: a kind, and named arrays of numbers, integers or texts.
 *
 * A fit puts its results into a Model and encodes it.  Readers take them out
 * again by name, and each getter checks the type and the length, so a kind's
 * check is usually just the function that loads it.
 *
 * A kind lives in its own file, and announces itself with one line:
 *
 *		static const TableReader readers[] = {{"metrics", read_metrics}, {0}};
 *		const ModelKind tvc_kind = {"tvc", check_tvc, readers, summarize, create_predictor};
 *		REGISTER_MODEL_KIND(tvc_kind)
 *
 * Released names and meanings of arrays never change; new arrays may be added.
 */
#ifndef ATTRIB_MODEL_MODEL_H
#define ATTRIB_MODEL_MODEL_H

#include "base/envelope.h"
#include "base/options.h"
#include "base/table.h"
#include "model/field.h"

typedef struct Model Model;

typedef struct IntegerList
{
	const int64_t *items;
	size_t count;
} IntegerList;

/* The arguments of a reader that returns rows.  Those that it lacks have their defaults. */
typedef struct ReaderArguments
{
	double confidence;
	const NumberList *times; /* of a curve's points; NULL for the fitted ones */
} ReaderArguments;

/* SQL columns that the table lacks are NULL, so kinds can share a reader such as effects. */
typedef struct TableReader
{
	const char *name;
	Table *(*read)(const Model *model, const ReaderArguments *arguments);
	const char *needs; /* an array that some models of the kind lack, or NULL */
} TableReader;

/* Whether the model has what the reader needs. */
extern bool reader_applies(const TableReader *reader, const Model *model);

/* A kind embeds this at the start of its own struct. */
typedef struct Predictor Predictor;

struct Predictor
{
	const Field *fields; /* a row with NULL in one of them gives NULL */
	size_t field_count;
	double (*predict)(Predictor *self, const FieldValue *values); /* NAN gives NULL */
	bool outlives_model; /* it borrows nothing, so the model's memory can go */
};

typedef struct PredictRequest
{
	Text kind; /* "response" by default; choose() checks it */
	bool unseen_is_null;
	InputRow input; /* the columns of the first row */
} PredictRequest;

typedef struct ModelKind
{
	const char *name;
	void (*check)(const Model *model); /* raises an error unless every reader can trust it */
	const TableReader *readers;        /* ends with an empty entry */
	void (*summarize)(const Model *model, Writer *out);
	Predictor *(*create_predictor)(const Model *model, PredictRequest request); /* or NULL */
} ModelKind;

extern void model_register(const ModelKind *kind);

#define REGISTER_MODEL_KIND(kind)                                                                  \
	__attribute__((constructor)) static void register_##kind(void)                                 \
	{                                                                                              \
		model_register(&(kind));                                                                   \
	}

extern const ValueType model_type;

extern Model *model_new(const ModelKind *kind);
extern const ModelKind *model_kind(const Model *model);
extern Text model_encode(const Model *model);
extern Model *model_decode(Text value); /* borrows texts from the value */

/* A view of the same model in which every name starts with "section.". */
extern Model *model_section(const Model *model, const char *section);

/* Names and lists are borrowed until the model is encoded.  A text may be NO_TEXT. */
extern void model_put_numbers(Model *model, const char *name, const double *items, size_t count);
extern void model_put_integers(Model *model, const char *name, const int64_t *items, size_t count);
extern void model_put_texts(Model *model, const char *name, const Text *items, size_t count);
extern void model_put_number(Model *model, const char *name, double value);
extern void model_put_integer(Model *model, const char *name, int64_t value);
extern void model_put_text(Model *model, const char *name, Text value);

/* Each rejects the model as damaged unless it has such an array, of `count` items. */
#define ANY_COUNT SIZE_MAX
extern NumberList model_numbers(const Model *model, const char *name, size_t count);
extern IntegerList model_integers(const Model *model, const char *name, size_t count, int64_t low,
								  int64_t high);
extern TextList model_texts(const Model *model, const char *name, size_t count);
extern TextList model_names(const Model *model, const char *name, size_t count); /* no NO_TEXT */
extern double model_number(const Model *model, const char *name);
extern int64_t model_integer(const Model *model, const char *name, int64_t low, int64_t high);
extern Text model_text(const Model *model, const char *name); /* not NO_TEXT */
extern bool model_has(const Model *model, const char *name);

extern _Noreturn void model_reject_array(const char *name);

/* Rejects the model as damaged, naming the array, unless `holds`. */
static inline void
model_require(bool holds, const char *name)
{
	if (!holds)
		model_reject_array(name);
}

/* Keeps a finished result table, whose columns are not lists, and gives it back. */
extern void model_put_table(Model *model, const char *name, const Table *table);
extern Table *model_table(const Model *model, const char *name, const Column *columns,
						  size_t column_count);
extern Table *model_metrics(const Model *model, const char *name); /* of metrics_new()'s shape */

/* What the kind says of the model, and then the warnings of its fit. */
extern Text model_summary(const Model *model);

/* These raise a clear error if the model's kind has no such reader. */
extern Table *model_read(const Model *model, const char *reader, const ReaderArguments *arguments);
extern Predictor *model_predictor(const Model *model, PredictRequest request);
extern _Noreturn void model_reject_reader(const Model *model, const char *reader);

#endif
