package chat_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// talkers are chats whose turns send messages and end at once. talk says to whom the nth turn of one writes.
// It returns how many messages passed before the first was held, or -1 if none was.
func talkers(count int, talk func(who, turn int) (to []int)) (passed int) {
	var clock int64
	now, newID := func() int64 { return clock }, func() string { clock++; return strconv.FormatInt(clock, 10) }
	chats, turns := make([]*chat.Chat, count), make([]int, count)
	for i := range chats {
		chats[i] = chat.New(strconv.Itoa(i), chat.State{}, now, newID)
		chats[i].Rules.Loop = chat.LoopRules{Messages: 20, Window: 10 * time.Minute}
		chats[i].Create(chat.Ticket{}, chat.Caller{}, record.Created{Name: strconv.Itoa(i)})
	}
	prompt := chat.Prompt{Blocks: messages.Text("go on")}
	chats[0].Prompt(chat.Ticket{}, chat.Caller{}, prompt)
	for range 500 {
		for who, c := range chats {
			if c.Row.Turn == nil {
				continue
			}
			for _, to := range talk(who, turns[who]) {
				chats[to].Prompt(chat.Ticket{}, chat.Caller{Chat: new(c.Summary())}, prompt)
				if chats[to].Summary().HeldFor == messages.HeldForLoop {
					return passed
				}
				passed++
			}
			turns[who]++
			c.Request(chat.Ticket{}, chat.Caller{}, &messages.Cancel{})
		}
	}
	return -1
}

func times(n int, to ...int) (all []int) {
	for range n {
		all = append(all, to...)
	}
	return all
}

func TestLoopsAreHeld(t *testing.T) {
	assert.Equal(t, 20, talkers(2, func(who, _ int) []int { return []int{1 - who} }), "two chats")
	assert.Equal(t, 20, talkers(3, func(who, _ int) []int { return []int{(who + 1) % 3} }), "a ring")
	for name, passed := range map[string]int{
		"one thinks it over": talkers(2, func(who, turn int) []int { return []int{map[bool]int{true: 1}[who == 0 && turn%2 == 1]} }),
		"one answers twice":  talkers(2, func(who, _ int) []int { return times(1+who, 1-who) }),
		"both answer twice":  talkers(2, func(who, _ int) []int { return times(2, 1-who) }),
		"all answer all":     talkers(3, func(who, _ int) []int { return []int{(who + 1) % 3, (who + 2) % 3} }),
	} {
		t.Log(name, passed)
		assert.GreaterOrEqual(t, passed, 20, name)
		assert.Less(t, passed, 150, name)
	}
}

func TestABusyLeadIsNoLoop(t *testing.T) {
	for name, lead := range map[string]func(turn int) []int{
		"a hundred messages to one helper": func(turn int) []int { return map[int][]int{0: times(100, 1)}[turn] },
		"the same after a first result":    func(turn int) []int { return map[int][]int{0: {1}, 1: times(100, 1)}[turn] },
		"five helpers, five rounds": func(turn int) []int {
			if turn == 0 {
				return []int{1, 2, 3, 4, 5}
			}
			return times(min(1, max(0, 21-turn)), 1+(turn-1)%5)
		},
	} {
		assert.Equal(t, -1, talkers(6, func(who, turn int) []int {
			if who == 0 {
				return lead(turn)
			}
			return []int{0}
		}), name)
	}
}
