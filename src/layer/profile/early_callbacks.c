/*
 * A driver may run the callbacks for CL_SUBMITTED and CL_RUNNING with the event locked, as PoCL 3 does. If
 * such a callback makes a call and the layer then asked for that event's status, the thread would wait for
 * itself. So these callbacks go through a thunk that marks the thread. There is one for each function, which
 * needs no freeing.
 */
#include "layer/profile/pending.h"

_Thread_local unsigned early_callback_depth;

static void run_marked(event_callback callback, cl_event event, cl_int status, void *data)
{
	early_callback_depth++;
	callback(event, status, data);
	early_callback_depth--;
}

#define ALL(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
enum { THUNKS = 16 };
static _Atomic(event_callback) callbacks[THUNKS];

#define THUNK(index)                                                                     \
	static void CL_CALLBACK thunk_##index(cl_event event, cl_int status, void *data) \
	{                                                                                \
		run_marked(callbacks[index], event, status, data);                       \
	}
#define THUNK_ADDRESS(index) thunk_##index,
ALL(THUNK)
static const event_callback thunks[THUNKS] = { ALL(THUNK_ADDRESS) };

static event_callback marked(event_callback callback)
{
	for (size_t i = 0; i < THUNKS; i++) {
		event_callback bound = NULL;
		if (atomic_compare_exchange_strong(&callbacks[i], &bound, callback) || bound == callback)
			return thunks[i];
	}
	return callback;
}

static cl_int hook_clSetEventCallback(cl_event event, cl_int status, event_callback callback, void *data)
{
	bool is_early = callback && status != CL_COMPLETE && is_recorded(event);
	return driver.clSetEventCallback(event, status, is_early ? marked(callback) : callback, data);
}

void callback_hooks_install(cl_icd_dispatch *table)
{
	INSTALL(clSetEventCallback);
}
