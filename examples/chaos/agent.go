package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"

	"github.com/acpmux-actors/acpmux-actors"
)

type object = map[string]any

// auditor is an ACP agent. It answers each prompt by starting a workflow that never ends.
func auditor(_ context.Context, launch acpmux.Launch, in io.Reader, out io.Writer) error {
	requests, replies := json.NewDecoder(in), json.NewEncoder(out)
	send := func(message object) {
		message["jsonrpc"] = "2.0"
		_ = replies.Encode(message) // if out has ended, so will in
	}
	for {
		var request struct {
			ID     json.RawMessage `json:"id"`
			Method string          `json:"method"`
		}
		if requests.Decode(&request) != nil {
			return nil // the daemon is done with it
		}
		switch request.Method {
		case "initialize":
			send(object{"id": request.ID, "result": object{"protocolVersion": 1}})
		case "session/new":
			send(object{"id": request.ID, "result": object{"sessionId": launch.Chat}})
		case "session/prompt":
			// A workflow's id must be unique across chats.
			workflow := object{"id": launch.Chat + "/" + rand.Text(), "kind": "workflow", "name": "audit", "state": "running"}
			send(object{"method": "session/update", "params": object{
				"sessionId": launch.Chat, "update": object{"sessionUpdate": "subagent_spawned"},
				"_meta": object{"acpmux": object{"subagents": []object{workflow}}},
			}})
			send(object{"id": request.ID, "result": object{"stopReason": "end_turn"}})
		default:
			if request.ID != nil {
				send(object{"id": request.ID, "error": object{"code": -32601, "message": "no such method"}})
			}
		}
	}
}
