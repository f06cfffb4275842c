package keepers

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
)

// Found are the keepers that have outlived a daemon.
type Found struct{ lines chan []*line }

// Find greets the keepers of a home that the caller has locked, and gives the setup their secret and their agents.
// It ends any that does not answer, and waits for one that is ending, so that no agent gets a second process.
func Find(setup *mail.Setup) *Found {
	var lines []*line
	for _, keeper := range home.DialKeepers(setup.Home) {
		l := newLine(keeper.Conn, keeper.PID)
		if err := l.meet(setup); err != nil {
			setup.Log.Warn().Int("keeper", keeper.PID).Err(err).Msg("a keeper's agents cannot be taken over")
			l.process.Stop()
			l.bury(setup.Home, time.Now().Add(patience))
			continue
		}
		lines = append(lines, l)
	}
	slices.SortFunc(lines, func(a, b *line) int { return cmp.Compare(a.account.Trust.StartedAt, b.account.Trust.StartedAt) })
	setup.Survivors = map[string][]mail.Survivor{}
	for _, l := range lines {
		trust, survival := l.account.Trust, chat.KeptByAnotherBuild
		if len(trust.Secret) > 0 {
			setup.Secret = trust.Secret
		}
		if l.ownBuild = len(setup.KeeperCommand) > 0 && trust.Fingerprint == proc.Fingerprint(setup.KeeperCommand[0]); l.ownBuild {
			survival = chat.Kept
		}
		for id, chatID := range l.account.Agents {
			setup.Survivors[chatID] = append(setup.Survivors[chatID], mail.Survivor{Agent: id, Survival: survival})
		}
	}
	found := &Found{make(chan []*line, 1)}
	found.lines <- lines
	close(found.lines)
	return found
}

// meet is the first exchange with a keeper that runs already.
func (l *line) meet(setup *mail.Setup) error {
	const answersWithin = 10 * time.Second // it may be swapped out
	hello := greeting(setup)
	hello.Trust = frame.Trust{}
	_ = l.conn.SetDeadline(time.Now().Add(answersWithin))
	defer func() { _ = l.conn.SetDeadline(time.Time{}) }()
	if _, err := l.conn.Write(hello.Frame().Append(nil)); err != nil {
		return err
	}
	frames, err := l.reader.Next()
	if err != nil {
		return err
	}
	if l.account = jsonx.Lenient[frame.Account](frames[0].Payload); l.account.Version != frame.Version {
		return fmt.Errorf("it speaks version %d, and this daemon %d", l.account.Version, frame.Version)
	}
	return nil
}

// take gives the lines to the first who asks.
func (f *Found) take() []*line {
	if f == nil {
		return nil
	}
	return <-f.lines
}

// Close hangs up on keepers that no actor has taken over. They wait for the next daemon.
func (f *Found) Close() {
	for _, l := range f.take() {
		_ = l.conn.Close()
	}
}
