package record

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Decode reads the msg of one of the daemon's own records into the payload
// type of its kind. It returns nil for an unknown kind or a msg of another shape.
func Decode(kind string, msg []byte) any {
	if decode, ok := decoders[kind]; ok {
		return decode(msg)
	}
	return nil
}

var decoders = map[string]func([]byte) any{
	KindCreated:            decodeAs[Created],
	KindForked:             decodeAs[Forked],
	KindStarted:            decodeAs[AgentUp],
	KindResumed:            decodeAs[AgentUp],
	KindConversation:       decodeAs[Conversation],
	KindContextLost:        decodeAs[ContextLost],
	KindExited:             decodeAs[Exit],
	KindStopped:            decodeAs[Exit],
	KindStderr:             decodeAs[Diagnostic],
	KindSkipped:            decodeAs[Diagnostic],
	KindStatus:             decodeAs[Status],
	KindUserMessage:        decodeAs[Message],
	KindQueued:             decodeAs[Message],
	KindDequeued:           decodeAs[Left],
	KindQueueRemoved:       decodeAs[Left],
	KindQueuePaused:        decodeAs[QueuePaused],
	KindQueueResumed:       decodeAs[QueueResumed],
	KindQueueUpdated:       decodeAs[Message],
	KindQueueOrder:         decodeAs[QueueOrder],
	KindSteerRead:          decodeAs[SteerEnd],
	KindSteerWithdrawn:     decodeAs[SteerEnd],
	KindFailover:           decodeAs[Failover],
	KindTurnStarted:        decodeAs[TurnStarted],
	KindTurnEnd:            decodeAs[TurnEnd],
	KindTurnError:          decodeAs[TurnError],
	KindTurnResult:         decodeAs[TurnResult],
	KindRetry:              decodeAs[Retry],
	KindPermissionRequest:  decodeAs[messages.PendingPermission],
	KindPermissionAuto:     decodeAs[PermissionAuto],
	KindPermissionDecision: decodeAs[PermissionDecision],
	KindMode:               decodeAs[Mode],
	KindModel:              decodeAs[Model],
	KindConfig:             decodeAs[Config],
	KindPolicy:             decodeAs[Policy],
	KindRenamed:            decodeAs[Renamed],
	KindTools:              decodeAs[Tools],
	KindAdopted:            decodeAs[Adopted],
	KindWatchStarted:       decodeAs[WatchStarted],
	KindWatchTakenOver:     decodeAs[Adopted],
	KindSourceRead:         decodeAs[Cursor],
}

func decodeAs[T any](msg []byte) any {
	var payload T
	if jsonx.Unmarshal(msg, &payload) != nil {
		return nil
	}
	return payload
}
