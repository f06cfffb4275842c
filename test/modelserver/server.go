// Package modelserver is a scripted model, so that real agents can run offline. It speaks Anthropic's Messages
// API (Claude Code), OpenAI's Responses (Codex) and Chat Completions (OpenCode), and Gemini's API.
//
// The latest user prompt is the script. A directive is an upper-case word anywhere in it, and takes the
// rest of its line as the argument, so keep ordinary prompts in lower case. " THEN " separates steps, one
// model response each, and " ALSO " puts several tool calls, or a GATE and a call, in one response.
// After the last tool step the model says "Done. Result: <tool result>", and " Steer: <text>" for each
// mid-turn message it was shown.
//
//	(none)                      "Echo: <prompt>", and "[image image/png]" or the like for each attachment
//	SAY <text>                  exactly that text
//	SLOW <secs>                 text for that long
//	GATE <name>                 "Waiting. ", then "Passed." once [Server.Open] is called with the name
//	THINK <text>                a thinking block, then the text
//	HISTORY                     "History: " and every user prompt in the request, joined by " | "
//	BASH <cmd>, BGBASH <cmd>    a Bash call, in the foreground or the background
//	SLEEP <secs>                a Bash call that takes that long and needs no permission
//	WRITE <path> [text]         a Write call
//	ASK                         AskUserQuestion: "Which colour?", Red or Blue
//	AGENT, BGAGENT <script>     a subagent; " NEXT " stands for " THEN " in its script
//	WORKFLOW <name> [agents=2] [secs=0] [gate=name] [fail=0] [quick=0] [throw=1] [{args}]
//	                            parallel agents, then one that sums up; the first fail get HTTP 400,
//	                            and the last quick do not wait
//	MCP <server> <tool> [json]  a call of an MCP tool; " NEXT " stands for " THEN " in its json
//	TOOL <name> [json]          a call of any other tool
//	HTTP <status> [times]       that status: always, or that many times and then "Recovered."
//	LIMIT [times]               likewise, the usage limit of a subscription
//	BREAK <text>                the first word and then an overloaded error; the next try gets all of the text
//	REFUSE <text>               that text, stopped as a refusal
//	HANG                        no answer
//
// A turn opened by a finished background task is answered "Noted: task <status>."
// The compaction of a conversation that holds the prompt "HOLDSUMMARY" waits at the gate "summary".
//
// [Server.SetAccount] gives all calls a subscription with its limits, and [Server.Bill] counts what was served.
//
// Calls of Bash and of MCP tools take the form of the agent that asks. The other named tools are Claude Code's.
package modelserver

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
)

// Server serves the API on loopback.
type Server struct {
	http     *httptest.Server
	requests journal.Journal[Request]
	opened   journal.Journal[string]
	bills    journal.Journal[Bill]
	// The latest of each of these holds.
	accounts   journal.Journal[Account]
	surcharges journal.Journal[int]
}

// Request is one call of the API.
type Request struct {
	Path  string
	Model string
	// Turn is false for an agent's side calls, such as a model check, which carry no tools.
	Turn bool
	// At is when it came, and Rejected is set if the account refused it.
	At       time.Time
	Rejected bool
	// Messages is the conversation as it was sent, in JSON.
	Messages string
	// Tools are those that the model is offered, in JSON.
	Tools string
	Conversation
}

// Contains reports whether text is anywhere in the request's messages.
func (r Request) Contains(text string) bool {
	quoted := jsonx.AppendString(nil, text)
	return strings.Contains(r.Messages, string(quoted[1:len(quoted)-1]))
}

