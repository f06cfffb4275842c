package daemon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func helperNamed(name string) messages.NewChat {
	return messages.NewChat{Options: messages.ChatOptions{Name: name, LikeLead: true, RequestID: uuid.NewString()}}
}

// hire makes a helper from inside its lead.
func (t *tree) hire(lead, name string) messages.Summary {
	var opened messages.Opened
	agent := t.inside(lead)
	agent.do(helperNamed(name), &opened)
	require.NoError(t, agent.Close())
	return opened.Chat.Summary
}

// rowsByName wakes no chat.
func (t *tree) rowsByName() map[string]messages.Summary {
	synctest.Wait()
	var list messages.ChatList
	t.do(messages.ListChats{}, &list)
	rows := map[string]messages.Summary{}
	for _, row := range list.Sessions {
		rows[row.Name] = row
	}
	return rows
}

func namesIn(killed messages.Killed) []string {
	names := []string{killed.Name}
	for _, helper := range killed.Below() {
		names = append(names, helper.Name)
	}
	return names
}

func TestAHelperIsLikeItsLead(t *testing.T) {
	withTree(t, func(t *tree) {
		t.configure(`{"permissionPolicy": "deny-all"}`)
		t.makeChat(messages.ChatOptions{
			Name: "lead", Lead: true, Model: "opus", Policy: messages.PolicyApproveEdits, Env: map[string]string{"SECRET": "kept"},
			OnLimit: messages.OnLimitWait, Priority: messages.PriorityBackground,
		})
		t.do(messages.SetMode{SessionID: "lead", ModeID: "acceptEdits"}, nil)
		lead, helper := t.rowsByName()["lead"], t.hire("lead", "")
		likeness := func(row messages.Summary) []any {
			env, err := os.ReadFile(filepath.Join(t.status().Home, "chats", row.SessionID, "environment.json"))
			require.NoError(t, err)
			return []any{row.Cwd, row.Policy, row.OnLimit, row.Priority, row.Lead, string(env), row.Harness, row.Model, row.CurrentModeID}
		}
		assert.Equal(t, likeness(lead), likeness(helper))
		assert.Equal(t, []string{"lead-helper", lead.SessionID}, []string{helper.Name, helper.LeadID})

		var fork messages.Opened
		t.do(messages.Fork{SessionID: helper.Name}, &fork)
		assert.Empty(t, fork.Chat.LeadID, "the person's fork")
		t.inside(helper.Name).do(messages.Fork{SessionID: chat}, &fork)
		assert.Equal(t, []string{helper.SessionID, lead.SessionID}, fork.Chat.Leads)

		assert.Equal(t, "team.no_lead", t.refusal(helperNamed("")))
		assert.Equal(t, "permission.person_required", t.inside("lead").refusal(messages.NewChat{Options: messages.ChatOptions{LikeLead: true, Policy: messages.PolicyApproveAll}}))
	})
}

func TestHelpersThatComeAtOnceFillATeamExactly(t *testing.T) {
	for _, failAt := range []int64{0, 2, 4, 9} {
		withTree(t, func(t *tree) {
			t.configure(`{"maxHelpers": 3}`)
			t.makeChat(messages.ChatOptions{Name: "lead", Lead: true})
			var agents []*tree
			for range 9 {
				agents = append(agents, t.inside("lead"))
			}
			var claims atomic.Int64
			t.fault.Store(new(func(self *actor.PID, message any) bool {
				claim, is := message.(*mail.Claim)
				return is && claim.Name != "" && strings.Contains(self.Id, "router") && claims.Add(1) == failAt && crash(self)
			}))
			var asked []*client.Pending
			for _, agent := range agents {
				pending, err := agent.Start(t.Context(), helperNamed(""))
				require.NoError(t, err)
				asked = append(asked, pending)
			}
			made := 0
			for _, pending := range asked {
				if err := pending.Wait(t.Context(), nil); err == nil {
					made++
				} else {
					assert.ErrorContains(t, err, "raise maxHelpers")
				}
			}
			assert.Equal(t, 3, made, "the router failed at claim %d", failAt)
			assert.Len(t, t.rowsByName(), 5)

			t.do(messages.Kill{SessionID: "lead-helper"}, nil)
			t.hire("lead", "successor")
			assert.Equal(t, messages.ReasonTeamFull, agents[0].refusal(messages.Fork{SessionID: "lead"}))
		})
	}
}

func TestOnlyATeamIsBoundedAndItsDepthOutlastsADeletion(t *testing.T) {
	withTree(t, func(t *tree) {
		t.configure(`{"maxHelpers": 1, "maxTeamDepth": 2}`)
		for i := range 3 {
			t.inside(chat).makeChat(messages.ChatOptions{Name: fmt.Sprint("plain", i), Lead: i == 0})
		}
		t.hire("plain0", "upper")
		t.inside("upper").makeChat(messages.ChatOptions{Name: "lower"})
		t.do(messages.Kill{SessionID: "upper", Purge: true}, nil)
		assert.Equal(t, messages.ReasonTeamTooDeep, t.inside("lower").refusal(messages.NewChat{Cwd: t.TempDir()}))

		var killed messages.Killed
		t.do(messages.Kill{SessionID: "plain0", Tree: true, Purge: true}, &killed)
		assert.Equal(t, []string{"plain0", "lower"}, namesIn(killed))
		var gone *messages.Error
		require.ErrorAs(t, t.Call(t.Context(), messages.Kill{SessionID: killed.SessionID, Tree: true}, nil), &gone)
		assert.Equal(t, messages.CodeNotFound, gone.Code)
		assert.Len(t, t.rowsByName(), 3)
	})
}

