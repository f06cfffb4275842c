// Package instant reads and writes descriptors that are in non-blocking mode.
//
// Such a call is over at once, so the runtime need not hear of it. If it does, it wakes a thread to watch the call, which costs more than that.
package instant
