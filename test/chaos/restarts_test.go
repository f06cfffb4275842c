package chaos

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

var (
	restarts  = flag.Int("restarts", 40, "how often TestRestarts replaces the daemon")
	busyChats = flag.Int("busy", 9, "how many chats work meanwhile")
	by        = flag.String("by", "restart,kill", "how it is replaced: restart, kill or both")
)

// TestRestarts strikes with nothing that excuses a loss, so every turn must complete.
func TestRestarts(t *testing.T) {
	// Sometimes the users take no step, and the next daemon is struck as it starts.
	s := storm{count: *restarts, limit: *limit / 4, steps: func(dice *rand.Rand) int { return dice.IntN(2 * *busyChats) }}
	for word := range strings.SplitSeq(*by, ",") {
		how := map[string]string{"restart": "restart", "kill": "SIGKILL"}[word]
		require.NotEmpty(t, how, "-by takes restart, kill or restart,kill")
		s.faults = append(s.faults, fault{"daemon", how, 1, 1})
	}
	w := newWorld(t, newHost(t, "near", rig.Demo(t)))
	w.addSheltered(*busyChats)
	w.addLeads(max(*busyChats/10, 1), false)
	history := w.run(s, (*user).foundChat)

	endings := map[string]int{}
	for chat := range history.Sheltered {
		for _, r := range history.Logs[chat] {
			if r.Kind == record.KindTurnResult {
				endings[jsonx.Lenient[record.TurnResult](r.Msg).Status]++
			}
		}
	}
	t.Logf("turns %v, %d chats made meanwhile", endings, len(history.Made))
	assert.NotZero(t, w.carriedOver(history)["turns"], "no turn met a restart")
	assert.NotEmpty(t, history.Made)
}

// foundChat makes a chat, runs a turn in it and ends its agent.
func (u *user) foundChat() {
	id := uuid.NewString()
	u.founded = append(u.founded, id)
	var opened messages.Opened
	options := messages.ChatOptions{Harness: cast.Pick(u.Dice, "demo", "acp"), RequestID: id, Tags: []string{id}}
	err := u.insist(messages.NewChat{Cwd: u.host.Work, Options: options}, &opened)
	if err == nil {
		u.host.sheltered = append(u.host.sheltered, opened.SessionID)
		err = u.insist(u.Prompt(opened.SessionID, "COUNT 30", false), nil)
	}
	if err == nil {
		err = u.insist(messages.Kill{SessionID: opened.SessionID}, nil)
	}
	if err != nil {
		u.calmErrors.Add(fmt.Sprintf("%s: %v", id, err))
	}
}

// insist repeats a request for as long as its connection breaks.
func (u *user) insist(request messages.Request, result any) (err error) {
	ctx, cancel := context.WithTimeout(u.t.Context(), *patience)
	defer cancel()
	for {
		if u.client == nil {
			if u.client, err = u.dial(u.host, u.door, client.Options{Name: u.name}); err != nil {
				return err
			}
		}
		if err = u.client.Call(ctx, request, result); !errors.Is(err, client.ErrClosed) {
			return err
		}
		u.hangUp()
	}
}

// countFounded counts the chats of each request by their tags.
func (w *world) countFounded() map[string]int {
	c := w.connect(w.calm.host)
	defer c.Close()
	made := map[string]int{}
	for _, id := range w.founded {
		made[id] = 0
	}
	for _, chat := range w.calm.host.list(c) {
		for _, id := range chat.Tags {
			made[id]++
		}
	}
	return made
}

// carriedOver counts the things of sheltered chats that ended well, once for each change of daemon that they were open in.
func (w *world) carriedOver(history *History) map[string]int {
	carried := map[string]int{}
	for _, h := range w.hosts {
		for _, chat := range h.sheltered {
			began := map[[2]string]int{}
			for _, r := range history.Logs[chat] {
				what, id, begins := spanOf(&r)
				life, _ := slices.BinarySearch(w.restarts[h], r.At)
				first, open := began[[2]string{what, id}]
				if what != "" && begins {
					began[[2]string{what, id}] = life
				} else if open && !isLoss(&r) {
					carried[what] += life - first
					delete(began, [2]string{what, id})
				}
			}
		}
	}
	return carried
}

// spanOf says what a record begins or ends, if anything.
func spanOf(r *messages.Record) (what, id string, begins bool) {
	var msg struct {
		PromptID     string `json:"promptId"`
		TurnID       string `json:"turnId"`
		PermissionID string `json:"permissionId"`
		Steer        bool   `json:"steer"`
	}
	if r.Dir == record.DirMux {
		_ = jsonx.Unmarshal(r.Msg, &msg)
	}
	switch r.Kind {
	case record.KindTurnStarted, record.KindTurnResult:
		return "turns", msg.TurnID, r.Kind == record.KindTurnStarted
	case record.KindQueued, record.KindDequeued:
		return "queued prompts", msg.PromptID, r.Kind == record.KindQueued
	case record.KindPermissionRequest, record.KindPermissionDecision:
		return "permissions", msg.PermissionID, r.Kind == record.KindPermissionRequest
	case record.KindUserMessage, record.KindSteerRead, record.KindSteerWithdrawn:
		if msg.Steer || r.Kind != record.KindUserMessage {
			return "steers", msg.PromptID, msg.Steer
		}
	case record.KindSubagentSpawned, record.KindSubagentState:
		update, _ := record.ParseUpdate(r.Kind, r.Msg)
		for _, event := range update.Subagents() {
			return "workflows and subagents", event.ID, r.Kind == record.KindSubagentSpawned
		}
	}
	return "", "", false
}
