package acp

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const usedTokens = `{"stopReason":"end_turn","usage":{"inputTokens":100,"outputTokens":7,"cachedReadTokens":0}}`

func costs(amount float64, currency string) string {
	return notification(fmt.Sprintf(`{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":%v,"currency":%q}}`, amount, currency))
}

func (r *rig) spends() (spends []messages.Spend) {
	for _, event := range r.events() {
		if spent, ok := event.(agent.Spent); ok {
			assert.Equal(r, "small", spent[0].Model)
			spends = append(spends, spent[0].Spend)
		}
	}
	return spends
}

func (r *rig) work(lines ...string) (call frame) {
	r.send(agent.Prompt{PromptID: "p", Blocks: messages.Text("hi")})
	for _, line := range lines {
		r.say(line)
	}
	return r.next(methodPrompt)
}

func tokensAt(usd *float64) messages.Spend {
	return messages.Spend{CostUSD: usd, InputTokens: new(int64(100)), OutputTokens: new(int64(7)), CachedReadTokens: new(int64(0))}
}

func TestWhatIsNotReportedHasNoFigure(t *testing.T) {
	r, call := prompted(t)
	r.say(costs(3, "EUR"))
	r.reply(call, usedTokens)
	assert.Equal(t, []messages.Spend{tokensAt(nil)}, r.spends())
	for _, usage := range []string{`null`, `{"inputTokens":0,"outputTokens":0}`, `"much"`} {
		r.reply(r.work(), `{"stopReason":"cancelled","usage":`+usage+`}`)
		assert.Empty(t, r.spends(), usage)
	}
}

func TestASessionsCostCountsOnce(t *testing.T) {
	r, call := prompted(t)
	r.say(costs(0.5, "USD"))
	r.say(costs(0.5, "USD"))
	r.reply(call, usedTokens)
	assert.Equal(t, []messages.Spend{{CostUSD: new(0.5)}, tokensAt(new(0.0))}, r.spends())

	r.fail(r.work(chunk(`"a"`), costs(2, "USD")), -32603)
	r.say(costs(2.25, "USD"))
	assert.Equal(t, []messages.Spend{{CostUSD: new(1.5)}, {CostUSD: new(0.25)}}, r.spends(), "in a turn that fails, and outside any")

	r.work(chunk(`"a"`), costs(1, "USD"), costs(1.5, "USD"))
	assert.Equal(t, []messages.Spend{{Partial: true}, {CostUSD: new(0.5)}}, r.spends(), "the total went back")
}

func TestAResumedSessionsCostIsNotCountedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		opening, turn []string
		want          []messages.Spend
	}{
		"told as it opens": {[]string{costs(5, "USD")}, []string{chunk(`"a"`), costs(6, "USD")}, []messages.Spend{{CostUSD: new(1.0)}}},
		"told just after":  {nil, []string{costs(5, "USD"), chunk(`"a"`), costs(6, "USD")}, []messages.Spend{{CostUSD: new(1.0)}}},
		"never told":       {nil, []string{chunk(`"a"`), costs(6, "USD")}, []messages.Spend{{Partial: true}}},
	} {
		r := greeted(t, agent.Launch{Resume: "s"}, able)
		for _, line := range c.opening {
			r.say(line)
		}
		r.reply(r.next(methodResume), session)
		r.work(c.turn...)
		assert.Equal(t, c.want, r.spends(), name)
	}
}
