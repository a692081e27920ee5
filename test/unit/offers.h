/*
 * offers.h
 *		A treatment model of the shape of test/bench/workloads/offers.sql, without a server.
 */
#ifndef ATTRIB_TEST_OFFERS_H
#define ATTRIB_TEST_OFFERS_H

#include "treatment/rows.h"

/* The responses are independent, and about as frequent as in Chiong, Chen and Yang (2017). */
extern const TreatmentRows *offer_rows(size_t count, int equations);

#endif
