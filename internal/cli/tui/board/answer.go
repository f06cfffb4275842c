package board

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// asked is the request that the person has had time to see, or nil.
func (b *board) asked() *messages.PermissionRequest {
	if c := b.open; c != nil && c.Online() && c.Answerable() && len(c.Detail().Pending) > 0 {
		return &c.Detail().Pending[0].Request
	}
	return nil
}

// answer never waits for a chat to be read, as other keys do: it is for what is on the screen, or for nothing.
func (b *board) answer(pressed tea.KeyPressMsg) {
	seen := b.askedID()
	switch key := pressed.String(); {
	case key == "a", asksPermission(b) && key != "n" && (key != "y" || !offers("allow_once")(b)): // which may allow more than this once
		b.unlessAWord(func() { b.pick(pressed, seen) })
	default:
		b.pick(pressed, seen)
	}
}

// askedID names the request that can be answered now, or is "".
func (b *board) askedID() string {
	if b.asked() == nil {
		return ""
	}
	return b.open.Detail().Pending[0].PermissionID
}

func (b *board) pick(pressed tea.KeyPressMsg, seen string) {
	switch e, answerable := b.list.current(), seen != "" && seen == b.askedID(); {
	case answerable && slices.ContainsFunc(b.asked().Questions, takesMoreThanADigit) && pressed.Code <= '9':
		b.write()
		b.Do(b.open.Update(pressed))
	case answerable:
		b.markRead()
		b.open.Pick(pressed.String())
	case e == nil || e.PendingPermissions == 0:
		b.notice = "nothing is asked here"
	case !b.isOnline():
	case b.width < sideBySide:
		b.notice = "not answered: Enter shows what it asks"
	default:
		b.notice = "not answered: see what it asks first"
		b.toEnd()
	}
}

func takesMoreThanADigit(question messages.Question) bool {
	return question.MultiSelect || len(question.Options) == 0 || len(question.Options) > 9
}

func asksPermission(b *board) bool {
	asked := b.asked()
	return asked != nil && len(asked.Questions) == 0
}

// offers is the condition that a permission can be answered with an option of one of these kinds.
func offers(kinds ...string) func(*board) bool {
	return func(b *board) bool {
		return asksPermission(b) && slices.ContainsFunc(b.asked().Options, func(option messages.PermissionOption) bool { return slices.Contains(kinds, option.Kind) })
	}
}

func takesNumber(b *board) bool {
	asked := b.asked()
	return asked != nil && (len(asked.Questions) > 0 || slices.ContainsFunc(ask.Offers(*asked), ask.Offer.IsNumbered))
}
