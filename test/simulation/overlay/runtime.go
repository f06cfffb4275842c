package overlay

import _ "embed" // for the file that is added

//go:embed runtime.go.txt
var runtimeAddition []byte

// runtimeEdits take from Go's runtime all that a seed would not decide. Their files are under its src.
var runtimeEdits = []Edit{
	first("runtime/rand.go", "func randinit() {", "simulation.bubble = synctestRun"),

	// Which goroutine runs next. None is ever interrupted.
	first("runtime/proc.go", "func runqput(pp *p, gp *g, next bool) {", "if simPut(gp) { return }"),
	first("runtime/proc.go", "func globrunqput(gp *g) {", "if simPut(gp) { return }"),
	first("runtime/proc.go", "func runqget(pp *p) (gp *g, inheritTime bool) {", "if runqempty(pp) { return simGet(), false }"),
	first("runtime/proc.go", "func retake(now int64) uint32 {", "return 0"),
	first("runtime/mgc.go", "func GC() {", "simCollector.set(getg()); defer simCollected()"),

	// The order of maps, of a select's cases and of timers that are due together, and package math/rand.
	first("runtime/rand.go", "func rand() uint64 {", "return simRand()"),
	first("runtime/rand.go", "func bootstrapRand() uint64 {", "return simRoll(&simBoot)"),
	{"runtime/select.go", "cheaprandn(uint32(norder + 1))", "uint32(simRand() % uint64(norder+1))"},
	{"runtime/time.go", "t.rand = cheaprand()", "t.rand = uint32(simRand())"},

	// A timer's goroutine belongs to the process that set it.
	{"runtime/time.go", "t := new(timeTimer)", "t := new(timeTimer); if c == nil { f, arg = simRing, &simTimer{f, arg, getg().labels} }"},
	{"runtime/proc.go", "newg.bubble = callergp.bubble", "newg.bubble, newg.labels = callergp.bubble, simHeir"},

	{"runtime/time.go", "return sec, nsec, 0", "return simNow(bubble.now)"},
}
