package chat

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Replay folds a stored record into the state. One of an unknown kind or shape only counts.
func (s *State) Replay(r messages.Record) {
	if r.Dir != record.DirIn {
		s.apply(r.Seq, r.At, r.Kind, record.Decode(r.Kind, r.Msg))
		return
	}
	update := record.Update{Kind: r.Kind}
	if s.reads(r.Kind) {
		update, _ = record.ParseUpdate(r.Kind, r.Msg)
	}
	s.applyUpdate(r.Seq, r.At, &update)
}

// reads reports whether an update of this kind can change the state, so that the rest need no parsing.
func (s *State) reads(kind string) bool {
	switch kind {
	case record.KindMessageChunk:
		return len(s.Row.Preview) < previewLength || utf8.RuneCountInString(s.Row.Preview) < previewLength
	case record.KindUsage, record.KindConfigOptions, record.KindSessionInfo, record.KindSubagentSpawned, record.KindSubagentState:
		return true
	}
	return false
}

func (s *State) applyUpdate(seq, at int64, u *record.Update) {
	s.Row.LastSeq, s.Row.UpdatedAt = seq, at
	s.countAhead()
	if s.Row.Turn != nil {
		s.Row.HeardAt = at
	}
	if u.Kind == record.KindSubagentSpawned || u.Kind == record.KindSubagentState {
		s.applySubagents(u.Subagents())
		return
	}
	if u.Subagent != "" || !s.reads(u.Kind) {
		return
	}
	switch u.Kind {
	case record.KindMessageChunk:
		s.Row.Preview = clip(s.Row.Preview+clip(u.Text, previewLength), previewLength)
	case record.KindUsage:
		s.Usage = slices.Clone(u.Body)
	default:
		var body struct {
			Title         *string   `json:"title"`
			ConfigOptions jsonx.Raw `json:"configOptions"`
			Meta          struct {
				Acpmux struct {
					Context *messages.ContextBreakdown `json:"contextBreakdown"`
				} `json:"acpmux"`
			} `json:"_meta"`
		}
		_ = jsonx.Unmarshal(u.Body, &body) // a field of another shape reads as absent
		s.Context = cmp.Or(body.Meta.Acpmux.Context, s.Context)
		if body.Title != nil {
			s.Row.Title = transcript.OneLine(*body.Title, promptLength)
		}
		if body.ConfigOptions != nil {
			s.Agent.ConfigOptions = body.ConfigOptions
		}
	}
}

// apply is the one place where the daemon's own records change the state, live or replayed.
func (s *State) apply(seq, at int64, kind string, payload any) {
	s.Row.LastSeq = seq
	if kind != record.KindStatus && kind != record.KindStopped { // tidying up does not move a chat up the list
		s.Row.UpdatedAt = at
	}
	s.applySetting(seq, at, payload)
	s.applySource(payload)
	s.applyProcess(at, kind, payload)
	s.applyQueue(at, kind, payload)
	s.applyTurn(seq, at, payload)
}

func (s *State) applySetting(seq, at int64, payload any) {
	switch p := payload.(type) {
	case record.Created:
		s.begin(seq, at, &p)
	case record.Forked:
		past, readLine := s.Row, s.ReadLine
		s.begin(seq, at, &p.Created)
		s.Row.ParentID, s.Row.TurnCount, s.Row.LastTurn = p.ParentID, past.TurnCount, past.LastTurn
		s.Row.Title, s.Row.LastPrompt, s.ReadLine, s.Row.Preview = past.Title, readLine, readLine, past.Preview
		if p.From != "" {
			s.Resume = Conversation{ID: p.From, Copy: true, At: p.At}
			s.ForkFrom = s.Resume
		}
	case record.Failover:
		s.Row.Harness, s.Row.Family, s.Row.Model, s.Row.CurrentModeID, s.Row.MCPServers = p.To, p.Family, p.Model, p.Mode, nil
		s.Model, s.Effort, s.Config, s.Context = p.Model, p.Effort, p.Config, nil
		if !p.Back {
			s.Left = &Left{s.Resume, s.ForkFrom}
		} else if s.Left != nil {
			s.Resume, s.ForkFrom = s.Left.Resume, s.Left.ForkFrom
		}
	case record.Renamed:
		s.Row.Name = p.To
	case record.Policy:
		s.Row.Policy = p.Policy
	case record.Mode:
		s.Row.CurrentModeID = p.ModeID
	case record.Model:
		s.Model, s.Row.Model = p.ModelID, p.ModelID
	case record.Config:
		config := map[string]jsonx.Raw{}
		maps.Copy(config, s.Config)
		config[p.ConfigID] = p.Value
		s.Config = config
	}
}

