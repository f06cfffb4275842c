// Package heap keeps the garbage of large messages from doubling a process's memory.
//
// Go lets a heap grow to twice what is live before it collects, to spread the cost of following pointers.
// Buffers have none and cost nothing to collect, so they need no such room.
package heap

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// slack is the garbage that is always allowed, in bytes.
const slack = 8 << 20

// Tighten sets a soft limit on memory anew after each collection, unless GOMEMLIMIT has set one.
// It changes the whole process, so it is for a program of our own and not for a host's.
func Tighten() {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		adjust(struct{}{})
	}
}

func adjust(struct{}) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/scan/total:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/metadata/other:bytes"},
	}
	metrics.Read(samples)
	// What holds pointers counts three times in all. An eighth of the heap covers the runtime's margins, which grow with it.
	limit := slack + samples[0].Value.Uint64()/8 + samples[1].Value.Uint64()
	for _, sample := range samples {
		limit += sample.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(limit))
	runtime.AddCleanup(new(*int), adjust, struct{}{})
}
