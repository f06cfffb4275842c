package chat

import (
	"cmp"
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
	case record.KindUsage, record.KindConfigOptions, record.KindSessionInfo:
		return true
	}
	return record.TellsOfSubagents(kind)
}

// applyUpdate returns the rows of the workflows that it changed.
func (s *State) applyUpdate(seq, at int64, u *record.Update) []messages.Workflow {
	s.Row.LastSeq, s.Row.UpdatedAt = seq, at
	s.countAhead()
	if s.Row.Turn != nil {
		s.Row.HeardAt = at
	}
	if record.TellsOfSubagents(u.Kind) {
		return s.applySubagents(at, u.Subagents())
	}
	if u.Subagent == "" && s.reads(u.Kind) {
		s.applyOwnUpdate(u)
	}
	return nil
}

func (s *State) applyOwnUpdate(u *record.Update) {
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

// retractPreview begins a full preview anew, since that does not say how much followed it.
func (s *State) retractPreview(last int) {
	if last > 0 && !s.reads(record.KindMessageChunk) {
		last = len(s.Row.Preview)
	}
	s.Row.Preview = record.Without(s.Row.Preview, last)
}

// apply is the one place where the daemon's own records change the state, live or replayed.
// Each part lies in the file of its topic, beside the code that logs those records.
func (s *State) apply(seq, at int64, kind string, payload any) {
	s.Row.LastSeq = seq
	if !record.Tidying.Has(record.DirMux, kind) {
		s.Row.UpdatedAt = at
	}
	s.applyBirth(seq, at, payload)
	s.applySetting(payload)
	s.applyFailover(payload)
	s.applySource(payload)
	s.applyReport(seq, at, kind, payload)
	s.applyInbox(payload)
	s.applyProcess(at, kind, payload)
	s.applyHeld(at, kind, payload)
	s.applyQueue(at, kind, payload)
	s.applyTurn(seq, at, payload)
	s.applyPermission(at, payload)
	s.applySpend(seq, payload)
	s.applyBudget(payload)
	if record.Stirring.Has(record.DirMux, kind) {
		s.worked(at)
	}
	s.applyLeash(payload)
	s.applyTidy(payload)
}