func TestStoppingATreeCatchesTheHelpersThatAreBeingMade(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", Lead: true})
		t.hire("lead", "busy")
		t.hire("busy", "below")
		t.start(promptTo("below", "HANG"))
		// One has its place but has not heard so, and the other has yet to ask for one.
		type letter struct {
			to      *actor.PID
			message any
		}
		delayed := make(chan letter, 2)
		for name, kind := range map[string]string{"placed": "*mail.Claimed", "late": "*mail.Claim"} {
			agent := t.inside("busy")
			t.fault.Store(new(func(self *actor.PID, message any) bool {
				if claim, is := message.(*mail.Claim); fmt.Sprintf("%T", message) != kind || is && claim.Name == "" {
					return false
				}
				delayed <- letter{self, message}
				return true
			}))
			agent.start(helperNamed(name))
		}
		t.fault.Store(nil)

		stop := t.start(messages.Kill{SessionID: "lead", Tree: true})
		for range 2 {
			late := <-delayed
			t.root.Send(late.to, late.message)
		}
		var killed messages.Killed
		require.NoError(t, stop.Wait(t.Context(), &killed))
		assert.Equal(t, []string{"lead", "busy", "below", "placed"}, namesIn(killed))
		<-time.After(time.Minute)
		assert.Equal(t, 1, t.status().LiveAgents)
		assert.NotContains(t, t.rowsByName(), "late")
	})
}

func TestAHelperThatFailsToStopSparesNoOther(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", Lead: true})
		faulty := t.hire("lead", "faulty")
		t.hire("faulty", "below")
		t.hire("lead", "beside")
		t.fault.Store(new(func(self *actor.PID, message any) bool {
			if call, is := message.(*mail.Call); is {
				kill, _ := call.Request.(*messages.Kill)
				return kill != nil && kill.SessionID == faulty.SessionID && crash(self)
			}
			return false
		}))
		var failure *messages.Error
		require.ErrorAs(t, t.Call(t.Context(), messages.Kill{SessionID: "lead", Tree: true, Purge: true}, nil), &failure)
		assert.Equal(t, messages.ReasonTreeRemains, failure.Reason())
		killed := jsonx.Lenient[messages.Killed](jsonx.Must(failure.Data["killed"]))
		assert.Equal(t, []string{"lead", "beside", "faulty", "below"}, namesIn(killed))
		assert.NotEmpty(t, killed.Below()[1].Error)
		assert.Len(t, t.rowsByName(), 2)
	})
}

func TestATreeIsStoppedThoughTheRouterFailsAndTheClientHasGone(t *testing.T) {
	withTree(t, func(t *tree) {
		t.makeChat(messages.ChatOptions{Name: "lead", Lead: true})
		t.hire("lead", "helper")
		t.hire("helper", "below")
		agent := t.inside("lead")
		once[*mail.Published](t, "router", crash)
		agent.start(messages.Kill{SessionID: "lead", Tree: true})
		require.NoError(t, agent.Close())
		<-time.After(10 * time.Second)
		assert.Nil(t, t.fault.Load(), "the fault was injected")
		assert.Equal(t, 1, t.status().LiveAgents)
	})
}

func TestAnAgentWakesAStoppedHelperOnlyIfThereIsRoomAndThePersonAlways(t *testing.T) {
	withLead(t, func(t *tree) {
		t.configure(`{"maxHelpers": 1}`)
		lead := t.inside(chat)
		t.hire(chat, "first")
		lead.do(messages.Kill{SessionID: "first"}, nil)
		t.hire(chat, "second")
		again := messages.Prompt{SessionID: "first", Blocks: messages.Text("SAY back")}
		assert.Equal(t, messages.ReasonTeamFull, lead.refusal(again))
		assert.Equal(t, messages.ReasonTeamFull, lead.refusal(messages.SetModel{SessionID: "first", ModelID: "opus"}))

		lead.do(messages.Kill{SessionID: "second"}, nil)
		lead.do(again, nil)
		t.do(messages.Prompt{SessionID: "second", Blocks: messages.Text("SAY back")}, nil)
	})
}

func TestNoSettingOfAnAgentsWakesAChatThatThePersonHasStopped(t *testing.T) {
	withTree(t, func(t *tree) {
		t.hire(chat, "h")
		t.do(messages.Kill{SessionID: "h"}, nil)
		for _, setting := range []messages.Request{
			messages.SetModel{SessionID: "h", ModelID: "opus"},
			messages.SetMode{SessionID: "h", ModeID: "plan"},
			messages.SetConfigOption{SessionID: "h", ConfigID: "effort", Value: jsonx.Must("low")},
		} {
			assert.Equal(t, "permission.person_required", t.inside(chat).refusal(setting))
		}
		assert.Equal(t, messages.StatusClosed, t.rowsByName()["h"].Status)
	})
}
