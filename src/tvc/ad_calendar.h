/*
 * ad_calendar.h
 *		Finds where an ad-day table really ends, since budgets follow its last days.
 */
#ifndef ATTRIB_TVC_AD_CALENDAR_H
#define ATTRIB_TVC_AD_CALENDAR_H

#include "tvc/ad_table.h"

/* Both lie half a day after the last day that counts. */
typedef struct AdCalendar
{
	double end;       /* later rows have stray dates, or only hold a place */
	double sales_end; /* later sales have not arrived */
} AdCalendar;

/* Warns of the rows that it leaves out. */
extern AdCalendar ad_calendar_find(const AdTable *table, const Frame *frame, size_t recent_days);

#endif
