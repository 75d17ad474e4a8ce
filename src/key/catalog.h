/*
 * catalog.h
 *	  What the catalogs say of ordering operators and their families.
 */
#ifndef RUNSORT_KEY_CATALOG_H
#define RUNSORT_KEY_CATALOG_H

#include "key/key.h"

/* The members of a key's family for its type.  Any may be missing. */
typedef struct RunsortMembers
{
	RegProcedure compare;
	RegProcedure sort_support;
	RegProcedure equal_image;
	Oid equality; /* the operator */
} RunsortMembers;

extern RunsortMembers runsort_key_members(const RunsortKeyDef *def);

/* Describe the key that an ordering operator ("<" or ">") stands for. */
extern RunsortKeyDef runsort_key_from_operator(int column, Oid sort_operator,
											   Oid collation, bool nulls_first);

#endif /* RUNSORT_KEY_CATALOG_H */
