package editor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chat is one that the editor has open.
type chat struct {
	// ref is what the editor calls it, which may be its name.
	id, ref  string
	settings settings
	// seq is the last record heard. Those up to history were there when the editor opened it.
	seq, history int64
	// silent keeps the history from the editor.
	silent bool
	// level is set once it has caught up.
	level bool
	// opened answers the request that waits for the history.
	opened func(error)

	permissions []*permission
	// steers are shown once the agent has read them.
	steers map[string]record.Message
}

// find follows a chat from its first record, or else fails the editor's request.
func (b *bridge) find(id jsonx.Raw, ref string, prepare func(*chat)) {
	follow.Ask(b.link, messages.GetInfo{SessionID: ref}, func(detail *messages.Detail, err error) {
		if err != nil {
			b.editor.reply(id, nil, err)
			return
		}
		// After the answer to this, no record of an earlier attachment is on its way.
		follow.Ask(b.link, messages.Detach{SessionID: detail.SessionID}, func(_ *messages.Empty, err error) {
			if err != nil {
				b.editor.reply(id, nil, err)
				return
			}
			if old := b.chats[detail.SessionID]; old != nil {
				b.forget(old, notOpen(ref))
			}
			c := &chat{id: detail.SessionID, ref: ref, settings: settingsOf(detail), history: detail.LastSeq, steers: map[string]record.Message{}}
			b.chats[c.id] = c
			prepare(c)
			b.attach(c)
		})
	})
}

func (b *bridge) attach(c *chat) {
	b.link.Records(messages.Attach{SessionID: c.id, EventStream: true, ReplayAfter: new(c.seq)}, func(_ *messages.Attached, err error) {
		c.level = err == nil
		switch {
		case err == nil:
			c.answer(nil)
			b.askPermissions(c)
		case !errors.Is(err, follow.ErrAway):
			b.forget(c, err)
		case c.opened != nil && follow.Outage(err) == messages.OutageUnreachable: // a load does not wait for a host
			b.forget(c, err)
			b.link.Leave(c.id)
		}
	})
}

func (c *chat) answer(err error) {
	if c.opened != nil {
		c.opened(err)
		c.opened = nil
	}
}

func (b *bridge) forget(c *chat, cause error) {
	delete(b.chats, c.id)
	c.answer(cause)
	for _, p := range c.permissions {
		b.retract(p)
	}
}

func (b *bridge) hear(event messages.Event) {
	switch e := event.(type) {
	case *messages.ChatChanged:
		if c := b.chats[e.SessionID]; c != nil && e.Kind == "purged" {
			b.forget(c, notOpen(c.ref))
		}
	case *messages.Record:
		c := b.chats[e.SessionID]
		if c == nil || e.Seq <= c.seq {
			return
		}
		c.seq = e.Seq
		if e.Dir == record.DirIn {
			b.hearAgent(c, e)
		} else {
			b.hearDaemon(c, e)
		}
	}
}

func (b *bridge) hearAgent(c *chat, r *messages.Record) {
	update, err := record.ParseUpdate(r.Kind, r.Msg)
	standard, known := updates[r.Kind]
	switch {
	case err != nil, update.Subagent != "":
	case r.Kind == record.KindCurrentMode, r.Kind == record.KindConfigOptions:
		b.changeSettings(c, func(s *settings) { _ = jsonx.Unmarshal(update.Body, &s.reported) })
	case known:
		b.update(c, standard(update.Body))
	}
}

func (b *bridge) hearDaemon(c *chat, r *messages.Record) {
	switch p := record.Decode(r.Kind, r.Msg).(type) {
	case record.Message:
		delete(c.steers, p.PromptID)
		switch {
		case r.Kind != record.KindUserMessage:
		case p.Steer:
			c.steers[p.PromptID] = p
		default:
			b.showPrompt(c, &p)
		}
	case record.SteerEnd:
		if steer, ok := c.steers[p.PromptID]; ok && r.Kind == record.KindSteerRead {
			b.showPrompt(c, &steer)
		}
		delete(c.steers, p.PromptID)
	case messages.PendingPermission:
		c.permissions = append(c.permissions, &permission{PendingPermission: p})
		b.askPermissions(c)
	case record.PermissionDecision:
		if i := slices.IndexFunc(c.permissions, func(open *permission) bool { return open.PermissionID == p.PermissionID }); i >= 0 {
			b.retract(c.permissions[i])
			c.permissions = slices.Delete(c.permissions, i, i+1)
		}
	case record.Forked: // what waited in the parent stays there
		c.permissions = nil
	case record.Received:
		b.showReceived(c, r)
	case record.Notice, record.Rewound:
		b.remark(c, r)
	case record.Retracted:
		if p.ReplyBytes > 0 {
			b.remark(c, r)
		}
	case record.Mode:
		b.changeSettings(c, func(s *settings) { s.reported.Mode = p.ModeID })
	case record.Model:
		b.changeSettings(c, func(s *settings) { s.model = p.ModelID })
	case record.AgentUp:
		b.changeSettings(c, func(s *settings) { s.offer(p.Modes, p.Models, p.ConfigOptions) })
	}
}

// update shows the editor an update, unless there is none.
func (b *bridge) update(c *chat, update jsonx.Raw) {
	if update != nil && (!c.silent || c.seq > c.history) {
		b.editor.notify(wire.NoteUpdate, jsonx.Object{"sessionId": c.ref, "update": update})
	}
}

// remark sets a record's words apart in the reply, since ACP has no other place for them and cannot take text back.
func (b *bridge) remark(c *chat, r *messages.Record) {
	remark := transcript.Read(r).Remark
	quoted := "\n\n> " + strings.ReplaceAll(cmp.Or(remark.Text, remark.Line), "\n", "\n> ") + "\n\n"
	b.update(c, jsonx.Must(jsonx.Object{"sessionUpdate": record.KindMessageChunk, "content": messages.Text(quoted)[0]}))
}

// showReceived shows another session's message without its envelope.
func (b *bridge) showReceived(c *chat, r *messages.Record) {
	message, _ := transcript.Read(r).Fact.(transcript.Prompted)
	parts, _ := transcript.ReadPrompt(transcript.PromptOf((*record.Message)(&message)), transcript.Context{})
	for _, part := range parts {
		from := &messages.Provenance{FromName: transcript.Byline(part)}
		b.showPrompt(c, &record.Message{PromptID: fmt.Sprint("received-", r.Seq), Text: part.Body, Meta: record.MessageMeta{Provenance: from}})
	}
}

// showPrompt shows a prompt that the editor does not have already.
func (b *bridge) showPrompt(c *chat, m *record.Message) {
	if b.owns(m.PromptID) && c.seq > c.history {
		return
	}
	blocks := m.Prompt
	if len(blocks) == 0 {
		blocks = messages.Text(m.Text)
	}
	if from := m.Meta.Provenance; from != nil {
		blocks = append(messages.Text("From "+cmp.Or(from.FromName, from.From, "another agent")+":\n"), blocks...)
	}
	for i := range blocks {
		b.update(c, chunk(jsonx.Must(jsonx.Object{"sessionUpdate": "user_message_chunk", "messageId": m.PromptID, "content": mention(blocks[i])})))
	}
}

// mention names an attachment whose content is not in the log.
func mention(block messages.Block) messages.Block {
	switch {
	case block.BlobID == "":
		return block
	case block.Resource != nil:
		return messages.Block{Type: "resource_link", URI: block.Resource.URI, Name: cmp.Or(block.Name, block.Resource.URI)}
	}
	return messages.Block{Type: "text", Text: "[" + cmp.Or(block.Name, block.Type) + "]"}
}
