package config

// Target is one entry of notify.
type Target struct{}

func (d *decoder) targets(field) []Target { return nil }
