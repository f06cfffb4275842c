// Package wire is the JSON-RPC protocol between the daemon and its clients:
// the table of methods, and how requests, replies and notifications are encoded.
package wire

import (
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The limits on one message, in bytes.
const (
	MaxIn  = 64 << 20
	MaxOut = 31 << 20
)

// The rights that methods need.
var (
	web       = rights.Need{Least: rights.Web, Reason: "origin_refused"}
	workflows = rights.Need{Least: rights.App, Reason: "workflows.remote"}
	ownFleet  = rights.Need{Least: rights.Unix, Reason: "fleet.origin_refused"}
)

func app(reason string) rights.Need { return rights.Need{Least: rights.App, Reason: reason} }

func unix(reason string) rights.Need { return rights.Need{Least: rights.Unix, Reason: reason} }

// methods has a row for each method: its request and result, who answers it, the rights that it needs, whether it is
// safe to repeat, how the fleet carries it, what a read-only chat does with it, its validation, and then any traits.
var methods = table(
	row[messages.Initialize, messages.Initialized](ToConnection, web, never, stays, noChat, unchecked),
	row[Authenticate, messages.Empty](ToConnection, web, safe, stays, noChat, unchecked),
	row[messages.ListHarnesses, messages.HarnessList](ToConnection, web, safe, toListedHost, noChat, checkHarnesses, hides(hideCommands)),

	row[messages.GetWebAccess, messages.WebAccess](ToRoot, unix("web_access.origin_refused"), never, stays, noChat, unchecked),
	row[messages.Restart, messages.Restarting](ToRoot, app("restart.origin_refused"), never, stays, noChat, unchecked),

	row[messages.Shutdown, messages.ShuttingDown](ToRouter, app("shutdown.origin_refused"), never, stays, noChat, unchecked),
	row[messages.GetStatus, messages.DaemonStatus](ToRouter, web, safe, stays, noChat, unchecked, hides(hideToken)),
	row[messages.ListChats, messages.ChatList](ToRouter, web, safe, mirrored(fleet.View.ChatList), noChat, checkList),
	row[messages.WatchChats, messages.ChatList](ToRouter, web, safe, mirrored(fleet.View.ChatList), noChat, checkWatch),
	row[messages.Wait, messages.Waited](ToRouter, web, safe, toCommonHost, noChat, checkWait),
	row[messages.ListHelpers, messages.HelperList](ToRouter, web, safe, toHelpersHost, noChat, checkListHelpers),
	row[List, jsonx.Raw](ToRouter, web, safe, stays, noChat, unchecked),

	row[messages.ListWorkflows, messages.WorkflowList](ToWorkflows, workflows, safe, mirrored(fleet.View.Workflows), noChat, unchecked),

	row[messages.GetUsage, messages.UsageReport](ToLedger, web, safe, gathered(fleet.View.Usage, fleet.MergeUsage), noChat, checkUsage),
	row[messages.GetAway, messages.Away](ToRouter, web, safe, gathered(fleet.View.Away, fleet.MergeAway), noChat, checkAway),
	row[messages.Search, messages.Searched](ToSearcher, web, safe, gathered(fleet.View.Searched, fleet.MergeSearched), noChat, checkSearch, waits(SearchWait)),
	row[messages.WatchAlerts, messages.Alerts](ToNotifier, web, safe, mirrored(fleet.View.Alerts), noChat, checkWatchAlerts),
	row[messages.GetNotify, messages.NotifyTargets](ToNotifier, app("notify.origin_refused"), safe, stays, noChat, unchecked),
	row[messages.TestNotify, messages.NotifyTargets](ToNotifier, app("notify.origin_refused"), never, stays, noChat, unchecked),

	row[messages.ServeFleet, messages.Fleet](ToFleet, ownFleet, never, stays, noChat, checkServe),
	row[messages.InviteHost, messages.Invitation](ToFleet, ownFleet, never, stays, noChat, checkInvite),
	row[messages.JoinFleet, messages.Fleet](ToFleet, ownFleet, never, stays, noChat, unchecked),
	row[messages.RevokeHost, messages.Fleet](ToFleet, ownFleet, never, stays, noChat, checkRevoke),
	row[messages.LeaveFleet, messages.Fleet](ToFleet, ownFleet, never, stays, noChat, unchecked),
	row[messages.GetFleet, messages.Fleet](ToFleet, web, safe, stays, noChat, unchecked),

	row[messages.NewChat, messages.Opened](ToNewChat, web, safeWithID, toNamedHost, noChat, checkNewChat,
		asks(mayMakeChat), worksIn(newChatFolder), attaches(atOpened)),
	row[messages.CancelNewChat, messages.Empty](ToNewChat, web, harmless, toMakingHost, noChat, checkCancelNew,
		standsFor(&messages.Kill{Purge: true})),
	row[messages.ListConversations, messages.ConversationList](ToNewChat, app("adopt.origin_refused"), safe, toAdoptingHost, noChat, checkConversations,
		asks(mayListConversations)),
	row[messages.Fork, messages.Opened](ToParent, web, never, byChat(fleet.View.Opened), takes, checkFork,
		worksIn(forkFolder), attaches(atOpened)),

	row[messages.Prompt, messages.PromptResult](ToChat, web, safe, byChatAsItIs, refuses, checkPrompt, asks(mayPrompt), namesSender),
	row[messages.Cancel, messages.Empty](ToChat, web, never, byChatAsItIs, refuses, unchecked),
	row[messages.SetMode, jsonx.Raw](ToChat, web, harmless, byChatAsItIs, refuses, checkMode, asks(maySetMode)),
	row[messages.SetModel, jsonx.Raw](ToChat, web, harmless, byChatAsItIs, refuses, checkModel),
	row[messages.SetConfigOption, jsonx.Raw](ToChat, web, harmless, byChatAsItIs, refuses, checkOption, asks(maySetOption)),
	row[messages.SetPolicy, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, checkSetPolicy, asks(maySetPolicy)),
	row[messages.SetBudget, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, checkSetBudget),
	row[messages.SetOnLimit, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, checkSetOnLimit),
	row[messages.SetPriority, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, checkSetPriority),
	row[messages.ResumeChat, messages.Resumed](ToChat, web, harmless, byChat(fleet.View.Resumed), refuses, unchecked),
	row[messages.SetCwd, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), refuses, checkSetCwd, worksIn(movedFolder)),
	row[messages.SetLead, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), refuses, unchecked),
	row[messages.SetArchived, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, unchecked, heedsHelpers),
	row[messages.SetTags, messages.Summary](ToChat, web, harmless, byChat(fleet.View.Summary), takes, checkSetTags),
	row[messages.Land, messages.Landed](ToChat, web, never, byChat(fleet.View.Landed), refuses, checkLand, asks(mayLand)),
	row[messages.DeliverResult, messages.Empty](ToChat, web, safe, byChatAsItIs, refuses, checkDelivery),
	row[messages.TakeResults, messages.Results](ToChat, web, safe, byChat(fleet.View.Results), refuses, checkTake),
	row[messages.SettleResults, messages.Empty](ToChat, web, safe, byChatAsItIs, refuses, checkSettle),
	row[messages.MarkRead, messages.Empty](ToChat, web, safe, byChatAsItIs, refuses, checkMarkRead),
	row[messages.Rename, messages.Summary](ToChat, web, never, byChat(fleet.View.Summary), takes, checkRename, renames),
	row[messages.Kill, messages.Killed](ToChat, web, never, byChat(fleet.View.Killed), takes, unchecked),
	row[messages.Prune, messages.Killed](ToChat, web, never, byChat(fleet.View.Killed), takes, checkPrune, heedsHelpers),
	row[Close, messages.Empty](ToChat, web, never, byChatAsItIs, takes, unchecked, standsFor(&messages.Kill{})),
	row[Delete, Deleted](ToChat, web, never, byChat(viewDeleted), takes, unchecked, standsFor(&messages.Kill{Purge: true})),
	row[messages.RespondPermission, messages.Empty](ToChat, web, harmless, byChatAsItIs, refuses, checkResponse),
	row[messages.RevokeGrant, messages.Revoked](ToChat, web, harmless, byChatAsItIs, refuses, checkRevokeGrant),
	row[messages.EditQueue, messages.QueueEdited](ToChat, web, never, byChat(fleet.View.Edited), refuses, checkEdit, namesSender),
	row[messages.WithdrawSteer, messages.QueueEdited](ToChat, web, never, byChat(fleet.View.Edited), refuses, checkWithdraw),
	row[messages.RemoveQueued, messages.QueueRemoved](ToChat, web, harmless, byChat(fleet.View.Removed), refuses, checkRemove),
	row[messages.HandOff, messages.HandedOff](ToChat, app("handoff.origin_refused"), safe, byChat(fleet.View.HandedOff), takes, unchecked),
	row[messages.TakeOver, messages.Summary](ToChat, app("watch.origin_refused"), never, byChat(fleet.View.Summary), takes, checkTakeOver),
	row[messages.ResumeWatch, messages.Summary](ToChat, web, safe, byChat(fleet.View.Summary), takes, unchecked),
	row[messages.StopWorkflow, messages.Empty](ToChat, workflows, harmless, byChatAsItIs, refuses, checkStop),
	row[messages.ListMCP, messages.MCPList](ToChat, web, safe, byChatAsItIs, takes, unchecked),
	row[messages.ReconnectMCP, messages.Empty](ToChat, app("tools.remote"), safeWithID, byChatAsItIs, refuses, checkReconnect),
	row[messages.GetActors, messages.Actors](ToChat, unix("actors.origin_refused"), safe, byChatAsItIs, takes, unchecked),

	row[messages.GetInfo, messages.Detail](ToLog, web, safe, byChat(fleet.View.Detail), takes, unchecked),
	row[messages.Attach, messages.Attached](ToLog, web, safeWithoutReplay, byChat(fleet.View.Attached), takes, checkAttach, attaches(atAttached)),
	row[messages.Detach, messages.Empty](ToLog, web, safe, byChatID, takes, unchecked, attaches(nowhere)),
	row[Load, messages.Opened](ToLog, web, never, byChat(fleet.View.Opened), takes, unchecked, attaches(atLoaded)),
	row[Resume, messages.Opened](ToLog, web, never, byChat(fleet.View.Opened), takes, unchecked, attaches(atLoaded)),
	row[messages.ReadEvents, messages.Page](ToLog, web, safe, byChat(fleet.View.Page), takes, checkEvents),
	row[messages.ReadTranscript, messages.Transcript](ToLog, web, safe, byChat(fleet.View.Transcript), takes, checkTranscript,
		showsSenders, attaches(atRows)),
	row[messages.Find, messages.Found](ToLog, web, safe, byChatAsItIs, takes, checkFind, showsSenders),
	row[messages.Complete, messages.Completions](ToLog, web, safe, byChatAsItIs, takes, checkComplete),
	row[messages.GetChanges, messages.Changes](ToLog, web, safe, byChatAsItIs, takes, unchecked),
	row[messages.ReadPatch, messages.Patch](ToLog, web, safe, byChatAsItIs, takes, checkPatch),
	row[messages.ReadHunks, messages.Hunks](ToLog, web, safe, byChatAsItIs, takes, checkHunks),
	row[messages.GetBlob, messages.Blob](ToLog, web, safe, byChatAsItIs, takes, checkBlob),
	row[messages.ReadPiece, messages.Piece](ToLog, web, safe, byChatAsItIs, takes, checkPiece, showsSenders),
	row[messages.Export, messages.Exported](ToLog, web, safe, byChatAsItIs, takes, checkExport, showsSenders),
)

func table(rows ...*Method) map[string]*Method {
	byName := make(map[string]*Method, len(rows))
	for _, m := range rows {
		byName[m.Name] = m
	}
	return byName
}

// Lookup finds a method that the daemon serves.
func Lookup(name string) (*Method, bool) {
	m, ok := methods[name]
	return m, ok
}

// MethodOf is the row of a request of the table.
func MethodOf(request messages.Request) *Method { return methods[request.Method()] }

// Names lists every method that the daemon serves.
func Names() []string { return slices.Sorted(maps.Keys(methods)) }

// Extensions lists the methods that are not ACP's.
func Extensions() []string {
	return slices.DeleteFunc(Names(), func(name string) bool { return !strings.HasPrefix(name, "_acpmux/") })
}
