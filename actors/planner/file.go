package planner

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
)

func (p *planner) path() string { return filepath.Join(p.setup.Home, "accounts.json") }

// load reads what was known of the accounts. Without the file, or with a damaged one, that is nothing.
func (p *planner) load() {
	var known map[string]quota.Memory
	if data, err := os.ReadFile(p.path()); err != nil || jsonx.Unmarshal(data, &known) != nil {
		known = nil
	}
	for name, memory := range known {
		p.accounts[name] = quota.NewAccount(memory, p.born)
	}
	p.saved = p.encode()
}

func (p *planner) encode() []byte {
	known := map[string]quota.Memory{}
	for name, account := range p.accounts {
		if len(account.Windows) > 0 || account.RejectedAt != 0 {
			known[name] = account.Memory
		}
	}
	return jsonx.Must(known)
}

// save does not wait for the disk: the chats that a limit has rejected have that in their logs, and tell it again.
func (p *planner) save() {
	data := p.encode()
	if bytes.Equal(data, p.saved) {
		return
	}
	p.saved = data
	if err := atomicfile.Replace(p.path(), atomicfile.Cached, data); err != nil {
		p.setup.Log.Warn().Err(err).Msg("the accounts' windows were not stored")
	}
}
