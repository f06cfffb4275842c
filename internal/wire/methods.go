// Package wire is the JSON-RPC protocol between the daemon and its clients:
// the table of methods, and how requests, replies and notifications are encoded.
package wire

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The limits on one message, in bytes.
const (
	MaxIn  = 64 << 20
	MaxOut = 31 << 20
)

// Route says who answers a method.
type Route int

// The routes.
const (
	ToConnection Route = iota
	ToRouter
	ToWorkflows
	ToFleet
	ToChat
	ToNewChat
)

// Method is a row of the table.
type Method struct {
	Route Route
	// Request and Result make empty values to decode into.
	Request func() messages.Request
	Result  func() any
}

// ACP's own requests that the Go API has better forms of.
type (
	// Authenticate has nothing to do: the connection itself is the proof.
	Authenticate struct{}
	// Load attaches to a chat and replays its updates.
	Load struct {
		SessionID string `json:"sessionId"`
	}
	// Resume is [Load] under another name.
	Resume Load
	// Close stops a chat's agent.
	Close Load
	// Delete purges a chat.
	Delete Load
	// List pages through the chats.
	List struct {
		Cwd    string `json:"cwd"`
		Cursor string `json:"cursor"`
	}
)

// Method implements [messages.Request].
func (Authenticate) Method() string { return "authenticate" }

// Method implements [messages.Request].
func (Load) Method() string { return "session/load" }

// Method implements [messages.Request].
func (Resume) Method() string { return "session/resume" }

// Method implements [messages.Request].
func (Close) Method() string { return "session/close" }

// Method implements [messages.Request].
func (Delete) Method() string { return "session/delete" }

// Method implements [messages.Request].
func (List) Method() string { return "session/list" }

var methods = table(
	row[messages.Initialize, messages.Initialized](ToConnection),
	row[Authenticate, messages.Empty](ToConnection),
	row[messages.ListHarnesses, messages.HarnessList](ToConnection),
	row[messages.Shutdown, messages.ShuttingDown](ToRouter),

	row[messages.GetStatus, messages.DaemonStatus](ToRouter),
	row[messages.ListChats, messages.ChatList](ToRouter),
	row[messages.WatchChats, messages.ChatList](ToRouter),
	row[messages.Wait, messages.Waited](ToRouter),
	row[messages.GetWebAccess, messages.WebAccess](ToRouter),
	row[List, jsonx.Raw](ToRouter),

	row[messages.ListWorkflows, messages.WorkflowList](ToWorkflows),

	row[messages.ServeFleet, messages.Fleet](ToFleet),
	row[messages.InviteHost, messages.Invitation](ToFleet),
	row[messages.JoinFleet, messages.Fleet](ToFleet),
	row[messages.RevokeHost, messages.Fleet](ToFleet),
	row[messages.LeaveFleet, messages.Fleet](ToFleet),
	row[messages.GetFleet, messages.Fleet](ToFleet),

	row[messages.NewChat, messages.Opened](ToNewChat),

	row[messages.Fork, messages.Opened](ToChat),
	row[Load, messages.Opened](ToChat),
	row[Resume, messages.Opened](ToChat),
	row[Close, messages.Empty](ToChat),
	row[Delete, messages.Empty](ToChat),
	row[messages.Prompt, messages.PromptResult](ToChat),
	row[messages.Cancel, messages.Empty](ToChat),
	row[messages.SetMode, jsonx.Raw](ToChat),
	row[messages.SetModel, jsonx.Raw](ToChat),
	row[messages.SetConfigOption, jsonx.Raw](ToChat),
	row[messages.GetInfo, messages.Detail](ToChat),
	row[messages.Rename, messages.Summary](ToChat),
	row[messages.Kill, messages.Killed](ToChat),
	row[messages.SetPolicy, messages.Summary](ToChat),
	row[messages.RespondPermission, messages.Empty](ToChat),
	row[messages.Attach, messages.Attached](ToChat),
	row[messages.Detach, messages.Empty](ToChat),
	row[messages.ReadEvents, messages.Page](ToChat),
	row[messages.ReadTranscript, messages.Transcript](ToChat),
	row[messages.Find, messages.Found](ToChat),
	row[messages.TakeOver, messages.Summary](ToChat),
	row[messages.GetBlob, messages.Blob](ToChat),
	row[messages.EditQueue, messages.QueueEdited](ToChat),
	row[messages.RemoveQueued, messages.QueueRemoved](ToChat),
	row[messages.StopWorkflow, messages.Empty](ToChat),
	row[messages.ReconnectMCP, messages.Empty](ToChat),
)

func row[Request, Result any, Pointer interface {
	*Request
	messages.Request
}](route Route) Method {
	return Method{route, func() messages.Request { return Pointer(new(Request)) }, func() any { return new(Result) }}
}

func table(rows ...Method) map[string]Method {
	byName := map[string]Method{}
	for _, m := range rows {
		byName[m.Request().Method()] = m
	}
	return byName
}

// Lookup finds a method that the daemon serves.
func Lookup(name string) (Method, bool) {
	m, ok := methods[name]
	return m, ok
}

// Names lists every method that the daemon serves.
func Names() []string { return slices.Sorted(maps.Keys(methods)) }

// Extensions lists the methods that are not ACP's.
func Extensions() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !strings.HasPrefix(name, "_acpmux/") })
}
