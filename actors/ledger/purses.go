package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// purses is what must be known of budgets while their chats sleep, or once they are deleted. As JSON it is a file in the home.
type purses struct {
	purse.Table
	// DailyUSD is as the config last gave it, for a ledger that finds the config broken.
	DailyUSD float64 `json:"dailyBudgetUsd,omitzero"`

	// unread is set while the file cannot be read. It is then left alone.
	unread, unsaved, failing bool
}

func pursesPath(setup *mail.Setup) string { return filepath.Join(setup.Home, "budgets.json") }

// load reads the file. Without it, or with a damaged one, the audit wakes the chats for their stakes.
func (p *purses) load(setup *mail.Setup) {
	data, err := os.ReadFile(pursesPath(setup))
	if p.unread = err != nil && !errors.Is(err, fs.ErrNotExist); p.unread {
		p.failed(setup, err)
	}
	if err != nil {
		return
	}
	var stored purses
	if err := jsonx.Unmarshal(data, &stored); err != nil {
		p.failed(setup, err)
		return
	}
	for id := range stored.Stakes() {
		if home.Missing(setup.Store.Chat(id).Dir()) { // it was deleted with no ledger to hear of that
			stored.unsaved = stored.Delete(id)
		}
	}
	for id, stake := range p.Stakes() {
		stored.unsaved = stored.Put(id, stake) || stored.unsaved
	}
	*p = stored
}

func (p *purses) save(setup *mail.Setup) {
	if p.unread {
		p.load(setup)
	}
	if !p.unsaved || p.unread {
		return
	}
	if err := atomicfile.Replace(pursesPath(setup), atomicfile.Cached, jsonx.Must(p)); err != nil {
		p.failed(setup, err)
		return
	}
	p.unsaved, p.failing = false, false
}

func (p *purses) failed(setup *mail.Setup, err error) {
	if !p.failing {
		setup.Log.Error().Err(err).Msg("the file of budgets fails; they are kept in memory meanwhile")
	}
	p.failing = true
}
