package workflowindex

import (
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// load reads the rows that had ended. Without the file, or with a damaged one, there are none.
func (x *index) load() {
	data, _ := os.ReadFile(x.setup.EndedWorkflows())
	for _, row := range jsonx.Lenient[[]messages.Workflow](data) {
		if row.State != messages.WorkRunning && !home.Missing(x.setup.Store.Chat(row.SessionID).Dir()) {
			x.end(row)
		}
	}
	x.unsaved = false
}

// save comes before anyone is told of an ending, so that none who has seen it will miss it.
func (x *index) save() {
	if !x.unsaved {
		return
	}
	x.unsaved = false
	if err := atomicfile.Replace(x.setup.EndedWorkflows(), atomicfile.Cached, jsonx.Must(x.ended)); err != nil {
		x.setup.Log.Warn().Err(err).Msg("the workflows that have ended were not stored")
	}
}
