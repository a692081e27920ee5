/*
 * report.h
 *		Builds the model of a regression.  Private to regression/.
 *
 * The rows are gone when a reader runs, so every diagnostic is computed here.
 */
#ifndef ATTRIB_REGRESSION_REPORT_H
#define ATTRIB_REGRESSION_REPORT_H

#include "regression/effects.h"
#include "regression/stored.h"

typedef struct Report
{
	const Study *study;
	const Frame *frame;
	Model *model;
	Table *metrics;
	Table *late_metrics; /* those that follow the counts */
	Table *effects;
	double aliased_columns;
	double separated_columns;
	double separated_rows;
	double clusters;
} Report;

/* What the measures of fit are made of.  Independent parts of a model add up. */
typedef struct Likelihood
{
	double value;
	double null_value;
	size_t rank;
	size_t null_rank;
	size_t scales; /* parameters that AIC and BIC count besides the rank */
	bool is_penalised;
} Likelihood;

extern Report *report_create(const Study *study, const Frame *frame);
extern Model *report_finish(Report *report);

/* The study's response on one part of a formula. */
extern Regression *report_regression(const Report *report, const Family *family,
									 const FormulaPart *part, Centring centring);

/* What a method adds up in the last pass over the rows. */
typedef struct Diagnosis
{
	PassVisitor visit;
	void (*list_sums)(void *context, Shards *shards);
	void *context;
} Diagnosis;

/*
 * Stores a fit as the part `first`, and its second design as the next.  Its pass over
 * the rows finds the effects, and also `diagnosis` unless that is NULL.  A fit
 * without a factor is penalised, and gets no errors.
 */
extern void report_fit(Report *report, const Fit *fit, PartName first, const Diagnosis *diagnosis);

extern void add_likelihood(Likelihood *sum, const Fit *fit);
extern void report_likelihood(Report *report, double n, Likelihood likelihood);

/* One for each method. */
extern void report_binary(Report *report, const FormulaPart *part);
extern void report_linear(Report *report);
extern void report_beta(Report *report);
extern void report_lasso(Report *report);

/* For a fit that is already made. */
extern void report_binary_fit(Report *report, const Fit *fit);

#endif
