package quota

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	epoch          = 1_800_000_000 * second
	fiveHour, week = messages.WindowFiveHour, messages.WindowSevenDay
)

// bench plays an account's actor. Its times are seconds since the epoch.
type bench struct {
	*Account
	t        *testing.T
	now      int64
	next     int64
	reserve  float64
	wishes   map[string]Wish
	verdicts map[string]Verdict
	// leaves has a line for each group that had leave together, such as "61s a b".
	leaves []string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	return &bench{Account: NewAccount(Memory{}, epoch-day), t: t, now: epoch, wishes: map[string]Wish{}, verdicts: map[string]Verdict{}}
}

func at(seconds int64) int64 { return epoch + seconds*second }

func (b *bench) plan() {
	plan := b.Plan(b.now, b.reserve)
	b.next = plan.Next
	maps.Copy(b.verdicts, plan.Verdicts)
	maps.DeleteFunc(plan.Verdicts, func(_ string, v Verdict) bool { return v.WaitsFor != "" })
	if chats := slices.Sorted(maps.Keys(plan.Verdicts)); chats != nil {
		b.leaves = append(b.leaves, fmt.Sprintf("%ds %s", (b.now-epoch)/second, strings.Join(chats, " ")))
	}
}

func (b *bench) until(seconds int64) {
	for b.next != 0 && b.next <= at(seconds) {
		b.now = b.next
		b.plan()
	}
	b.now = at(seconds)
}

func (b *bench) hear(chat string, r Report) {
	b.Hear(chat, r, b.now)
	b.plan()
}

func (b *bench) wish(chat string, w Wish) {
	w.TurnID = chat
	b.wishes[chat] = w
	b.hear(chat, Report{Wish: &w})
}

// wait begins turns that sit out limits, oldest first. Those named in capitals are background ones.
func (b *bench) wait(chats string) {
	for chat := range strings.FieldsSeq(chats) {
		b.wish(chat, Wish{Since: b.now + int64(len(b.wishes)), Waits: true, Background: chat == strings.ToUpper(chat)})
	}
}

// reject turns a chat's call back. One that has had a wish makes it again.
func (b *bench) reject(chat, window string, resetsAt int64) {
	limit := &messages.Limit{Window: window, ResetsAt: resetsAt}
	b.hear(chat, Report{Rejected: limit})
	if w, ok := b.wishes[chat]; ok {
		w.Limit, w.RejectedAt = limit, b.now
		b.wish(chat, w)
	}
}

func (b *bench) serve(chats string) {
	for chat := range strings.FieldsSeq(chats) {
		b.hear(chat, Report{Served: true, Began: b.now})
	}
}

func (b *bench) gauge(window string, used float64, resetsAt, began int64) {
	b.hear("other", Report{Began: began, Windows: []messages.UsageWindow{{Window: window, Utilization: &used, ResetsAt: resetsAt}}})
}

// replace starts a new planner, to which the chats that wait tell their wishes again.
func (b *bench) replace(memory Memory) {
	b.Account = NewAccount(jsonx.Lenient[Memory](jsonx.Must(memory)), b.now)
	for _, chat := range slices.Backward(slices.Sorted(maps.Keys(b.wishes))) {
		if b.verdicts[chat].WaitsFor != "" {
			b.wish(chat, b.wishes[chat])
		}
	}
}

// left asserts the leaves since it was last called.
func (b *bench) left(want ...string) {
	b.t.Helper()
	assert.Equal(b.t, want, b.leaves)
	b.leaves = nil
}

func (b *bench) waits(chat, waitsFor string, limit *messages.Limit) {
	b.t.Helper()
	assert.Equal(b.t, Verdict{chat, waitsFor, limit}, b.verdicts[chat])
}

// spent is an account on which a chat that fails on limits has met one, and at which others wait for 60 s.
func spent(t *testing.T, chats string) *bench {
	t.Helper()
	b := newBench(t)
	b.reject("other", fiveHour, at(60))
	b.wait(chats)
	return b
}

func TestAnOpenAccountHoldsNobodyBack(t *testing.T) {
	b := newBench(t)
	b.wait("a b C")
	b.left("0s a", "0s b", "0s C")
	assert.True(t, b.Blank())
}

