package editor

import (
	"cmp"
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const capabilities = `{"loadSession":true,"promptCapabilities":{"image":true,"embeddedContext":true},` +
	`"mcpCapabilities":{},"sessionCapabilities":{"list":{},"resume":{},"close":{},"delete":{}}}`

// params holds what the editor's requests may have.
type params struct {
	SessionID  string           `json:"sessionId"`
	Cwd        string           `json:"cwd"`
	Cursor     string           `json:"cursor"`
	MCPServers []jsonx.Raw      `json:"mcpServers"`
	Prompt     []messages.Block `json:"prompt"`
	ModeID     string           `json:"modeId"`
	ConfigID   string           `json:"configId"`
	Value      jsonx.Raw        `json:"value"`
	RequestID  jsonx.Raw        `json:"requestId"`
}

func (b *bridge) receive(f *frame) {
	switch {
	case f.fault != nil && f.ID == nil:
		b.editor.reply(jsonx.Raw("null"), nil, f.fault)
	case f.fault != nil:
		b.editor.reply(f.ID, nil, f.fault)
	case f.Method == "":
		b.decided(string(f.ID), f.Result)
	default:
		var p params
		if f.Params != nil {
			if err := jsonx.Unmarshal(f.Params, &p); err != nil {
				b.editor.reply(f.ID, nil, rpcerr.Params("", "bad params for %.100s: %.300v", f.Method, err))
				return
			}
		}
		b.serve(f.ID, f.Method, &p)
	}
}

func (b *bridge) serve(id jsonx.Raw, method string, p *params) {
	inChat := func(do func(jsonx.Raw, *chat, *params)) {
		if c := b.chatCalled(p.SessionID); c != nil {
			do(id, c, p)
			return
		}
		b.editor.reply(id, nil, notOpen(p.SessionID))
	}
	switch method {
	case "initialize":
		b.editor.reply(id, jsonx.Object{
			"protocolVersion": 1, "agentCapabilities": jsonx.Raw(capabilities), "authMethods": []string{},
			"agentInfo": messages.Implementation{Name: "acpmux-actors", Version: version.Number},
		}, nil)
	case "session/new":
		b.create(id, p)
	case "session/load":
		b.load(id, p.SessionID, true)
	case "session/resume":
		b.load(id, p.SessionID, false)
	case "session/list":
		follow.Ask(b.link, wire.List{Cwd: p.Cwd, Cursor: p.Cursor}, func(list *jsonx.Raw, err error) { b.editor.reply(id, sessionList(*list), err) })
	case "session/delete":
		follow.Ask(b.link, messages.Kill{SessionID: p.SessionID, Purge: true}, func(killed *messages.Killed, err error) { b.editor.reply(id, wire.InShort(*killed), err) })
	case "session/close":
		inChat(b.close)
	case "session/prompt":
		inChat(b.prompt)
	case "session/cancel":
		inChat(b.cancel)
	case "session/set_mode":
		inChat(b.setMode)
	case "session/set_config_option":
		inChat(b.setOption)
	case "$/cancel_request":
		b.cancelRequest(p.RequestID)
	default:
		b.editor.reply(id, nil, rpcerr.New(messages.CodeUnknownMethod, "", "unknown method %.100q", method))
	}
}

func notOpen(sessionID string) error {
	return rpcerr.New(messages.CodeNotFound, "", "the session %.200q is not open; load it first", sessionID)
}

func (b *bridge) create(id jsonx.Raw, p *params) {
	follow.Ask(b.link, messages.NewChat{Cwd: p.Cwd, MCPServers: p.MCPServers, Options: b.Chat}, func(opened *messages.Opened, err error) {
		if err != nil {
			b.editor.reply(id, nil, err)
			return
		}
		for _, warning := range opened.Chat.Warnings {
			_, _ = fmt.Fprintln(b.Log, warning)
		}
		b.find(id, opened.SessionID, func(c *chat) {
			state := c.settings.state()
			state["sessionId"] = c.id
			b.editor.reply(id, state, nil) // an editor drops updates for a session that it does not know yet
		})
	})
}

func (b *bridge) load(id jsonx.Raw, ref string, replay bool) {
	b.find(id, ref, func(c *chat) {
		c.silent = !replay
		c.opened = func(err error) { b.editor.reply(id, c.settings.state(), err) }
	})
}

// close lets go of a chat. Its turn, its queue and its permission requests stay for other clients.
func (b *bridge) close(id jsonx.Raw, c *chat, _ *params) {
	b.forget(c, notOpen(c.ref))
	for _, p := range b.promptsIn(c) {
		b.finish(p, stopCancelled, nil)
		b.link.Release(p.call)
	}
	b.link.Leave(c.id)
	b.editor.reply(id, messages.Empty{}, nil)
}

func (b *bridge) chatCalled(ref string) *chat {
	var named *chat
	for _, c := range b.chats {
		if c.ref == ref {
			named = c
		}
	}
	return cmp.Or(b.chats[ref], named)
}
