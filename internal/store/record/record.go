// Package record defines the kinds of record in a chat's log and what each one holds.
//
// The table of kinds is in parts, one in each topic's file, beside its names and payloads.
package record

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Directions.
const (
	DirIn  = "in"
	DirMux = "mux"
)

// Kind is a row of the table of the daemon's own records.
type Kind struct {
	Name    string
	Payload reflect.Type
	// Durable holds back all that follows from the record until it is on disk.
	Durable bool
	// Heard is the kind of change that the list's subscribers are told of, or "".
	Heard string

	groups Group
	decode func([]byte) any
}

// Durability: a record that is only written survives the daemon's death, but perhaps not a power cut.
const (
	durable = true
	written = false
)

// Group is a set of kinds.
type Group uint8

// The groups.
const (
	// Transcript is what a reader of the conversation needs.
	Transcript Group = 1 << iota
	// Detail may change what is known about a chat. All of the daemon's own kinds do, but for Noise.
	Detail
	Noise
	// Tidying does not move a chat up the list.
	Tidying
	// Stirring may have changed the chat's folder or its base, so that its conflicts are forecast anew.
	Stirring

	noGroup Group = 0
)

// What the list's subscribers hear of a kind.
func asItself(name string) string { return name }
func asQueue(string) string       { return "queue" }
func asResolved(string) string    { return "permission_resolved" }
func unheard(string) string       { return "" }

func kind[Payload any](name string, durable bool, groups Group, heard func(name string) string) Kind {
	if groups&Noise == 0 {
		groups |= Detail
	}
	return Kind{Name: name, Payload: reflect.TypeFor[Payload](), Durable: durable, Heard: heard(name), groups: groups, decode: decodeAs[Payload]}
}

var kinds = func() map[string]Kind {
	byName := map[string]Kind{}
	for _, k := range slices.Concat(birthKinds, processKinds, promptKinds, resultKinds, turnKinds, permissionKinds, settingKinds, adoptionKinds, spendKinds, budgetKinds, limitKinds, landKinds, heldKinds, teamKinds, tidyKinds) {
		byName[k.Name] = k
	}
	return byName
}()

// KindNamed is the row of one of the daemon's own kinds. For one that only a later release knows, it is the zero value.
func KindNamed(name string) Kind { return kinds[name] }

// KindNames lists the daemon's own kinds.
func KindNames() []string { return slices.Sorted(maps.Keys(kinds)) }

// Decode reads the msg of one of the daemon's own records into the payload
// type of its kind. It returns nil for an unknown kind or a msg of another shape.
func Decode(kind string, msg []byte) any {
	if k, known := kinds[kind]; known {
		return k.decode(msg)
	}
	return nil
}

func decodeAs[Payload any](msg []byte) any {
	var payload Payload
	if jsonx.Unmarshal(msg, &payload) != nil {
		return nil
	}
	return payload
}

// Has reports whether a record is in the group. An agent may send any kind of update, and a later release log any kind.
func (g Group) Has(dir, kind string) bool {
	if dir == DirMux {
		return cmp.Or(kinds[kind].groups, Detail)&g != 0
	}
	return !strings.HasSuffix(kind, ".replay") && cmp.Or(updateGroups[kind], Transcript)&g != 0
}
