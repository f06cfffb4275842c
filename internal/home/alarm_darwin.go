package home

// alarm cannot be set on macOS, where [Watch] goes by the clock.
type alarm struct{}

func openAlarm() alarm           { return alarm{} }
func (alarm) set(...string) bool { return false }
func (alarm) await() bool        { return false }
func (alarm) close()             {}
