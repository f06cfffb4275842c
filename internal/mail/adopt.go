package mail

import "github.com/acpmux-actors/acpmux-actors/messages"

// ListConversations is a [Call]'s request to a chat that is never made, with all the chats of this host, newest first.
// That looks for conversations just where it would look for one to adopt.
type ListConversations struct {
	*messages.ListConversations
	Chats []*messages.Summary
}
