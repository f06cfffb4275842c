package forecaster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

const (
	// stepLimit bounds one snapshot, and one set of merges.
	stepLimit = time.Minute
	// mergesAtOnce go to one process.
	mergesAtOnce = 100
)

// round asks git what a [forecast.Round] needs. It belongs to its goroutine.
type round struct {
	*forecast.Round
	setup *mail.Setup
	shelf shelf
	// places are by their top.
	places map[string]git.Place
	// merger runs in the main checkout, which outlasts every worktree.
	merger git.Repo
	// trouble is the first failure.
	trouble error
}

func (r *round) run(ctx context.Context) forecast.Outlook {
	if r.Due {
		r.ask(ctx)
	}
	outlook := r.End()
	if ctx.Err() != nil { // what failed for that reason is no finding
		return outlook
	}
	r.failed(r.shelf.keep(outlook))
	if r.trouble != nil {
		r.setup.Log.Warn().Err(r.trouble).Msg("a forecast of conflicts is incomplete")
	}
	return outlook
}

// failed reports whether there is an error. That a folder has gone meanwhile is no trouble.
func (r *round) failed(err error) bool {
	if !errors.Is(err, git.ErrNoFolder) {
		r.trouble = cmp.Or(r.trouble, err)
	}
	return err != nil
}

func (r *round) step(ctx context.Context, work func(context.Context) error) (failed bool) {
	if ctx.Err() != nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, stepLimit)
	defer cancel()
	return r.failed(work(ctx))
}

func (r *round) ask(ctx context.Context) {
	if r.step(ctx, r.stand) {
		for _, top := range r.Stale() {
			r.Took(top, forecast.Snapshot{})
		}
		r.Pairs()
		return
	}
	for _, top := range r.Stale() {
		r.take(ctx, top)
		r.measure(ctx, top)
	}
	suspects := r.Suspects()
	for _, top := range slices.Sorted(maps.Keys(suspects)) {
		if touchedSince(r.places[top], suspects[top], r.Folders[top].Snapshot.At) {
			r.take(ctx, top)
		}
		r.measure(ctx, top)
	}
	for pairs := range slices.Chunk(r.Pairs(), mergesAtOnce) {
		r.step(ctx, func(ctx context.Context) error { return r.merge(ctx, pairs) })
	}
}

// look runs git as the chat's agent would, with its new objects going to a store.
func (r *round) look(ctx context.Context, chatID string, place git.Place, store string) (git.Repo, error) {
	own, err := r.setup.Store.Chat(chatID).LoadEnvironment()
	if err != nil {
		return git.Repo{}, err
	}
	return git.At(place.Top, own.Base(r.setup.Env)).Looking(ctx, place, r.shelf.path(store))
}

func (r *round) stand(ctx context.Context) (err error) {
	if err := r.shelf.make(); err != nil {
		return err
	}
	speaker := r.Speaker("")
	main := git.Place{Top: speaker.Repository, CommonDir: r.places[speaker.Top].CommonDir}
	if r.merger, err = r.look(ctx, speaker.ID, main, mergesStore); err != nil {
		return err
	}
	found, err := r.merger.Tips(ctx, r.Bases())
	if err != nil {
		return err
	}
	tips := map[string]forecast.Tip{}
	for branch, tip := range found {
		tips[branch] = forecast.Tip{Commit: tip[0], Tree: tip[1]}
	}
	r.Stand(tips, func(from, to string) forecast.Paths {
		touched, err := r.merger.Touched(ctx, from, to)
		if err != nil { // the branch may have been rewritten, and its old commits pruned
			return forecast.Everything()
		}
		return forecast.PathsOf(touched)
	})
	return nil
}

func (r *round) take(ctx context.Context, top string) {
	snapshot := forecast.Snapshot{At: time.Now().UnixMilli()}
	r.step(ctx, func(ctx context.Context) error {
		dir, err := os.MkdirTemp(string(r.shelf), "snapshot-")
		if err != nil {
			return err
		}
		store := filepath.Base(dir)
		repo, err := r.look(ctx, r.Speaker(top).ID, r.places[top], store)
		if err != nil {
			return err
		}
		commit, err := repo.Freeze(ctx, r.places[top])
		if err == nil {
			snapshot.Commit, snapshot.Store = commit, store
		}
		return err
	})
	r.Took(top, snapshot)
}

// measure finds a folder's own changes, and merges them with its base if that has moved on.
func (r *round) measure(ctx context.Context, top string) {
	folder, against := r.Folders[top], r.Against(top)
	if against == nil {
		return
	}
	commit, tip := folder.Snapshot.Commit, r.Tips[folder.Base].Commit
	failed := r.step(ctx, func(ctx context.Context) error {
		if err := r.shelf.lend(folder.Snapshot.Store); err != nil {
			return err
		}
		from, err := r.merger.Line(ctx, append([]string{"merge-base", commit}, against...)...)
		if git.Exited(err, 1) { // a branch that shares no history, and so will not be merged
			r.Measured(top, nil, nil)
			return nil
		}
		if err != nil {
			return err
		}
		touched, err := r.merger.Touched(ctx, from, commit)
		if err != nil {
			return err
		}
		var withBase *forecast.Trial
		if tip != "" && tip != from && len(touched) > 0 {
			merged, err := r.merger.Merge(ctx, tip, commit)
			if err != nil {
				return err
			}
			withBase = new(trialOf(merged))
		}
		r.Measured(top, forecast.PathsOf(touched), withBase)
		return nil
	})
	if failed {
		r.Measured(top, nil, nil)
		r.Doubt(top)
	}
}

func (r *round) merge(ctx context.Context, pairs []forecast.Pair) error {
	commits, stores := make([][2]string, len(pairs)), map[string]bool{}
	for i, pair := range pairs {
		for side, top := range pair {
			snapshot := r.Folders[top].Snapshot
			commits[i][side], stores[snapshot.Store] = snapshot.Commit, true
		}
	}
	if err := r.shelf.lend(slices.Sorted(maps.Keys(stores))...); err != nil {
		return err
	}
	outcomes := r.merger.MergeEach(ctx, commits)
	for i, pair := range pairs {
		if i < len(outcomes) {
			r.Tried(pair, trialOf(outcomes[i]))
			continue
		}
		merged, err := r.merger.Merge(ctx, commits[i][0], commits[i][1])
		switch {
		case errors.Is(err, git.ErrTooOld), ctx.Err() != nil:
			return err
		case r.failed(err):
			r.Doubt(pair[0], pair[1])
		default:
			r.Tried(pair, trialOf(merged))
		}
	}
	return nil
}

func trialOf(merged git.Merged) forecast.Trial {
	return forecast.Trial{Tree: merged.Tree, Clean: merged.Clean, Files: merged.Conflicts}
}
