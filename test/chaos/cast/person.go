package cast

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// FirstHelpers is how many a lead has before any fault strikes.
const FirstHelpers = 2

// Person chooses what a client does next.
type Person struct {
	// Number tells this person's prompts from all others, and Prompts counts them.
	Number, Prompts int
	Dice            *rand.Rand
	// RealAgent keeps to the scripts that the model server can play.
	RealAgent bool
	// Unattended leaves out the scripts that run until they are cancelled.
	Unattended bool
}

// Choose picks something that makes sense in the chat as it was a moment ago.
func (p *Person) Choose(info *messages.Detail) messages.Request {
	chat, roll := info.SessionID, p.Dice.IntN(100)
	edit := func(op, id string) messages.Request { return messages.EditQueue{SessionID: chat, Op: op, PromptID: id} }
	switch {
	case len(info.Pending) > 0 && roll < 70:
		asked := info.Pending[0]
		return messages.RespondPermission{SessionID: chat, PermissionID: asked.PermissionID, OptionID: Pick(p.Dice, asked.Request.Options...).OptionID}
	case len(info.Steers) > 0 && roll < 50:
		return edit(Pick(p.Dice, messages.OpWithdraw, messages.OpWithdraw, messages.OpSendNow), Pick(p.Dice, info.Steers...).PromptID)
	case info.Budget != nil && info.Budget.Exhausted && roll < 50:
		return messages.SetBudget{SessionID: chat, Remove: true}
	case info.CutOff != "" && roll < 20:
		return messages.ResumeChat{SessionID: chat}
	case info.QueuePaused && roll < 60:
		return edit(messages.OpResume, "")
	case len(info.Queue) > 0 && roll < 25:
		id := Pick(p.Dice, info.Queue...).PromptID
		return Pick(p.Dice, edit(messages.OpSendNow, id), edit(messages.OpInterrupt, id), messages.Request(messages.RemoveQueued{SessionID: chat, PromptID: id}))
	case info.Turn != nil && roll >= 88:
		return messages.Cancel{SessionID: chat}
	case roll == 86:
		return messages.SetOnLimit{SessionID: chat, OnLimit: Pick(p.Dice, messages.OnLimits()...)}
	case roll == 87 && info.CostUSD != nil:
		return messages.SetBudget{SessionID: chat, BudgetUSD: *info.CostUSD + 0.1}
	case len(info.Queue)+len(info.Steers) > 4:
		return nil
	case info.Lead && roll < 9 && info.Worktree != nil:
		return messages.Land{SessionID: chat, Squash: p.Dice.IntN(2) == 0}
	case info.Lead && roll < 70:
		return p.delegate(info)
	}
	scripts := []string{"SAY hello", "SAY hello", "SLEEP 0.2", "SLEEP 1", "SLOW 1", "BASH touch file"}
	if !p.Unattended {
		scripts = append(scripts, "HANG")
	}
	if !p.RealAgent {
		scripts = append(scripts, "COUNT 30", "COST 0.03 5 0.05", "AGENT 0.2", "WORKFLOW short secs=1", "WORKFLOW long secs=3600")
		// These fail, some after a tool call, which a failover must not repeat.
		scripts = append(scripts, Pick(p.Dice, "LIMIT", "LIMIT 1", "EXIT 1"),
			Pick(p.Dice, "SLEEP 0.1 THEN LIMIT", "BASH touch file THEN LIMIT", "SLEEP 0.1 THEN LIMIT 1", "SLEEP 0.1 THEN STDERR 0 at run (cli.js:401:17) THEN EXIT 1"))
	}
	return p.Prompt(chat, Pick(p.Dice, scripts...), info.Turn != nil && p.Dice.IntN(3) > 0)
}

// ChooseWork keeps a chat busy with what neither fails nor cuts a turn short.
func (p *Person) ChooseWork(info *messages.Detail) messages.Request {
	chat, roll := info.SessionID, p.Dice.IntN(100)
	switch {
	case len(info.Pending) > 0 && roll < 70:
		asked := info.Pending[0]
		return messages.RespondPermission{SessionID: chat, PermissionID: asked.PermissionID, OptionID: Pick(p.Dice, asked.Request.Options...).OptionID}
	case len(info.Steers) > 0 && roll < 20:
		return messages.EditQueue{SessionID: chat, Op: messages.OpWithdraw, PromptID: Pick(p.Dice, info.Steers...).PromptID}
	case info.QueuePaused:
		return messages.EditQueue{SessionID: chat, Op: messages.OpResume}
	case len(info.Queue)+len(info.Steers) > 2, info.Lead && len(info.Queue) > 0: // the person's prompts would always pass the results
		return nil
	case info.Lead:
		return p.delegate(info)
	}
	// They last long enough for the users to keep the queues filled.
	script := Pick(p.Dice, "COUNT 100", "SLEEP 0.5 THEN COUNT 30", "BASH touch file", "AGENT 0.5", "WORKFLOW short secs=2") + " THEN SLOW 1"
	if roll == 99 { // more than a keeper reads ahead of the log
		script = "FLOOD 400000"
	}
	return p.Prompt(chat, script, info.Turn != nil && p.Dice.IntN(3) == 0)
}

// Prompt makes one with a new id, which its text starts with.
func (p *Person) Prompt(chat, script string, steer bool) messages.Prompt {
	p.Prompts++
	id := fmt.Sprintf("prompt-%d-%d-id", p.Number, p.Prompts)
	return messages.Prompt{SessionID: chat, Blocks: messages.Text(id + " " + script), Options: messages.PromptOptions{PromptID: id, Steer: steer}}
}

// delegate has a lead give a helper work, and then wait for it, give up waiting, or end its turn at once.
func (p *Person) delegate(lead *messages.Detail) messages.Request {
	own := fmt.Sprintf("%d-%d", p.Number, p.Prompts)
	helperWorks, leadWorks := "SLEEP 0.1", "SLEEP 0.1"
	if lead.Worktree != nil {
		helperWorks, leadWorks = "SAVE shared.txt "+own, "SAVE "+own+".txt"
	}
	task := TaskOpening + Pick(p.Dice, "", "SLEEP 0.3 NEXT ", helperWorks+" NEXT ") + "SAY answer-" + own + "-id"
	give := teamStep("send_message", jsonx.Object{"to": fmt.Sprint(filepath.Base(lead.Name), "-", p.Dice.IntN(FirstHelpers)), "text": task})
	if p.Dice.IntN(5) == 0 {
		give = teamStep("spawn_chat", jsonx.Object{"prompt": task, "worktree": lead.Worktree != nil})
	}
	then := Pick(p.Dice, teamStep("wait_for", jsonx.Object{"timeout_seconds": 1}), teamStep("wait_for", jsonx.Object{"any": true}), leadWorks, "SAY given")
	return p.Prompt(lead.SessionID, give+" THEN "+then+" THEN SAY done", false)
}

// Recruit is the prompt that gives a lead one of its [FirstHelpers].
func Recruit(lead *messages.Summary, number int) messages.Prompt {
	spawn := teamStep("spawn_chat", jsonx.Object{"name": fmt.Sprint(lead.Name, "-", number), "prompt": "ready?", "worktree": lead.Worktree != nil})
	return messages.Prompt{SessionID: lead.SessionID, Blocks: messages.Text(TaskOpening + spawn)}
}

func teamStep(tool string, arguments jsonx.Object) string {
	return "TEAM " + tool + " " + string(jsonx.Must(arguments))
}
