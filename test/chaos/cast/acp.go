package cast

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// acpAgent speaks ACP, and plays those words of the demo agent that the users send.
type acpAgent struct {
	Notes
	Process
	input   chan acpFrame
	session string

	// prompt is the id of the one that runs, and asking that of the open request for a permission.
	prompt, asking     string
	working, cancelled bool
	spentUSD           float64
}

type acpFrame struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
	Params struct {
		SessionID string           `json:"sessionId"`
		Prompt    []messages.Block `json:"prompt"`
	} `json:"params"`
}

// PlayACP runs an agent that speaks ACP, until that exits.
func PlayACP(n Notes, p Process) {
	a := &acpAgent{Notes: n, Process: p, input: make(chan acpFrame)}
	go func() {
		for in := bufio.NewReader(p.Stdin); ; {
			line, err := in.ReadBytes('\n')
			if err != nil {
				a.Exit(0)
			}
			a.input <- jsonx.Lenient[acpFrame](line)
		}
	}()
	for frame := range a.input {
		a.handle(frame)
	}
}

func (a *acpAgent) write(frame jsonx.Object) {
	frame["jsonrpc"] = "2.0"
	fmt.Fprintf(a.Stdout, "%s\n", jsonx.Must(frame))
}

func (a *acpAgent) update(update jsonx.Object) {
	a.write(jsonx.Object{"method": "session/update", "params": jsonx.Object{"sessionId": a.session, "update": update}})
}

func (a *acpAgent) handle(f acpFrame) {
	const ours = "acp-"
	result, failure := jsonx.Object{}, (*messages.Error)(nil)
	switch f.Method {
	case "":
		if jsonx.Lenient[string](f.ID) == a.asking {
			a.asking = ""
		}
		return
	case "session/cancel":
		a.cancelled = true
		return
	case "initialize":
		result = jsonx.Object{
			"protocolVersion": 1, "agentCapabilities": jsonx.Object{"loadSession": true}, "_meta": jsonx.Object{"steering": jsonx.Object{"supported": true}},
		}
	case "session/new":
		a.session = ours + rand.Text()
		result["sessionId"] = a.session
	case "session/load":
		if a.session = f.Params.SessionID; !strings.HasPrefix(a.session, ours) {
			failure = &messages.Error{Code: messages.CodeNotFound, Message: "Session not found"}
		} else {
			a.spend(0) // where the session's cost stands
		}
	case "session/prompt":
		result["stopReason"], failure = a.play(f.Params.Prompt)
		a.working = false
		a.spend(0.02)
		a.Ends(a.prompt)
	case "_session/steering":
		result["outcome"] = "promptRequired"
		if a.working {
			id, _ := scriptOf(f.Params.Prompt)
			a.Read(id)
			result["outcome"] = "injected"
		}
	default:
		failure = &messages.Error{Code: messages.CodeUnknownMethod, Message: "Method not found"}
	}
	if failure != nil {
		a.write(jsonx.Object{"id": f.ID, "error": failure})
	} else {
		a.write(jsonx.Object{"id": f.ID, "result": result})
	}
}

func (a *acpAgent) play(blocks []messages.Block) (stopReason string, failure *messages.Error) {
	id, script := scriptOf(blocks)
	a.Read(id)
	a.prompt, a.asking, a.working, a.cancelled = id, "", true, false
	for step := range strings.SplitSeq(strings.TrimPrefix(script, id+" "), " THEN ") {
		word, arg, _ := strings.Cut(step, " ")
		number, _ := strconv.ParseFloat(arg, 64)
		switch word {
		case "LIMIT":
			return "", &messages.Error{Code: 429, Message: "usage limit reached"}
		case "EXIT":
			a.Exit(int(number))
		case "STDERR":
			fmt.Fprintln(a.Stderr, arg)
		case "HANG":
			a.wait(nil)
		case "BASH", "SLEEP":
			a.call(word, time.Duration(number*float64(time.Second)))
		case "COUNT":
			for i := 1; i <= int(number) && !a.cancelled; i++ {
				a.say(strconv.Itoa(i) + " ")
				a.wait(time.After(10 * time.Millisecond))
			}
		case "SLOW":
			a.say("tick ")
			a.wait(time.After(time.Duration(number * float64(time.Second))))
		case "FLOOD":
			for left := int(number); left > 0; left -= 8 << 10 {
				a.say(strings.Repeat("x", 8<<10))
			}
		default:
			a.say(arg)
		}
		if a.cancelled {
			return "cancelled", nil
		}
	}
	return "end_turn", nil
}

func (a *acpAgent) say(text string) {
	a.Says(text)
	a.update(jsonx.Object{"sessionUpdate": "agent_message_chunk", "content": messages.Text(text)[0]})
}

func (a *acpAgent) spend(usd float64) {
	a.spentUSD += usd
	a.Spent(a.spentUSD)
	a.update(jsonx.Object{"sessionUpdate": "usage_update", "used": 1, "size": 100, "cost": jsonx.Object{"amount": a.spentUSD, "currency": "USD"}})
}

// call makes a tool call that takes so long, or else needs a permission.
func (a *acpAgent) call(tool string, takes time.Duration) {
	id := rand.Text()
	a.update(jsonx.Object{"sessionUpdate": "tool_call", "toolCallId": id, "title": tool, "kind": "execute", "status": "pending"})
	noteCall(a, a.prompt, tool)
	if takes > 0 {
		a.wait(time.After(takes))
	} else {
		a.asking = id
		a.write(jsonx.Object{"id": id, "method": "session/request_permission", "params": jsonx.Object{
			"sessionId": a.session, "toolCall": jsonx.Object{"toolCallId": id},
			"options": []jsonx.Object{{"optionId": "yes", "name": "Yes", "kind": "allow_once"}, {"optionId": "no", "name": "No", "kind": "reject_once"}},
		}})
		a.wait(nil)
	}
	a.update(jsonx.Object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed"})
}

// wait handles input until the time is over, the turn is cancelled, or a permission is answered.
func (a *acpAgent) wait(over <-chan time.Time) {
	for asked := a.asking; a.asking == asked && !a.cancelled; {
		select {
		case frame := <-a.input:
			a.handle(frame)
		case <-over:
			return
		}
	}
}
