// Package journal keeps what a test has observed, and lets the test wait for more.
package journal

import (
	"context"
	"slices"
	"sync"
)

// Journal is an append-only list that any goroutine may use. The zero value is empty.
type Journal[T any] struct {
	mu    sync.Mutex
	items []T
	grown chan struct{}
}

// Add appends an item and returns the new length.
func (j *Journal[T]) Add(item T) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.items = append(j.items, item)
	if j.grown != nil {
		close(j.grown)
		j.grown = nil
	}
	return len(j.items)
}

// All returns the items so far.
func (j *Journal[T]) All() []T {
	items, _ := j.snapshot()
	return slices.Clone(items)
}

// Await returns the first item that matches, waiting for it until ctx ends.
// It shows match each item once, in order.
func (j *Journal[T]) Await(ctx context.Context, match func(T) bool) (item T, ok bool) {
	for seen := 0; ; {
		over := ctx.Err() != nil // read first, so that what was added before the end still counts
		items, grown := j.snapshot()
		if i := slices.IndexFunc(items[seen:], match); i >= 0 {
			return items[seen+i], true
		}
		if over {
			return item, false
		}
		seen = len(items)
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
}

func (j *Journal[T]) snapshot() ([]T, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.grown == nil {
		j.grown = make(chan struct{})
	}
	return j.items, j.grown
}
