/*
 * ad_days.h
 *		Reads an ad-day table: each ad's days in order, with the sales of the day before.
 */
#ifndef ATTRIB_TVC_AD_DAYS_H
#define ATTRIB_TVC_AD_DAYS_H

#include "tvc/ad_table.h"

/* Raises an error if an amount is negative.  `ad` names it. */
extern void check_ad_day(const AdTable *table, Text ad, const AdDay *day);

/* A day's previous_sales is NAN unless the ad has a row for the calendar day before it. */
typedef void (*AdVisitor)(Text ad, const AdDay *days, size_t count, void *context);

/* The paper's model skips rows with a zero, and takes the previous row, whatever its day. */
extern void ad_table_scan(const AdTable *table, Collection *collection, AdVisitor visit,
						  void *context);

#endif
