package config

import "math"

const (
	defaultMaxAgents      = 4096
	defaultMaxConnections = 8192
	// maxLoopMessages is low because each message between agents carries that many times.
	maxLoopMessages = 1000
)

func (d *decoder) limit(f field) int { return int(d.wholeNumber(f, "a number", 1, math.MaxInt32)) }
