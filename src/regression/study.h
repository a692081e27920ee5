/*
 * study.h
 *		One call of a regression aggregate: its method, formula and options.
 */
#ifndef ATTRIB_REGRESSION_STUDY_H
#define ATTRIB_REGRESSION_STUDY_H

#include "model/model.h"
#include "regression/covariance.h"

#define MOST_FOLDS 50

typedef enum Method
{
	METHOD_LOGIT,
	METHOD_PROBIT,
	METHOD_LINEAR,
	METHOD_BETA,
	METHOD_LASSO,
	METHODS
} Method;

/* Models store these numbers. */
typedef enum Boundary
{
	BOUNDARY_ERROR,
	BOUNDARY_INFLATE,
	BOUNDARY_SQUEEZE
} Boundary;

typedef enum Measure
{
	MEASURE_DEVIANCE,
	MEASURE_AUC
} Measure;

typedef enum OnFailure
{
	ON_FAILURE_ERROR,
	ON_FAILURE_NULL
} OnFailure;

extern const char *const failure_choices[];

typedef struct StudyOptions
{
	Text weights;
	Text cluster;
	int robust;
	TextPairs reference;
	bool effects;
	OnFailure on_failure;

	Text trials;
	int64_t hl_groups;

	Boundary boundary;

	Text lambda;
	int64_t folds; /* 0 unless given */
	Text fold;
	Measure measure;
	bool refit;
	int64_t seed;
} StudyOptions;

typedef struct Study
{
	Method method;
	Text formula_text;
	StudyOptions options;

	/* The rest is set by study_plan(). */
	const Formula *formula;
	Text outcome;
	size_t trials_slot;
	size_t fold_slot;
	ErrorKind errors;
	double lambda;      /* 0 to cross-validate */
	bool is_within_one; /* of the best, take the largest lambda within one standard error */
} Study;

/* Fills in the tables of the options that a method takes, and returns their number. */
#define MOST_OPTION_TABLES 3
extern size_t study_option_tables(Method method, const OptionSpec *tables[MOST_OPTION_TABLES]);

extern Study study_create(Method method, Text formula); /* with the default options */
extern void study_plan(Study *study, Layout *layout);
extern Model *study_fit(const Study *study, Collection *collection);

#endif