func TestOneGoesFirstAndTheRestFollowInStages(t *testing.T) {
	b := spent(t, "A B c d e f g h")
	b.waits("h", messages.WaitsForLimit, &messages.Limit{Window: fiveHour, ResetsAt: at(60)})
	b.until(70)
	b.left("61s c")
	b.waits("h", messages.WaitsForOthers, nil)
	b.serve("c")
	b.until(72)
	b.serve("d e")
	b.until(100) // these are not served, and hold up the last for a while only
	b.left("71s d e", "73s f g h", "78s A B")
	b.wait("i")
	b.left("100s i")
}

func TestATurnThatFailsOnLimitsIsNotHeld(t *testing.T) {
	b := spent(t, "")
	b.wish("a", Wish{Since: b.now, Background: true})
	b.left("0s a")
}

func TestTheRestStayHeldIfTheFirstIsRejectedAgain(t *testing.T) {
	b := spent(t, "a b")
	b.until(62)
	b.reject("a", week, at(1000))
	b.waits("b", messages.WaitsForLimit, &messages.Limit{Window: week, ResetsAt: at(1000)})
	b.until(1010)
	b.left("61s a", "1001s a")
}

func TestTheNextTakesThePlaceOfAFirstThatIsCancelledDiesOrHangs(t *testing.T) {
	b := spent(t, "a b c d e")
	b.until(62)
	b.hear("a", Report{Over: "an earlier turn"})
	b.until(64)
	b.hear("a", Report{Over: "a"})
	b.until(66)
	b.Forget("b", b.now)
	b.plan()
	b.until(90)
	b.left("61s a", "65s b", "67s c", "87s d")
}

func TestAResetReleasesNothingWhileTheWeekIsSpent(t *testing.T) {
	b := newBench(t)
	b.reject("other", week, at(1000))
	b.reject("other", fiveHour, at(60))
	b.wait("a")
	b.until(1000)
	b.left()
	b.until(1001)
	b.left("1001s a")
}

func TestARejectionWithNoResetToComeIsTriedInTurnAfterAGrowingPause(t *testing.T) {
	for _, limit := range []messages.Limit{{}, {Window: fiveHour}, {Window: fiveHour, ResetsAt: at(-9)}, {Window: week, ResetsAt: 1 << 62}} {
		b := newBench(t)
		b.wait("a b")
		b.left("0s a", "0s b")
		b.reject("a", limit.Window, limit.ResetsAt)
		b.reject("b", limit.Window, limit.ResetsAt)
		tries, waits := "a", "b"
		for _, try := range []int64{5, 15, 35, 75, 155, 315, 635, 1275, 2175, 3075} {
			b.until(try)
			b.left(fmt.Sprint(try, "s ", tries))
			b.waits(waits, messages.WaitsForLimit, &messages.Limit{})
			b.reject(tries, limit.Window, limit.ResetsAt)
			tries, waits = waits, tries
		}
	}
}

func TestOnlyACallThatBeganAfterTheRejectionEndsTheHold(t *testing.T) {
	b := spent(t, "a")
	b.until(10)
	b.hear("other", Report{Served: true, Retried: true, Began: at(-1)})
	b.gauge(fiveHour, 0.5, at(60), at(-1))
	b.left()
	b.hear("other", Report{Served: true, Retried: true, Began: b.now})
	b.left("10s a")
	assert.Equal(t, []messages.UsageWindow{{Harness: "h", Window: fiveHour, ResetsAt: at(60), SeenAt: epoch}}, b.Gauges("h", b.now))
}

func TestAnotherChatsCallEndsTheHoldOnlyIfItFindsRoomInThatWindow(t *testing.T) {
	b := spent(t, "a")
	b.until(10)
	b.serve("elsewhere")
	b.gauge(week, 0.5, at(1000), b.now)
	b.left()
	assert.True(t, b.Gauges("h", b.now)[0].Rejected)
	b.gauge(fiveHour, 0.5, at(60), b.now)
	b.left("10s a")
}

func TestAWishThatIsMadeAgainKeepsItsLeaveUnlessALimitWasMet(t *testing.T) {
	b := spent(t, "a b")
	b.until(62)
	b.wish("a", b.wishes["a"])
	b.left("61s a", "62s a")
	b.reject("other", week, at(1000))
	b.wish("a", b.wishes["a"])
	b.waits("a", messages.WaitsForLimit, &messages.Limit{Window: week, ResetsAt: at(1000)})
}

