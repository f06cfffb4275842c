package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/pick"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// How adopt comes by the id of a conversation. Each way looks where the request req would.

const (
	// allConversations is as many as the daemon lists.
	allConversations = 10_000
	namedCandidates  = 10
)

func (a *app) conversations(ctx context.Context, req *messages.NewChat, prefix string, limit int) (*messages.ConversationList, error) {
	o, cwd := &req.Options, req.Cwd
	if cwd == "" && o.Host == "" {
		cwd, _ = os.Getwd() // without one, none comes first
	}
	return call[messages.ConversationList](ctx, a, messages.ListConversations{
		Cwd: cwd, Prefix: prefix, Limit: limit, Harness: o.Adopt.Harness, Host: o.Host, Env: o.Env, MakerEnv: o.MakerEnv, InheritEnv: o.InheritEnv,
	})
}

// chooseConversation lets a person pick one. For any other reader it prints the list, and returns no id.
func (a *app) chooseConversation(ctx context.Context, req *messages.NewChat) (string, error) {
	list, err := a.conversations(ctx, req, "", allConversations)
	if err != nil {
		return "", err
	}
	if a.json {
		return "", a.printJSON(list)
	}
	if list.Total == 0 {
		a.note(term.Dim, "Claude Code has no conversations under %s", list.ConfigDir)
		return "", nil
	}
	if left := list.Total - len(list.Conversations); left > 0 {
		a.note(term.Yellow, "not listed: %s; an id still finds each", count(left, "older conversation"))
	}
	if keyboard := term.NewKeyboard(a.stdin); keyboard == nil || !a.Out.IsTerminal() || keyboard.InBackground() {
		a.printConversations(list.Conversations)
		return "", nil
	}
	id, err := pick.Run(ctx, a.tuiSetup(), list.Conversations, a.path)
	if id == "" && err == nil {
		a.hint("nothing was adopted")
	}
	return id, cmp.Or(err, ctx.Err())
}

func (a *app) printConversations(list []messages.Conversation) {
	rows := make([][]term.Span, len(list))
	for i := range list {
		c := &list[i]
		rows[i] = []term.Span{
			term.Plain.Of(c.AgentSessionID), term.Dim.Of(a.when(c.UpdatedAt)), term.Yellow.Of(cmp.Or(pick.State(c), "-")), term.Dim.Of(a.path(c.Cwd)), term.Plain.Of(c.FirstWords),
		}
	}
	a.Out.Table([]string{"ID", "AGE", "STATE", "FOLDER", "FIRST WORDS"}, rows)
}

// lastConversation never takes another folder's, whose agent a script would then set to work in the wrong place.
func (a *app) lastConversation(ctx context.Context, req *messages.NewChat) (string, error) {
	list, err := a.conversations(ctx, req, "", 1)
	if err != nil {
		return "", err
	}
	if list.Total == 0 {
		return "", noConversation("Claude Code has no conversations under %s", list.ConfigDir)
	}
	newest := list.Conversations[0]
	if anywhere := req.Options.Host != "" && req.Cwd == ""; !newest.Here && !anywhere {
		return "", noConversation("Claude Code has no conversation that began in this folder; its newest, in %s, is: %s adopt %s", newest.Cwd, program, newest.AgentSessionID)
	}
	if newest.Name != "" {
		a.hint("the newest conversation is the chat %s already", newest.Name)
	}
	return newest.AgentSessionID, nil
}

func isPath(arg string) bool { return strings.Contains(arg, "/") || strings.HasSuffix(arg, ".jsonl") }

// conversationAt takes only the very file that Claude Code would resume.
func (a *app) conversationAt(ctx context.Context, req *messages.NewChat, given string) (string, error) {
	if req.Options.Host != "" {
		return "", usage("a path names a file of this machine; give the id of a conversation on %s", req.Options.Host)
	}
	path, err := filepath.Abs(given)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", noConversation("there is no such transcript: %v", err)
	}
	id, isTranscript := strings.CutSuffix(filepath.Base(path), ".jsonl")
	if !isTranscript {
		return "", noConversation("%s is not a transcript, whose name is its id and .jsonl", given)
	}
	list, err := a.conversations(ctx, req, id, allConversations)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(list.Conversations, func(c messages.Conversation) bool { return c.AgentSessionID == id })
	projects, above := filepath.Join(list.ConfigDir, "projects"), filepath.Dir(filepath.Dir(path))
	switch {
	case at >= 0 && sameFile(path, list.Conversations[at].Path):
		return id, nil
	case at >= 0:
		return "", noConversation("Claude Code would resume %s, and not %s; to take that one: %s adopt %s", list.Conversations[at].Path, given, program, id)
	case sameFile(above, projects):
		return "", noConversation("%s holds no conversation: it is empty, damaged or a subagent's", given)
	case filepath.Base(above) == "projects":
		return "", noConversation("Claude Code resumes only what is under %s; for %s add --env CLAUDE_CONFIG_DIR=%s", projects, given, shellWord(filepath.Dir(above)))
	}
	return "", noConversation("Claude Code resumes only what lies directly in a folder of %s; copy %s into one first", projects, given)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, other := os.Stat(b)
	return err == nil && other == nil && os.SameFile(first, second)
}

// openAdopted takes an id that is nobody's whole as a prefix.
func (a *app) openAdopted(ctx context.Context, req *messages.NewChat) (*messages.Opened, error) {
	opened, err := a.open(ctx, *req)
	if !hasReason(err, "adopt.not_found") {
		return opened, err
	}
	prefix := req.Options.Adopt.AgentSessionID
	list, unlisted := a.conversations(ctx, req, prefix, namedCandidates)
	if unlisted != nil || list.Total == 0 {
		return nil, err
	}
	if list.Total > 1 {
		var lines []string
		for _, c := range list.Conversations {
			lines = append(lines, term.Fit(c.AgentSessionID+"  "+term.Line(c.FirstWords), 76))
		}
		if more := list.Total - len(lines); more > 0 {
			lines = append(lines, "and "+count(more, "other"))
		}
		return nil, fail(exitUsage, "adopt.ambiguous", "%q begins the ids of %d conversations:\n  %s", prefix, list.Total, strings.Join(lines, "\n  "))
	}
	req.Options.Adopt.AgentSessionID = list.Conversations[0].AgentSessionID
	return a.open(ctx, *req)
}

func noConversation(format string, args ...any) error {
	return fail(exitUsage, "adopt.not_found", format, args...)
}
