package wire

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxWord bounds ids and other short values, in bytes.
const maxWord = 256

var namePattern = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9._-]{0,79}$`)

// What is wrong with a request, whatever the state of the daemon.

func checkNewChat(r *messages.NewChat) *messages.Error {
	o := &r.Options
	return cmp.Or(optional(o.Name, checkName), optional(o.Policy, checkPolicy), word("model", o.Model), word("effort", o.Effort), checkTags(o.Tags),
		optional(o.Adopt, checkAdoption), optional(o.Host, checkHost), optional(o.RequestID, checkRequestID), checkEnvironment(o), checkLikeLead(o),
		optional(o.BudgetUSD, checkBudget), optional(o.OnLimit, checkOnLimit), optional(o.Priority, checkPriority), checkNewWorktree(o))
}

// checkEnvironment quotes no value, which may be a secret.
func checkEnvironment(o *messages.ChatOptions) *messages.Error {
	const largest = 1 << 20
	entries := slices.Clone(o.MakerEnv)
	for name, value := range o.Env {
		if name == "" || strings.Contains(name, "=") {
			return bad("a name in env is empty, or has an equals sign")
		}
		entries = append(entries, name+"="+value)
	}
	switch all := strings.Join(entries, " "); {
	case len(all) > largest:
		return bad("the environment has %d bytes, over the limit of %d", len(all), largest)
	case strings.Contains(all, "\x00"):
		return bad("the environment holds a NUL byte")
	case o.InheritEnv && len(o.MakerEnv) == 0:
		return bad("inheritEnv needs a makerEnv")
	case o.Host != "" && (o.InheritEnv || len(o.Env) > 0):
		return bad("an environment is never sent to another host; set the variables in that host's config.json")
	}
	return nil
}

// checkRequestID wants one that no other client will choose.
func checkRequestID(id string) *messages.Error {
	if uuid.Validate(id) != nil {
		return bad("requestId must be a UUID")
	}
	return nil
}

func checkFork(r *messages.Fork) *messages.Error {
	o := &r.Options
	return cmp.Or(optional(o.Name, checkName), optional(o.BudgetUSD, checkBudget), optional(o.OnLimit, checkOnLimit), optional(o.Priority, checkPriority),
		checkBase(o.Base, o.Worktree), checkTags(o.AddedTags()))
}

func checkRename(r *messages.Rename) *messages.Error { return checkName(r.NewName) }

func checkSetPolicy(r *messages.SetPolicy) *messages.Error { return checkPolicy(r.Policy) }

func checkMode(r *messages.SetMode) *messages.Error { return required("modeId", r.ModeID) }

func checkModel(r *messages.SetModel) *messages.Error { return required("modelId", r.ModelID) }

func checkOption(r *messages.SetConfigOption) *messages.Error {
	return required("configId", r.ConfigID)
}

func checkResponse(r *messages.RespondPermission) *messages.Error {
	return required("permissionId", r.PermissionID)
}

func checkRevokeGrant(r *messages.RevokeGrant) *messages.Error { return required("grantId", r.GrantID) }

func checkRemove(r *messages.RemoveQueued) *messages.Error { return required("promptId", r.PromptID) }

func checkReconnect(r *messages.ReconnectMCP) *messages.Error {
	return cmp.Or(required("server", r.Server), optional(r.RequestID, checkRequestID))
}

func checkStop(r *messages.StopWorkflow) *messages.Error {
	return required("subagentSessionId", r.SubagentID)
}

func checkTakeOver(r *messages.TakeOver) *messages.Error { return checkIfLive(r.IfLive) }

func checkBlob(r *messages.GetBlob) *messages.Error { return required("id", r.ID) }

func checkPiece(r *messages.ReadPiece) *messages.Error {
	return cmp.Or(notNegative("seq", &r.Seq), notNegative("offset", &r.Offset), notNegative("maxBytes", &r.MaxBytes))
}

func checkEvents(r *messages.ReadEvents) *messages.Error { return checkPaging(&r.Paging) }

func checkWatch(r *messages.WatchChats) *messages.Error { return notNegative("limit", &r.Limit) }

func checkRevoke(r *messages.RevokeHost) *messages.Error { return checkHost(r.Name) }

func checkServe(r *messages.ServeFleet) *messages.Error {
	return cmp.Or(checkHost(r.Name), optional(r.Listen, checkAddress))
}

func checkInvite(r *messages.InviteHost) *messages.Error {
	return cmp.Or(checkHost(r.Name), optional(r.Address, checkAddress))
}

func checkTranscript(r *messages.ReadTranscript) *messages.Error {
	if r.Follow && (r.BeforeSeq != nil || r.AfterSeq != nil) {
		return bad("follow begins with the newest rows, and takes no beforeSeq or afterSeq")
	}
	return checkPaging(&messages.Paging{AfterSeq: r.AfterSeq, BeforeSeq: r.BeforeSeq, Limit: r.Limit})
}

func checkFind(r *messages.Find) *messages.Error {
	const longest = 4096
	if r.Text == "" || len(r.Text) > longest {
		return bad("the text to find must have 1 to %d bytes", longest)
	}
	return notNegative("limit", &r.Limit)
}

func checkPrompt(r *messages.Prompt) *messages.Error {
	return cmp.Or(checkBlocks(r.Blocks), word("promptId", r.Options.PromptID), optional(r.Options.Provenance, checkProvenance))
}

func checkAttach(r *messages.Attach) *messages.Error {
	return cmp.Or(checkPaging(&r.Paging), notNegative("replayAfter", r.ReplayAfter))
}

func checkList(r *messages.ListChats) *messages.Error {
	if len(r.Sessions) > messages.MaxNamed {
		return bad("sessions names at most %d chats", messages.MaxNamed)
	}
	return cmp.Or(notNegative("limit", &r.Limit), checkStatuses(r.Status), checkStatuses(r.ExcludeStatus),
		optional(r.Archived, checkArchived), checkTags(r.Tags), optional(r.Cwd, checkAbsolute), notNegative("since", &r.Since), word("team", r.Team))
}

func checkArchived(which string) *messages.Error {
	return oneOf("archived", []string{which}, messages.ArchivedOnly, messages.ArchivedToo)
}

func checkAbsolute(cwd string) *messages.Error {
	const longest = 4096
	if !strings.HasPrefix(cwd, "/") || len(cwd) > longest {
		return bad("cwd must be an absolute path of at most %d bytes", longest)
	}
	return nil
}

func checkPrune(r *messages.Prune) *messages.Error { return notNegative("idleSince", &r.IdleSince) }

func checkSetTags(r *messages.SetTags) *messages.Error {
	return cmp.Or(checkTags(r.Add), checkTags(r.Remove))
}

func checkWait(r *messages.Wait) *messages.Error {
	return cmp.Or(notNegative("timeoutMs", r.TimeoutMs), oneOf("until", r.Until,
		messages.UntilReady, messages.UntilPermission, messages.UntilRunning, messages.UntilDone, messages.UntilClosed))
}

func bad(format string, args ...any) *messages.Error {
	return rpcerr.Params("invalid_params", format, args...)
}

func optional[T comparable](value T, check func(T) *messages.Error) *messages.Error {
	var unset T
	if value == unset {
		return nil
	}
	return check(value)
}

func required(field, value string) *messages.Error {
	if value == "" {
		return bad("%s is missing", field)
	}
	return word(field, value)
}

func word(field, value string) *messages.Error {
	if len(value) > maxWord || strings.ContainsFunc(value, breaksLine) {
		return bad("%s must be one line of at most %d bytes", field, maxWord)
	}
	return nil
}

func breaksLine(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }

func notNegative[N int | int64](field string, value *N) *messages.Error {
	if value != nil && *value < 0 {
		return bad("%s cannot be negative", field)
	}
	return nil
}

func oneOf[T ~string](field string, values []T, allowed ...T) *messages.Error {
	for _, value := range values {
		if !slices.Contains(allowed, value) {
			return bad("%s cannot be %.100q: choose from %v", field, value, allowed)
		}
	}
	return nil
}

func checkName(name string) *messages.Error {
	if !namePattern().MatchString(name) {
		return rpcerr.Params("bad_name", "%.100q is not a chat name: use 1 to 80 letters, digits, dots, dashes and underscores, and begin with no dot or dash", name)
	}
	return nil
}

func checkCancelNew(r *messages.CancelNewChat) *messages.Error {
	return cmp.Or(checkRequestID(r.RequestID), optional(r.Host, checkHost))
}

func checkHarnesses(r *messages.ListHarnesses) *messages.Error { return optional(r.Host, checkHost) }

func checkHost(name string) *messages.Error {
	if !fleet.ValidHost(name) {
		return rpcerr.Params("bad_name", "%.100q is not a host's name: use %s", name, fleet.HostRule)
	}
	return nil
}

func checkAddress(address string) *messages.Error {
	if !fleet.ValidAddress(address) {
		return bad("%.300q is not a host and port, such as box.example:47812", address)
	}
	return nil
}

func checkPolicy(policy messages.Policy) *messages.Error {
	return oneOf("policy", []messages.Policy{policy}, messages.Policies()...)
}

func checkStatuses(statuses []messages.Status) *messages.Error {
	return oneOf("status", statuses, messages.StatusIdle, messages.StatusReady, messages.StatusRunning,
		messages.StatusWaiting, messages.StatusDisconnected, messages.StatusClosed)
}

func checkTags(tags []string) *messages.Error {
	if len(tags) > messages.MaxTags {
		return bad("a chat has at most %d tags", messages.MaxTags)
	}
	for _, tag := range tags {
		if err := required("a tag", tag); err != nil {
			return err
		}
	}
	return nil
}

func checkPaging(p *messages.Paging) *messages.Error {
	return cmp.Or(notNegative("afterSeq", p.AfterSeq), notNegative("beforeSeq", p.BeforeSeq),
		notNegative("limit", &p.Limit), notNegative("maxBytes", &p.MaxBytes))
}

func checkAdoption(a *messages.Adoption) *messages.Error {
	return cmp.Or(required("agentSessionId", a.AgentSessionID), word("harness", a.Harness), checkIfLive(a.IfLive))
}

func checkIfLive(choice string) *messages.Error {
	return oneOf("ifLive", []string{cmp.Or(choice, "refuse")}, "refuse", "fork", "open")
}

func checkEdit(r *messages.EditQueue) *messages.Error {
	err := oneOf("op", []string{r.Op},
		messages.OpResume, messages.OpUpdate, messages.OpMove, messages.OpSendNow, messages.OpInterrupt, messages.OpWithdraw,
		messages.OpBeginEdit, messages.OpEndEdit, messages.OpRestore)
	switch {
	case err != nil || r.Op == messages.OpResume || r.Op == messages.OpRestore:
		return err
	case r.Op == messages.OpMove && r.Index == nil:
		err = bad("move needs an index")
	case r.Op == messages.OpUpdate && r.Prompt != nil:
		err = checkBlocks(r.Prompt)
	case r.Op == messages.OpUpdate && r.Text == nil:
		err = bad("update needs a prompt or a text")
	}
	return cmp.Or(required("promptId", r.PromptID), err)
}

func checkWithdraw(r *messages.WithdrawSteer) *messages.Error {
	return required("promptId", r.PromptID)
}

func checkBlocks(blocks []messages.Block) *messages.Error {
	empty := true
	for i := range blocks {
		b := &blocks[i]
		switch {
		case b.BlobID != "" && (b.Type == "image" || b.Resource != nil): // the chat checks that it has this blob
			empty = false
		case b.Type == "text":
			empty = empty && strings.TrimSpace(b.Text) == ""
		case b.Type == "image" && (b.Data == "" || b.MimeType == ""):
			return bad("prompt block %d is an image without data or mimeType", i)
		case b.Type == "resource" && b.Resource == nil:
			return bad("prompt block %d has no resource", i)
		case b.Type == "resource_link" && b.URI == "":
			return bad("prompt block %d is a link without a uri", i)
		case b.Type == "image", b.Type == "resource", b.Type == "resource_link":
			empty = false
		default:
			return bad("prompt block %d has the type %.40q: use text, image, resource or resource_link", i, b.Type)
		}
	}
	if empty {
		return bad("the prompt is empty")
	}
	return nil
}

func checkProvenance(p *messages.Provenance) *messages.Error {
	const maxSenderName = 64
	err := cmp.Or(oneOf("kind", []string{p.Kind}, "agent_message"), required("from", p.From), required("to", p.To),
		required("msgId", p.MsgID), required("threadId", p.ThreadID), word("replyTo", p.ReplyTo), word("fromName", p.FromName))
	if err == nil && utf8.RuneCountInString(p.FromName) > maxSenderName {
		err = bad("fromName has at most %d characters", maxSenderName)
	}
	if err != nil {
		return rpcerr.Params("provenance.value_refused", "provenance: %s", err.Message)
	}
	return nil
}
