package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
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

// browse is like [app.conversations], and warns if they are not those that claude would show in this shell.
func (a *app) browse(ctx context.Context, req *messages.NewChat, limit int) (*messages.ConversationList, error) {
	list, err := a.conversations(ctx, req, "", limit)
	if o := &req.Options; err != nil || o.Host != "" || o.Adopt.Harness != "" || len(o.Env) > 0 || o.InheritEnv {
		return list, err
	}
	mine, flag := a.getenv("CLAUDE_CONFIG_DIR"), "--env CLAUDE_CONFIG_DIR"
	if mine == "" {
		mine, flag = filepath.Join(a.getenv("HOME"), ".claude"), "--inherit-env"
	}
	if own, err := os.Stat(filepath.Join(mine, "projects")); err == nil {
		if listed, _ := os.Stat(filepath.Join(list.ConfigDir, "projects")); !os.SameFile(own, listed) {
			a.note(term.Yellow, "the daemon's Claude Code uses %s, and this shell's %s; for that one add %s", list.ConfigDir, mine, flag)
		}
	}
	return list, nil
}

// chooseConversation lets a person pick one. For any other reader it prints the list, and returns none.
func (a *app) chooseConversation(ctx context.Context, req *messages.NewChat) (*messages.Conversation, error) {
	list, err := a.browse(ctx, req, allConversations)
	if err != nil {
		return nil, err
	}
	if a.json {
		return nil, a.printJSON(list)
	}
	if left := list.Total - len(list.Conversations); left > 0 {
		a.note(term.Yellow, "not listed: %s; an id still finds each", draw.Count(left, "older conversation"))
	}
	var picked *messages.Conversation
	switch {
	case list.Total == 0:
		a.note(term.Dim, "Claude Code has no conversations under %s", list.ConfigDir)
	case !a.interactive():
		a.printConversations(list.Conversations)
	default:
		picked, err = pick.Run(ctx, a.tuiSetup(), list.Conversations, a.path)
		if picked == nil && err == nil {
			a.hint("nothing was adopted")
		}
	}
	return picked, cmp.Or(err, ctx.Err())
}

func (a *app) printConversations(list []messages.Conversation) {
	rows := make([][]term.Span, len(list))
	for i := range list {
		c := &list[i]
		rows[i] = []term.Span{
			term.Plain.Of(c.AgentSessionID), term.Dim.Of(draw.Ago(c.UpdatedAt)), term.Yellow.Of(cmp.Or(pick.State(c), "-")),
			term.Dim.Of(cmp.Or(a.path(c.Cwd), "-")), term.Plain.Of(c.FirstWords),
		}
	}
	a.Out.Table([]string{"ID", "AGE", "STATE", "FOLDER", "FIRST WORDS"}, rows)
}

// lastConversation is the first of the list.
func (a *app) lastConversation(ctx context.Context, req *messages.NewChat) (*messages.Conversation, error) {
	list, err := a.browse(ctx, req, 1)
	if err != nil {
		return nil, err
	}
	if list.Total == 0 {
		return nil, noConversation("Claude Code has no conversations under %s", list.ConfigDir)
	}
	newest := &list.Conversations[0]
	if !newest.Here && req.Options.Host == "" {
		a.note(term.Yellow, "no conversation began in this folder, so this is the newest of all, from %s", newest.Cwd)
	}
	if newest.Name != "" {
		a.hint("the newest conversation is the chat %s already", newest.Name)
	}
	return newest, nil
}

func isPath(arg string) bool { return strings.Contains(arg, "/") || strings.HasSuffix(arg, ".jsonl") }

// conversationAt copies a transcript that lies where Claude Code would not find it.
func (a *app) conversationAt(ctx context.Context, req *messages.NewChat, path string) (*messages.Conversation, error) {
	if req.Options.Host != "" {
		return nil, usage("a path names a file of this machine; give the id of a conversation on %s", req.Options.Host)
	}
	list, err := a.conversations(ctx, req, "", 1)
	if err != nil {
		return nil, err
	}
	c, stray, refusal := adopt.Identify(list.ConfigDir, path)
	if refusal != nil {
		return nil, refusal
	}
	if c.Cwd == "" {
		c.Cwd, _ = os.Getwd() // or else the daemon asks for one
	}
	if !stray {
		return &c, nil
	}
	if req.Options.Adopt.Watch || adopt.LivePID(path, c.AgentSessionID) != 0 {
		return nil, noConversation("%s is not under %s, and a copy would miss what is still to be said; name its own with --env CLAUDE_CONFIG_DIR=FOLDER", path, list.ConfigDir)
	}
	c.Cwd = cmp.Or(req.Cwd, c.Cwd)
	if _, err := os.Stat(c.Cwd); err != nil {
		return nil, usage("the conversation's folder %s is not here; give another with --cwd", c.Cwd)
	}
	copied, err := adopt.CopyIn(list.ConfigDir, &c)
	if err == nil {
		a.note(term.Dim, "copied to %s, where Claude Code goes on with it", copied)
	}
	return &c, err
}

// openAdopted makes the chat for what the person has named, if anything.
func (a *app) openAdopted(ctx context.Context, req *messages.NewChat, args []string, last bool) (_ *messages.Opened, err error) {
	var c *messages.Conversation
	switch {
	case last:
		c, err = a.lastConversation(ctx, req)
	case len(args) == 0:
		c, err = a.chooseConversation(ctx, req)
	case isPath(args[0]):
		c, err = a.conversationAt(ctx, req, args[0])
	default:
		return a.openByID(ctx, req, args[0])
	}
	if c == nil || err != nil {
		return nil, err
	}
	return a.openConversation(ctx, req, c)
}

// openByID takes an id that is nobody's whole as a prefix.
func (a *app) openByID(ctx context.Context, req *messages.NewChat, prefix string) (*messages.Opened, error) {
	req.Options.Adopt.AgentSessionID = prefix
	opened, err := a.open(ctx, *req)
	if !hasReason(err, "adopt.not_found") {
		return opened, err
	}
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
			lines = append(lines, "and "+draw.Count(more, "other"))
		}
		return nil, fail(exitUsage, "adopt.ambiguous", "%q begins the ids of %d conversations:\n  %s", prefix, list.Total, strings.Join(lines, "\n  "))
	}
	return a.openConversation(ctx, req, &list.Conversations[0])
}

func (a *app) openConversation(ctx context.Context, req *messages.NewChat, c *messages.Conversation) (*messages.Opened, error) {
	req.Options.Adopt.AgentSessionID, req.Cwd = c.AgentSessionID, cmp.Or(req.Cwd, c.Cwd)
	return a.open(ctx, *req)
}

func noConversation(format string, args ...any) error {
	return fail(exitUsage, "adopt.not_found", format, args...)
}