func TestALimitThatOnlyOneChatMeetsIsNotTriedAtEachCallOfTheOthers(t *testing.T) {
	b := newBench(t)
	b.wait("a")
	for tick := range int64(51) {
		if b.until(tick); b.verdicts["a"].WaitsFor == "" {
			b.reject("a", fiveHour, at(50))
		}
		b.gauge(fiveHour, 0.5, at(50), b.now)
	}
	b.until(51)
	b.left("0s a", "0s a", "6s a", "16s a", "36s a", "51s a")
}

func TestTheLimitOfOneModelHoldsOnlyTheTurnThatMetIt(t *testing.T) {
	b := newBench(t)
	b.wait("a")
	b.reject("a", "seven_day_opus", at(1000))
	b.wait("b")
	b.serve("b")
	b.until(2000)
	b.left("0s a", "0s b", "1001s a")
}

func TestBackgroundTurnsLeaveTheReserve(t *testing.T) {
	b := newBench(t)
	b.reserve = 0.1
	b.gauge(week, 0.9, at(1000), b.now)
	b.wait("A")
	b.left("0s A")

	b.gauge(fiveHour, 0.91, at(60), b.now)
	b.gauge(fiveHour, 0.89, at(60), at(-1))
	b.wait("B c")
	b.wish("D", Wish{Since: at(1), Background: true})
	b.left("0s c")
	b.waits("D", messages.WaitsForReserve, &messages.Limit{Window: fiveHour, ResetsAt: at(60)})

	b.reject("c", fiveHour, at(60))
	b.until(61)
	b.serve("c")
	b.until(62)
	b.left("61s c", "62s B D")
}

func TestAChangeOfTheReserveOrOfAPriorityTakesEffect(t *testing.T) {
	b := newBench(t)
	b.reserve = 0.5
	b.gauge(week, 0.6, at(1000), b.now)
	b.wait("A B")
	b.wish("B", Wish{Since: b.now})
	b.left("0s B")
	assert.True(t, b.HeedsReserve())
	b.reserve = 0.2
	b.plan()
	b.left("0s A")
}

func TestANewPlannerReleasesInStagesWhateverItRemembers(t *testing.T) {
	for _, remembers := range []bool{true, false} {
		b := spent(t, "a b c")
		b.reject("c", fiveHour, at(60))
		for _, b.now = range []int64{at(30), at(500)} {
			if !remembers {
				b.Memory = Memory{}
			}
			b.replace(b.Memory)
			assert.NotEmpty(t, b.verdicts["a"].WaitsFor)
		}
		b.until(510)
		b.left("501s a")
	}
}

func TestAWishDoesNotBringBackALimitThatWasLifted(t *testing.T) {
	b := spent(t, "a b")
	b.reject("b", fiveHour, at(60))
	b.until(5)
	b.hear("other", Report{Served: true, Retried: true, Began: b.now})
	b.replace(b.Memory)
	b.until(6)
	b.left("5s a", "6s b")
}

func TestAClockThatIsSetBackHoldsNobodyForLong(t *testing.T) {
	b := newBench(t)
	b.reject("other", "", 0)
	b.now = at(-86400)
	b.wait("a b")
	b.until(-86395)
	b.serve("a")
	b.until(-86390)
	b.left("-86395s a", "-86394s b")
}

func TestAWindowThatHasBeenResetIsUnknown(t *testing.T) {
	b := newBench(t)
	b.gauge(week, 1.5, at(1000), b.now)
	b.reject("other", fiveHour, at(60))
	assert.Equal(t, at(60), b.next)
	assert.Equal(t, []messages.UsageWindow{
		{Harness: "h", Window: fiveHour, SeenAt: epoch},
		{Harness: "h", Window: week, Utilization: new(1.0), ResetsAt: at(1000), SeenAt: epoch},
	}, b.Gauges("h", at(60)))

	b.now += horizon + 1
	b.plan()
	assert.True(t, b.Blank())
}

func TestWindowsAreBounded(t *testing.T) {
	b := newBench(t)
	b.gauge(strings.Repeat("x", maxWindowName+1), 0, at(9), b.now)
	assert.Empty(t, b.Windows)
	for i := range 2 * maxWindows {
		b.gauge(fmt.Sprint(i), 0, at(9), b.now)
	}
	assert.Len(t, b.Windows, maxWindows)
	b.reject("other", fiveHour, at(60))
	b.wait("a")
	b.left()
}
