package daemon_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *tree) search(text string) (found messages.Searched) {
	t.do(messages.Search{Text: text}, &found)
	return found
}

func TestASearchSeesChatsAsTheyAreNow(t *testing.T) {
	withTree(t, func(t *tree) {
		t.steer()
		require.Equal(t, 1, t.search("WAIT").Total)
		t.withdraw()
		assert.Zero(t, t.search("wait").Total)

		t.do(messages.Kill{SessionID: chat}, nil)
		t.do(messages.Rename{SessionID: chat, NewName: "two"}, nil)
		t.do(messages.Detach{SessionID: "two"}, nil)
		synctest.Wait()
		once[*mail.Wake](t, "sessions", lose)
		found := t.search("leep 6")
		require.Len(t, found.Matches, 2, "the prompt and its call")
		assert.Equal(t, "two", found.Matches[0].Name)
		assert.NotNil(t, t.fault.Swap(nil), "no chat was woken")

		t.do(messages.Kill{SessionID: "two", Purge: true}, nil)
		assert.Equal(t, messages.Searched{Matches: []messages.Hit{}}, t.search("sleep"))
	})
}

func TestASearchOutlivesTheActorsThatItAsks(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("SAY needle"), nil)
		for _, kind := range []string{"searcher", "router"} {
			once[*mail.Call](t, kind, crash)
			assert.Equal(t, 2, t.search("needle").Total)
			assert.Nil(t, t.fault.Load(), "the fault was injected")
		}
	})
}

// stallSearcher holds the searcher at its next request, so that more gather behind it.
func (t *tree) stallSearcher() {
	once[*mail.Call](t, "searcher", func(*actor.PID) bool {
		<-time.After(time.Second)
		return false
	})
}

func TestASearchAsOneTypesEndsOnlyItsLike(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("SAY needle"), nil)
		t.stallSearcher()
		var asked []*client.Pending
		for _, typing := range []bool{false, true, true, false} {
			asked = append(asked, t.start(messages.Search{Text: "needle", Typing: typing}))
		}
		var outcomes []string
		for _, pending := range asked {
			var found messages.Searched
			if refusal, ok := errors.AsType[*messages.Error](pending.Wait(t.Context(), &found)); ok {
				outcomes = append(outcomes, refusal.Reason())
			} else {
				outcomes = append(outcomes, found.Matches[0].Text)
			}
		}
		assert.Equal(t, []string{"needle", messages.SearchSuperseded, "needle", "needle"}, outcomes)
	})
}

func TestASearchThatWillNotWaitIsToldHowFarTheReadingIs(t *testing.T) {
	withTree(t, func(t *tree) {
		t.do(prompt("SAY needle"), nil)
		t.do(prompt("FLOOD 1200000"), nil)
		hurried := messages.Search{Text: "needle", WaitMs: new(int64(0))}
		var found messages.Searched
		t.do(hurried, &found)
		require.NotNil(t, found.Progress)
		assert.Less(t, found.Progress.Done, found.Progress.Total)
		synctest.Wait()
		found = messages.Searched{}
		t.do(hurried, &found)
		assert.Nil(t, found.Progress)
		assert.Equal(t, 2, found.Total)
	})
}

func TestABadSearchIsRefused(t *testing.T) {
	withTree(t, func(t *tree) {
		for word, request := range map[string]messages.Search{
			"1 to 4096": {}, "4096 bytes": {Text: strings.Repeat("x", 4097)}, "limit": {Text: "x", Limit: messages.MaxHits + 1},
			"cwd": {Text: "x", Cwd: "here"}, "since": {Text: "x", Since: -1}, "waitMs": {Text: "x", WaitMs: new(int64(-1))},
		} {
			assert.ErrorContains(t, t.Call(t.Context(), request, nil), word)
		}
	})
}
