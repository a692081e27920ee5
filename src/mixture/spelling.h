/*
 * spelling.h
 *		One spelling for an identifier that tables write in several ways.
 */
#ifndef ATTRIB_MIXTURE_SPELLING_H
#define ATTRIB_MIXTURE_SPELLING_H

#include "base/host.h"

/* Each returns NO_TEXT if `name` is no such thing.  The usual spelling stays as it is. */
extern Text spell_number(Text name); /* 007, 7.00 and 0.7e1 become 7 */
extern Text spell_uuid(Text name);   /* in lower case, with hyphens and without braces */

#endif
