package transcript

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// addressArrow joins the two names of a signature that is an address line.
const addressArrow = " → "

// Context is what a reader knows of the chats.
type Context struct {
	// Names are this chat's name and short name.
	Names []string
	// Chats maps each listed name to its chat's id.
	Chats map[string]string
}

// Senders settles who sent a message that is about to be logged, as its [record.Message.Senders].
func (c Context) Senders(m *record.Message) map[string]string {
	prompt := PromptOf(m)
	prompt.logged = nil
	parts, doubted := ReadPrompt(prompt, c)
	senders := map[string]string{}
	for _, part := range parts {
		if part.Kind == Agent {
			senders[part.From] = part.FromID
		}
	}
	if len(senders) == 0 && doubted == "" {
		return nil
	}
	return senders
}

// asLogged is what counts for a logged message. Names pass from chat to chat, so today's list is trusted only for its ids.
func (c Context) asLogged(m *record.Message) Context {
	if m.Senders != nil {
		return Context{Chats: m.Senders}
	}
	then := Context{Names: c.Names, Chats: map[string]string{}}
	if name, _, accepted := strings.Cut(m.Line, ": "); accepted {
		then.Chats[name] = ""
	}
	if p := m.Meta.Provenance; p != nil && c.has(addressed(p.From)) {
		then.Chats[p.From] = addressed(p.From)
	}
	return then
}

// addressed is the chat id in a sender's address.
func addressed(from string) string { return strings.TrimPrefix(from, "acp:") }

func (c Context) has(id string) bool {
	for _, listed := range c.Chats {
		if listed == id && id != "" {
			return true
		}
	}
	return false
}

// listed gives the id of the chat that name stands for, here or on a peer, ignoring case.
func (c Context) listed(name string) (id string, ok bool) {
	if id, ok := c.Chats[name]; ok {
		return id, true
	}
	best := ""
	for entry := range c.Chats {
		if (strings.EqualFold(entry, name) || strings.EqualFold(shortName(entry), name)) && (!ok || entry < best) {
			best, ok = entry, true
		}
	}
	if !ok {
		return "", false
	}
	return c.Chats[best], true
}

// accepts says whether a lead opens an agent's message, and is not the person's own notation.
func (c Context) accepts(l lead) bool {
	if _, listed := c.listed(l.name); listed || l.evident {
		return true
	}
	return l.to != "" && agentLike(l.name) && slices.ContainsFunc(c.Names, func(name string) bool { return strings.EqualFold(name, l.to) })
}

func (c Context) agent(from, body string) messages.Part {
	id, _ := c.listed(from)
	return messages.Part{Kind: Agent, From: from, Body: body, FromID: id}
}

// signed is the message of a known sender. A lead leaves its body, and is kept as its signature if it names another.
func (c Context) signed(from, body string) messages.Part {
	part := c.agent(from, body)
	if l, ok := leadOf(body); ok && agentLike(l.name) {
		part.Body = l.body
		if !sameName(l.name, from) {
			part.Signed = strings.TrimSuffix(l.name+addressArrow+l.to, addressArrow)
		}
	}
	return part
}

// Byline names the sender of an agent's part in a line of text.
func Byline(part messages.Part) string {
	switch {
	case part.Result != "":
		return part.From + ", result"
	case part.Signed != "":
		return part.From + ", signed " + part.Signed
	}
	return part.From
}
