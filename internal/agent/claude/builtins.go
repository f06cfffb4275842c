package claude

const (
	toolAsk      = "AskUserQuestion"
	toolExitPlan = "ExitPlanMode"
	toolTodos    = "TodoWrite"
)

// kindOther is approved by no policy but approve-all.
const kindOther = "other"

// builtIn is how one of Claude Code's own tools is shown.
type builtIn struct {
	// typed is its name in the Agent SDK's types, before "Input". It is empty for a tool that they lack.
	typed string
	// kind decides which policy approves it.
	kind  string
	title func(use) string
	// path is the argument that names its file or folder.
	path   string
	editor editor
}

var builtIns = map[string]builtIn{
	"Bash":       {typed: "Bash", kind: "execute", title: commandTitle},
	"PowerShell": {kind: "execute", title: commandTitle},
	"Monitor":    {typed: "Monitor", kind: "execute", title: monitorTitle},

	"Read":         {typed: "FileRead", kind: "read", title: onPath("Read"), path: "file_path"},
	"Write":        {typed: "FileWrite", kind: "edit", title: onPath("Write"), path: "file_path", editor: fileWriter{}},
	"Edit":         {typed: "FileEdit", kind: "edit", title: onPath("Edit"), path: "file_path", editor: replacer{}},
	"MultiEdit":    {kind: "edit", title: onPath("Edit"), path: "file_path", editor: replacer{}},
	"NotebookEdit": {typed: "NotebookEdit", kind: "edit", title: onPath("Edit"), path: "notebook_path", editor: cellEditor{}},

	"Glob":       {typed: "Glob", kind: "search", title: searching("Glob"), path: "path"},
	"Grep":       {typed: "Grep", kind: "search", title: searching("Grep"), path: "path"},
	"ToolSearch": {kind: "search", title: saying("Find tools", "query")},
	"WebFetch":   {typed: "WebFetch", kind: "fetch", title: saying("Fetch", "url")},
	"WebSearch":  {typed: "WebSearch", kind: "fetch", title: saying("Search the web for", "query")},

	"Agent":       {typed: "Agent", kind: "think", title: saying("", "description")},
	"Task":        {kind: "think", title: saying("", "description")},
	"Skill":       {kind: kindOther, title: saying("Skill", "skill")},
	"Workflow":    {typed: "Workflow", kind: kindOther, title: workflowTitle},
	"TaskOutput":  {kind: kindOther, title: saying("Read the output of", "task_id")},
	"TaskStop":    {typed: "TaskStop", kind: kindOther, title: saying("Stop the background task", "task_id", "shell_id")},
	"ListAgents":  {kind: kindOther, title: saying("List the other agents")},
	"SendMessage": {kind: kindOther, title: saying("Send a message to", "to", "recipient")},

	"EnterPlanMode": {typed: "EnterPlanMode", kind: "switch_mode", title: saying("Start planning")},
	toolExitPlan:    {typed: "ExitPlanMode", kind: "switch_mode", title: planTitle},
	toolAsk:         {typed: "AskUserQuestion", kind: kindOther, title: questionTitle},

	toolTodos:    {typed: "TodoWrite", kind: kindOther, title: saying("Update the to-do list")},
	"TaskCreate": {typed: "TaskCreate", kind: kindOther, title: saying("Add a task:", "subject")},
	"TaskUpdate": {typed: "TaskUpdate", kind: kindOther, title: taskUpdateTitle},
	"TaskGet":    {typed: "TaskGet", kind: kindOther, title: saying("Read task", "taskId")},
	"TaskList":   {typed: "TaskList", kind: kindOther, title: saying("List the tasks")},

	"CronCreate":     {typed: "CronCreate", kind: kindOther, title: saying("Schedule a prompt for", "cron")},
	"CronDelete":     {typed: "CronDelete", kind: kindOther, title: saying("Remove the scheduled prompt", "id")},
	"CronList":       {typed: "CronList", kind: kindOther, title: saying("List the scheduled prompts")},
	"ScheduleWakeup": {typed: "ScheduleWakeup", kind: kindOther, title: wakeupTitle},
	"RemoteTrigger":  {typed: "RemoteTrigger", kind: kindOther, title: saying("Remote triggers:", "action")},

	"ListMcpResourcesTool":   {typed: "ListMcpResources", kind: kindOther, title: saying("List MCP resources", "server")},
	"ReadMcpResourceTool":    {typed: "ReadMcpResource", kind: kindOther, title: saying("Read the MCP resource", "uri")},
	"ReadMcpResourceDirTool": {typed: "ReadMcpResourceDir", kind: kindOther, title: saying("List the MCP resources in", "uri")},
	"RefreshMcpTools":        {typed: "RefreshMcpTools", kind: kindOther, title: saying("Refresh MCP tools", "server")},

	"EnterWorktree":     {typed: "EnterWorktree", kind: kindOther, title: saying("Enter a worktree", "name", "path")},
	"ExitWorktree":      {typed: "ExitWorktree", kind: kindOther, title: exitWorktreeTitle},
	"ReportFindings":    {typed: "ReportFindings", kind: kindOther, title: saying("Report findings")},
	"ProposeGoal":       {typed: "ProposeGoal", kind: kindOther, title: saying("Propose a goal:", "condition")},
	"PushNotification":  {typed: "PushNotification", kind: kindOther, title: saying("Notify:", "message")},
	"ReadNotifications": {typed: "ReadNotifications", kind: kindOther, title: saying("Read notifications")},
	"Artifact":          {typed: "Artifact", kind: kindOther, title: saying("Artifact:", "action", "file_path")},
	"Projects":          {typed: "Projects", kind: kindOther, title: saying("Projects:", "method")},
}

// undescribed says why a tool of the Agent SDK's types is not in [builtIns]. Its calls show under its own name, with all their input.
var undescribed = map[string]string{
	"Mcp":                      "it stands for the tools of MCP servers, which are titled by their server and name",
	"ShowOnboardingRolePicker": "it opens a dialog of Anthropic's own apps",
	"OfferChromeSetup":         "it opens a dialog of Anthropic's own apps",
	"ProposeSkills":            "it shows cards in Anthropic's own apps",
}
