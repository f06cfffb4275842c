package store

// LooksDir takes what looking at the chat's changes leaves behind. Nothing is lost with it.
func (c Chat) LooksDir() string { return c.path("looks") }
