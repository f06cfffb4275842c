package messages

// Method implements [Request].
func (Initialize) Method() string { return "initialize" }

// Method implements [Request].
func (NewChat) Method() string { return "session/new" }

// Method implements [Request].
func (Fork) Method() string { return "session/fork" }

// Method implements [Request].
func (Prompt) Method() string { return "session/prompt" }

// Method implements [Request].
func (Cancel) Method() string { return "session/cancel" }

// Method implements [Request].
func (SetMode) Method() string { return "session/set_mode" }

// Method implements [Request].
func (SetModel) Method() string { return "session/set_model" }

// Method implements [Request].
func (SetConfigOption) Method() string { return "session/set_config_option" }

// Method implements [Request].
func (GetStatus) Method() string { return "_acpmux/status" }

// Method implements [Request].
func (ListHarnesses) Method() string { return "_acpmux/harnesses" }

// Method implements [Request].
func (Shutdown) Method() string { return "_acpmux/shutdown" }

// Method implements [Request].
func (ListChats) Method() string { return "_acpmux/sessions" }

// Method implements [Request].
func (WatchChats) Method() string { return "_acpmux/watch" }

// Method implements [Request].
func (Wait) Method() string { return "_acpmux/wait" }

// Method implements [Request].
func (GetInfo) Method() string { return "_acpmux/info" }

// Method implements [Request].
func (Rename) Method() string { return "_acpmux/rename" }

// Method implements [Request].
func (Kill) Method() string { return "_acpmux/kill" }

// Method implements [Request].
func (SetPolicy) Method() string { return "_acpmux/set_policy" }

// Method implements [Request].
func (RespondPermission) Method() string { return "_acpmux/permission_respond" }

// Method implements [Request].
func (Attach) Method() string { return "_acpmux/attach" }

// Method implements [Request].
func (Detach) Method() string { return "_acpmux/detach" }

// Method implements [Request].
func (ReadEvents) Method() string { return "_acpmux/events" }

// Method implements [Request].
func (GetBlob) Method() string { return "_acpmux/blob" }

// Method implements [Request].
func (EditQueue) Method() string { return "_acpmux/queue_edit" }

// Method implements [Request].
func (RemoveQueued) Method() string { return "_acpmux/queue_remove" }

// Method implements [Request].
func (ListWorkflows) Method() string { return "_acpmux/workflows" }

// Method implements [Request].
func (StopWorkflow) Method() string { return "_acpmux/workflow_stop" }

// Method implements [Request].
func (ReconnectMCP) Method() string { return "_acpmux/mcp/reconnect" }

// Method implements [Request].
func (ReadTranscript) Method() string { return "_acpmux/transcript" }

// Method implements [Request].
func (Find) Method() string { return "_acpmux/find" }

// Method implements [Request].
func (TakeOver) Method() string { return "_acpmux/watch_take_over" }

// Method implements [Request].
func (GetWebAccess) Method() string { return "_acpmux/web_access" }

// Method implements [Request].
func (ServeFleet) Method() string { return "_acpmux/fleet/serve" }

// Method implements [Request].
func (InviteHost) Method() string { return "_acpmux/fleet/invite" }

// Method implements [Request].
func (JoinFleet) Method() string { return "_acpmux/fleet/join" }

// Method implements [Request].
func (RevokeHost) Method() string { return "_acpmux/fleet/revoke" }

// Method implements [Request].
func (LeaveFleet) Method() string { return "_acpmux/fleet/leave" }

// Method implements [Request].
func (GetFleet) Method() string { return "_acpmux/fleet/hosts" }
