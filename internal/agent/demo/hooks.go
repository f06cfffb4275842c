package demo

// hookMatcher is how the host registers a hook. Each event has at most one here.
type hookMatcher struct {
	CallbackIDs []string `json:"hookCallbackIds"`
}

// callHook waits for the host's hook of that event, if it has one. The answer is not looked at.
func (a *agent) callHook(event string) {
	matchers := a.hooks[event]
	if len(matchers) == 0 || len(matchers[0].CallbackIDs) == 0 || a.halted() {
		return
	}
	a.awaitHost(object{"subtype": "hook_callback", "callback_id": matchers[0].CallbackIDs[0], "input": object{"hook_event_name": event}})
}