func (s *State) begin(seq, at int64, p *record.Created) {
	*s = State{Model: p.Model, Effort: p.Effort, Config: p.Config, ForkSeq: seq, Row: messages.Summary{
		SessionID: p.SessionID, Name: p.Name, Harness: p.Harness, Family: p.Family, Cwd: p.Cwd, Policy: p.Policy, Tags: p.Tags,
		Model: p.Model, CurrentModeID: p.Mode, Status: messages.StatusIdle, CreatedAt: at, UpdatedAt: at, LastSeq: seq,
	}}
}

func (s *State) applyProcess(at int64, kind string, payload any) {
	switch p := payload.(type) {
	case record.AgentUp:
		s.Agent = p
		s.Row.AgentSessionID, s.Row.AgentPID, s.Row.Steering = p.AgentSessionID, p.PID, p.Steering
		if p.Modes != nil {
			s.Row.CurrentModeID = p.Modes.CurrentModeID
		}
	case record.Conversation:
		s.Resume = Conversation{ID: p.AgentSessionID}
		s.Row.AgentSessionID, s.Row.Model = p.AgentSessionID, cmp.Or(s.Model, p.Model, s.Row.Model)
	case record.ContextLost:
		s.Resume, s.ForkFrom = Conversation{}, Conversation{}
	case record.Exit:
		s.Row.AgentPID = 0
		if kind == record.KindExited {
			s.Deaths, s.DiedAt = s.Deaths+1, at
		}
	case record.Tools:
		s.Row.MCPServers = p.MCPServers
	case record.Status:
		s.Row.Status = p.Status
		s.Row.StateSeq++
	}
}

// moveForkPoint takes in a turn that has ended, unless a copy would be cut off before it.
func (s *State) moveForkPoint(seq int64) {
	switch from := s.ForkFrom; {
	case s.Resume.ID == "":
		s.ForkSeq = seq
	case from.At == "" || from.ID != s.Resume.ID || (s.Mark != "" && s.Mark != from.At):
		s.ForkSeq, s.ForkFrom = seq, Conversation{ID: s.Resume.ID, Copy: true, At: s.Mark}
	}
}

func (s *State) applyTurn(seq, at int64, payload any) {
	switch p := payload.(type) {
	case record.TurnStarted:
		s.Row.Turn = &messages.Turn{TurnID: p.TurnID, PromptID: p.PromptID, TurnSeq: seq, StartedAt: at, Client: p.Client, Prompt: p.Prompt}
		s.Row.Preview, s.Row.HeardAt = "", at
		s.Row.TurnCount++
		s.Row.StateSeq++
	case record.TurnEnd:
		s.Deaths, s.Mark = 0, p.AgentMark
	case record.TurnResult:
		if p.Status != messages.TurnFailed {
			s.moveForkPoint(seq)
		}
		s.Row.Turn, s.Current, s.Row.HeardAt, s.Row.Unread, s.Mark, s.Left = nil, nil, 0, true, "", nil
		s.Row.LastTurn = &messages.LastTurn{
			TurnID: p.TurnID, PromptID: p.PromptID, Status: p.Status, StopReason: p.StopReason,
			ErrorText: p.ErrorText, Detail: p.Detail, EndedAt: at,
		}
		s.Row.StateSeq++
		s.remember(payload)
	case messages.PendingPermission:
		s.Pending = append(s.Pending, p)
		s.Row.StateSeq++
	case record.PermissionDecision:
		if i := s.pendingIndex(p.PermissionID); i >= 0 {
			s.Pending = slices.Delete(s.Pending, i, i+1)
		}
		if s.Row.Turn != nil { // the agent was not silent while it waited for us
			s.Row.HeardAt = at
		}
		s.Row.StateSeq++
	}
}
