package complete

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxAbout bounds a command's name, and what is said of it.
const maxAbout = 300

type commandList struct {
	Commands []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Input       struct {
			Hint string `json:"hint"`
		} `json:"input"`
	} `json:"availableCommands"`
}

// Commands are those that an agent last listed in a log.
func Commands(logPath string, lastSeq int64) (*Names, error) {
	query := record.Query{Before: lastSeq + 1, Newest: true, Limit: 1, Kinds: record.Kinds{record.KindCommands}}
	records, _, err := eventlog.ReadPage(logPath, query)
	names := &Names{about: map[string]messages.Completion{}}
	if err != nil || len(records) == 0 {
		return names, err
	}
	update, _ := record.ParseUpdate(record.KindCommands, records[0].Msg) // a list of another shape is empty
	for _, command := range jsonx.Lenient[commandList](update.Body).Commands {
		name := strings.TrimPrefix(command.Name, "/")
		if len(name) <= maxAbout && names.add(name) {
			names.about[name] = messages.Completion{
				Name: name, Description: jsonx.Head(command.Description, maxAbout), Hint: jsonx.Head(command.Input.Hint, maxAbout),
			}
		}
	}
	return names, nil
}
