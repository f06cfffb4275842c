package chaos

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// maxHelpers is how many a lead may have. It makes the last of them while the faults strike.
const maxHelpers = cast.FirstHelpers + 1

// What the teams of a run must have done.
const (
	resultTaken = "a result that its lead took with a tool"
	resultWoke  = "a result that opened a turn"
)

// addLeads makes wild or sheltered teams, each of whose chats has a worktree of its host's one repository.
func (w *world) addLeads(count int, wild bool) {
	w.want(resultTaken, resultWoke)
	for i := range count {
		h := w.hosts[i%len(w.hosts)]
		if h.repository == nil {
			h.repository = new(rig.NewRepository(w.t, filepath.Join(h.Dir, "repository")))
			h.repository.Commit("Begin")
		}
		c := w.connect(h)
		opened, err := c.NewChat(h.Context(), messages.NewChat{Cwd: h.repository.Dir, Options: messages.ChatOptions{
			Name: fmt.Sprint("lead", len(h.leads)), Harness: "demo", Policy: messages.PolicyApproveEdits, Lead: true, Worktree: true,
		}})
		require.NoError(w.t, err)
		lead := opened.SessionID
		for n := range cast.FirstHelpers {
			_, err = c.Prompt(h.Context(), cast.Recruit(&opened.Chat.Summary, n))
			require.NoError(w.t, err)
		}
		helpers, _ := helpersOf(h, c, lead)
		require.Len(w.t, helpers, cast.FirstHelpers)
		require.NoError(w.t, c.Close())
		h.leads, w.harnesses[lead] = append(h.leads, lead), "demo"
		if wild {
			h.wild, w.wild = slices.Concat(h.wild, helpers, []string{lead}), append(w.wild, h.name+"/"+lead)
		} else {
			h.sheltered, w.sheltered = slices.Concat(h.sheltered, helpers, []string{lead}), append(w.sheltered, h.name+"/"+lead)
		}
		h.usage()
	}
}

// helpersOf also counts those that are not stopped. A spawn that is cancelled may leave one that is, if a fault cuts its deletion off.
func helpersOf(h *host, c *client.Client, lead string) (ids []string, open int) {
	for _, chat := range h.list(c) {
		if chat.LeadID == lead {
			ids = append(ids, chat.SessionID)
		}
		if chat.LeadID == lead && chat.Status != messages.StatusClosed {
			open++
		}
	}
	return ids, open
}

func (u *user) seeResult(r *messages.Record) {
	if r.Kind != record.KindUserMessage {
		return
	}
	if m := jsonx.Lenient[record.Message](r.Msg); m.Result != nil && m.Result.Read {
		u.occurred.Store(resultTaken, true)
	} else if m.Result != nil && !m.Steer {
		u.occurred.Store(resultWoke, true)
	}
}

// stopTeams stops the leads, so that they make no more helpers and no result wakes them, and then finds all their helpers.
func (w *world) stopTeams(h *host, c *client.Client) {
	for _, lead := range h.leads {
		await(func() bool { _, err := c.Kill(h.Context(), messages.Kill{SessionID: lead}); return err == nil })
		helpers, open := helpersOf(h, c, lead)
		assert.LessOrEqual(w.t, open, maxHelpers, "the helpers of %s", lead)
		h.latecomers = append(h.latecomers, slices.DeleteFunc(helpers, func(id string) bool { return slices.Contains(h.chats(), id) })...)
	}
}

// checkRepository wants it sound, unlocked, and with the person's checkout at the head of its branch.
func (h *host) checkRepository() {
	if h.repository == nil {
		return
	}
	h.repository.Git("fsck", "--no-dangling")
	assert.Empty(h.t, h.repository.Git("status", "--porcelain"))
	assert.NoError(h.t, filepath.WalkDir(h.repository.Path(".git"), func(path string, _ fs.DirEntry, err error) error {
		assert.False(h.t, strings.HasSuffix(path, ".lock"), "%s is left", path)
		return err
	}))
}

func helpersOwe(h *host, c *client.Client, lead string) bool {
	return slices.ContainsFunc(h.list(c), func(chat messages.Summary) bool { return chat.LeadID == lead && chat.ResultDue })
}