// Start serves until Close.
func Start() *Server {
	s := &Server{}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// URL is the base URL, without /v1.
func (s *Server) URL() string { return s.http.URL }

// Close ends the server and any answer in progress.
func (s *Server) Close() {
	_ = s.http.Listener.Close() // first, or a client could retry and hang again
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns every call so far, oldest first.
func (s *Server) Requests() []Request { return s.requests.All() }

// Await returns the first call that matches, waiting for it until ctx ends.
func (s *Server) Await(ctx context.Context, match func(Request) bool) (Request, bool) {
	return s.requests.Await(ctx, match)
}

// Saw reports whether text was in the messages of any call.
func (s *Server) Saw(text string) bool {
	for _, r := range s.Requests() {
		if r.Contains(text) {
			return true
		}
	}
	return false
}

// Runs returns the first call of each turn that had exactly this prompt.
func (s *Server) Runs(prompt string) []Request {
	var runs []Request
	for _, r := range s.Requests() {
		if r.Turn && r.Step == 0 && r.Prompt == prompt {
			runs = append(runs, r)
		}
	}
	return runs
}

// Open lets every answer through the named gate, now and later.
func (s *Server) Open(gate string) { s.opened.Add(gate) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var body struct {
		Model  string      `json:"model"`
		Stream bool        `json:"stream"`
		Tools  []jsonx.Raw `json:"tools"`
		// Each API has one of these.
		Messages jsonx.Raw `json:"messages"`
		Input    jsonx.Raw `json:"input"`
		Contents jsonx.Raw `json:"contents"`
	}
	if len(data) > 0 {
		err = jsonx.Unmarshal(data, &body)
	}
	api, known := dialectOf(r.URL.Path)
	sent := slices.Concat(body.Messages, body.Input, body.Contents)
	var conversation []message
	if err == nil {
		conversation, err = api.read(sent)
	}
	if err != nil {
		sendError(w, http.StatusBadRequest, err.Error())
		return
	}
	req := Request{
		Path: r.URL.Path, Model: body.Model, Turn: known && len(body.Tools) > 0,
		At: time.Now(), Rejected: known && !s.admit(w.Header()),
		Messages: string(sent), Tools: string(jsonx.Must(body.Tools)), Conversation: readConversation(conversation),
	}
	number := s.requests.Add(req)

	// Generous, so that usage exceeds Claude Code's own estimate of its prompt.
	tokens := len(data)/3 + 1
	switch {
	case req.Rejected:
		sendError(w, http.StatusTooManyRequests, usageLimit)
		return
	case known:
	case req.Path == "/v1/messages/count_tokens":
		sendJSON(w, http.StatusOK, jsonx.Object{"input_tokens": tokens})
		return
	default:
		sendError(w, http.StatusNotFound, "no such endpoint")
		return
	}

	next := s.answer(req)
	api.rename(next.blocks)
	made := newReply(number, body.Model, tokens, next)
	made.Usage.Output += s.surcharge()
	switch {
	case next.hang:
		<-r.Context().Done()
	case next.status != 0:
		if next.limited {
			Account{FiveHour: Window{Spent: true, Reset: time.Now().Add(time.Hour)}}.tell(w.Header())
		}
		sendError(w, next.status, next.problem)
	case body.Stream || r.URL.Query().Get("alt") == "sse":
		s.begin(made)
		api.stream(s.events(r.Context(), w, next, made), made)
	case s.pass(r.Context(), next.gate):
		s.begin(made)
		s.finish(made)
		sendJSON(w, http.StatusOK, made)
	}
}

func (s *Server) answer(req Request) answer {
	if !req.Turn {
		return say("OK")
	}
	next := plan(req.Conversation)
	if next.times == 0 && !next.breaks {
		return next
	}
	tries := 0
	for _, r := range s.Requests() {
		if r.Turn && !r.Rejected && r.Prompt == req.Prompt && r.Step == req.Step {
			tries++
		}
	}
	if next.breaks {
		next.breaks = tries == 1
	} else if tries > next.times {
		return say("Recovered.")
	}
	return next
}

// pass waits at a gate, if there is one, and reports whether the client is still there.
func (s *Server) pass(ctx context.Context, gate string) bool {
	if gate == "" {
		return true
	}
	_, ok := s.opened.Await(ctx, func(name string) bool { return name == gate })
	return ok
}
