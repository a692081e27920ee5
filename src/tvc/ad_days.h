/*
 * ad_days.h
 *		Reads an ad-day table: each ad's days in order, with the sales of the day before.
 */
#ifndef ATTRIB_TVC_AD_DAYS_H
#define ATTRIB_TVC_AD_DAYS_H

#include "tvc/ad_terms.h"

typedef struct AdTable
{
	AdColumns *columns;
	Layout *layout;
	InputType time_type;
	size_t *slots; /* by input, among the labels for a level; NO_SLOT for one that is not read */
	size_t keyword_slot; /* among the labels, or NO_SLOT */
} AdTable;

/* Finds the columns of a new fit, and gives them their exact names.  Sales may be NULL. */
extern AdTable ad_table_to_fit(InputRow input, AdColumns *columns);

/* Lists each factor once for each level, once the rows have shown them. */
extern void ad_table_learn_levels(AdTable *table, const Frame *frame);

/* Finds the columns that a model was fitted on. */
extern AdTable ad_table_to_score(InputRow input, AdColumns *columns, bool ads_ignore_case);

extern _Noreturn void reject_unseen_level(const AdTable *table, size_t input, Text level);

/* Raises an error if an amount is negative.  `ad` names it. */
extern void check_ad_day(const AdTable *table, Text ad, const AdDay *day);

/* A day's previous_sales is NAN unless the ad has a row for the calendar day before it. */
typedef void (*AdVisitor)(Text ad, const AdDay *days, size_t count, void *context);

/* The paper's model skips rows with a zero, and takes the previous row, whatever its day. */
extern void ad_table_scan(const AdTable *table, Collection *collection, AdVisitor visit,
						  void *context);

#endif
