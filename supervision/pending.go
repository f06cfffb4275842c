package supervision

import (
	"iter"
	"maps"
	"slices"
)

// Pending holds an actor's unanswered requests by id, in place of futures. The zero value is ready to use.
type Pending[T any] struct {
	last  uint64
	items map[uint64]T
}

// Add keeps a request and returns its id, which is never 0.
func (p *Pending[T]) Add(request T) uint64 {
	if p.items == nil {
		p.items = map[uint64]T{}
	}
	p.last++
	p.items[p.last] = request
	return p.last
}

// Get returns a request that is still pending.
func (p *Pending[T]) Get(id uint64) (T, bool) {
	request, ok := p.items[id]
	return request, ok
}

// Take removes a request. Only the first of an answer, a timeout and a [Down] finds it.
func (p *Pending[T]) Take(id uint64) (T, bool) {
	request, ok := p.items[id]
	delete(p.items, id)
	return request, ok
}

// Len counts the pending requests.
func (p *Pending[T]) Len() int { return len(p.items) }

// All yields the pending requests, oldest first. They may be taken meanwhile.
func (p *Pending[T]) All() iter.Seq2[uint64, T] {
	return func(yield func(uint64, T) bool) {
		for _, id := range slices.Sorted(maps.Keys(p.items)) {
			if request, ok := p.items[id]; ok && !yield(id, request) {
				return
			}
		}
	}
}
