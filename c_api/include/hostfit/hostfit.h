/* hostfit's plan-class engine for C callers, such as a BOINC scheduler's app_plan function.
 * This header is public: code written against it keeps working in every later release.
 *
 * No function throws, logs or ends the program. One that can fail takes `error`: unless that is
 * NULL, a failure sets it to a message for hostfit_free. Classes may be shared between threads;
 * a request belongs to one thread at a time. */
#ifndef HOSTFIT_HOSTFIT_H
#define HOSTFIT_HOSTFIT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hostfit_classes hostfit_classes;
typedef struct hostfit_request hostfit_request;

/* Flag for hostfit_classes_load: give BOINC's own answers, defects included. */
#define HOSTFIT_BOINC_EXACT 1U

/* Results of hostfit_check. */
#define HOSTFIT_REFUSED 0
#define HOSTFIT_MATCH 1
#define HOSTFIT_UNKNOWN 2 /* A needed fact is in no such description, or only a server has it. */

/* The figures of BOINC's HOST_USAGE. The texts last until the next call with the same request.
 * Later releases may add members at the end, so callers never allocate one. */
typedef struct hostfit_usage {
  const char* resource; /* "cpu", "nvidia", "amd", "intel_gpu", "apple_gpu", or another type */
  double avg_ncpus;
  double gpu_usage;
  double gpu_ram;   /* bytes */
  double mem_usage; /* bytes */
  double projected_flops;
  double peak_flops;
  const char* cmdline;
} hostfit_usage;

/* Loads a plan_class_spec.xml, or the stock classes alone when `path` is NULL. A faulty class is
 * no failure: it refuses every host, and hostfit_explain says why. Returns NULL on failure. */
hostfit_classes* hostfit_classes_load(const char* path, unsigned flags, char** error);
/* Sets the scheduler's max_ncpus (64 by default) for requests read from now on. Call it before
 * the classes are shared. */
void hostfit_classes_set_max_ncpus(hostfit_classes* classes, unsigned max_ncpus);
void hostfit_classes_free(hostfit_classes* classes);

/* Reads a scheduler request, or any other description of a host, to be judged by `classes`.
 * Neither `classes` nor `text` need outlive the call. Returns NULL on failure. */
hostfit_request* hostfit_request_read(const hostfit_classes* classes, const char* text,
                                      size_t length, char** error);
/* Facts that no request carries. All start as 0, and the draw as 1. `random_draw` is from 0 to 1,
 * and is compared with infeasible_random. */
void hostfit_request_set_job(hostfit_request* request, long long user_id, long long job_id,
                             long long batch, double random_draw);
/* Sets the account's <project_preferences>, or the bare elements that BOINC's extract_venue gives
 * for a venue. Returns 0 on failure. */
int hostfit_request_set_project_prefs(hostfit_request* request, const char* xml, char** error);
void hostfit_request_free(hostfit_request* request);

/* Judges the host by one class. Unless `usage` is NULL, it is set to the usage on a match, and to
 * NULL otherwise. An unknown class refuses. Compare the result with HOSTFIT_MATCH, since
 * HOSTFIT_UNKNOWN is not 0 either. */
int hostfit_check(hostfit_request* request, const char* class_name, const hostfit_usage** usage);

/* Why the class refuses the host: a line for each reason, the deciding one first, and then the
 * way out if there is one. Empty on a match; NULL when memory runs out. For hostfit_free. */
char* hostfit_explain(hostfit_request* request, const char* class_name);

void hostfit_free(char* text);

#ifdef __cplusplus
}
#endif

#endif
