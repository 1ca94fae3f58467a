/* Partial links, whose output is an object to link again. */
#pragma once

#include "model/layout.h"

/* A section group of an input that the output keeps. */
struct kept_group {
    uint32_t flags;
    uint32_t section; /* The synthetic that lists its members, whose outputs follow its own. */
    id_vector members;
    uint32_t signature;    /* A target. */
    bool needs_own_symbol; /* The signature is not a global that the output has. */
};

typedef VECTOR(struct kept_group) group_vector;

/* partial_placement.c: makes the output sections. Returns the groups among them, for each file. */
group_vector *place_in_object(struct worker *worker, struct layout *layout);

/* Gives each section its offset in its output section, all of which start at zero. */
void assign_object_addresses(struct worker *worker, struct layout *layout);

/* partial.c: the rest of the passes, once sections and targets are made. */
void lay_out_object(struct worker *worker, struct layout *layout);
