/*
 * ad_table.h
 *		Where each input of an ad-day lies in a packed row.
 */
#ifndef ATTRIB_TVC_AD_TABLE_H
#define ATTRIB_TVC_AD_TABLE_H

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

#endif
